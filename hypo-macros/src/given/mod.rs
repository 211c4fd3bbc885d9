//! `#[given]`.

mod expand;
mod generic;
mod parse;
pub mod rstest;
pub mod runtime;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, FnArg, ItemFn};

use crate::attributes;
use crate::options::HELPERS;

pub fn given(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        let error = Error::new(Span::call_site(), "`#[given]` belongs on a function");
        let error = error.into_compile_error();
        return quote!(#error #item);
    };
    attributes::make_outer(&mut function.attrs);
    let types = attributes::take(&mut function.attrs, &["types"]);
    let expansion = match &types[..] {
        [] => return property(arguments, function),
        [types] => generic::expand(&arguments, types, function.clone(), property),
        [_, second, ..] => Err(Error::new_spanned(
            second,
            "a function takes one `#[hypo::types]`; list all of its parameters there",
        )),
    };
    expansion.unwrap_or_else(|error| fallback(error, function))
}

/// Expands a function that is one test.
fn property(arguments: TokenStream, mut function: ItemFn) -> TokenStream {
    let expansion = if function.sig.asyncness.is_some() {
        runtime::suspend(&arguments, function.clone())
    } else {
        runtime::watch_expanded(&mut function);
        parse::parse(arguments, function.clone(), false).map(expand::expand)
    };
    expansion.unwrap_or_else(|error| fallback(error, function))
}

/// The error, and the function without its attributes. The compiler still checks its body, and no
/// other attribute reports the same mistake.
fn fallback(error: Error, mut function: ItemFn) -> TokenStream {
    let mut consumed = attributes::take(&mut function.attrs, HELPERS);
    consumed.extend(attributes::take(&mut function.attrs, &["rstest"]));
    function.attrs.clear();
    let mut callable = true;
    for input in &mut function.sig.inputs {
        match input {
            FnArg::Typed(typed) => typed.attrs.clear(),
            FnArg::Receiver(_) => callable = false,
        }
    }
    let error = error.into_compile_error();
    if !callable {
        return error;
    }
    let imports = attributes::use_imports(&consumed);
    // Without its parameters, which another attribute may have taken, the body has errors too.
    if function.sig.inputs.is_empty() {
        return quote!(#error #imports);
    }
    quote!(#error #imports #[allow(unused)] #function)
}
