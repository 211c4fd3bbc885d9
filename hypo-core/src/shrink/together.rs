//! Lowers equal or close values together.
//!
//! Needed by a property that fails on a duplicate, on a key that is used twice, or on two numbers a
//! small distance apart. Alone, each could move by that distance at most.

use std::collections::HashMap;

use super::arithmetic::offset;
use super::example::Example;
use super::shrinker::Shrinker;
use super::values::{self, Follow};
use crate::choice::Choice;

/// The most equal values of which each pair is tried too.
const FEW: usize = 5;

type Lower = fn(&mut Shrinker<'_>, &Example, usize, &Follow<'_>);

pub fn equal(s: &mut Shrinker<'_>) {
    each_group(s, equal_groups, |s, base, group| lower_equal(s, base, group, values::lower));
}

/// Also lowers pairs out of each group, in case the others are equal by chance.
pub fn equal_thoroughly(s: &mut Shrinker<'_>) {
    each_group(s, equal_groups, |s, base, group| {
        let gains = s.gains;
        lower_equal(s, base, group, values::lower_thoroughly);
        for j in if group.len() > 2 && group.len() <= FEW { 1..group.len() } else { 0..0 } {
            for i in 0..j {
                if s.gains == gains {
                    lower_equal(s, base, &[group[i], group[j]], values::lower);
                }
            }
        }
    });
}

fn lower_equal(s: &mut Shrinker<'_>, base: &Example, group: &[usize], lower: Lower) {
    lower(s, base, group[0], &|draft, value| {
        group.iter().for_each(|&slot| _ = draft.set(slot, value));
        Some(())
    });
}

pub fn close(s: &mut Shrinker<'_>) {
    each_group(s, close_groups, |s, base, group| {
        let old = base.choice(group[0]);
        values::lower(s, base, group[0], &|draft, new| {
            for &slot in &group[1..] {
                let value = base.choice(slot);
                let opposite = (signed(value)? < 0.0) != (signed(old)? < 0.0);
                draft.set(
                    slot,
                    if opposite { offset(value, old, new) } else { offset(value, new, old) }?,
                );
            }
            Some(())
        });
    });
}

/// Visits the groups in the order of their first members, finding them anew after each gain.
fn each_group(
    s: &mut Shrinker<'_>,
    groups: fn(&Example) -> Vec<Vec<usize>>,
    mut visit: impl FnMut(&mut Shrinker<'_>, &Example, &[usize]),
) {
    let mut from = 0;
    loop {
        let (base, gains) = (s.best(), s.gains);
        let mut groups = groups(&base);
        groups.retain(|group| group.len() > 1 && group[0] >= from && !base.is_simplest(group[0]));
        groups.sort_unstable();
        for group in groups {
            if s.gains == gains && !s.stalled() {
                visit(s, &base, &group);
                from = group[0] + 1;
            }
        }
        if s.gains == gains {
            return;
        }
    }
}

fn equal_groups(base: &Example) -> Vec<Vec<usize>> {
    let mut groups: HashMap<Choice, Vec<usize>> = HashMap::new();
    for slot in base.unsettled() {
        if !matches!(base.choice(slot), Choice::Bool(_)) {
            groups.entry(base.choice(slot)).or_default().push(slot);
        }
    }
    groups.into_values().collect()
}

/// Numbers whose sizes differ by much less than those sizes.
fn close_groups(base: &Example) -> Vec<Vec<usize>> {
    let size = |slot: usize| Some((signed(base.choice(slot))?.abs(), slot));
    let mut sizes: Vec<(f64, usize)> = base.unsettled().into_iter().filter_map(size).collect();
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let groups = sizes.chunk_by(|a, b| (b.0 - a.0) * 16.0 < a.0).map(|close| {
        let mut group: Vec<usize> = close.iter().map(|&(_, slot)| slot).collect();
        group.sort_unstable();
        group
    });
    groups.filter(|group| group.iter().any(|&i| base.choice(i) != base.choice(group[0]))).collect()
}

fn signed(choice: Choice) -> Option<f64> {
    match choice {
        Choice::Int(value) => Some(value as f64),
        Choice::Float(bits) => Some(f64::from_bits(bits)),
        _ => None,
    }
}
