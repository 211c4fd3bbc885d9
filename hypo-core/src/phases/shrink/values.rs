//! Lowers one value at a time, alone or with others adjusted to it. That value is the *leader*.

use super::arithmetic::step_down;
use super::shrinker::{Judgement, Require, Shrinker};
use super::{chars, floats, integers};
use crate::choice::{Choice, Constraint, Draft, SpanTree};

/// Adjusts other choices to a new value of the leader, or refuses that value.
pub(super) type Adjust<'a> = dyn Fn(&mut Draft<'_>, Choice) -> Option<()> + 'a;

/// Tries a value in the leader's place.
pub(super) type Attempt<'a> = dyn FnMut(Choice, Require) -> Judgement + 'a;

/// Lowers each value by itself. Needed by any property that fails beyond a threshold, such as
/// `assert!(x < 1000)`.
pub(super) fn lower_each(s: &mut Shrinker<'_>) {
    s.each_shrinkable(|s, base, slot| {
        lower(s, base, slot, &|_, _| Some(()));
        false
    });
}

/// Runs [`lower`], but only if the example still fails with the leader one step simpler.
pub(super) fn lower_if_it_moves(
    s: &mut Shrinker<'_>,
    base: &SpanTree,
    leader: usize,
    adjust: &Adjust<'_>,
) -> bool {
    let (step, gains) = (step_down(base.constraint(leader), base.choice(leader)), s.gains);
    if attempt(s, base, leader, step, adjust, Require::Simpler).fails() {
        lower(s, base, leader, adjust);
    }
    s.gains > gains
}

/// Searches for the simplest value of the leader that fails, on the guess that there is a
/// threshold.
pub(super) fn lower(s: &mut Shrinker<'_>, base: &SpanTree, leader: usize, adjust: &Adjust<'_>) {
    let attempt = &mut |choice, require| attempt(s, base, leader, choice, adjust, require);
    match (base.constraint(leader), base.choice(leader)) {
        (Constraint::Int(range), Choice::Int(value)) => integers::lower(range, value, attempt),
        (Constraint::Float(range), Choice::Float(bits)) => {
            floats::lower(range, f64::from_bits(bits), attempt);
        }
        (Constraint::Char(set), Choice::Char(c)) => chars::lower(set, c, attempt),
        (constraint, _) => _ = attempt(constraint.simplest(), Require::Simpler),
    }
}

/// Searches for a simpler value of the leader where failures are scattered. Returns `true` if the
/// leader turned out to be at a threshold.
pub(super) fn lower_thoroughly(
    s: &mut Shrinker<'_>,
    base: &SpanTree,
    leader: usize,
    adjust: &Adjust<'_>,
) -> bool {
    let alone = base.values.iter().all(|&slot| slot == leader || base.is_simplest(slot));
    let attempt = &mut |choice, require| attempt(s, base, leader, choice, adjust, require);
    match (base.constraint(leader), base.choice(leader)) {
        (Constraint::Int(range), Choice::Int(value)) => {
            return integers::lower_thoroughly(range, value, alone, attempt);
        }
        (Constraint::Float(range), Choice::Float(bits)) => {
            floats::lower_thoroughly(range, f64::from_bits(bits), attempt);
        }
        (Constraint::Char(set), Choice::Char(c)) => chars::lower_thoroughly(set, c, attempt),
        _ => {}
    }
    false
}

/// Tries `base` with `choice` in the leader's place, and the other choices adjusted to it.
pub(super) fn attempt(
    s: &mut Shrinker<'_>,
    base: &SpanTree,
    leader: usize,
    choice: Choice,
    adjust: &Adjust<'_>,
    require: Require,
) -> Judgement {
    if s.stalled() {
        return Judgement::Passes;
    }
    let mut draft = Draft::of(base);
    match adjust(draft.set(leader, choice), choice) {
        Some(()) => s.judge(&mut draft, require),
        None => Judgement::Passes,
    }
}
