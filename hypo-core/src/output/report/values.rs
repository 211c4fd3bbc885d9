//! An example's values alone, as the database and `cargo hypo` give them.

use super::one_line;
use crate::config::Property;
use crate::draw::data::Shown;

/// A line for each argument, statement and draw.
pub(crate) fn text(property: &Property, shown: &Shown) -> String {
    // A machine's first statement has its arguments.
    let names = if property.shape.is_program() && !shown.program.is_empty() {
        &[]
    } else {
        property.arguments
    };
    let arguments = names.iter().zip(&shown.arguments).map(|(name, argument)| {
        format!("{name} = {}", argument.debug.as_deref().unwrap_or("<no Debug>"))
    });
    let draws = shown.draws.iter().map(|(label, value)| format!("{label}: {value}"));
    let lines = arguments.chain(shown.program.iter().cloned()).chain(draws);
    lines.map(|line| one_line(&line)).collect::<Vec<_>>().join("\n")
}
