//! Lowers equal or close values together.

use std::collections::{HashMap, HashSet};

use super::arithmetic::offset;
use super::shrinker::Shrinker;
use super::values;
use crate::choice::{Choice, Draft, SpanTree};
use crate::util::sorting;

/// [`lower_thoroughly`] gives up after this many runs of the body.
const THOROUGH_RUNS: u64 = 300;

/// When the first member of `group` moves toward 0, moves the other members toward 0 by as much.
fn adjust(base: &SpanTree, group: &[usize]) -> impl Fn(&mut Draft<'_>, Choice) -> Option<()> {
    move |draft, new| {
        let old = base.choice(group[0]);
        let is_negative = |choice| signed(choice) < Some(0.0);
        for &slot in &group[1..] {
            let moved = match base.choice(slot) {
                value if value == old => Some(new),
                value if is_negative(value) == is_negative(old) => offset(value, new, old),
                value => offset(value, old, new),
            };
            draft.set(slot, moved?);
        }
        Some(())
    }
}

/// Lowers each group of equal or close values as one. Needed by a property that fails on a
/// duplicate, on a key that is used twice, or on two numbers a small distance apart. Alone, each
/// could move by that distance at most.
pub(super) fn lower(s: &mut Shrinker<'_>) {
    for groups in [close_groups, equal_groups] {
        each_group(s, groups, |s, base, group| {
            values::lower(s, base, group[0], &adjust(base, group))
        });
    }
}

/// Runs the thorough search on each group, and then on each single value. Needed when values pass
/// and fail in a pattern, as under `x % 7 == 3`, and not at a threshold. It is costly, so the
/// members of a group that is at a threshold as a whole are skipped.
pub(super) fn lower_thoroughly(s: &mut Shrinker<'_>) {
    let (mut done, last_run) = (HashSet::new(), s.runs + THOROUGH_RUNS);
    for groups in [close_groups, equal_groups] {
        each_group(s, groups, |s, base, group| {
            if !done.contains(&base.choice(group[0]))
                && s.runs < last_run
                && values::lower_thoroughly(s, base, group[0], &adjust(base, group))
            {
                done.extend(group.iter().map(|&slot| base.choice(slot)));
            }
        });
    }
    s.each_shrinkable(|s, base, slot| {
        let gains = s.gains;
        if s.runs < last_run && done.insert(base.choice(slot)) {
            values::lower_thoroughly(s, base, slot, &|_, _| Some(()));
        }
        if s.gains > gains {
            done.remove(&base.choice(slot));
        }
        false
    });
}

/// Visits the groups in the order of their first members, finding them anew after each gain.
fn each_group(
    s: &mut Shrinker<'_>,
    groups: fn(&SpanTree) -> Vec<Vec<usize>>,
    mut visit: impl FnMut(&mut Shrinker<'_>, &SpanTree, &[usize]),
) {
    let mut from = 0;
    loop {
        let (base, gains) = (s.best(), s.gains);
        let mut groups = groups(&base);
        groups.retain(|group| group.len() > 1 && group[0] >= from);
        sorting::sort(&mut groups);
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

fn equal_groups(base: &SpanTree) -> Vec<Vec<usize>> {
    let mut groups: HashMap<Choice, Vec<usize>> = HashMap::new();
    for slot in base.shrinkable_values() {
        if !matches!(base.choice(slot), Choice::Bool(_)) {
            groups.entry(base.choice(slot)).or_default().push(slot);
        }
    }
    groups.into_values().collect()
}

/// Groups of numbers whose absolute values are within an eighth of each other, such as 900 and 903.
fn close_groups(base: &SpanTree) -> Vec<Vec<usize>> {
    let size = |slot: usize| Some((signed(base.choice(slot))?.abs(), slot));
    let mut sizes: Vec<(f64, usize)> =
        base.shrinkable_values().into_iter().filter_map(size).collect();
    sorting::sort_by(&mut sizes, |a, b| a.0.total_cmp(&b.0));
    let groups = sizes.chunk_by(|a, b| (b.0 - a.0) * 8.0 < a.0).map(|close| {
        let mut group: Vec<usize> = close.iter().map(|&(_, slot)| slot).collect();
        sorting::sort(&mut group);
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
