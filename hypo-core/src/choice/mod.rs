//! Choices: the typed decisions of which an example is a pure function.

mod annotation;
pub mod buffer;
mod chars;
mod constraint;
mod draft;
pub(crate) mod floats;
pub(crate) mod foreign;
mod integers;
mod limits;
mod token;
mod tree;

pub use annotation::{Annotation, DigestOf};
pub(crate) use annotation::{FieldGroup, FieldGroups, Matching};
pub use chars::CharSet;
pub use constraint::Constraint;
pub(crate) use draft::Draft;
pub use floats::{Float, FloatRange};
pub use integers::IntRange;
pub(crate) use limits::MAX_DEPTH;
pub use limits::{Limit, MAX_CHOICES, Size};
pub use token::{Label, Record, SpanKind, Token};
pub(crate) use tree::{Node, SpanTree};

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
    /// A rule or a derived variant by its name. Only buffers and inputs hold this: a record has the
    /// index, and the names are in its constraint.
    Name(&'static str),
    /// No decision, but a note among them. Only buffers and inputs hold this too.
    Annotation(Annotation),
}
