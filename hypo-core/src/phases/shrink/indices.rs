//! Deletes elements, and renumbers the indices that pointed past them.

use std::ops::Range;

use super::arithmetic::classes;
use super::delete::{each_list, without};
use super::search::{Effort, remove_blocks};
use super::shrinker::Shrinker;
use crate::choice::{Choice, Constraint, SpanTree};

/// Needed by a list with an index into it, by elements that refer to each other, and by a state
/// machine whose steps pick among the things that earlier steps made.
pub(super) fn delete_and_renumber(s: &mut Shrinker<'_>) {
    each_list(s, |s, base, elements| {
        let len = elements.len();
        let indices = indices(base, len);
        let gains = s.gains;
        // An index and an element may well be drawn from the same range, so those inside the
        // list and those outside it are also tried apart.
        let inside = base.nodes[elements[0]].slots.start..base.nodes[elements[len - 1]].slots.end;
        let (inner, outer): (Vec<_>, Vec<_>) =
            indices.iter().partition(|(slot, _)| inside.contains(slot));
        for indices in [&outer, &inner, &indices] {
            if indices.is_empty() || s.gains > gains {
                continue;
            }
            remove_blocks(
                s,
                len,
                Effort { patience: 32, ..Effort::EXHAUSTIVE },
                &|_| false,
                &mut |s, blocks| {
                    let mut draft = without(base, elements, blocks);
                    for &(slot, index) in indices {
                        draft.set(slot, Choice::Int(renumbered(index, blocks) as i128));
                    }
                    s.accepts(&mut draft)
                },
            );
        }
        s.gains == gains && delete_a_producer(s, base, elements, &inner)
    });
}

/// The slot and value of each integer that could be an index into `len` elements. A class counts
/// only if nearly all of its values could.
fn indices(base: &SpanTree, len: usize) -> Vec<(usize, usize)> {
    let index = |&slot: &usize| match (base.constraint(slot), base.choice(slot)) {
        (Constraint::Int(range), Choice::Int(value)) if range.lo >= 0 => {
            usize::try_from(value).ok().map(|value| (slot, value))
        }
        _ => None,
    };
    let mut indices = Vec::new();
    for (_, slots) in classes(base, &base.shrinkable_values()) {
        let fitting: Vec<_> =
            slots.iter().filter_map(index).filter(|&(_, value)| value <= len).collect();
        // A few values of the class may be no indices, and only share their type.
        if slots.len() - fitting.len() <= 3 {
            indices.extend(fitting);
        }
    }
    indices
}

fn renumbered(index: usize, deleted: &[Range<usize>]) -> usize {
    index
        - deleted
            .iter()
            .map(|block| block.end.min(index).saturating_sub(block.start))
            .sum::<usize>()
}

/// Deletes a step that may have created something, such as a file, and decrements the later indices
/// that pointed past that thing. Not every step creates one, so the thing's index is guessed to be
/// the number of earlier steps of the same rule, or else 0.
fn delete_a_producer(
    s: &mut Shrinker<'_>,
    base: &SpanTree,
    steps: &[usize],
    indices: &[(usize, usize)],
) -> bool {
    let rule = |step: usize| {
        let slot = base.nodes[step].slots.clone().nth(1)?;
        matches!(base.constraint(slot), Constraint::Branch { .. }).then(|| base.choice(slot))
    };
    (0..steps.len()).any(|at| {
        if s.stalled() || rule(steps[at]).is_none() {
            return false;
        }
        let step = &base.nodes[steps[at]];
        let made = steps[..at].iter().filter(|&&earlier| rule(earlier) == rule(steps[at])).count();
        [made, 0].into_iter().any(|number| {
            let mut draft = without(base, steps, &[Range { start: at, end: at + 1 }]);
            for &(slot, index) in indices {
                if slot >= step.slots.end && index > number {
                    draft.set(slot, Choice::Int(index as i128 - 1));
                }
            }
            !indices.is_empty() && s.accepts(&mut draft)
        })
    })
}
