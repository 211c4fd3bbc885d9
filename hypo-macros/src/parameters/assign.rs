//! Matches the arguments of an attribute to parameters, by name or by position.

use proc_macro2::Span;
use syn::{Error, Expr, Result};

use super::Parameter;
use crate::errors::{Errors, listed, suggest};
use crate::names::source_text;
use crate::types::ungrouped;

/// Whether an argument has the form `name = value`.
pub fn is_named(argument: &Expr) -> bool {
    matches!(ungrouped(argument), Expr::Assign(_))
}

/// Pairs each argument with the index of its parameter, in the parameters' order. Only `open`
/// parameters take one. All of them must, if the arguments are positional or `complete` is set.
pub fn assign(
    arguments: Vec<Expr>,
    parameters: &[Parameter],
    open: impl Fn(&Parameter) -> bool,
    (attribute, span): (&str, Span),
    complete: bool,
) -> Result<Vec<(usize, Expr)>> {
    let open: Vec<_> = (0..parameters.len()).filter(|&index| open(&parameters[index])).collect();
    let labels = |indices: &[usize]| listed(indices.iter().map(|&index| parameters[index].label()));
    let by_name = arguments.first().is_some_and(is_named);
    if let Some(odd) = arguments.iter().find(|argument| is_named(argument) != by_name) {
        let message =
            format!("`#[{attribute}]` takes its arguments all by name or all by position");
        return Err(Error::new_spanned(odd, message));
    }
    if !by_name {
        if arguments.len() == open.len() {
            return Ok(open.into_iter().zip(arguments).collect());
        }
        let wanted = if open.is_empty() { "there is none".to_owned() } else { labels(&open) };
        let message = format!(
            "`#[{attribute}]` by position takes one argument for each generated parameter \
             ({wanted}), but has {}",
            arguments.len()
        );
        return Err(match arguments.get(open.len()) {
            Some(extra) => Error::new_spanned(extra, message),
            None => Error::new(span, message),
        });
    }
    let assigned = by_names(&arguments, parameters, &open)?;
    let mut missing = open;
    missing.retain(|index| complete && assigned.iter().all(|(taken, _)| taken != index));
    if missing.is_empty() {
        return Ok(assigned);
    }
    let unnamed = missing.iter().any(|&index| parameters[index].name().is_none());
    let remedy =
        if unnamed { "; a pattern has no name, so give the values by position" } else { "" };
    Err(Error::new(span, format!("`#[{attribute}]` has no value for {}{remedy}", labels(&missing))))
}

fn by_names(
    arguments: &[Expr],
    parameters: &[Parameter],
    open: &[usize],
) -> Result<Vec<(usize, Expr)>> {
    let plain = |label: String| label.trim_start_matches("r#").to_owned();
    let labels: Vec<_> = parameters.iter().map(|parameter| plain(parameter.label())).collect();
    let mut errors = Errors::default();
    let mut assigned: Vec<(usize, Expr)> = Vec::new();
    for argument in arguments {
        let Expr::Assign(pair) = ungrouped(argument) else { continue };
        let name = plain(source_text(&pair.left));
        let is_bound = |one: &Parameter| one.plain_pattern().1.iter().any(|bound| *bound == name);
        let message = match labels.iter().position(|label| *label == name) {
            Some(index) if !open.contains(&index) => {
                format!("`{name}` is not a generated parameter")
            }
            Some(index) if assigned.iter().any(|(taken, _)| *taken == index) => {
                format!("`{name}` is given twice")
            }
            Some(index) => {
                assigned.push((index, (*pair.right).clone()));
                continue;
            }
            None if parameters.iter().any(is_bound) => {
                format!("`{name}` is part of a pattern; give the arguments by position")
            }
            None => {
                let known: Vec<_> = open.iter().map(|&index| &labels[index]).collect();
                format!("no parameter is named `{name}`{}", suggest(&name, &known))
            }
        };
        errors.at(&pair.left, message);
    }
    assigned.sort_by_key(|(index, _)| *index);
    errors.or(assigned)
}
