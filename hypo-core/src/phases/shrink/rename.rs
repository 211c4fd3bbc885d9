//! Replaces all the values of a class by the smallest that compare in the same way.

use super::arithmetic::{Class, classes, float};
use super::shrinker::Shrinker;
use crate::choice::{Choice, Constraint, Draft, SpanTree};
use crate::util::sorting;

/// Renames the values of each class that has large ones, so that `[500, 70, 900]` becomes `[1, 0,
/// 2]`. Needed by a property that looks only at which values are equal or in order, such as "no
/// three distinct elements". Lowering those one by one would cost a search for each.
pub(super) fn large_values(s: &mut Shrinker<'_>) {
    rename(s, 2);
}

/// Renames small values too. Needed when they name things, as the numbers of a graph's nodes do,
/// and can only change together.
pub(super) fn small_values(s: &mut Shrinker<'_>) {
    rename(s, 0);
}

/// Skips a class whose ranks are at most `slack` times the number of its distinct values.
fn rename(s: &mut Shrinker<'_>, slack: u128) {
    s.each_class(|s, base, class, slots| {
        let mut sorted: Vec<(i128, usize)> =
            slots.iter().map(|&slot| (position(base.choice(slot)), slot)).collect();
        sorting::sort(&mut sorted);
        let mut equals: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
        let is_small = |&slot: &usize| base.rank(slot) <= slack * equals.len() as u128;
        if class == Class::Bool || equals.len() < 2 || slots.iter().all(is_small) {
            return;
        }

        let least = base.constraint(slots[0]);
        let mut in_order = Draft::of(base);
        for (equal, nth) in equals.iter().zip(0..) {
            equal.iter().for_each(|&(_, slot)| _ = in_order.set(slot, counted(least, nth)));
        }
        sorting::sort_by_key(&mut equals, |equal| equal[0].1);
        let mut by_first_use = Draft::of(base);
        for (equal, nth) in equals.iter().zip(0..) {
            equal.iter().for_each(|&(_, slot)| _ = by_first_use.set_rank(slot, nth));
        }
        if !s.accepts(&mut by_first_use) && !s.accepts(&mut in_order) && equals.len() > 2 {
            make_equal(s, base, slots);
        }
    });
}

/// The classes whose values are exactly 0, 1, 2 and so on, with three or more of them. Such values
/// probably only have to differ, so arithmetic on them would gain nothing.
pub(super) fn classes_of_names(base: &SpanTree) -> Vec<Class> {
    let counts_up = |slots: &[usize]| slots.iter().zip(0..).all(|(&slot, n)| base.rank(slot) == n);
    let classes = classes(base, &base.values).into_iter();
    classes
        .filter(|(_, slots)| slots.len() > 2 && counts_up(slots))
        .map(|(class, _)| class)
        .collect()
}

/// Gives all the values the simplest one among them, or the greatest or the least, so that they
/// can be lowered together. Needed when many values must each pass a limit.
fn make_equal(s: &mut Shrinker<'_>, base: &SpanTree, slots: &[usize]) {
    let slots: Vec<usize> = slots.iter().copied().filter(|&slot| !base.is_simplest(slot)).collect();
    let place = |slot: &&usize| position(base.choice(**slot));
    let simplest = slots.iter().min_by_key(|&&slot| base.rank(slot));
    let models = [simplest, slots.iter().max_by_key(place), slots.iter().min_by_key(place)];
    models.into_iter().flatten().take(if slots.len() > 8 { 3 } else { 1 }).any(|&model| {
        let mut draft = Draft::of(base);
        slots.iter().for_each(|&slot| _ = draft.set(slot, base.choice(model)));
        if base.rank(model) > base.rank(slots[0]) {
            // In shortlex order, raising later values is a gain only if the first one falls.
            draft.set_rank(slots[0], 0);
        }
        s.accepts(&mut draft)
    });
}

/// A key that orders values as `<` does in the tested code.
fn position(choice: Choice) -> i128 {
    match choice {
        Choice::Bool(value) => value.into(),
        Choice::Int(value) => value,
        Choice::Float(bits) if bits >> 63 == 0 => bits.into(),
        Choice::Float(bits) => -1 - i128::from(bits << 1 >> 1),
        Choice::Char(c) => u32::from(c).into(),
        Choice::Name(_) | Choice::Annotation(_) => unreachable!("a record holds no names"),
    }
}

/// The value `nth` steps above the simplest.
fn counted(constraint: &Constraint, nth: u32) -> Choice {
    match constraint {
        Constraint::Int(range) => Choice::Int(range.origin.wrapping_add(nth.into())),
        Constraint::Float(range) => float(range.simplest() + f64::from(nth)),
        Constraint::Char(set) => Choice::Char(set.nth(nth)),
        _ => constraint.simplest(),
    }
}
