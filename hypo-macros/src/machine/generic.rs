//! A generic state machine, which `#[hypo::types]` turns into a module with one test for each type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, GenericParam, ImplItem, ItemImpl, Result};

use super::{Kind, expand, parse};
use crate::errors::Errors;
use crate::instances::{Instance, Position};
use crate::tokens::one_module_down;

/// The test of one instance of `block`, which still has all its attributes.
pub(super) fn test(mut instance: Instance, block: &ItemImpl, kind: Kind) -> Result<TokenStream> {
    let mut block = syn::parse2(one_module_down(concrete(&mut instance, block)?))?;
    let mut machine = parse::parse(&mut block, kind, &mut Vec::new(), Errors::default())?;
    let span = machine.test_name.span();
    (machine.test_name, machine.types) = (instance.name.clone(), Some(instance.label()));
    machine.test_name.set_span(span);
    let (aliases, test) = (one_module_down(instance.aliases()), expand::expand(&machine));
    Ok(quote!(#aliases #test))
}

/// The signatures of `block`, as if they had been written for the types of `instance`.
fn concrete(instance: &mut Instance, block: &ItemImpl) -> Result<TokenStream> {
    let mut methods = Vec::new();
    for item in &block.items {
        let ImplItem::Fn(function) = item else { continue };
        let mut signature = function.sig.clone();
        for input in &mut signature.inputs {
            let FnArg::Typed(syn::PatType { attrs, pat, ty, .. }) = input else { continue };
            let ty = instance.substitute(ty.to_token_stream(), Position::Type);
            let attrs = substitute(instance, attrs);
            *input = syn::parse2(quote!(#attrs #pat: #ty))?;
        }
        let attributes = substitute(instance, &function.attrs);
        methods.push(quote!(#attributes #signature {}));
    }
    let attributes = std::mem::take(&mut instance.attributes);
    let attributes = substitute(instance, &attributes);
    let lifetimes =
        block.generics.params.iter().filter(|one| matches!(one, GenericParam::Lifetime(_)));
    let ty = instance.substitute(block.self_ty.to_token_stream(), Position::Type);
    Ok(quote!(#attributes impl<#(#lifetimes),*> #ty { #(#methods)* }))
}

fn substitute(instance: &mut Instance, attributes: &[Attribute]) -> TokenStream {
    instance.substitute(quote!(#(#attributes)*), Position::Expression)
}
