//! `st::one_of!`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, ExprLit, Lit, Result, Token};

use crate::conditions::{condition, if_compiled};
use crate::names::local;
use crate::types::ungrouped;

struct Arm {
    /// The conditions under which the arm is compiled.
    cfgs: Vec<TokenStream>,
    weight: Option<Expr>,
    strategy: Expr,
}

/// `input` is the `$crate` of hypo-strategies, and then the arms.
pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let read = |input: ParseStream| {
        let strategies = input.parse::<TokenTree>()?;
        Ok((strategies, Punctuated::<_, Token![,]>::parse_terminated_with(input, arm)?))
    };
    let (strategies, arms) = read.parse2(input)?;
    let Some(first) = arms.first() else {
        return Err(Error::new(Span::call_site(), "`st::one_of!` needs at least one strategy"));
    };
    if let Some(odd) = arms.iter().find(|arm| arm.weight.is_some() != first.weight.is_some()) {
        let message = "give every arm of `st::one_of!` a weight, as in `3 => strategy`, or none";
        return Err(Error::new_spanned(&odd.strategy, message));
    }
    let (private, weights) = (quote!(#strategies::__private), local("weights"));
    let leaves = arms.iter().enumerate().map(|(index, Arm { cfgs, weight, strategy })| {
        let leaf = if weight.as_ref().is_none_or(is_positive) {
            quote!(#private::arm(#strategy))
        } else {
            quote!(if #weights[#index] > 0 { #private::arm(#strategy) } else { #private::no_arm() })
        };
        if_compiled(cfgs, leaf, quote!(#private::uncompiled_arm()))
    });
    let tree = pair_up(&private, leaves.collect());
    if first.weight.is_none() && arms.iter().all(|arm| arm.cfgs.is_empty()) {
        return Ok(quote!(#private::equally(#tree)));
    }
    // An arm that is not compiled keeps its place, so a buffer means the same in every build.
    let each = arms.iter().map(|Arm { cfgs, weight, .. }| {
        if_compiled(cfgs, weight.as_ref().map_or(quote!(1), |weight| quote!(#weight)), quote!(0))
    });
    Ok(if arms.iter().flat_map(|arm| &arm.weight).all(is_positive) {
        quote!(#private::weighted([#(#each),*], #tree))
    } else {
        quote!(match #private::weights([#(#each),*]) { #weights => #private::weighted(#weights, #tree) })
    })
}

fn arm(input: ParseStream) -> Result<Arm> {
    let (mut cfgs, mut weight, mut strategy) = (cfgs(input)?, None, input.parse()?);
    if input.parse::<Option<Token![=>]>>()?.is_some() {
        cfgs.extend(self::cfgs(input)?);
        weight = Some(std::mem::replace(&mut strategy, input.parse()?));
    }
    Ok(Arm { cfgs, weight, strategy })
}

/// Reads attributes, and gives the conditions under which they keep their owner.
fn cfgs(input: ParseStream) -> Result<Vec<TokenStream>> {
    fn keeps(attribute: &Attribute) -> Option<TokenStream> {
        let (condition, guarded) = condition(attribute)?;
        if attribute.path().is_ident("cfg") {
            return Some(condition);
        }
        let guarded = guarded.iter().filter_map(keeps);
        Some(quote!(any(not(#condition), all(#(#guarded),*))))
    }
    Ok(Attribute::parse_outer(input)?.iter().filter_map(keeps).collect())
}

/// Whether `weight` is written as a number above 0.
fn is_positive(weight: &Expr) -> bool {
    matches!(ungrouped(weight), Expr::Lit(ExprLit { lit: Lit::Int(number), .. })
        if number.base10_digits() != "0")
}

/// Joins `trees` into one balanced tree, so that its type stays within the recursion limit.
fn pair_up(private: &TokenStream, mut trees: Vec<TokenStream>) -> TokenStream {
    while trees.len() > 1 {
        let paired = trees.split_off(trees.len() % 2);
        trees.extend(paired.chunks(2).map(|two| quote!(#private::pair(#(#two),*))));
    }
    trees.remove(0)
}
