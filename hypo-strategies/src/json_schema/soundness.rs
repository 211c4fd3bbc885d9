//! Refuses a formula that loops, nests too deep, or has nothing but what hypo cannot use.

use std::collections::HashSet;

use super::logic::{Id, Rule, Schema};

/// The most references and combinators, one inside another, that may apply to one value.
const MAX_LEVELS: usize = 500;

pub(super) fn check(schema: &Schema) -> Result<(), String> {
    let mut levels = vec![None; schema.rules.len()];
    for id in 0..levels.len() {
        check_levels(schema, id, 0, &mut levels)?;
    }
    check_core(schema)
}

/// An unusable keyword on the whole value, or on all its items, would leave only values that the
/// schema is not about, such as the empty array.
fn check_core(schema: &Schema) -> Result<(), String> {
    let (mut seen, mut pending) = (HashSet::new(), vec![schema.root]);
    while let Some(id) = pending.pop() {
        match &schema.rules[id] {
            _ if !seen.insert(id) => {}
            Rule::Unusable { cause, .. } => return Err(cause.clone()),
            Rule::All(ids) => pending.extend(ids),
            Rule::One(ids) if ids.len() == 1 => pending.extend(ids),
            Rule::Items { from: 0, schema } => pending.push(*schema),
            _ => {}
        }
    }
    Ok(())
}

/// How many levels of operands `id` has. While it is being counted, that is `usize::MAX`.
fn check_levels(
    schema: &Schema,
    id: Id,
    above: usize,
    levels: &mut [Option<usize>],
) -> Result<usize, String> {
    let path = &schema.paths[id];
    match levels[id] {
        Some(usize::MAX) => Err(format!(
            "a `$ref` leads from #{path} back to it with no property or item between; break the cycle"
        )),
        known if above + known.unwrap_or(0) > MAX_LEVELS => Err(format!(
            "at #{path}, references and combinators are past the limit of {MAX_LEVELS} levels; \
             flatten them"
        )),
        Some(known) => Ok(known),
        None => {
            levels[id] = Some(usize::MAX);
            let mut most = 0;
            for &operand in schema.rules[id].operands() {
                most = most.max(1 + check_levels(schema, operand, above + 1, levels)?);
            }
            Ok(*levels[id].insert(most))
        }
    }
}
