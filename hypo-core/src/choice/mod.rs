//! Choices: the typed decisions of which an example is a pure function.

mod chars;
mod constraint;
pub(crate) mod floats;
mod integers;
mod token;

pub use chars::CharSet;
pub use constraint::Constraint;
pub use floats::{Float, FloatRange};
pub use integers::IntRange;
pub use token::{Label, Record, SpanKind, Token};

/// One decision. It holds the value rather than the random bits behind it, so distributions can
/// change while stored choices keep their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// A boolean, or a collection's "one more element" flag.
    Bool(bool),
    /// An integer or a branch's index. A `u128` above `i128::MAX` wraps.
    Int(i128),
    /// The bits of an `f64`. An `f32` is widened exactly.
    Float(u64),
    /// A character.
    Char(char),
}

/// The most choices that one example may take.
pub const MAX_CHOICES: usize = 1 << 21;
