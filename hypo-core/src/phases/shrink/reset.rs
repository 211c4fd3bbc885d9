//! Gives many values their simplest form at once.

use super::lengths::may_control_draws;
use super::search::{Effort, remove_blocks};
use super::shrinker::Shrinker;
use crate::choice::Draft;

/// Resets every value and keeps the shape. Needed by a property of lengths or shapes alone: the
/// elements become identical, and so are cheap to delete.
pub(super) fn all_values(s: &mut Shrinker<'_>) {
    values(s, |len| Effort { first: len, patience: 0 });
}

/// Resets blocks of values. Needed when many values must stay but few of them matter, as in a large
/// array. The last few are left to the passes that lower values.
pub(super) fn most_values(s: &mut Shrinker<'_>) {
    if s.best().shrinkable_values().len() > 8 {
        values(s, Effort::quick);
    }
}

/// Tries to reset every value. Needed by a hang, whose values are too costly to bisect.
pub(super) fn each_value(s: &mut Shrinker<'_>) {
    values(s, |_| Effort::EXHAUSTIVE);
}

fn values(s: &mut Shrinker<'_>, effort: fn(usize) -> Effort) {
    let base = s.best();
    let mut slots = base.shrinkable_values();
    slots.retain(|&slot| !may_control_draws(&base, slot));
    // `remove_blocks` starts from the end, but in shortlex order the earliest values count most.
    slots.reverse();
    remove_blocks(s, slots.len(), effort(slots.len()), &|_| false, &mut |s, blocks| {
        let mut draft = Draft::of(&base);
        for block in blocks {
            slots[block.clone()].iter().for_each(|&slot| _ = draft.set_rank(slot, 0));
        }
        s.accepts(&mut draft)
    });
}
