//! The input of a run, which decides its example.

use crate::choice::{MAX_CHOICES, Token};
use crate::sample::Plan;

/// All that decides an example: running the same input again gives the same values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Input<'a> {
    /// The draws take their values from these tokens while there are any.
    pub(crate) tokens: &'a [Token],
    /// The plan for random draws beyond the tokens. With `None`, those draws take their simplest
    /// values.
    pub(crate) random: Option<Plan>,
    /// A pinned example to use in the place of drawn arguments: the index of its attribute, and its
    /// index within that.
    pub(crate) pinned: Option<(usize, usize)>,
    /// Whether a filter's or a unique collection's first refusal rejects the example.
    pub(crate) strict: bool,
    /// An example that takes more choices is too large.
    pub(crate) max_choices: usize,
}

impl<'a> Input<'a> {
    /// These tokens, then the simplest values.
    pub(crate) const fn replay(tokens: &'a [Token]) -> Self {
        Self { tokens, random: None, pinned: None, strict: false, max_choices: MAX_CHOICES }
    }

    /// The random example of `plan`.
    pub(crate) const fn random(plan: Plan) -> Self {
        Self { random: Some(plan), ..Self::replay(&[]) }
    }
}
