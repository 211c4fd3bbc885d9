//! The order in which the passes run.

use std::rc::Rc;

use super::Pass;
use super::shrinker::ShrinkState;
use crate::choice::{Constraint, SpanTree};

/// After this many rounds in a row that changed only the low bits of numbers, such a change no
/// longer starts a new round. Where failing values are scattered, as for a hash, those rounds could
/// go on for ever.
const SLIGHT_GAINS: u32 = 8;

/// Gives some opening passes once, and then tiers of passes until none gains.
#[derive(Clone)]
pub(super) struct PassOrder<'a> {
    tiers: &'a [&'a [Pass]],
    /// How many tiers of this round have begun.
    begun: usize,
    /// The passes of the current tier that have not run yet.
    left: &'a [Pass],
    /// The shrinker's count of gains when the current tier began.
    gains: u64,
    /// The best example when this round began.
    before: Option<Rc<SpanTree>>,
    /// How many rounds in a row have changed only the low bits of numbers.
    slight_gains: u32,
}

impl<'a> PassOrder<'a> {
    pub(super) fn new(opening: &'a [Pass], tiers: &'a [&'a [Pass]]) -> Self {
        Self { tiers, begun: 0, left: opening, gains: 0, before: None, slight_gains: 0 }
    }

    /// The next pass, unless shrinking is over. A gain in the third tier or later skips the rest of
    /// that tier, since the cheaper passes should go first.
    pub(super) fn next<S>(&mut self, s: &mut ShrinkState<S>) -> Option<Pass> {
        while s.begin_pass() {
            let Some((&pass, left)) = self.left.split_first() else {
                self.begin_tier(s)?;
                continue;
            };
            self.left = left;
            if self.begun <= 2 || s.gains == self.gains || self.slight_gains > SLIGHT_GAINS {
                return Some(pass);
            }
        }
        None
    }

    /// Moves on to the next tier. The first two tiers always run together. After them or any later
    /// tier, a gain starts a new round from the first.
    fn begin_tier<S>(&mut self, s: &ShrinkState<S>) -> Option<()> {
        let best = s.best();
        let before = self.before.get_or_insert_with(|| Rc::clone(&best));
        if self.begun > 1 && !Rc::ptr_eq(before, &best) {
            let is_slight = is_nearly_the_same(before, &best);
            self.slight_gains = if is_slight { self.slight_gains + 1 } else { 0 };
            *before = best;
            if self.slight_gains <= SLIGHT_GAINS {
                self.begun = 0;
            }
        }
        (self.left, self.gains) = (self.tiers.get(self.begun)?, s.gains);
        self.begun += 1;
        Some(())
    }
}

/// Whether two examples differ only in the low bits of numbers.
fn is_nearly_the_same(old: &SpanTree, new: &SpanTree) -> bool {
    let is_near = |slot: usize| {
        let difference = old.rank(slot).abs_diff(new.rank(slot));
        match old.constraint(slot) {
            // The low 53 bits of a float's rank are its mantissa and its sign.
            Constraint::Float(_) => difference < 1 << 47,
            _ => difference <= old.rank(slot) >> 6,
        }
    };
    old.len() == new.len() && (0..old.len()).all(is_near)
}
