//! Implementations of the old `Arbitrary` traits, and code that draws from quickcheck's `Gen`.

use syn::visit::Visit;
use syn::{Expr, ExprMethodCall, FnArg, ImplItem, ItemImpl, Signature, Type};

use super::rewriter::{Returns, Rewriter};
use super::settings::USUAL_SIZE;
use super::syntax::{self, bare};
use crate::codemod::library::Library;
use crate::codemod::text;
use crate::tree::{self, Namespace};

const SIGNATURE: &str = "fn strategy() -> impl hypo::Strategy<Value = Self>";

impl Rewriter<'_> {
    /// The library whose `Arbitrary` the block implements.
    pub fn implements(&self, block: &ItemImpl) -> Option<Library> {
        let (library, name) = self.identify(&block.trait_.as_ref()?.0, Namespace::Type)?;
        (name == "Arbitrary").then_some(library)
    }

    pub fn arbitrary_impl(&mut self, block: &ItemImpl) -> bool {
        let (Some(library), Some((path, _))) = (self.implements(block), &block.trait_) else {
            return false;
        };
        self.uses(library);
        let outer =
            std::mem::replace(&mut self.type_parameters, syntax::type_parameters(&block.generics));
        self.self_type =
            if let Type::Path(ty) = &*block.self_ty { Some(ty.path.clone()) } else { None };
        self.visit_generics(&block.generics);
        self.visit_type(&block.self_ty);
        self.replace(path, "hypo::Arbitrary");
        let mut removed_to = None;
        for item in &block.items {
            match item {
                ImplItem::Fn(function) if function.sig.ident == "arbitrary_with" => {
                    if let Some(FnArg::Typed(parameters)) = function.sig.inputs.first() {
                        self.default_parameters(block, parameters, &function.block);
                    }
                    self.replace(&function.sig, SIGNATURE);
                    self.body(&function.block, Returns::Strategy);
                }
                ImplItem::Fn(function)
                    if function.sig.ident == "arbitrary" && library == Library::Quickcheck =>
                {
                    self.generating_method(function);
                }
                // The associated types and `shrink` are removed, since hypo shrinks by itself.
                _ => {
                    let range = self.range(item);
                    let is_last = self.source.text[range.end..].trim_start().starts_with('}');
                    let start = if is_last {
                        self.source.text[..range.start].trim_end().len()
                    } else {
                        range.start
                    };
                    let end = if is_last {
                        range.end
                    } else {
                        self.source.text.len() - self.source.text[range.end..].trim_start().len()
                    };
                    let after_comment = self.source.text[..start]
                        .lines()
                        .last()
                        .is_some_and(|line| line.contains("//"));
                    let start = if after_comment { range.start } else { start };
                    self.overwrite_range(start.max(removed_to.unwrap_or(0))..end, "");
                    removed_to = Some(end);
                }
            }
        }
        self.type_parameters = outer;
        true
    }

    /// hypo's `Arbitrary` takes no parameters, so those that the body uses get their default.
    fn default_parameters(
        &mut self,
        block: &ItemImpl,
        parameters: &syn::PatType,
        body: &syn::Block,
    ) {
        let pattern = self.original(&parameters.pat);
        let is_used = |word: &&str| {
            word.starts_with(char::is_lowercase) && text::mentions(self.original(body), word)
        };
        let ty = block.items.iter().find_map(|item| match item {
            ImplItem::Type(alias) if alias.ident == "Parameters" => Some(&alias.ty),
            _ => None,
        });
        if let Some(ty) = ty.filter(|_| text::words(pattern).iter().any(is_used)) {
            let line = format!("let {pattern}: {} = Default::default();", self.ty(ty));
            self.start_with(body, &[line], self.indent(&parameters.pat));
        }
    }

    fn generating_method(&mut self, function: &syn::ImplItemFn) {
        let Some(FnArg::Typed(generator)) = function.sig.inputs.first() else { return };
        let name = self.original(&generator.pat).trim_start_matches("mut ");
        let (indent, step) = (self.indent(&function.sig), self.step());
        self.generators.push(name.to_owned());
        let body = self
            .render(self.range(&function.block), |this| this.body(&function.block, Returns::Other));
        self.generators.pop();
        let body = text::reindent(&body, indent, &format!("{indent}{step}"));
        self.replace(&function.sig, SIGNATURE);
        self.replace(
            &function.block,
            format!("{{\n{indent}{step}hypo::st::from_fn(|{name}| {body})\n{indent}}}"),
        );
    }

    /// Visits a signature, noting the parameters that are generators.
    pub fn generator_signature(&mut self, signature: &Signature) {
        let parameters: Vec<_> = signature.generics.params.iter().collect();
        let is_generator = |bound: &syn::TypeParamBound| matches!(bound, syn::TypeParamBound::Trait(bound) if self.identify(&bound.path, Namespace::Type).is_some_and(|(_, name)| name == "Gen"));
        match parameters[..] {
            // Before 1.0, `Gen` was a trait.
            [syn::GenericParam::Type(only)] if only.bounds.iter().any(is_generator) => {
                self.uses(Library::Quickcheck);
                self.generators.push(only.ident.to_string());
                self.replace(&signature.generics, "");
            }
            _ => self.visit_generics(&signature.generics),
        }
        for input in &signature.inputs {
            if let FnArg::Typed(typed) = input
                && matches!(&*typed.ty, Type::Reference(to) if self.is_generator_type(&to.elem))
            {
                self.generators
                    .push(self.original(&typed.pat).trim_start_matches("mut ").to_owned());
            }
            self.visit_fn_arg(input);
        }
        self.visit_return_type(&signature.output);
    }

    pub fn is_generator_type(&mut self, ty: &Type) -> bool {
        self.type_name(ty).as_deref() == Some("Gen")
            || self.generators.iter().any(|name| name == self.original(ty))
    }

    /// The variable, if the expression is a generator or a borrow of one.
    fn generator<'e>(&self, expr: &'e Expr) -> Option<&'e syn::Ident> {
        match bare(expr) {
            Expr::Reference(borrow) => self.generator(&borrow.expr),
            Expr::Unary(deref) => self.generator(&deref.expr),
            Expr::Path(path) => {
                path.path.get_ident().filter(|ident| self.generators.contains(&ident.to_string()))
            }
            _ => None,
        }
    }

    pub fn generator_use(&mut self, expr: &Expr) -> bool {
        let new = match expr {
            Expr::Struct(literal) => {
                let values = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.expect_fields(&literal.path, values.collect());
                None
            }
            Expr::Call(call) => {
                if let Expr::Path(constructor) = &*call.func {
                    let values = call.args.iter().enumerate().map(|(at, value)| (at.into(), value));
                    self.expect_fields(&constructor.path, values.collect());
                }
                self.arbitrary_call(call)
            }
            Expr::MethodCall(call) => self.generator_method(call),
            _ => None,
        };
        new.map(|new| self.replace(expr, new)).is_some()
    }

    /// Notes the type of each value in a literal of a struct or a variant.
    fn expect_fields(&mut self, path: &syn::Path, values: Vec<(syn::Member, &Expr)>) -> Option<()> {
        let mut segments = tree::segments(path);
        if segments[0] == "Self" {
            segments.splice(..1, tree::segments(self.self_type.as_ref()?));
        }
        let path = (!self.generators.is_empty()).then_some(segments)?;
        let tree::Meaning::Item(id, rest) = self.meaning(&path, Namespace::Type)? else {
            return None;
        };
        let fields = match (self.tree.item(id), &rest[..]) {
            (syn::Item::Struct(item), []) if item.generics.params.is_empty() => &item.fields,
            (syn::Item::Enum(item), [name]) if item.generics.params.is_empty() => {
                &item.variants.iter().find(|variant| variant.ident == name)?.fields
            }
            _ => return None,
        };
        let name = |member: &syn::Member| quote::quote!(#member).to_string();
        for (member, value) in values {
            let (field, _) =
                fields.iter().zip(fields.members()).find(|(_, own)| name(own) == name(&member))?;
            self.expected.push((self.range(value).start, id.module, field.ty.clone()));
        }
        Some(())
    }

    /// The strategy for a call whose own text does not give its type.
    fn expected_type(&mut self, call: &syn::ExprCall, library: Library) -> String {
        let start = self.range(call).start;
        let known = self.expected.iter().find(|(at, ..)| *at == start).cloned();
        let strategy = known.and_then(|(_, module, ty)| match module == self.module {
            true => Some(self.any(&ty, library)),
            false => self.in_module(module, |this| this.any(&ty, library)),
        });
        strategy.unwrap_or_else(|| match self.original(&call.func) {
            "Vec::arbitrary" => {
                format!("hypo::st::vecs({}).size(0..{USUAL_SIZE})", self.inferred(library))
            }
            _ => self.inferred(library),
        })
    }

    /// Whether the type has a function of this name that is not a trait's.
    pub fn has_inherent(&self, ty: &str, function: &str) -> bool {
        self.tree.items().any(|(id, item)| match item {
            syn::Item::Impl(block) if block.trait_.is_none() => {
                let source = self.tree.source(id.module);
                matches!(&*block.self_ty, Type::Path(own) if tree::last(&own.path) == ty)
                    && text::words(&source.text[source.range(block)])
                        .windows(2)
                        .any(|w| w == ["fn", function])
            }
            _ => false,
        })
    }

    /// `T::arbitrary(g)`, and proptest's `T::arbitrary()`.
    fn arbitrary_call(&mut self, call: &syn::ExprCall) -> Option<String> {
        let Expr::Path(function) = &*call.func else { return None };
        if tree::last(&function.path) != "arbitrary"
            || (function.path.segments.len() < 2 && function.qself.is_none())
        {
            return None;
        }
        let (generator, library) = match call.args.first() {
            Some(argument) => (Some(self.generator(argument)?), Library::Quickcheck),
            None if self.findings.libraries.contains(&Library::Proptest) => {
                (None, Library::Proptest)
            }
            None => return None,
        };
        let mut path = function.path.clone();
        path.segments.pop();
        path.segments.pop_punct();
        if self.has_inherent(&tree::last(&path), "arbitrary") {
            return None;
        }
        let strategy = match &function.qself {
            Some(qself) => self.any(&qself.ty, library),
            None if tree::last(&path) == "Arbitrary" => self.expected_type(call, library),
            // In an expression the compiler infers the `T` of `Vec::arbitrary`; in a type it does not.
            None if tree::arguments(&path).next().is_none() && self.is_generic(&path) => {
                self.expected_type(call, library)
            }
            None => self
                .any(&Type::Path(syn::TypePath { attrs: Vec::new(), qself: None, path }), library),
        };
        Some(
            generator.map_or(strategy.clone(), |generator| {
                format!("{generator}.draw_silent({strategy})")
            }),
        )
    }

    fn is_generic(&self, ty: &syn::Path) -> bool {
        const GENERIC: &str = "Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet HashMap BTreeMap Option Result Box Rc Arc Range";
        match self.meaning(&tree::segments(ty), Namespace::Type) {
            Some(tree::Meaning::Item(id, _)) => match self.tree.item(id) {
                syn::Item::Struct(item) => !item.generics.params.is_empty(),
                syn::Item::Enum(item) => !item.generics.params.is_empty(),
                _ => false,
            },
            _ => GENERIC.split(' ').any(|name| name == tree::last(ty)),
        }
    }

    fn generator_method(&mut self, call: &ExprMethodCall) -> Option<String> {
        if let Expr::MethodCall(inner) = &*call.receiver
            && inner.method == "choose"
            && (call.method == "unwrap" || call.method == "expect")
        {
            return self.choice(inner);
        }
        if call.method == "choose" {
            return Some(format!("Some({})", self.choice(call)?));
        }
        let generator = self.generator(&call.receiver)?;
        let arguments: Vec<_> = call.args.iter().collect();
        let strategy = match (call.method.to_string().as_str(), &arguments[..]) {
            ("size", []) => return Some("100usize".to_owned()),
            // rand's floats are from 0 to 1 and hypo's are not, so the call must name a type that
            // is no float.
            ("gen" | "r#gen" | "random", [])
                if call
                    .turbofish
                    .as_ref()
                    .is_some_and(|types| !self.original(types).contains('f')) =>
            {
                format!(
                    "hypo::st::any{}()",
                    call.turbofish.as_ref().map_or("", |types| self.original(types))
                )
            }
            ("next_u32", []) => "hypo::st::any::<u32>()".to_owned(),
            ("next_u64", []) => "hypo::st::any::<u64>()".to_owned(),
            ("gen_bool", [probability]) => self.weighted_bool(probability),
            ("gen_range", [range]) => self.expr(range),
            ("gen_range", [start, end]) => format!("{}..{}", self.expr(start), self.expr(end)),
            (name, _) => {
                self.refuse(&call.method, format!("`Gen::{name}` has no counterpart in hypo"));
                return None;
            }
        };
        Some(format!("{generator}.draw_silent({strategy})"))
    }

    /// `g.choose(items)` or `items.choose(g)`, as a reference to the item.
    fn choice(&mut self, call: &ExprMethodCall) -> Option<String> {
        let argument = call.args.first()?;
        let (generator, items) = match self.generator(&call.receiver) {
            Some(generator) => (generator, argument),
            None => (self.generator(argument)?, &*call.receiver),
        };
        let items = match items {
            Expr::Reference(borrow) => &borrow.expr,
            items => items,
        };
        Some(format!(
            "{generator}.draw_silent(hypo::st::sampled_from({}.iter()))",
            self.expr(items)
        ))
    }
}
