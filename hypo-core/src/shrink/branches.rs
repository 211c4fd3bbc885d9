//! Takes another branch of an enum or a `one_of!`, or another rule of a state machine.
//!
//! Needed when an earlier variant fails too, and when a later one fails with fewer fields.

use super::draft::Draft;
use super::shrinker::Shrinker;
use crate::choice::{Choice, Constraint};

/// The most branches that are tried in one place.
const MOST: u32 = 128;

pub fn switch(s: &mut Shrinker<'_>) {
    s.each(
        |base| base.len(),
        |s, base, slot| {
            let (&Constraint::Branch { count, .. }, Choice::Int(taken)) =
                (base.constraint(slot), base.choice(slot))
            else {
                return false;
            };
            let span = base.slots[slot].span;
            let fields = base.slots[slot].token + 1..base.nodes[span].inside().end;
            let has_fields = base.nodes[span].slots.end > slot + 1;
            let others = (0..count.min(MOST)).map(i128::from).filter(|&other| other != taken);
            others.filter(|&other| other < taken || has_fields).any(|other| {
                let mut draft = Draft::of(base);
                draft.set(slot, Choice::Int(other));
                !s.stalled()
                    && (s.accepts_loosely(draft.clone().remove(fields.clone()))
                        || s.accepts(&mut draft))
            })
        },
    );
}
