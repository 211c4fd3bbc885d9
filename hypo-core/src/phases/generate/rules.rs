//! Notices the rules of a state machine that never ran.

use crate::config::Shape;
use crate::draw::rules::RuleCount;
use crate::phases::search::{Search, SearchError};

/// The warning for a concurrent test whose threads only ever took turns.
/// The warning for a concurrent or durable test, none of whose programs could have shown its kind of bug.
pub(super) fn tested_nothing(shape: Shape) -> &'static str {
    if shape == Shape::Durable {
        "tested nothing about crashes: it never changed a file in the folder that `#[init]` is given. \
         Open the store there."
    } else {
        "tested nothing about races: no two of its calls ever overlapped, as happens on one core or \
         on a busy machine. `cargo hypo race` makes them overlap."
    }
}

/// A warning that names each rule that never ran. If no rule ran, nothing was tested, which is an error.
pub(super) fn never_ran(
    rules: &[RuleCount],
    search: &Search<'_>,
) -> Result<Option<String>, SearchError> {
    let (file, line) = search.site;
    // A rule that was ready and never picked only needs a larger budget.
    let cause = |rule: &RuleCount| match (rule.ran, rule.refused, rule.ready) {
        (0, 0, 0) if rule.waiting > 0 => {
            Some("its precondition was never true, or its bundles never had enough members")
        }
        (0, 1.., _) => Some("`assume` or a filter refused it every time"),
        _ => None,
    };
    let lines = rules
        .iter()
        .filter_map(|rule| Some(format!("\n  `{}` never ran: {}.", rule.name, cause(rule)?)));
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        Ok(None)
    } else if lines.len() < rules.len() {
        Ok(Some(format!(
            "left rules untested in {} programs\n  at {file}:{line}{}",
            search.valid,
            lines.concat()
        )))
    } else if rules.iter().any(|rule| rule.refused > 0) {
        let cause = "every step was refused, so nothing was tested";
        Err(SearchError(format!("Unsatisfiable: {cause}\n  at {file}:{line}{}", lines.concat())))
    } else {
        Err(SearchError(format!(
            "Invalid strategy: the state machine has no rule that can run, because every \
             precondition is false; loosen one, or add a rule without any\n  at {file}:{line}"
        )))
    }
}
