//! Lets a strategy change what its choices mean, while stored buffers keep their values.
//!
//! The choices of a later version start with a marker that no released strategy could have drawn.
//! Choices without a marker belong to version 0.

use crate::choice::{Choice, Constraint, IntRange, Label, SpanKind, Token};
use crate::draw::data::Data;

const LABEL: &str = "versioned";

/// The marker of version 0, which is never written. It lies far outside the 64-bit integers.
const BASE: i128 = -(0x7665_7273 << 80);

pub(super) fn marker(version: u8) -> Choice {
    Choice::Int(BASE + i128::from(version))
}

fn version_of(token: Option<Token>) -> Option<u8> {
    let Some(Token::Choice(Choice::Int(marker))) = token else { return None };
    u8::try_from(marker.checked_sub(BASE)?).ok().filter(|&version| version > 0)
}

/// Calls `value` with the version of the choices that come next. New values get the `usual` one.
pub fn versioned<T>(data: &mut Data, usual: u8, value: impl FnOnce(&mut Data, u8) -> T) -> T {
    let next = data.tape.peek();
    let is_unmarked = match next {
        Some(Token::Open(label)) => label != Label::named(SpanKind::Group, LABEL),
        Some(Token::Choice(_)) => version_of(next).is_none(),
        _ => false,
    };
    if is_unmarked {
        return value(data, 0);
    }
    // Inside the span a missing marker is put back, so shrinking never falls back to version 0.
    super::group(data, LABEL, |data| {
        let given = version_of(data.tape.peek());
        if given.is_some() || matches!(data.tape.peek(), Some(Token::Rank(_))) {
            data.tape.next();
        } else {
            data.tape.exact = false;
        }
        let version = given.unwrap_or(usual);
        data.tally(version.into());
        if data.is_recording() {
            let only = BASE + i128::from(version);
            let range = IntRange { lo: only, hi: only, origin: only };
            data.push(marker(version), Constraint::Int(range), 0);
        }
        value(data, version)
    })
}
