//! Reads parameters off a signature.

use proc_macro2::Span;
use syn::{Attribute, Expr, FnArg, PatType, Safety, Signature, Type};

use super::{Loan, Parameter, Source, assign, borrowed, is_named};
use crate::attributes;
use crate::errors::Errors;
use crate::names::local;
use crate::types;

/// The attributes by which rstest supplies a parameter.
const RSTEST: &[&str] = &["case", "values", "from", "with", "files", "context", "by_ref"];

/// Takes hypo's and rstest's attributes off the parameters, and adds hypo's to `consumed`. The
/// slots are named after `owner`.
pub fn parse(
    signature: &mut Signature,
    owner: &str,
    consumed: &mut Vec<Attribute>,
    errors: &mut Errors,
) -> Vec<Parameter> {
    let typed = signature.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let parameters = typed.enumerate().map(|(index, typed)| {
        let ty = borrowed::elided(&typed.ty, &signature.generics);
        let loan = loan(&ty);
        let is_data =
            loan.as_ref().is_some_and(|l| l.mutable && types::is_named(&l.referent, "Data"));
        let source = marked_source(typed, consumed, errors).unwrap_or(if is_data {
            Source::Data
        } else {
            Source::Generated(None)
        });
        if types::holds_impl(&typed.ty) && !matches!(source, Source::Rstest(_)) {
            errors.at(&typed.ty, "name a concrete type here, so that hypo knows what to make");
        }
        let (pattern, slot) = ((*typed.pat).clone(), local(format_args!("{owner}_{index}")));
        Parameter { pattern, ty, slot, source, loan, may_borrow: true }
    });
    parameters.collect()
}

fn marked_source(
    typed: &mut PatType,
    consumed: &mut Vec<Attribute>,
    errors: &mut Errors,
) -> Option<Source> {
    let fixtures = attributes::take(&mut typed.attrs, &["fixture"]);
    consumed.extend(fixtures.iter().cloned());
    let rstest = typed.attrs.iter().any(|one| RSTEST.contains(&&*attributes::name(one)));
    if let Some(extra) = fixtures.get(usize::from(!rstest)) {
        errors.at(extra, "this parameter already has a value from another attribute");
    }
    if rstest {
        return Some(Source::Rstest(std::mem::take(&mut typed.attrs)));
    }
    let expression = attributes::only_argument(fixtures.first()?, "#[fixture(EXPRESSION)]");
    Some(Source::Fixture(errors.keep(expression).unwrap_or_else(|| syn::parse_quote!(()))))
}

/// How a reference parameter is borrowed. A `&'static T` cannot borrow from a local, so it is
/// generated as it is.
fn loan(ty: &Type) -> Option<Loan> {
    let Type::Reference(reference) = types::bare(ty) else { return None };
    let lasting = reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static");
    let mutable = reference.mutability.is_some();
    (!lasting).then(|| Loan { mutable, referent: (*reference.elem).clone() })
}

/// Gives the parameters the strategies that `#[attribute(..)]`, which is at `span`, lists.
pub fn set_strategies(
    parameters: &mut [Parameter],
    strategies: Vec<Expr>,
    (attribute, span): (&str, Span),
    errors: &mut Errors,
) {
    // If a `&mut Data` is given a strategy, it is the user's own type of that name.
    let is_data = |parameter: &Parameter| matches!(parameter.source, Source::Data);
    let with_data = parameters.iter().filter(|p| p.is_generated() || is_data(p)).count();
    let data_too = strategies.iter().any(is_named) || strategies.len() == with_data;
    let open = |parameter: &Parameter| parameter.is_generated() || data_too && is_data(parameter);
    if !strategies.is_empty() {
        let assigned = assign(strategies, parameters, open, (attribute, span), false);
        for (index, strategy) in errors.keep(assigned).unwrap_or_default() {
            parameters[index].source = Source::Generated(Some(strategy));
        }
    }
    if let Some(second) = parameters.iter().filter(|parameter| is_data(parameter)).nth(1) {
        errors.at(&second.ty, "only one parameter can be hypo's `&mut Data`");
    }
}

/// Refuses what hypo could not call.
pub fn check_signature(signature: &Signature, may_be_generic: bool, errors: &mut Errors) {
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.at(keyword, "hypo cannot call an `unsafe fn`; use an `unsafe` block in the body");
    }
    let generics = &signature.generics;
    if !may_be_generic && generics.lifetimes().count() < generics.params.len() {
        let remedy = match signature.receiver() {
            Some(_) => "name concrete types, and call a generic function from the body",
            None => "list them, as in `#[hypo::types(T = [u8, String])]`",
        };
        errors.at(generics, format!("hypo cannot choose generic arguments; {remedy}"));
    }
}
