//! `#[blocking]`, `#[cancellable]`, `#[spurious]` and `#[thread]`, on a rule of a concurrent test.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Meta, Pat};

use crate::attributes;
use crate::errors::Errors;
use crate::names::{local, private};
use crate::parameters::Parameter;

const NAMES: [&str; 4] = ["blocking", "cancellable", "spurious", "thread"];

#[derive(Default)]
pub struct Marks {
    /// The attributes as they were written.
    pub written: Vec<Attribute>,
    pub thread: Option<Ident>,
    spurious: Vec<TokenStream>,
}

/// Takes the marks off a method. An attribute with a longer path is another crate's.
pub fn take(attributes: &mut Vec<Attribute>) -> Vec<Attribute> {
    let is_mark =
        |attribute: &mut Attribute| NAMES.iter().any(|name| attribute.path().is_ident(name));
    attributes.extract_if(.., is_mark).collect()
}

impl Marks {
    pub fn parse(written: Vec<Attribute>, errors: &mut Errors) -> Self {
        let mut marks = Self::default();
        for attribute in &written {
            match (&*attributes::name(attribute), &attribute.meta) {
                ("blocking" | "cancellable", Meta::Path(_)) => {}
                ("spurious", Meta::List(list)) if is_result(&list.tokens) => {
                    marks.spurious.push(list.tokens.clone());
                }
                ("spurious", _) => {
                    errors.at(attribute, "expected one result, as in `#[spurious(None)]`")
                }
                ("thread", _) => match attribute.parse_args() {
                    Ok(_) if marks.thread.is_some() => {
                        errors.at(attribute, "a rule has only one `#[thread]`")
                    }
                    Ok(label) => marks.thread = Some(label),
                    Err(_) => errors.at(attribute, "expected one label, as in `#[thread(writer)]`"),
                },
                (name, _) => errors.at(attribute, format!("`#[{name}]` takes no arguments")),
            }
        }
        Self { written, ..marks }
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.written.iter().find(|attribute| attribute.path().is_ident(name))
    }

    /// A closure that tells whether a result is one that `#[spurious]` names.
    pub fn is_spurious(&self, parameters: &[Parameter]) -> TokenStream {
        let (private, result) = (private(), local("result"));
        let names: Vec<_> = parameters.iter().filter_map(Parameter::name).collect();
        let tests = self.spurious.iter().map(|written| {
            if is_pattern(written, &names) {
                quote!({ #[allow(unused_variables)] let #result = #private::std::matches!(#result, #written); #result })
            } else {
                let equals = quote_spanned!(written.span()=> eq);
                quote!(#private::std::cmp::PartialEq::#equals(#result, &(#written)))
            }
        });
        quote!(|#result| false #(|| #tests)*)
    }
}

fn is_result(tokens: &TokenStream) -> bool {
    syn::parse2::<Expr>(tokens.clone()).is_ok() || Pat::parse_multi.parse2(tokens.clone()).is_ok()
}

/// A result is a pattern if it has `_`, `..` or `|`, or if it names one of the rule's `parameters`,
/// which the call has consumed. Otherwise it is an expression.
fn is_pattern(tokens: &TokenStream, parameters: &[&Ident]) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Group(group) => is_pattern(&group.stream(), parameters),
        TokenTree::Ident(name) => name == "_" || parameters.contains(&&name),
        TokenTree::Punct(punct) => {
            punct.as_char() == '|' || punct.as_char() == '.' && punct.spacing() == Spacing::Joint
        }
        TokenTree::Literal(_) => false,
    })
}
