//! Puts simpler siblings first.

use std::mem::discriminant;

use super::search::find_greatest;
use super::shrinker::Shrinker;
use crate::choice::{Choice, Constraint, Draft, SpanKind, SpanTree};
use crate::util::sorting;

/// Visits each set of siblings that are alike and not yet in order.
fn each_unsorted(s: &mut Shrinker<'_>, visit: fn(&mut Shrinker<'_>, &SpanTree, &[usize]) -> bool) {
    s.each(
        |base| base.nodes.len(),
        |s, base, parent| {
            if base.nodes[parent].next < parent + 3 {
                return false;
            }
            let kind = |node: usize| {
                let node = &base.nodes[node];
                (node.label, base.record.constraints.get(node.slots.start).map(discriminant))
            };
            let mut rest = base.children(parent);
            while let Some(&first) = rest.first() {
                let alike: Vec<usize>;
                (alike, rest) = rest.iter().partition(|&&node| kind(node) == kind(first));
                let unsorted = alike.windows(2).any(|pair| precedes(base, pair[1], pair[0]));
                if unsorted && visit(s, base, &alike) {
                    return true;
                }
            }
            false
        },
    );
}

fn precedes(base: &SpanTree, a: usize, b: usize) -> bool {
    base.order(&base.nodes[a].slots, &base.nodes[b].slots).is_lt()
}

/// Tries the nodes of `order` in the places of `siblings`. If they are elements that indices may
/// point at, it tries again with those indices following them.
fn arranges(s: &mut Shrinker<'_>, base: &SpanTree, siblings: &[usize], order: &[usize]) -> bool {
    let mut works = |mut draft: Draft<'_>| {
        for (&place, &node) in siblings.iter().zip(order).filter(|(place, node)| place != node) {
            draft.copy(&base.nodes[place].tokens, &base.nodes[node].tokens);
        }
        !s.stalled() && s.accepts(&mut draft)
    };
    works(Draft::of(base)) || renumbered(base, siblings, order).is_some_and(works)
}

/// For a list whose elements at `places` are about to be put in `order`: a draft in which the
/// integers that may index those elements follow them. `None` if no integer would change.
fn renumbered<'a>(base: &'a SpanTree, places: &[usize], order: &[usize]) -> Option<Draft<'a>> {
    let list = Some(base.nodes[places[0]].parent).filter(|&p| base.nodes[p].is(SpanKind::List))?;
    let (elements, mut draft) = (base.children(list), None);
    for &slot in &base.values {
        if let (Constraint::Int(range), Choice::Int(old)) =
            (base.constraint(slot), base.choice(slot))
            && range.lo == 0
            && (0..=elements.len() as i128).contains(&range.hi)
            && let Some(at) = order.iter().position(|node| elements.get(old as usize) == Some(node))
            && order[at] != places[at]
        {
            let new = elements.partition_point(|&element| element < places[at]);
            draft.get_or_insert_with(|| Draft::of(base)).set(slot, Choice::Int(new as i128));
        }
    }
    draft
}

/// Sorts siblings, or else moves one past its simpler neighbours. Needed by a property that ignores
/// order, so that `[1, 0]` ends as `[0, 1]`, and by state machines whose steps commute.
pub(super) fn siblings(s: &mut Shrinker<'_>) {
    each_unsorted(s, |s, base, siblings| {
        let mut sorted = siblings.to_vec();
        sorting::sort_by(&mut sorted, |&a, &b| {
            base.order(&base.nodes[a].slots, &base.nodes[b].slots)
        });
        arranges(s, base, siblings, &sorted)
            || (1..siblings.len()).any(|next| {
                let (rest, moved) = (&siblings[next - 1..], siblings[next - 1]);
                let simpler = rest[1..].iter().take_while(|&&later| precedes(base, later, moved));
                let moves = |by: usize| {
                    let mut order = rest[..=by].to_vec();
                    order.rotate_left(1);
                    arranges(s, base, rest, &order)
                };
                find_greatest(simpler.count(), moves) > 0
            })
    });
}
