//! Reads the types of a signature, and picks a concrete type for each generic parameter.

use std::collections::HashMap;

use quote::ToTokens;
use syn::{
    Expr, GenericArgument, GenericParam, Generics, Item, Type, TypeParamBound, WherePredicate,
};

use super::api::{Api, trait_of};
use super::types::Ty;
use crate::tree::{self, ItemId, Meaning, Namespace};

/// Traits that `i32` and `String` both have.
const COMMON: [&str; 13] = [
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Eq",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Send",
    "Sized",
    "Sync",
    "Unpin",
];
const ARITHMETIC: [&str; 8] = ["Add", "Sub", "Mul", "Div", "Rem", "Neg", "Sum", "FromStr"];

/// A place in the source: its module, and what `Self` and the generic parameters stand for there.
#[derive(Clone)]
pub struct Scope<'a> {
    pub api: &'a Api,
    pub module: usize,
    pub names: HashMap<String, Ty>,
}

fn opaque(tokens: &impl ToTokens) -> Ty {
    Ty::Opaque(
        tokens
            .to_token_stream()
            .to_string()
            .replace(" :: ", "::")
            .replace(" < ", "<")
            .replace(" >", ">"),
    )
}

/// The names of the type and const parameters.
pub fn parameters(generics: &Generics) -> impl Iterator<Item = String> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(ty) => Some(ty.ident.to_string()),
        GenericParam::Const(constant) => Some(constant.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    })
}

pub fn generics_of(item: &Item) -> Option<&Generics> {
    match item {
        Item::Struct(item) => Some(&item.generics),
        Item::Enum(item) => Some(&item.generics),
        Item::Type(item) => Some(&item.generics),
        _ => None,
    }
}

impl<'a> Scope<'a> {
    pub fn new(api: &'a Api, module: usize) -> Self {
        Self { api, module, names: HashMap::new() }
    }

    /// Inside the declaration of `id`, given these arguments.
    pub fn inside(api: &'a Api, id: ItemId, arguments: &[Ty]) -> Self {
        let names = generics_of(api.tree.item(id)).into_iter().flat_map(parameters);
        Self { api, module: id.module, names: names.zip(arguments.iter().cloned()).collect() }
    }

    /// Picks a type for each parameter that has none yet.
    pub fn choose(&mut self, generics: &Generics) {
        let open: Vec<String> =
            parameters(generics).filter(|name| !self.names.contains_key(name)).collect();
        // A bound may name a later parameter, which is known the second time round.
        for parameter in generics.params.iter().chain(&generics.params) {
            let (name, chosen) = match parameter {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Const(constant) => {
                    let value = if self.read(&constant.ty).is("bool") { "false" } else { "4" };
                    (constant.ident.to_string(), Ty::Const(value.to_owned()))
                }
                GenericParam::Type(ty) => {
                    let predicates =
                        generics.where_clause.iter().flat_map(|clause| &clause.predicates);
                    let further = predicates.filter_map(|predicate| match predicate {
                        WherePredicate::Type(p)
                            if ty.ident == p.bounded_ty.to_token_stream().to_string() =>
                        {
                            Some(&p.bounds)
                        }
                        _ => None,
                    });
                    let chosen = match &ty.default {
                        Some((_, default)) => self.read(default),
                        None => self.meeting(ty.bounds.iter().chain(further.flatten())),
                    };
                    (ty.ident.to_string(), chosen)
                }
            };
            if open.contains(&name) {
                self.names.insert(name, chosen);
            }
        }
    }

    /// A type that meets the bounds, if they are well-known ones.
    fn meeting<'b>(&self, bounds: impl Iterator<Item = &'b TypeParamBound>) -> Ty {
        let mut chosen = None;
        for bound in bounds {
            let TypeParamBound::Trait(bound) = bound else { continue };
            let argument = tree::arguments(&bound.path).find_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(self.read(ty)),
                GenericArgument::AssocType(item) => Some(self.read(&item.ty)),
                _ => None,
            });
            let ty = match (tree::last(&bound.path).as_str(), argument) {
                (name, _) if COMMON.contains(&name) || ARITHMETIC.contains(&name) => continue,
                ("AsRef" | "AsMut" | "Borrow" | "Into", Some(target)) => target.owned(),
                ("IntoIterator", Some(item)) => Ty::named("Vec", [item]),
                ("RangeBounds", Some(end)) => Ty::named("std::ops::Range", [end]),
                ("Display" | "ToString", _) => Ty::plain("String"),
                ("Read" | "BufRead" | "Seek", _) => Ty::named("std::io::Cursor", [Ty::bytes()]),
                ("Write", _) if bound.path.segments.iter().any(|s| s.ident == "fmt") => {
                    Ty::plain("String")
                }
                ("Write", _) => Ty::bytes(),
                ("BuildHasher", _) => Ty::plain("std::hash::RandomState"),
                _ => match self.implementor(&bound.path) {
                    Some(ty) => ty,
                    None => return Ty::Opaque(format!("impl {}", opaque(bound))),
                },
            };
            chosen.get_or_insert(ty);
        }
        chosen.unwrap_or_else(|| Ty::plain("i32"))
    }

    /// The first type for which the crate implements one of its own traits.
    fn implementor(&self, bound: &syn::Path) -> Option<Ty> {
        let tree = &self.api.tree;
        let meaning =
            |module, path| tree.resolve(module, &[], &tree::segments(path), Namespace::Type);
        let wanted =
            meaning(self.module, bound).filter(|meaning| matches!(meaning, Meaning::Item(..)))?;
        let mut types = tree.items().filter_map(|(id, item)| {
            let Item::Impl(block) = item else { return None };
            let path = trait_of(block).filter(|path| tree::last(path) == tree::last(bound))?;
            let is_plain = parameters(&block.generics).next().is_none()
                && tree::arguments(path).next().is_none();
            // Reading a generic type of the crate could lead back to this bound.
            let is_simple = match &*block.self_ty {
                Type::Path(ty) => match meaning(id.module, &ty.path)? {
                    Meaning::Item(id, _) => generics_of(tree.item(id))?.params.is_empty(),
                    _ => true,
                },
                _ => true,
            };
            (is_plain && is_simple && meaning(id.module, path).as_ref() == Some(&wanted))
                .then(|| Self::new(self.api, id.module).read(&block.self_ty))
        });
        types.find(|ty| !matches!(ty, Ty::Opaque(_)) && !ty.is("RangeFull") && *ty == ty.owned())
    }

    pub fn read(&self, ty: &Type) -> Ty {
        match ty {
            Type::Paren(inner) => self.read(&inner.elem),
            Type::Reference(to)
                if to.lifetime.as_ref().is_some_and(|life| life.ident == "static") =>
            {
                opaque(ty)
            }
            Type::Reference(to) => self.read(&to.elem).borrowed(to.mutability.is_some()),
            Type::Slice(slice) => Ty::Slice(Box::new(self.read(&slice.elem))),
            Type::Array(array) => match self.constant(&array.len) {
                Ty::Const(len) => Ty::Array(Box::new(self.read(&array.elem)), len),
                _ => opaque(ty),
            },
            Type::Tuple(tuple) => {
                Ty::Tuple(tuple.elems.iter().map(|part| self.read(part)).collect())
            }
            Type::ImplTrait(bounds) => self.meeting(bounds.bounds.iter()),
            Type::Path(path) if path.qself.is_none() => {
                self.named(&path.path).unwrap_or_else(|| opaque(ty))
            }
            _ => opaque(ty),
        }
    }

    /// As [`read`](Self::read), but here the function picks the type of an `impl Trait`.
    pub fn read_result(&self, ty: &Type) -> Ty {
        let (bounds, first) = match ty {
            Type::ImplTrait(known) => (Some(&known.bounds), None),
            Type::TraitObject(known) => (Some(&known.bounds), None),
            Type::Path(path) => (None, tree::type_arguments(&path.path).first().copied()),
            _ => (None, None),
        };
        if let Some(bounds) = bounds {
            let names = bounds.iter().filter_map(|bound| match bound {
                TypeParamBound::Trait(bound) => Some(tree::last(&bound.path)),
                _ => None,
            });
            return Ty::Opaque(format!("impl {}", names.collect::<Vec<_>>().join(" + ")));
        }
        match (self.read(ty), first.map(|first| self.read_result(first))) {
            (outer, Some(inner @ Ty::Opaque(_))) if outer.is("Box") => inner,
            (outer, Some(inner @ Ty::Opaque(_))) if outer.success().1.is_some() => {
                Ty::named(outer.name(), [inner])
            }
            (outer, _) => outer,
        }
    }

    fn constant(&self, value: &Expr) -> Ty {
        let text = value.to_token_stream().to_string();
        let Expr::Path(path) = value else {
            return if matches!(value, Expr::Lit(_)) { Ty::Const(text) } else { Ty::Opaque(text) };
        };
        let meaning =
            self.api.tree.resolve(self.module, &[], &tree::segments(&path.path), Namespace::Value);
        match (self.names.get(&text), meaning) {
            (Some(known), _) => known.clone(),
            (_, Some(Meaning::Item(id, _))) => match self.api.tree.item(id) {
                Item::Const(constant) if matches!(*constant.expr, Expr::Lit(_)) => {
                    self.constant(&constant.expr)
                }
                _ => Ty::Opaque(text),
            },
            _ => Ty::Opaque(text),
        }
    }

    fn named(&self, path: &syn::Path) -> Option<Ty> {
        let segments = tree::segments(path);
        if let Some(known) = self.names.get(&segments[0]) {
            return (segments.len() == 1).then(|| known.clone());
        }
        let arguments = tree::arguments(path).filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(self.read(ty)),
            GenericArgument::Const(value) => Some(self.constant(value)),
            _ => None,
        });
        let arguments: Vec<Ty> = arguments.collect();
        match self.api.tree.resolve(self.module, &[], &segments, Namespace::Type)? {
            Meaning::Item(id, rest) if rest.is_empty() => self.local(id, &arguments),
            Meaning::Foreign(path) => Some(Ty::named(&foreign_path(path), arguments)),
            _ => None,
        }
    }

    /// The type `id`. The parameters that have no argument get their defaults, or a choice.
    pub fn local(&self, id: ItemId, arguments: &[Ty]) -> Option<Ty> {
        let item = self.api.tree.item(id);
        let (generics, mut inside) = (generics_of(item)?, Self::inside(self.api, id, arguments));
        inside.choose(generics);
        if let Item::Type(alias) = item {
            // An alias can seem to name itself, as `type Result<T> = Result<T, Error>` does when
            // its import is not seen. Following it would never end.
            let is_itself = matches!(&*alias.ty, Type::Path(to) if to.path.segments.len() == 1 && alias.ident == tree::last(&to.path));
            return (!is_itself).then(|| inside.read(&alias.ty));
        }
        let arguments = parameters(generics).map(|name| inside.names[&name].clone()).collect();
        let is_default = |parameter: &&GenericParam| {
            let GenericParam::Type(syn::TypeParam { ident, default: Some((_, default)), .. }) =
                parameter
            else {
                return false;
            };
            inside.read(default) == inside.names[&ident.to_string()]
        };
        let defaulted = generics.params.iter().rev().take_while(is_default).count();
        let (path, lifetimes) = (self.api.paths.get(&id)?.clone(), generics.lifetimes().count());
        Some(Ty::Local { id, path, lifetimes, arguments, defaulted })
    }
}

fn foreign_path(mut segments: Vec<String>) -> String {
    if ["std", "core", "alloc"].contains(&segments[0].as_str()) {
        segments[0] = "std".to_owned();
        let in_prelude = |name: &mut String| {
            ["String", "Vec", "Box", "Option", "Result"].contains(&name.as_str())
        };
        // `use core::str;` does not hide the primitive type.
        let is_primitive = segments.len() == 2;
        if let Some(name) = segments.pop_if(|name| is_primitive || in_prelude(name)) {
            return name;
        }
    }
    segments.join("::")
}
