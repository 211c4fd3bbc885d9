//! Moves elements from one list to another.

use std::ops::Range;

use super::delete::each_list;
use super::search::{Effort, find_greatest, remove_blocks};
use super::shrinker::Shrinker;
use crate::choice::{Draft, SpanKind, SpanTree};

/// Flattens nested lists: deletes an element that holds a list, and moves that list's contents into
/// a later inner list, or into the element's own place. Needed by a property of all the leaves of
/// nested lists or of a tree: one list of five is simpler than five lists of one.
pub(super) fn merge(s: &mut Shrinker<'_>) {
    each_list(s, |s, base, elements| {
        let kind = |element: usize| base.nodes.get(element + 1).and_then(|value| value.label);
        // Whether the inner list has the same type as the outer one, so that its contents can stand
        // there.
        let is_recursive = |&&(element, list): &&(usize, usize)| {
            base.nodes[list].next > list + 1
                && list > element + 1
                && kind(list + 1) == kind(element)
        };
        [first_list, last_list].into_iter().any(|pick| {
            let lists: Vec<_> =
                elements.iter().filter_map(|&e| Some((e, pick(base, e + 1, e)?))).collect();
            join(s, base, &lists)
                || lists.iter().filter(is_recursive).any(|&(element, list)| {
                    let element = &base.nodes[element].tokens;
                    !s.stalled() && s.accepts(Draft::of(base).copy(element, &contents(base, list)))
                })
        })
    });
}

/// Each of `lists` is an element and a list inside it. Deletes blocks of those elements, and puts
/// what their lists held at the start of the next list that stays.
fn join(s: &mut Shrinker<'_>, base: &SpanTree, lists: &[(usize, usize)]) -> bool {
    let (len, gains) = (lists.len().saturating_sub(1), s.gains);
    remove_blocks(s, len, Effort { first: len, patience: 4 }, &|_| false, &mut |s, blocks| {
        let mut draft = Draft::of(base);
        let is_deleted = |i: &usize| blocks.iter().any(|block| block.contains(i));
        for block in blocks.iter().rev() {
            let next = (block.end..len).find(|i| !is_deleted(i)).unwrap_or(len);
            let to = base.nodes[lists[next].1].inside().start;
            for &(element, list) in &lists[block.clone()] {
                draft.copy(&(to..to), &contents(base, list));
                draft.remove(base.nodes[element].tokens.clone());
            }
        }
        s.accepts(&mut draft)
    });
    s.gains > gains
}

/// The last of the outermost lists from the node `from` on, inside the node `within`.
fn last_list(base: &SpanTree, from: usize, within: usize) -> Option<usize> {
    let next = |&list: &usize| first_list(base, base.nodes[list].next, within);
    std::iter::successors(first_list(base, from, within), next).last()
}

/// Moves the last elements of each list to the start of the next one. Needed by a property of two
/// lists together: `([], [0, 0])` is simpler than `([0], [0])`.
pub(super) fn move_to_next(s: &mut Shrinker<'_>) {
    s.each_span(|s, base, node| {
        let list = &base.nodes[node];
        let elements = if list.is(SpanKind::List) { base.children(node) } else { return false };
        let Some(next) = first_list(base, list.next, 0) else { return false };
        if base.has_optional_element(&elements) {
            let mut moves = |count: usize| {
                let last = base.extent(&elements[elements.len() - count..]);
                s.accepts(Draft::of(base).shift(last, base.nodes[next].inside().start))
            };
            if !moves(elements.len()) {
                find_greatest(elements.len() - 1, moves);
            }
        }
        false
    });
}

/// The first list from the node `from` on, inside the node `within`.
fn first_list(base: &SpanTree, from: usize, within: usize) -> Option<usize> {
    (from..base.nodes[within].next).find(|&node| base.nodes[node].is(SpanKind::List))
}

/// The tokens of a list's elements, without the flag that ends the list.
fn contents(base: &SpanTree, list: usize) -> Range<usize> {
    let inside = base.nodes[list].inside();
    inside.start..inside.end.saturating_sub(1).max(inside.start)
}
