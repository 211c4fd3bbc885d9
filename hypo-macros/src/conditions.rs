//! Has the compiler decide the `cfg` and `cfg_attr` attributes inside an item.
//!
//! An attribute macro is given those on methods, parameters and arguments undecided. So the item is
//! written out twice: under `#[cfg(C)]` as it reads if the first condition `C` holds, and under
//! `#[cfg(not(C))]` as it reads otherwise. The compiler keeps one copy, and calls the macro on it
//! again, until no condition is left.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, FnArg, ImplItem, Item, Meta, Pat, Signature};

use crate::attributes;
use crate::names::hypo_at;
use crate::options::HELPERS;
use crate::tokens::{is_punct, map_group};

/// `expand(arguments, item)` for the attribute called `name`, once no condition is left in them.
pub fn decided(
    name: &str,
    arguments: TokenStream,
    item: TokenStream,
    expand: fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    let may_have_one = quote!(#arguments #item).to_string().contains("cfg");
    let Some(Ok(parsed)) = may_have_one.then(|| syn::parse2::<Item>(item.clone())) else {
        return expand(arguments, item);
    };
    let (hypo, name) = (hypo_at(Span::call_site()), Ident::new(name, Span::call_site()));
    let version = |holds| {
        let (mut assumption, mut item) = (Assumption { condition: None, holds }, parsed.clone());
        let arguments = assumption.item(arguments.clone(), &mut item);
        Some((assumption.condition?, quote!(#[#hypo::#name(#arguments)] #item)))
    };
    match (version(true), version(false)) {
        (Some((condition, with)), Some((_, without))) => {
            quote!(#[cfg(#condition)] #with #[cfg(not(#condition))] #without)
        }
        _ => expand(arguments, item),
    }
}

/// The condition of a `#[cfg]` or a `#[cfg_attr]`, and the attributes that follow it in the latter.
pub fn condition(attribute: &Attribute) -> Option<(TokenStream, Vec<Attribute>)> {
    let is_conditional = ["cfg", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name));
    let list = attribute.meta.require_list().ok().filter(|_| is_conditional)?;
    let mut parts = split(list.tokens.clone(), false).into_iter();
    let condition = parts.next()?;
    let guarded =
        parts.map(|part| Some(Attribute { meta: syn::parse2(part).ok()?, ..attribute.clone() }));
    Some((condition, guarded.collect::<Option<_>>()?))
}

/// The expression `value` if all of `cfgs` hold, and else `otherwise`.
pub fn if_compiled(
    cfgs: &[TokenStream],
    value: TokenStream,
    otherwise: TokenStream,
) -> TokenStream {
    if cfgs.is_empty() {
        return value;
    }
    quote!({
        #[cfg(all(#(#cfgs),*))]
        { #value }
        #[cfg(not(all(#(#cfgs),*)))]
        { #otherwise }
    })
}

/// Rewrites code on the assumption that one condition holds, or that it does not.
struct Assumption {
    /// The first condition that was met.
    condition: Option<TokenStream>,
    holds: bool,
}

impl Assumption {
    /// Rewrites `item`, and returns the rewritten `arguments` of its attribute.
    fn item(&mut self, arguments: TokenStream, item: &mut Item) -> TokenStream {
        let mut removed = Vec::new();
        match item {
            Item::Fn(function) => {
                removed = self.parameters(&mut function.sig);
                self.arguments(&mut function.attrs, &removed);
            }
            Item::Impl(block) => {
                self.arguments(&mut block.attrs, &[]);
                block.items.retain_mut(|item| {
                    let ImplItem::Fn(method) = item else { return true };
                    // A rule that is left out still has an index in the buffers of format 1.
                    let is_rule = method.attrs.iter().any(|one| attributes::name(one) == "rule");
                    let is_kept = self.attributes(&mut method.attrs, !is_rule);
                    let removed = self.parameters(&mut method.sig);
                    self.arguments(&mut method.attrs, &removed);
                    is_kept
                });
            }
            _ => {}
        }
        self.list(arguments, &removed, false)
    }

    /// Applies each `cfg_attr`, and each `cfg` if `decides_cfg`. False if that leaves the owner out.
    fn attributes(&mut self, attributes: &mut Vec<Attribute>, decides_cfg: bool) -> bool {
        let mut is_kept = true;
        for attribute in std::mem::take(attributes) {
            let is_cfg = attribute.path().is_ident("cfg");
            let assumed = condition(&attribute).filter(|(condition, _)| {
                (decides_cfg || !is_cfg)
                    && self.condition.get_or_insert_with(|| condition.clone()).to_string()
                        == condition.to_string()
            });
            match assumed {
                Some((_, guarded)) if self.holds => attributes.extend(guarded),
                Some(_) => is_kept &= !is_cfg,
                None => attributes.push(attribute),
            }
        }
        is_kept
    }

    /// Returns the names that no parameter has any more.
    fn parameters(&mut self, signature: &mut Signature) -> Vec<Ident> {
        let name = |input: &FnArg| match input {
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(binding) => Some(binding.ident.clone()),
                _ => None,
            },
            FnArg::Receiver(_) => None,
        };
        let mut removed = Vec::new();
        for mut input in std::mem::take(&mut signature.inputs) {
            let is_kept = match &mut input {
                FnArg::Typed(typed) => self.attributes(&mut typed.attrs, true),
                FnArg::Receiver(_) => true,
            };
            if is_kept { signature.inputs.push(input) } else { removed.extend(name(&input)) }
        }
        removed.retain(|gone| signature.inputs.iter().filter_map(name).all(|kept| kept != *gone));
        removed
    }

    /// Rewrites the arguments of those `attributes` that are hypo's.
    fn arguments(&mut self, attributes: &mut [Attribute], removed: &[Ident]) {
        for attribute in attributes {
            let name = attributes::name(attribute);
            let Meta::List(list) = &mut attribute.meta else { continue };
            let tokens = list.tokens.clone();
            list.tokens = match &*name {
                "rule" | "init" | "example" => self.list(tokens, removed, false),
                "types" => (tokens.into_iter())
                    .map(|token| match &token {
                        TokenTree::Group(types) => {
                            map_group(types, |all| self.list(all, &[], true))
                        }
                        _ => token,
                    })
                    .collect(),
                name if HELPERS.contains(&name) => self.list(tokens, &[], false),
                _ => tokens,
            };
        }
    }

    /// `list` without the elements that are left out, or that are `name = ..` for a `removed` name.
    fn list(&mut self, list: TokenStream, removed: &[Ident], is_of_types: bool) -> TokenStream {
        let read = |input: ParseStream| Ok((Attribute::parse_outer(input)?, input.parse()?));
        let elements = split(list, is_of_types).into_iter().filter_map(|element| {
            let Ok::<(_, TokenStream), _>((mut attributes, rest)) = read.parse2(element.clone())
            else {
                return Some(element);
            };
            let start: Vec<_> = rest.clone().into_iter().take(2).collect();
            let is_removed = matches!(start.first(), Some(TokenTree::Ident(name))
                if removed.contains(name) && is_punct(&start[1..], "="));
            (self.attributes(&mut attributes, true) && !is_removed)
                .then(|| quote!(#(#attributes)* #rest))
        });
        quote!(#(#elements),*)
    }
}

/// Splits a list of expressions or of types at its commas, but not at those in `<..>`.
fn split(list: TokenStream, is_of_types: bool) -> Vec<TokenStream> {
    let (mut elements, mut element, mut depth) = (Vec::new(), TokenStream::new(), 0);
    let mut previous = ",".to_owned();
    for token in list {
        let text =
            if let TokenTree::Punct(punct) = &token { punct.to_string() } else { String::new() };
        match &*text {
            // After an operand, `<` is a comparison or a shift.
            "<" if is_of_types || depth > 0 || [",", "=", ":"].contains(&&*previous) => depth += 1,
            ">" if depth > 0 && previous != "-" => depth -= 1,
            _ => {}
        }
        if text == "," && depth == 0 {
            elements.push(std::mem::take(&mut element));
        } else {
            token.to_tokens(&mut element);
        }
        previous = text;
    }
    elements.extend((!element.is_empty()).then_some(element));
    elements
}

#[cfg(test)]
mod tests {
    #[test]
    fn lists_are_split_outside_generic_arguments() {
        let count =
            |list: &str, is_of_types| super::split(list.parse().unwrap(), is_of_types).len();
        assert_eq!(count("a = f::<A, fn() -> B>(), b = 1 << 2, c = <M<A, B>>::new(),", false), 3);
        assert_eq!(count("Map<K, V>, u8", true), 2);
    }
}
