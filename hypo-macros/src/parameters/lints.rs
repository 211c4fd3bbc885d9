//! Keeps lints away from a signature that hypo's calling convention dictates.
//!
//! An `#[allow]` would be an error under `#![forbid]`, so the function is changed until no lint
//! applies.

use syn::{Attribute, Block, Signature, Stmt, parse_quote};

use super::Parameter;
use crate::mentions::mentions;
use crate::names::{generated_at, private};
use crate::types::{self, is_named};

/// The most parameters that clippy accepts by default.
const MOST_PARAMETERS: usize = 7;

/// Changes a function that takes `parameters`, but not what it does.
pub fn quiet(
    (attributes, signature, block): (&mut Vec<Attribute>, &mut Signature, &mut Block),
    parameters: &[Parameter],
) {
    // Most lints pass over a function that a macro made.
    signature.fn_token.span = generated_at(signature.fn_token.span);
    // Nothing else stops this one, and where it is forbidden the function is an error anyway.
    if signature.inputs.len() > MOST_PARAMETERS {
        attributes.push(parse_quote!(#[allow(clippy::too_many_arguments)]));
    }
    let mut statements = use_those_read(parameters);
    // The others object to a box that is only read, a `&Vec` that could be a slice, and a result
    // that is always `Ok`.
    let suspects = parameters.iter().filter(|one| could_be_plainer(one));
    let suspects: Vec<_> =
        suspects.filter_map(Parameter::name).filter(|name| mentions(block, name)).collect();
    let is_fallible = types::returned(&signature.output).is_some_and(|ty| !types::holds_impl(ty));
    let private = private();
    if !suspects.is_empty() {
        statements.push(parse_quote!(if false { #private::diverge((#(#suspects,)*)); }));
    }
    // A `const fn` could not drop its arguments on that way out.
    if is_fallible && signature.constness.is_none() {
        statements.push(parse_quote!(if false { return #private::never(); }));
    }
    let start = block.stmts.iter().take_while(|one| matches!(one, Stmt::Item(_))).count();
    block.stmts.splice(start..start, statements);
}

fn could_be_plainer(parameter: &Parameter) -> bool {
    let owners = ["Vec", "String", "PathBuf", "Cow"];
    match &parameter.loan {
        Some(loan) => owners.iter().any(|owner| is_named(&loan.referent, owner)),
        None => is_named(&parameter.ty, "Box"),
    }
}

/// Uses the parameters that a strategy, a fixture or a condition reads, so that they are not called
/// unused.
fn use_those_read(parameters: &[Parameter]) -> Vec<Stmt> {
    let read = parameters.iter().enumerate().flat_map(|(index, parameter)| {
        let later = parameters[index + 1..].iter();
        let by_later = later.flat_map(|later| parameter.read_by(&later.expression()));
        by_later.chain(parameter.read_by(&parameter.condition()))
    });
    let read = read.filter(|name| !name.to_string().starts_with('_'));
    read.map(|name| parse_quote!(let _ = &#name;)).collect()
}
