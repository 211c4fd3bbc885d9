//! Deletes elements of lists, and steps of state machines.

use std::ops::Range;

use super::search::{Effort, find_greatest, remove_blocks};
use super::shrinker::Shrinker;
use crate::choice::{Constraint, Draft, SpanKind, SpanTree};

/// Visits the elements of each list that could be shorter.
pub(super) fn each_list(
    s: &mut Shrinker<'_>,
    mut visit: impl FnMut(&mut Shrinker<'_>, &SpanTree, &[usize]) -> bool,
) {
    s.each_span(|s, base, node| {
        base.nodes[node].is(SpanKind::List) && {
            let elements = base.children(node);
            base.has_optional_element(&elements) && visit(s, base, &elements)
        }
    });
}

/// A draft without some blocks of `siblings`.
pub(super) fn without<'a>(
    base: &'a SpanTree,
    siblings: &[usize],
    blocks: &[Range<usize>],
) -> Draft<'a> {
    let mut draft = Draft::of(base);
    for block in blocks {
        draft.remove(base.extent(&siblings[block.clone()]));
    }
    draft
}

/// Deletes large blocks, and leaves a list once a few elements in a row had to stay. Needed by a
/// long list of which only a few elements matter.
pub(super) fn blocks(s: &mut Shrinker<'_>) {
    elements(s, Effort::quick);
}

/// Tries every element. Needed when those that can go lie between those that cannot.
pub(super) fn each_element(s: &mut Shrinker<'_>) {
    elements(s, |_| Effort::EXHAUSTIVE);
}

fn elements(s: &mut Shrinker<'_>, effort: fn(usize) -> Effort) {
    each_list(s, |s, base, elements| {
        let is_duplicate = |i: usize| base.same(elements[i], elements[i + 1]);
        remove_blocks(
            s,
            elements.len(),
            effort(elements.len()),
            &is_duplicate,
            &mut |s, blocks| s.accepts(&mut without(base, elements, blocks)),
        );
        false
    });
}

/// How many pairs of one list are tried.
const PAIRS: usize = 120;

/// Deletes two elements at once, or a short run. Needed when elements can only go together: a push
/// and its pop, two brackets, the two ends of a palindrome, or any two where the length must stay
/// even.
pub(super) fn pairs_and_runs(s: &mut Shrinker<'_>) {
    each_list(s, |s, base, elements| {
        let len = elements.len();
        // Variants and characters can pair up at any distance. Plain numbers seldom do.
        let may_pair_up = (base.nodes[elements[0]].slots.start
            ..base.nodes[elements[len - 1]].slots.end)
            .any(|slot| {
                matches!(base.constraint(slot), Constraint::Branch { .. } | Constraint::Char(_))
            });
        let pairs = (1..len).flat_map(|gap| (gap..len).map(move |j| (j - gap, j))).take(8 * PAIRS);
        let mut pairs = pairs
            .filter(|&(i, j)| may_pair_up || j == i + 1 || base.same(elements[i], elements[j]))
            .take(PAIRS);
        let longest = if may_pair_up { 5 } else { 4 };
        let mut runs = (3..=longest.min(len)).flat_map(|size| {
            let starts = if may_pair_up { 0 } else { len - size }..=len - size;
            starts.take(PAIRS / 4).map(move |start| Vec::from_iter(Some(start..start + size)))
        });
        // In a list of equal values, a total may fail at scattered lengths, such as when it wraps
        // around, so each short length is tried.
        let is_run = len > 4
            && base.shrinkable_in(&base.nodes[elements[len - 1]].slots) > 1
            && elements.windows(2).all(|two| base.same(two[0], two[1]));
        let kept = if is_run { 1..len.min(PAIRS / 8) } else { 0..0 };
        let mut tails = kept.map(|kept| Vec::from_iter(Some(kept..len)));
        let mut works = |blocks: Vec<Range<usize>>| {
            !s.stalled() && s.accepts(&mut without(base, elements, &blocks))
        };
        // Pairs often nest, as brackets do, so after a pair has gone, the pairs around it are
        // tried.
        let widens = |(i, j): (usize, usize)| {
            find_greatest((i + 1).min(len - j), |n| works(vec![i + 1 - n..i + 1, j..j + n])) > 0
        };
        pairs.any(widens) || runs.any(&mut works) || tails.any(&mut works)
    });
}
