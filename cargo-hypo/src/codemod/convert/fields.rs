//! The attributes on fields and parameters: proptest-derive's `#[proptest(..)]`, test-strategy's
//! `#[strategy]`, `#[any]`, `#[map]`, `#[filter]` and `#[by_ref]`, and `#[property_test]`'s.

use std::collections::BTreeSet;

use syn::{Attribute, Expr, Meta, Pat, Type};

use super::any::is_integer;
use super::rewriter::Rewriter;
use super::syntax;
use crate::codemod::library::Library;
use crate::codemod::text;
use crate::source::Edit;
use crate::tree;

const NAMES: &str = "proptest strategy any map filter by_ref weight arbitrary";

/// A field or a parameter.
pub struct Field<'f> {
    /// For a field of a tuple, its number.
    pub name: String,
    pub ty: &'f Type,
    pub attrs: &'f [Attribute],
}

/// How a field is generated.
#[derive(Default)]
pub struct Recipe {
    /// `None` where the type's default strategy serves.
    pub strategy: Option<String>,
    /// The other fields that the strategy reads.
    pub reads: BTreeSet<String>,
    /// Filters that read other fields too. A test assumes them, once all its arguments are drawn.
    pub assumptions: Vec<String>,
}

/// One of these attributes, which may stand inside `cfg_attr`.
pub struct Helper<'f> {
    pub attr: &'f Attribute,
    pub meta: Meta,
    /// Whether the attribute holds nothing else.
    pub is_alone: bool,
}

pub fn helpers(attrs: &[Attribute]) -> Vec<Helper<'_>> {
    let each = attrs.iter().flat_map(|attr| {
        let metas = crate::tree::cfg::conditional(&attr.meta);
        let is_alone = metas.len() == 1;
        metas.into_iter().map(move |meta| Helper { attr, meta, is_alone })
    });
    each.filter(|helper| NAMES.split(' ').any(|name| helper.meta.path().is_ident(name))).collect()
}

impl<'a> Rewriter<'a> {
    /// The name and the code of each option. `#[proptest(a = "x", b)]` has two.
    pub fn options(&mut self, attrs: &[Attribute]) -> Vec<(String, String)> {
        let mut options = Vec::new();
        for Helper { meta, .. } in helpers(attrs) {
            let Some(list) = meta.require_list().ok().filter(|list| list.path.is_ident("proptest"))
            else {
                options.push((tree::last(meta.path()), self.argument_of(&meta).to_owned()));
                continue;
            };
            let unparsed = || vec![Meta::Path(list.path.clone())];
            for option in syntax::separated::<Meta>(&list.tokens).unwrap_or_else(unparsed) {
                let (name, code) = (tree::last(option.path()), self.argument_of(&option));
                options.push(match (&*name, syn::parse_str(code).ok()) {
                    ("regex", Some(Expr::Lit(_))) => (name, code.to_owned()),
                    ("strategy" | "regex", Some(Expr::Path(_))) => (name, format!("{code}()")),
                    // proptest-derive takes code in a string.
                    (_, value) => {
                        let name = if name == "filter" { "predicate".to_owned() } else { name };
                        (name, value.as_ref().and_then(tree::string).unwrap_or(code.to_owned()))
                    }
                });
            }
        }
        options
    }

    fn argument_of(&self, meta: &Meta) -> &'a str {
        match meta {
            Meta::Path(_) => "",
            Meta::NameValue(pair) => self.original(&pair.value),
            Meta::List(list) => {
                let whole = self.original(&list.delimiter.span().join());
                whole[1..whole.len() - 1].trim()
            }
        }
    }

    /// `all` holds `field` and its siblings. `can_assume` tells that they are a test's parameters.
    pub fn recipe(&mut self, field: &Field, all: &[Field], can_assume: bool) -> Recipe {
        let options = self.options(field.attrs);
        let offset = self.range(field.ty).start;
        let (mut recipe, mut calls, mut has_map) = (Recipe::default(), String::new(), None);
        for (name, code) in &options {
            let (code, mut reads) = self.without_sharps(code, all);
            let reads_itself = reads.remove(&field.name);
            let lent = |code: String| lend(code, &reads, all);
            match name.as_str() {
                "strategy" => {
                    recipe.strategy =
                        Some(lent(self.fragment(offset, &code, |this, e| this.strategy(e))))
                }
                "any" if !code.is_empty() => {
                    recipe.strategy = Some(lent(self.any_with(field.ty, &code)))
                }
                "value" => {
                    let value = self.fragment(offset, &code, |this, value| this.expr(value));
                    recipe.strategy = Some(format!("hypo::st::from_fn(|_| {value})"));
                }
                "regex" => {
                    let is_bytes = text::mentions(self.original(field.ty), "u8");
                    let function = if is_bytes { "bytes_from_regex" } else { "from_regex" };
                    recipe.strategy =
                        Some(self.fragment(offset, &code, |this, e| this.regex(function, e)));
                }
                "map" => {
                    let function =
                        self.fragment(offset, &code, |this, function| this.expr(function));
                    calls.insert_str(0, &format!(".map({})", lent(function)));
                    has_map = Some(code.clone());
                }
                "filter" | "predicate" => {
                    let filter =
                        self.fragment(offset, without_label(&code), |this, e| this.expr(e));
                    let own = variable(&field.name);
                    match (can_assume && !reads.is_empty(), reads_itself) {
                        (true, true) => recipe.assumptions.push(filter),
                        (true, false) => recipe.assumptions.push(format!("({filter})(&{own})")),
                        (false, true) if is_by_ref(field) || is_copy(field.ty) => {
                            calls += &format!(
                                ".filter(|{}{own}| {})",
                                if is_by_ref(field) { "" } else { "&" },
                                filter.replace(&format!("(&{own})"), own)
                            );
                        }
                        (false, true) => calls += &format!(".filter(|{own}| {filter})"),
                        (false, false) => calls += &format!(".filter({})", lent(filter)),
                    }
                    if can_assume {
                        continue;
                    }
                }
                "any" | "by_ref" | "no_params" => {}
                _ => self.refuse_at(offset, format!("`{name}` has no counterpart in hypo")),
            }
            recipe.reads.extend(reads);
        }
        if recipe.strategy.is_none() {
            recipe.strategy = has_map.and_then(|code| self.input_of(offset, &code));
        }
        if calls.is_empty() {
            recipe.strategy =
                recipe.strategy.or_else(|| self.narrowed(field.ty, Library::Proptest));
            return recipe;
        }
        self.findings.calls_methods = true;
        let base = recipe.strategy.unwrap_or_else(|| self.any(field.ty, Library::Proptest));
        let has_methods = matches!(
            syn::parse_str(&base),
            Ok(Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_))
        );
        let base = if has_methods { base } else { format!("hypo::st::of({base})") };
        Recipe { strategy: Some(base + &calls), ..recipe }
    }

    /// The strategy for the parameter of a `#[map]` closure, if that has a type.
    fn input_of(&mut self, offset: usize, function: &str) -> Option<String> {
        let strategy = self.fragment(offset, function, |this, function| match function {
            Expr::Closure(closure) => match closure.inputs.first() {
                Some(Pat::Type(typed)) => this.any(&typed.ty, Library::Proptest),
                _ => String::new(),
            },
            _ => this.inferred(Library::Proptest),
        });
        Some(strategy).filter(|strategy| !strategy.is_empty())
    }

    /// `#[any(parameters, field = value, ..)]`. Only proptest knows what its parameters mean.
    fn any_with(&mut self, ty: &Type, code: &str) -> String {
        let list = code.parse().ok().and_then(|tokens| syntax::separated::<Expr>(&tokens));
        let (prelude, ty_text) = (self.proptest_prelude(), self.original(ty));
        let root = prelude.trim_end_matches("::prelude");
        let (mut base, mut changes) =
            (format!("<{root}::arbitrary::ParamsFor<{ty_text}>>::default()"), String::new());
        for item in list.unwrap_or_default() {
            let item_code = &code[syn::spanned::Spanned::span(&item).byte_range()];
            match item {
                Expr::Assign(_) => changes += &format!("parameters.{item_code}; "),
                _ => base = item_code.to_owned(),
            }
        }
        if !self.can_bridge(Library::Proptest) {
            self.refuse(ty, "`any` with parameters has no counterpart in hypo");
        }
        let parameters = if changes.is_empty() {
            base
        } else {
            format!("{{ let mut parameters = {base}; {changes}parameters }}")
        };
        self.bridged(&format!("{prelude}::any_with::<{ty_text}>({parameters})"))
    }

    /// test-strategy's `#x` is a clone of the field `x`, or with `#[by_ref]` a reference to it.
    fn without_sharps(&self, code: &str, all: &[Field]) -> (String, BTreeSet<String>) {
        let (mut edits, mut reads) = (Vec::new(), BTreeSet::new());
        let tokens = text::tokens(code).unwrap_or_default();
        for pair in tokens.windows(2).filter(|pair| &code[pair[0].clone()] == "#") {
            // In `#0.len()` the number and the dot are one token.
            let name = code[pair[1].clone()].split('.').next().unwrap_or_default();
            let own = variable(name);
            let new = match all.iter().find(|field| field.name == name) {
                Some(field) if is_by_ref(field) => format!("(&{own})"),
                Some(field) if !is_copy(field.ty) => format!("{own}.clone()"),
                None if name == "[" => continue,
                _ => own.to_owned(),
            };
            edits.push(Edit::replace(pair[0].start..pair[1].start + name.len(), new));
            reads.insert(name.to_owned());
        }
        (text::apply(code, 0, edits).expect("the tokens are apart"), reads)
    }
}

/// A `move` closure must not take a field away, so it gets a clone of its own.
fn lend(code: String, reads: &BTreeSet<String>, all: &[Field]) -> String {
    let moved = all.iter().filter(|field| reads.contains(&field.name) && !is_copy(field.ty));
    let clones: String =
        moved.map(|Field { name, .. }| format!("let {name} = {name}.clone(); ")).collect();
    if clones.is_empty() || !text::mentions(&code, "move") {
        code
    } else {
        format!("{{ {clones}{code} }}")
    }
}

/// `"why", condition` without the label.
fn without_label(code: &str) -> &str {
    match text::tokens(code).as_deref() {
        Some([label, comma, ..])
            if code[label.clone()].ends_with('"') && &code[comma.clone()] == "," =>
        {
            code[comma.end..].trim()
        }
        _ => code,
    }
}

/// The variable that holds a field inside its own filter.
fn variable(field: &str) -> &str {
    if field.starts_with(|c: char| c.is_ascii_digit()) { "value" } else { field }
}

fn is_by_ref(field: &Field) -> bool {
    helpers(field.attrs).iter().any(|helper| helper.meta.path().is_ident("by_ref"))
}

fn is_copy(ty: &Type) -> bool {
    let name = quote::quote!(#ty).to_string();
    is_integer(&name) || matches!(&*name, "f32" | "f64" | "bool" | "char")
}
