//! `#[state_machine]`, and `#[hypo::concurrent]` and `#[hypo::durable]`, which read the same kind of
//! block.

mod bundles;
mod calls;
mod concurrent;
#[cfg(feature = "durable")]
mod durable;
mod expand;
mod generic;
mod marks;
mod method;
mod parse;
mod show;

use concurrent::Concurrency;
pub use expand::resume;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Error, ItemImpl, Result};

use crate::errors::Errors;
use crate::options::HELPERS;
use crate::{attributes, instances};

/// Where `#[rule]` and its kin belong.
pub const PLACE: &str = "a method in a `#[state_machine]` block";

pub fn state_machine(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.at(arguments, "`#[state_machine]` takes no arguments; add `#[settings(..)]`");
    }
    expand_block(item, Kind::Sequential, errors)
}

pub fn concurrent(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let concurrency = errors.keep(Concurrency::parse(arguments)).unwrap_or_default();
    expand_block(item, Kind::Concurrent(concurrency), errors)
}

#[cfg(feature = "durable")]
pub fn durable(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let promises = errors.keep(durable::Promises::parse(arguments)).unwrap_or_default();
    expand_block(item, Kind::Durable(promises), errors)
}

/// The attribute that a block has, with its arguments.
#[derive(Clone)]
enum Kind {
    Sequential,
    Concurrent(Concurrency),
    #[cfg(feature = "durable")]
    Durable(durable::Promises),
}

impl Kind {
    /// The attribute as errors name it.
    fn attribute(&self) -> &'static str {
        match self {
            Self::Sequential => "`#[state_machine]`",
            Self::Concurrent(_) => "`#[hypo::concurrent]`",
            #[cfg(feature = "durable")]
            Self::Durable(_) => "`#[hypo::durable]`",
        }
    }

    /// Whether the block has a `#[contents]`, and hypo gives its `#[init]` a folder.
    fn is_durable(&self) -> bool {
        !matches!(self, Self::Sequential | Self::Concurrent(_))
    }
}

fn expand_block(item: TokenStream, kind: Kind, errors: Errors) -> TokenStream {
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        let message =
            format!("{} belongs on the `impl` block that holds the rules", kind.attribute());
        let error = Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    let mut consumed = Vec::new();
    let tests = tests(&mut block, kind, &mut consumed, errors);
    let imports = attributes::use_imports(&consumed);
    match tests {
        Ok(tests) => quote!(#imports #block #tests),
        Err(error) => {
            let error = error.into_compile_error();
            quote!(#error #imports #[allow(unused)] #block)
        }
    }
}

/// Takes hypo's attributes off `block`, and gives its test or its module of tests.
fn tests(
    block: &mut ItemImpl,
    kind: Kind,
    consumed: &mut Vec<Attribute>,
    mut errors: Errors,
) -> Result<TokenStream> {
    let lists = attributes::take(&mut block.attrs, &["types"]);
    consumed.extend(lists.iter().cloned());
    let Some(types) = lists.first() else {
        let generics = &block.generics;
        if generics.lifetimes().count() < generics.params.len() {
            let remedy = "list them, as in `#[hypo::types(T = [u8, String])]`";
            errors.at(generics, format!("hypo cannot choose generic arguments; {remedy}"));
        }
        return parse::parse(block, kind, consumed, errors).map(|machine| expand::expand(&machine));
    };
    if let Some(second) = lists.get(1) {
        errors.at(second, "a block takes one `#[hypo::types]`; list all of its parameters there");
    }
    let instances = errors.keep(instances::parse(types, &block.generics, &block.attrs));
    // A pin may be for one type, so only the instances read these. They find no other mistakes.
    let written = block.clone();
    consumed.extend(attributes::take(&mut block.attrs, HELPERS));
    let name = parse::parse(block, kind.clone(), consumed, errors)?.test_name;
    let tests = instances
        .into_iter()
        .flatten()
        .map(|instance| generic::test(instance, &written, kind.clone()));
    let tests = tests.collect::<Result<Vec<_>>>()?;
    Ok(quote!(mod #name { use super::*; #(#tests)* }))
}
