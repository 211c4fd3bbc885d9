//! Finding attributes, and what hypo's helper attributes do when they expand by themselves.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{AttrStyle, Attribute, Error, Expr, Meta, Result, Token};

use crate::names::{generated, hypo_at};

/// The last segment of the attribute's path.
pub fn name(attribute: &Attribute) -> String {
    attribute.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Removes and returns the attributes with one of these names.
pub fn take(attributes: &mut Vec<Attribute>, names: &[&str]) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| names.contains(&&*name(attribute))).collect()
}

/// Turns the `#![..]` of a function's body into `#[..]`, so that they can stand on another item.
pub fn make_outer(attributes: &mut [Attribute]) {
    for attribute in attributes {
        attribute.style = AttrStyle::Outer;
    }
}

/// The comma-separated expressions in `tokens`.
pub fn expressions(tokens: TokenStream) -> Result<Vec<Expr>> {
    Ok(Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?.into_iter().collect())
}

/// The comma-separated expressions of an attribute, which may have no parentheses.
pub fn arguments(attribute: &Attribute) -> Result<Vec<Expr>> {
    match &attribute.meta {
        Meta::Path(_) => Ok(Vec::new()),
        meta => expressions(meta.require_list()?.tokens.clone()),
    }
}

/// The one expression of an attribute. `usage` shows how it is written.
pub fn only_argument(attribute: &Attribute, usage: &str) -> Result<Expr> {
    match <[Expr; 1]>::try_from(arguments(attribute)?) {
        Ok([argument]) => Ok(argument),
        Err(_) => Err(Error::new_spanned(attribute, format!("expected `{usage}`"))),
    }
}

/// Code that uses the imports of attributes which were removed without being expanded. The compiler
/// would otherwise warn that those imports are unused.
pub fn use_imports<'a>(consumed: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let (mut seen, mut uses) = (Vec::new(), TokenStream::new());
    for attribute in consumed {
        let (path, text) = (attribute.path(), attribute.path().to_token_stream().to_string());
        if !seen.contains(&text) {
            seen.push(text);
            // A function of the same name lets the `use` resolve where the macro was never imported.
            let stand_in = path.get_ident().map(generated).map(|name| quote!(fn #name() {}));
            let path = generated(path);
            uses.extend(quote!(#stand_in use #path as _;));
        }
    }
    quote!(const _: () = { #uses };)
}

fn split(item: TokenStream) -> Result<(Vec<Attribute>, TokenStream)> {
    (|input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse()?))).parse2(item)
}

/// Expands a helper that stands above `#[given]` or `#[state_machine]`: that attribute moves to the
/// top, from where it sees every helper in the order written.
pub fn expand_main_first(helper: &str, arguments: &TokenStream, item: TokenStream) -> TokenStream {
    let Ok((mut attributes, rest)) = split(item.clone()) else { return item };
    let main = take(&mut attributes, &["given", "state_machine", "concurrent", "durable"]);
    if main.is_empty() {
        return misplaced(helper, "a `#[given]` function or a `#[state_machine]` block", item);
    }
    let (hypo, helper) = (hypo_at(Span::call_site()), Ident::new(helper, Span::call_site()));
    quote!(#(#main)* #[#hypo::#helper(#arguments)] #(#attributes)* #rest)
}

/// The error for a helper attribute in the wrong place. The item's other helpers are removed, so
/// that they do not repeat it.
pub fn misplaced(helper: &str, place: &str, item: TokenStream) -> TokenStream {
    let message = format!("`#[{helper}]` does nothing here: it belongs on {place}");
    let error = Error::new(Span::call_site(), message).into_compile_error();
    let Ok((mut attributes, rest)) = split(item) else { return error };
    take(&mut attributes, crate::options::HELPERS);
    take(&mut attributes, &["types", "rule", "precondition", "test", "should_panic"]);
    take(&mut attributes, &["weight", "produces", "clears"]);
    quote!(#error #[allow(unused)] #(#attributes)* #rest)
}
