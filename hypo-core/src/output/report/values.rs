//! An example's values alone, as the database and `cargo hypo` give them.

use super::one_line;
use crate::choice::{Choice, Constraint, Record, SpanKind, Token};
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

/// The choices of an example whose strategy failed, and so gave no value to show. The elements of a
/// list are in brackets, as in `3, ['a', 'b']`.
pub(crate) fn choices(record: &Record) -> String {
    let (mut text, mut open, mut constraints) =
        (String::new(), Vec::new(), record.constraints.iter());
    for &token in &record.tokens {
        let item = match token {
            Token::Open(label) => {
                open.push(label.kind);
                (label.kind == SpanKind::List).then(|| "[".to_owned())
            }
            Token::Choice(choice) => match constraints.next() {
                None | Some(Constraint::Flag { .. }) => None,
                Some(constraint) => match constraint.stored(choice) {
                    Choice::Bool(value) => Some(value.to_string()),
                    Choice::Int(value) => Some(value.to_string()),
                    Choice::Float(bits) => Some(format!("{:?}", f64::from_bits(bits))),
                    Choice::Char(c) => Some(format!("{c:?}")),
                    Choice::Name(name) => Some(name.to_owned()),
                    Choice::Annotation(_) => None,
                },
            },
            Token::Close => {
                text.extend((open.pop() == Some(SpanKind::List)).then_some(']'));
                None
            }
            Token::Rank(_) => None,
        };
        if let Some(item) = item {
            text += if text.is_empty() || text.ends_with('[') { "" } else { ", " };
            text += &item;
        }
    }
    if text.is_empty() { "nothing".to_owned() } else { text }
}
