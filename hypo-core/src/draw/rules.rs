//! What a state machine's program tells the search: how often its rules ran, and what it reached.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use fnv::FnvBuildHasher;

/// The counts of one rule, in one program or in many.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleCount {
    pub(crate) name: Cow<'static, str>,
    pub(crate) ran: u64,
    /// The steps that `assume` or a filter refused.
    pub(crate) refused: u64,
    /// The points of a program at which it could be picked.
    pub(crate) ready: u64,
    /// The points of a program at which it could not be picked, for its precondition or its
    /// bundles.
    pub(crate) waiting: u64,
}

/// Adds the counts of one more program to `totals`.
pub(crate) fn add_counts(totals: &mut Vec<RuleCount>, counts: &[RuleCount]) {
    if totals.is_empty() {
        return totals.extend_from_slice(counts);
    }
    for (total, count) in totals.iter_mut().zip(counts) {
        total.ran += count.ran;
        total.refused += count.refused;
        total.ready += count.ready;
        total.waiting += count.waiting;
    }
}

/// Something that a program reached: a rule that became ready or ran, an event, or a score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Milestone {
    /// A hash of what was reached.
    pub(crate) key: u64,
    /// How many steps had been taken when it was first reached.
    pub(crate) steps: usize,
    pub(crate) score: Option<f64>,
}

impl Milestone {
    pub(crate) fn new(what: impl Hash, steps: usize) -> Self {
        Self { key: FnvBuildHasher::default().hash_one(what), steps, score: None }
    }
}
