//! `#[derive(Arbitrary)]` of proptest-derive and of test-strategy. A type whose options have no
//! native form keeps that derive, and its users reach it through the bridge.

use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Generics, Item, Meta};

use super::fields::{self, Field};
use super::rewriter::Rewriter;
use super::syntax;
use crate::codemod::library::Library;
use crate::codemod::{marks, text};
use crate::tree::{self, Meaning, Namespace, cfg};

/// One `Arbitrary` in a list of derives.
pub struct Derive {
    attr: Attribute,
    path: syn::Path,
    /// The crate that it comes from.
    origin: String,
}

/// What the attributes inside one type need to know.
struct Context {
    /// The condition of the derive, if that stands in `cfg_attr`.
    condition: Option<String>,
    /// An earlier run gave the type hypo's derive and attributes.
    is_done: bool,
}

impl Rewriter<'_> {
    fn derives(&self, item: &Item) -> Vec<Derive> {
        let mut found = Vec::new();
        for attr in tree::attributes(item) {
            let paths = cfg::conditional(&attr.meta).into_iter().filter_map(|meta| match meta {
                Meta::List(list) if list.path.is_ident("derive") => {
                    syntax::separated::<syn::Path>(&list.tokens)
                }
                _ => None,
            });
            for path in paths.flatten() {
                let full = match self.meaning(&tree::segments(&path), Namespace::Type) {
                    Some(Meaning::Foreign(full)) if full[full.len() - 1] == "Arbitrary" => full,
                    _ => continue,
                };
                // An unknown name comes from a `#[macro_use] extern crate`.
                let root = &self.tree.modules[self.tree.root(self.module)];
                let mut crates = root.imports.iter().filter_map(|import| import.path.first());
                let by_macro_use =
                    crates.find(|name| *name == "proptest_derive" || *name == "test_strategy");
                let origin = by_macro_use.filter(|_| full.len() == 1).unwrap_or(&full[0]).clone();
                found.push(Derive { attr: attr.clone(), path, origin });
            }
        }
        found
    }

    /// The derive of proptest's `Arbitrary`, if the item has one.
    pub fn old_derive(&mut self, item: &Item) -> Option<Derive> {
        let is_old = |derive: &Derive| Library::of_crate(&derive.origin) == Some(Library::Proptest);
        let derive = self.derives(item).into_iter().find(is_old)?;
        self.uses(Library::Proptest);
        Some(derive)
    }

    pub fn arbitrary_derive(&mut self, item: &Item) -> bool {
        let Some(Derive { attr, path, origin }) = self.old_derive(item) else { return false };
        let is_done = self.derives(item).iter().any(|derive| derive.origin == "hypo");
        match (self.style.keeps_old_derive, is_done) {
            (true, true) => return true,
            (true, false) if origin == "test_strategy" => {
                self.refuse(&path, "hypo and test-strategy would both read `#[strategy]`");
            }
            (true, false) => self.insert(self.range(&path).end, ", hypo::Arbitrary"),
            (false, true) => self.drop_from_list(&path),
            (false, false) => self.replace(&path, "hypo::Arbitrary"),
        }
        let condition = cfg::condition(&attr.meta).map(|one| self.original(&one).to_owned());
        let context = Context { condition, is_done };
        let generics = match item {
            Item::Struct(item) => &item.generics,
            Item::Enum(item) => &item.generics,
            _ => return true,
        };
        let outer = std::mem::replace(&mut self.type_parameters, syntax::type_parameters(generics));
        self.type_options(item, generics, &attr, &context);
        match item {
            Item::Struct(item) => self.derived_fields(&item.fields, &context),
            Item::Enum(item) => {
                item.variants.iter().for_each(|v| self.derived_variant(v, &context))
            }
            _ => {}
        }
        self.type_parameters = outer;
        true
    }

    /// Bounds have a counterpart. Parameters, and a filter on the whole value, have none.
    fn type_options(
        &mut self,
        item: &Item,
        generics: &Generics,
        derive: &Attribute,
        context: &Context,
    ) {
        let bound = |name: &str| format!("{name}: hypo::Arbitrary + 'static");
        let inferred: Vec<_> = self.type_parameters.iter().map(|name| bound(name)).collect();
        let mut bounds = None;
        // A bound on the type itself stays the old trait.
        for old in generics.type_params().flat_map(|parameter| &parameter.bounds) {
            if self.original(old).ends_with("Arbitrary") {
                self.keep(old);
            }
        }
        for (name, code) in self.options(tree::attributes(item)) {
            match (name.as_str(), code.strip_prefix("bound(").and_then(|c| c.strip_suffix(')'))) {
                ("no_params", _) => {}
                ("no_bound", _) => bounds = Some(Vec::new()),
                ("arbitrary", Some(list)) if !list.contains(['<', '(', '"']) => {
                    let each = list.split(',').map(str::trim).filter(|one| !one.is_empty());
                    let each = each.flat_map(|one| match one.split_once(": ") {
                        _ if one == ".." => inferred.clone(),
                        None => vec![bound(one)],
                        Some((ty, traits)) => {
                            let new = |t: &str| {
                                if t.ends_with("Arbitrary") {
                                    "hypo::Arbitrary".to_owned()
                                } else {
                                    t.to_owned()
                                }
                            };
                            let traits: Vec<_> =
                                traits.split('+').map(str::trim).map(new).collect();
                            vec![format!("{}: {}", ty.trim(), traits.join(" + "))]
                        }
                    });
                    bounds = Some(each.collect());
                }
                _ => self.refuse(
                    derive,
                    format!("`{}` on a type has no counterpart in hypo", shown(&name, &code)),
                ),
            }
        }
        self.replace_helpers(tree::attributes(item), item, None, context);
        if let Some(bounds) = bounds.filter(|_| !context.is_done) {
            let new = context.attribute(&format!("hypo(bound = {:?})", bounds.join(", ")));
            self.insert(self.range(derive).end, format!("\n{}{new}", self.indent(derive)));
        }
    }

    fn derived_variant(&mut self, variant: &syn::Variant, context: &Context) {
        let mut weight = None;
        for (name, code) in self.options(&variant.attrs) {
            match name.as_str() {
                "skip" => weight = Some("0".to_owned()),
                "weight" | "w" => weight = Some(code),
                "no_params" => {}
                _ => self.refuse(
                    &variant.ident,
                    format!("`{}` on a variant has no counterpart in hypo", shown(&name, &code)),
                ),
            }
        }
        let new = weight.as_ref().map(|weight| format!("weight({weight})"));
        self.replace_helpers(&variant.attrs, variant, new, context);
        if weight.as_deref() == Some("0") {
            for field in &variant.fields {
                self.replace_helpers(&field.attrs, field, None, context);
                self.visit_type(&field.ty);
            }
        } else {
            self.derived_fields(&variant.fields, context);
        }
    }

    fn derived_fields(&mut self, written: &syn::Fields, context: &Context) {
        let fields = written.iter().zip(written.members()).map(|(field, member)| Field {
            name: quote::quote!(#member).to_string(),
            ty: &field.ty,
            attrs: &field.attrs,
        });
        let all: Vec<_> = fields.collect();
        for (index, (field, node)) in all.iter().zip(written).enumerate() {
            self.visit_type(field.ty);
            let recipe =
                if context.is_done { Default::default() } else { self.recipe(field, &all, false) };
            let is_earlier = |name: &String| all[..index].iter().any(|other| other.name == *name);
            if !recipe.reads.iter().all(|name| node.ident.is_some() && is_earlier(name)) {
                self.refuse(field.ty, "in hypo a field can read only earlier fields with names");
            }
            let new = recipe.strategy.map(|strategy| format!("strategy({strategy})"));
            self.replace_helpers(field.attrs, node, new, context);
        }
    }

    /// Puts `new` in the place of the old derive's attributes on a node.
    fn replace_helpers(
        &mut self,
        attrs: &[Attribute],
        node: &impl Spanned,
        mut new: Option<String>,
        context: &Context,
    ) {
        let mut old = fields::helpers(attrs);
        if context.is_done {
            old.retain(|helper| helper.meta.path().is_ident("proptest"));
            new = None;
        }
        for helper in old.iter().filter(|_| !self.style.keeps_old_derive).collect::<Vec<_>>() {
            match new.take() {
                Some(new) => self.replace(&helper.meta, new),
                None if helper.is_alone => self.remove_attribute(helper.attr),
                None => self.drop_from_list(&helper.meta),
            }
        }
        let Some(new) = new else { return };
        // After the doc comment and the other attributes.
        let start = attrs.last().map_or(self.range(node).start, |last| {
            let rest = &self.source.text[self.range(last).end..];
            self.source.text.len() - rest.trim_start().len()
        });
        let has_own_line = self.source.text[self.source.line_start(start)..start].trim().is_empty();
        let gap =
            if has_own_line { format!("\n{}", self.source.indent(start)) } else { " ".to_owned() };
        self.insert(start, context.attribute(&new) + &gap);
    }

    /// Removes an attribute and the space after it.
    pub fn remove_attribute(&mut self, attr: &Attribute) {
        let range = self.range(attr);
        let rest = self.source.text[range.end..].trim_start();
        self.overwrite_range(range.start..self.source.text.len() - rest.len(), "");
    }

    pub fn drop_from_list(&mut self, item: &impl Spanned) {
        let range = self.range(item);
        let after = self.source.text[range.end..].trim_start_matches([',', ' ']);
        self.replace_range(range.start..self.source.text.len() - after.len(), "");
    }
}

impl Context {
    /// An attribute under the same condition as the derive.
    fn attribute(&self, inside: &str) -> String {
        match &self.condition {
            Some(condition) => format!("#[cfg_attr({condition}, {inside})]"),
            None => format!("#[{inside}]"),
        }
    }
}

/// An option's name as the user wrote it.
fn shown(name: &str, code: &str) -> String {
    match name {
        "predicate" => "filter".to_owned(),
        "arbitrary" => text::words(&marks::removed(code)).first().unwrap_or(&name).to_string(),
        _ => name.to_owned(),
    }
}
