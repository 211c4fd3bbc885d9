//! The size of a collection, and the limits on the size of an example.

use std::fmt::{self, Display};

/// The lengths that a collection may have, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The least length.
    pub min: usize,
    /// The greatest length.
    pub max: usize,
}

impl Size {
    /// Any length.
    pub const ANY: Self = Self { min: 0, max: usize::MAX };

    /// That length alone.
    pub const fn exactly(len: usize) -> Self {
        Self { min: len, max: len }
    }

    /// Whether it states a greatest length that an example could reach.
    #[inline(always)]
    pub(crate) fn is_bounded(self) -> bool {
        self.max < MAX_CHOICES / 2
    }
}

/// The most choices that one example may take.
pub const MAX_CHOICES: usize = 1 << 21;

/// The deepest that composites, derived types and recursive strategies may nest in one example.
pub(crate) const MAX_DEPTH: usize = 50_000;

/// A stated limit on the size of an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`MAX_CHOICES`].
    Choices,
    /// `MAX_DEPTH`.
    Depth,
}

impl Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choices => write!(f, "the limit of {MAX_CHOICES} choices in one example"),
            Self::Depth => write!(f, "the limit of {MAX_DEPTH} levels of nesting depth"),
        }
    }
}
