//! `#[state_machine]`.

mod expand;
mod parse;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, ItemImpl};

use crate::attributes;

/// Where `#[rule]` and its kin belong.
pub const PLACE: &str = "a method in a `#[state_machine]` block";

pub fn state_machine(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        let message = "`#[state_machine]` belongs on the `impl` block that holds the rules";
        let error = Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    let mut consumed = Vec::new();
    let machine = parse::parse(arguments, &mut block, &mut consumed);
    let imports = attributes::use_imports(&consumed);
    match machine {
        Ok(machine) => {
            let test = expand::expand(&machine);
            quote!(#imports #block #test)
        }
        Err(error) => {
            let error = error.into_compile_error();
            quote!(#error #imports #[allow(unused)] #block)
        }
    }
}
