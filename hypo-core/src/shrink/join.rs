//! Moves elements from one list to the next.
//!
//! Needed by a property of nested lists, or of several arguments, that depends on all their
//! elements together: one list of five is simpler than five lists of one.

use super::draft::Draft;
use super::example::Example;
use super::search::grow;
use super::shrinker::Shrinker;
use crate::choice::SpanKind;

/// Empties lists into a later one, and deletes the elements that held them.
pub fn join(s: &mut Shrinker<'_>) {
    s.each_span(|s, base, node| {
        let elements =
            if base.nodes[node].is(SpanKind::List) { base.children(node) } else { return false };
        let lists: Vec<_> =
            elements.iter().filter_map(|&e| Some((e, first_list(base, e + 1, e)?))).collect();
        if lists.len() < 2 || !base.has_optional_element(&elements) {
            return false;
        }
        let mut joins = |lists: &[(usize, usize)]| {
            let mut draft = Draft::of(base);
            let (&(_, last), earlier) = lists.split_last().expect("two or more lists");
            let front = base.nodes[last].inside().start;
            for &(element, list) in earlier {
                draft.copy(&(front..front), &contents(base, list));
                draft.remove(base.nodes[element].tokens.clone());
            }
            !s.stalled() && s.accepts(&mut draft)
        };
        joins(&lists) || lists.windows(2).any(joins)
    });
}

/// Hands the last elements of each list to the next one, since it is earlier choices that count.
pub fn hand_over(s: &mut Shrinker<'_>) {
    s.each_span(|s, base, node| {
        let list = &base.nodes[node];
        let elements = if list.is(SpanKind::List) { base.children(node) } else { return false };
        let Some(next) = first_list(base, list.next, 0) else { return false };
        if base.has_optional_element(&elements) {
            let mut hands = |count: usize| {
                let last = base.extent(&elements[elements.len() - count..]);
                s.accepts(Draft::of(base).shift(last, base.nodes[next].inside().start))
            };
            if !hands(elements.len()) {
                grow(elements.len() - 1, hands);
            }
        }
        false
    });
}

/// The first list from the node `from` on, inside the node `within`.
fn first_list(base: &Example, from: usize, within: usize) -> Option<usize> {
    (from..base.nodes[within].next).find(|&node| base.nodes[node].is(SpanKind::List))
}

/// A list's tokens without its last flag.
fn contents(base: &Example, list: usize) -> std::ops::Range<usize> {
    let inside = base.nodes[list].inside();
    inside.start..inside.end.saturating_sub(1).max(inside.start)
}
