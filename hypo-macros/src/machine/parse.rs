//! Reads and checks the `impl` block of a state machine, and takes hypo's attributes off it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Generics, ImplItem, ItemImpl, Result, Type};

use super::method::{self, Method};
use super::{Kind, bundles};
use crate::errors::Errors;
use crate::given::runtime::find_runtime;
use crate::mentions::idents;
use crate::names::{local, snake};
use crate::options::{self, HELPERS, Options};
use crate::{attributes, types};

pub struct Machine {
    pub ty: Type,
    /// Only lifetimes, by the time that the machine is expanded.
    pub generics: Generics,
    /// Such as `B = Memory`, if this is one instance of a generic block.
    pub types: Option<String>,
    pub(super) kind: Kind,
    pub test_name: Ident,
    /// `#[ignore]`, if it is there.
    pub test_attributes: Vec<Attribute>,
    /// The test attribute of an `async` runtime.
    pub runtime: Option<Attribute>,
    /// The block's `#[allow]`, which covers its strategies and preconditions too.
    pub lints: Vec<Attribute>,
    pub should_panic: TokenStream,
    pub options: Options,
    pub init: Option<Method>,
    pub rules: Vec<Method>,
    pub invariants: Vec<Method>,
    pub teardown: Option<Method>,
    #[cfg(feature = "durable")]
    pub contents: Option<Method>,
    pub bundles: Vec<Ident>,
    /// The indices of the rules, as [`bundles::order`] gives them.
    pub order: Vec<usize>,
}

impl Machine {
    pub fn bundle_index(&self, name: &Ident) -> usize {
        self.bundles.iter().position(|known| known == name).expect("each bundle has a producer")
    }

    /// The expansion's variable for the bundle `name`.
    pub fn bundle(&self, name: &Ident) -> Ident {
        local(format_args!("bundle_{name}"))
    }
}

pub(super) fn parse(
    block: &mut ItemImpl,
    kind: Kind,
    consumed: &mut Vec<Attribute>,
    mut errors: Errors,
) -> Result<Machine> {
    let attribute = kind.attribute();
    if let Some((name, _)) = &block.trait_ {
        errors
            .at(name, format!("{attribute} belongs on the type's own `impl` block, not a trait's"));
    }
    let (mut init, mut rules, mut invariants, mut teardown) = (None, Vec::new(), Vec::new(), None);
    let (mut contents, mut first_async) = (None, None);
    for (index, item) in block.items.iter_mut().enumerate() {
        let ImplItem::Fn(function) = item else { continue };
        let Some((role, method)) = method::parse(function, index, &kind, consumed, &mut errors)
        else {
            continue;
        };
        first_async = first_async.or(method.signature.asyncness);
        match &*attributes::name(&role) {
            "rule" => rules.push(method),
            "invariant" => invariants.push(method),
            "contents" if !kind.is_durable() => {
                errors.at(role, "`#[contents]` belongs in a `#[hypo::durable]` block");
            }
            name => {
                let only = match name {
                    "init" => &mut init,
                    "contents" => &mut contents,
                    _ => &mut teardown,
                };
                if only.replace(method).is_some() {
                    errors.at(role, format!("a state machine has only one `#[{name}]`"));
                }
            }
        }
    }
    if rules.is_empty() {
        errors.at(&block.self_ty, "this state machine has no rule; mark a method with `#[rule]`");
    }
    let runtime = find_runtime(&block.attrs).map(|index| block.attrs.remove(index));
    if let (Some(keyword), None) = (first_async, &runtime) {
        let remedy = format!("add its test attribute, such as `#[tokio::test]`, below {attribute}");
        errors.at(keyword, format!("an `async` state machine needs a runtime: {remedy}"));
    }
    let mut helpers = attributes::take(&mut block.attrs, HELPERS);
    consumed.extend(helpers.iter().cloned());
    for values in attributes::take(&mut helpers, &["example", "examples"]) {
        errors.at(
            values,
            "a state machine is pinned by the `#[example_buffer]` line of its report, or by \
             pasting the program into a `#[test]`",
        );
    }
    let should_panic = options::take_should_panic(&mut block.attrs);
    let (bundles, order) = bundles::order(&rules, &mut errors);
    let machine = Machine {
        ty: (*block.self_ty).clone(),
        generics: block.generics.clone(),
        types: None,
        kind,
        test_name: test_name(&block.self_ty, &block.generics),
        test_attributes: attributes::take(&mut block.attrs, &["ignore"]),
        runtime,
        lints: block.attrs.iter().filter(|one| one.path().is_ident("allow")).cloned().collect(),
        should_panic: errors.keep(should_panic).unwrap_or_default(),
        options: Options::parse(&helpers, &[], &mut errors),
        init,
        rules,
        invariants,
        teardown,
        #[cfg(feature = "durable")]
        contents,
        bundles,
        order,
    };
    match &machine.kind {
        Kind::Sequential => {}
        Kind::Concurrent(concurrency) => {
            super::concurrent::validate(&machine, *concurrency, &mut errors)
        }
        #[cfg(feature = "durable")]
        Kind::Durable(promises) => super::durable::validate(&machine, promises, &mut errors),
    }
    let mark = machine.rules.iter().find_map(|rule| rule.marks.written.first());
    if let Some(mark) = mark.filter(|_| !matches!(machine.kind, Kind::Concurrent(_))) {
        let name = attributes::name(mark);
        errors.at(mark, format!("`#[{name}]` belongs on a rule of `#[hypo::concurrent]`"));
    }
    errors.or(machine)
}

/// The type's name, and those of its arguments that are not among the `generics`, in snake case.
fn test_name(ty: &Type, generics: &Generics) -> Ident {
    let written = types::last_segment(ty).map_or(ty.to_token_stream(), ToTokens::to_token_stream);
    let mut parameters: Vec<_> = generics.type_params().map(|one| &one.ident).collect();
    parameters.extend(generics.const_params().map(|one| &one.ident));
    parameters.extend(generics.lifetimes().map(|one| &one.lifetime.ident));
    let words = idents(written).into_iter().filter(|word| !parameters.contains(&word));
    let name = words.map(|word| snake(&word.unraw().to_string())).collect::<Vec<_>>().join("_");
    match syn::parse_str::<Ident>(&name) {
        Ok(_) if name != "gen" => Ident::new(&name, ty.span()),
        _ => format_ident!("{name}_machine", span = ty.span()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn tests_are_named_in_snake_case() {
        let names = [
            ("AccountMachine", "account_machine"),
            ("LRUCache", "lru_cache"),
            ("model::Utf8DB", "utf8_db"),
            ("Queue<Vec<u8>>", "queue_vec_u8"),
            ("Loop", "loop_machine"),
            ("Store<'a, B, u8>", "store_u8"),
        ];
        for (ty, name) in names {
            let generics = syn::parse_quote!(<'a, B>);
            assert_eq!(super::test_name(&syn::parse_str(ty).unwrap(), &generics), name);
        }
    }
}
