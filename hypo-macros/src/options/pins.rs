//! `#[example]`, `#[examples]`, `#[example_buffer]` and `#[reproduce_failure]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Meta, Result};

use super::{inferred, values};
use crate::attributes;
use crate::names::{local, private};
use crate::parameters::expand::{in_scope, inversions};
use crate::parameters::{Parameter, Source, assign, generated, is_named};
use crate::types::ungrouped;

pub struct Pin {
    input: Input,
    should_panic: bool,
    shrink: bool,
    span: Span,
}

enum Input {
    /// One for each generated parameter.
    Values(Vec<Expr>),
    List(Expr),
    Buffer(Expr),
}

impl Pin {
    pub fn parse(attribute: &Attribute, parameters: &[Parameter]) -> Result<Self> {
        let (name, span) = (attributes::name(attribute), attribute.path().span());
        let mut expanded = attribute.clone();
        if let Meta::List(list) = &mut expanded.meta {
            list.tokens = inferred::expand(list.tokens.clone())?;
        }
        let mut arguments = attributes::arguments(&expanded)?;
        let count = arguments.len();
        arguments.retain(|argument| !is_flag(argument, "should_panic"));
        let should_panic = arguments.len() < count;
        let misuse = |message: &str| Err(Error::new_spanned(attribute, message));
        // Anywhere else it is a value that has this name.
        let is_extra = match &*name {
            "example" => {
                arguments.iter().any(is_named) || arguments.len() > generated(parameters).len()
            }
            "examples" => arguments.len() > 1,
            _ => false,
        };
        let flag = arguments.iter().rposition(|argument| is_extra && is_flag(argument, "shrink"));
        let shrink = flag.map(|at| arguments.remove(at)).is_some();
        let input = match (&*name, &arguments[..]) {
            ("example" | "examples", _) if generated(parameters).is_empty() => {
                return misuse(
                    "this test has no generated parameter to pin; use the `#[example_buffer]` \
                     line of its report",
                );
            }
            _ if shrink && should_panic => {
                return misuse(
                    "a pin that should panic is never shrunk; remove one of the two flags",
                );
            }
            ("example", _) => {
                let values =
                    assign(arguments, parameters, Parameter::is_generated, (&name, span), true)?;
                Input::Values(values.into_iter().map(|(_, value)| value).collect())
            }
            ("examples", [list]) if !is_named(list) => Input::List(list.clone()),
            ("examples", _) => return misuse("expected one list, as in `#[examples([1, 2, 3])]`"),
            (_, [text]) if name == "example_buffer" || !should_panic => Input::Buffer(text.clone()),
            _ => {
                return misuse(&format!(
                    "expected `#[{name}(\"TEXT\")]`, with the text of a report"
                ));
            }
        };
        Ok(Self { input, should_panic, shrink, span })
    }

    /// An expression of the runner's type `Pin`.
    pub fn describe(&self, index: usize) -> TokenStream {
        let (private, list, should_panic) = (private(), list_name(index), self.should_panic);
        let input = match &self.input {
            Input::Values(_) => quote!(Values { count: 1 }),
            Input::List(_) => quote!(Values { count: #list.count() }),
            Input::Buffer(text) => quote!(Buffer(#text)),
        };
        let (shrink, place) = (self.shrink, super::place(self.span));
        quote! {
            #private::Pin {
                input: #private::PinInput::#input,
                should_panic: #should_panic,
                shrink: #shrink,
                #place
            }
        }
    }
}

fn is_flag(argument: &Expr, name: &str) -> bool {
    matches!(ungrouped(argument), Expr::Path(flag) if flag.path.is_ident(name))
}

fn list_name(index: usize) -> Ident {
    local(format_args!("list_{index}"))
}

/// Statements that run once in a test, and evaluate the lists of `#[examples]`.
pub fn lists(pins: &[Pin], parameters: &[Parameter]) -> TokenStream {
    let private = private();
    let lists = pins.iter().enumerate().filter_map(|(index, pin)| {
        let Input::List(list) = &pin.input else { return None };
        let (name, rows) = (list_name(index), rows(list, parameters));
        Some(quote!(let mut #name = #private::Examples::new(#rows);))
    });
    lists.collect()
}

/// Fills the slots of the generated parameters: from a pin if the runner asks, else by `draws`.
pub fn pinned_or(pins: &[Pin], parameters: &[Parameter], draws: &TokenStream) -> TokenStream {
    let (private, data, item) = (private(), local("data"), local("item"));
    let open = generated(parameters);
    let arms = pins.iter().enumerate().filter_map(|(index, pin)| {
        let row = match &pin.input {
            Input::Values(all) => {
                lasting_scope(parameters, &quote!(#(#all),*), values::row(all, &open))
            }
            Input::List(list) => {
                let (name, rows) = (list_name(index), rows(list, parameters));
                quote!(#name.take(#item, || #rows))
            }
            Input::Buffer(_) => return None,
        };
        Some(quote!(#private::std::option::Option::Some((#index, #item)) => #row,))
    });
    let arms: Vec<_> = arms.collect();
    if arms.is_empty() {
        return draws.clone();
    }
    let slots: Vec<_> = open.iter().map(|parameter| &parameter.slot).collect();
    let types = open.iter().map(|parameter| parameter.owned_type());
    let inversions = inversions(parameters);
    quote! {
        let (#(mut #slots,)*): (#(#types,)*) = match #private::pinned(#data) {
            #(#arms)*
            _ => { #draws (#(#slots,)*) }
        };
        if #private::inverting(#data) {
            #inversions
        }
    }
}

fn rows(list: &Expr, parameters: &[Parameter]) -> TokenStream {
    lasting_scope(parameters, &quote!(#list), values::rows(list, &generated(parameters)))
}

/// Evaluates a pin where it can read borrowed fixtures and rstest's values, which last for the
/// whole test.
fn lasting_scope(parameters: &[Parameter], reader: &TokenStream, code: TokenStream) -> TokenStream {
    let lasting = parameters.iter().filter(|parameter| match parameter.source {
        Source::Rstest(_) => true,
        Source::Fixture(_) => parameter.loan.is_some(),
        Source::Generated(_) | Source::Data | Source::Member(_) => false,
    });
    in_scope(lasting, reader, code)
}
