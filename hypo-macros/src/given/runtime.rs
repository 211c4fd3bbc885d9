//! `async fn` properties.
//!
//! hypo knows no runtime. It lets the runtime's test attribute turn the body into blocking code,
//! and then goes on. Until then the parameters and attributes are kept in the arguments of
//! `resume_given`, since many such attributes drop parameters, or add a `#[test]` that refuses
//! them.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{
    Attribute, Block, Error, Expr, ItemFn, Local, Pat, Result, Signature, Stmt, parse_quote,
};

use super::{expand, fallback, parse};
use crate::attributes;
use crate::mentions::idents;
use crate::names::{local, private};

/// Puts the runtime's attribute first.
pub fn suspend(arguments: &TokenStream, mut function: ItemFn) -> Result<TokenStream> {
    let mut attributes = std::mem::take(&mut function.attrs);
    let Some(index) = find_runtime(&attributes) else {
        let message = "an `async` property needs a runtime: add its test attribute, such as \
                       `#[tokio::test]`, below `#[given]`";
        return Err(Error::new_spanned(function.sig.asyncness, message));
    };
    let runtime = attributes.remove(index);
    let ignore = attributes.iter().filter(|attribute| attributes::name(attribute) == "ignore");
    let (private, signature) = (private(), function.sig.clone());
    function.sig.inputs.clear();
    watch(&mut function.block);
    Ok(quote! {
        #runtime
        #(#ignore)*
        #[#private::resume_given((#arguments) #(#attributes)* #signature)]
        #function
    })
}

/// A future that awaits `future`, and panics if nothing will wake that.
pub fn unless_stuck(future: &TokenStream) -> TokenStream {
    let (private, message) = (private(), local("message"));
    let panic = quote!(|#message| #private::std::panic!("{}", #message));
    quote!(#private::unless_stuck(#private::std::pin::pin!(#future), #panic))
}

/// Puts the `async` block `body` under [`unless_stuck`].
fn watch(body: &mut Block) {
    let watched = unless_stuck(&quote!(async #body));
    *body = parse_quote!({ #watched.await });
}

/// If `#[tokio::test]` stood above `#[given]`, the function is no longer `async`, and starts with
/// `let body = async { .. };`. This puts that block under [`unless_stuck`].
pub fn watch_expanded(function: &mut ItemFn) {
    if let Some(Stmt::Local(Local { pat: Pat::Ident(name), init: Some(init), .. })) =
        function.block.stmts.first_mut()
        && name.ident == "body"
        && let Expr::Async(body) = &mut *init.expr
        && body.capture.is_none()
    {
        watch(&mut body.block);
    }
}

/// `runtime::test`, or failing that a form such as `#[runtime_test]` or `#[apply(test!)]`.
pub fn find_runtime(attributes: &[Attribute]) -> Option<usize> {
    let hints = |attribute: &Attribute| match &*attributes::name(attribute) {
        "apply" => idents(attribute.to_token_stream()).iter().any(|ident| ident == "test"),
        name => name.ends_with("_test"),
    };
    let exact = attributes.iter().position(|attribute| attributes::name(attribute) == "test");
    exact.or_else(|| attributes.iter().rposition(hints))
}

/// Expands the property whose body the runtime's attribute has made blocking.
pub fn resume(waiting: TokenStream, item: TokenStream) -> TokenStream {
    let read = |input: ParseStream| {
        Ok((input.parse::<Group>()?, Attribute::parse_outer(input)?, input.parse::<Signature>()?))
    };
    let ((arguments, mut attributes, signature), mut function) =
        match (read.parse2(waiting), syn::parse2::<ItemFn>(item)) {
            (Ok(waiting), Ok(function)) => (waiting, function),
            (Err(error), _) | (_, Err(error)) => return error.into_compile_error(),
        };
    attributes::make_outer(&mut function.attrs);
    attributes::take(&mut function.attrs, &["ignore"]);
    let registered = attributes::take(&mut function.attrs, &["test"]).is_empty();
    let rstest = attributes.iter().find(|attribute| attributes::name(attribute) == "rstest");
    let refusal = match (&function.sig.asyncness, rstest) {
        (Some(_), _) => Some(Error::new_spanned(
            signature.asyncness,
            "the test attribute left this function `async`; use that of a runtime, such as \
             `#[tokio::test]`",
        )),
        (None, Some(rstest)) if registered => Some(Error::new_spanned(
            rstest,
            "this runtime's attribute makes a single test, so it cannot have cases; block on the \
             runtime in a function that is not `async`",
        )),
        _ => None,
    };
    function.attrs.append(&mut attributes);
    function.sig.inputs = signature.inputs;
    let property = match refusal {
        Some(error) => Err(error),
        None => parse::parse(arguments.stream(), function.clone(), registered),
    };
    match property {
        Ok(property) => expand::expand(property),
        // A `#[test]` has been expanded already, and needs a function of this name to call.
        Err(error) if registered => {
            let (error, name) = (error.into_compile_error(), &function.sig.ident);
            quote!(#error fn #name() {})
        }
        Err(error) => fallback(error, function),
    }
}
