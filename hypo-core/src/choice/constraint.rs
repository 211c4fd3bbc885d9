//! What a draw allowed, which the shrinker and the mutators need in order to propose other values.

use super::{CharSet, Choice, FloatRange, IntRange};

/// The values that one choice could have had.
#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    /// Either boolean.
    Bool,
    /// A collection's "one more element" flag, which its size may force.
    Flag {
        /// Whether only one value was possible.
        forced: bool,
    },
    /// The index of a branch or a rule.
    Branch {
        /// The number of indices.
        count: u32,
        /// How many of the indices could be taken here, since a precondition or a weight of 0 rules
        /// some out. A choice's rank counts only those.
        open: u32,
        /// The name of each index, with spaces between them. Empty if they have none.
        names: &'static str,
    },
    /// An integer.
    Int(IntRange),
    /// A float.
    Float(FloatRange),
    /// A character.
    Char(CharSet),
}

impl Constraint {
    /// The number of values, saturating. A range of two or more floats counts as too large to list.
    pub fn count(&self) -> u128 {
        match self {
            Self::Bool | Self::Flag { forced: false } => 2,
            Self::Flag { forced: true } => 1,
            Self::Branch { open, .. } => u128::from(*open),
            Self::Int(range) => range.span().saturating_add(1),
            Self::Float(range) if range.lo.to_bits() == range.hi.to_bits() && !range.nan => 1,
            Self::Float(_) => u128::MAX,
            Self::Char(set) => u128::from(set.count()),
        }
    }

    /// Whether the choice may be one byte of a string of bytes.
    pub(crate) fn is_byte(&self) -> bool {
        matches!(self, Self::Int(range) if range.lo >= 0 && (0..256).contains(&range.hi))
    }

    /// `choice` as a buffer stores it: the index of a named branch is replaced by the name.
    pub(crate) fn stored(&self, choice: Choice) -> Choice {
        match (self, choice) {
            (Self::Branch { names, .. }, Choice::Int(index)) => {
                names.split_whitespace().nth(index as usize).map_or(choice, Choice::Name)
            }
            _ => choice,
        }
    }

    /// The simplest value.
    pub fn simplest(&self) -> Choice {
        match self {
            Self::Bool | Self::Flag { .. } => Choice::Bool(false),
            Self::Branch { .. } => Choice::Int(0),
            Self::Int(range) => Choice::Int(range.origin),
            Self::Float(range) => Choice::Float(range.simplest().to_bits()),
            Self::Char(set) => Choice::Char(set.nth(0)),
        }
    }

    /// Whether a choice of this rank can be no simpler.
    pub fn is_simplest(&self, rank: u128) -> bool {
        match self {
            Self::Float(range) => rank == range.rank(range.simplest()),
            _ => rank == 0,
        }
    }
}
