//! Lowers a length, or turns off a boolean, together with deleting the draws that it controls.

use std::ops::Range;

use super::search::{Effort, remove_blocks};
use super::shrinker::Shrinker;
use crate::choice::{Choice, Constraint, Draft, SpanKind, SpanTree};

/// Whether a value may decide what is drawn after it: a length, or a boolean that the user's code
/// branches on.
pub(super) fn may_control_draws(base: &SpanTree, slot: usize) -> bool {
    let span = base.span_of(slot);
    let is_last = span.is(SpanKind::Element) && span.slots.end == slot + 1;
    !is_last
        && match (base.constraint(slot), base.choice(slot)) {
            (Constraint::Int(range), Choice::Int(value)) => {
                range.locate(value).1 < (base.len() - slot) as u128
            }
            (constraint, _) => *constraint == Constraint::Bool,
        }
}

/// Needed by `flat_map(|n| vecs(..).size(n))`, by matrices, by loops such as
/// `for _ in 0..n { data.draw(..) }` and by a draw under an `if`. Lowering the number alone only
/// ever cuts off the last draws.
pub(super) fn lower_with_contents(s: &mut Shrinker<'_>) {
    s.each_shrinkable(|s, base, slot| {
        let (value, (above, count)) = match (base.constraint(slot), base.choice(slot)) {
            (Constraint::Int(range), Choice::Int(value)) => (value, range.locate(value)),
            (Constraint::Bool, _) => (1, (true, 1)),
            _ => return false,
        };
        let lowered = |by: u128| match base.choice(slot) {
            Choice::Bool(_) => Choice::Bool(false),
            _ => Choice::Int(value - by as i128),
        };
        if !above || !may_control_draws(base, slot) || !has_counted_draws(base, slot) {
            return false;
        }
        let gains = s.gains;
        let fewer = Draft::of(base).set(slot, lowered(1)).finish();
        let Some(fewer) = s.draw(&fewer, None) else { return false };
        if s.gains > gains || fewer.record.ranks.len() >= base.len() {
            return true;
        }
        let shortened = shortened(base, &SpanTree::new(fewer.record), slot);
        for layout in [Layout::Blocks, Layout::Strided, Layout::Marked] {
            let rows: Vec<_> = shortened.iter().map(|run| layout.items(base, run, value)).collect();
            let len = rows.iter().map(Vec::len).max().unwrap_or(0);
            let effort =
                Effort { patience: usize::MAX, ..Effort::quick(len.min(2 * count as usize)) };
            let is_duplicate = |i: usize| {
                let same = |(a, b)| base.tokens(a) == base.tokens(b);
                rows.iter()
                    .all(|row| row.get(i + 1).is_some_and(|next| row[i].iter().zip(next).all(same)))
            };
            remove_blocks(s, len, effort, &is_duplicate, &mut |s, blocks| {
                let mut draft = Draft::of(base);
                let deleted = || blocks.iter().flat_map(Range::clone);
                for row in &rows {
                    deleted()
                        .filter_map(|i| row.get(i))
                        .flatten()
                        .for_each(|t| _ = draft.remove(t.clone()));
                }
                let by = deleted().count() as u128;
                by <= count && s.accepts(draft.set(slot, lowered(by)))
            });
            if s.gains > gains {
                break;
            }
        }
        false
    });
}

/// Whether something after `slot` is a list of forced length, or a run of draws in its own span.
fn has_counted_draws(base: &SpanTree, slot: usize) -> bool {
    let mut scope = base.slots[slot].span;
    let has_run =
        !base.nodes[scope].is(SpanKind::Element) && base.nodes[scope].slots.end > slot + 1;
    while scope > 0 && !base.nodes[scope].is(SpanKind::Element) {
        scope = base.nodes[scope].parent;
    }
    let is_forced = |later| matches!(base.constraint(later), Constraint::Flag { forced: true });
    has_run || scope == 0 || (slot..base.nodes[scope].slots.end).any(is_forced)
}

/// Sibling nodes, of which `lost` are no longer drawn when the length is one lower.
struct Shortened {
    siblings: Vec<usize>,
    lost: usize,
}

/// Compares `base` with `fewer`, in which the length at `slot` is one lower, and finds the spans
/// that have lost children.
fn shortened(base: &SpanTree, fewer: &SpanTree, slot: usize) -> Vec<Shortened> {
    let (mut runs, mut pending) = (Vec::new(), vec![(0, 0)]);
    while let Some((before, after)) = pending.pop() {
        let (mut siblings, left) = (base.children(before), fewer.children(after));
        let lost = siblings.len().saturating_sub(left.len());
        let is_later_span = |&(&node, _): &(&usize, _)| {
            base.nodes[node].label.is_some() && base.nodes[node].slots.end > slot
        };
        // A lost child has no counterpart in `fewer`, so it is compared with the last child that is
        // left.
        let left = left.iter().copied().chain(left.last().into_iter().copied().cycle());
        pending.extend(siblings.iter().zip(left).filter(is_later_span).map(|(&a, b)| (a, b)));
        siblings.retain(|&node| base.nodes[node].slots.start > slot);
        if lost > 0 && lost <= siblings.len() {
            runs.push(Shortened { siblings, lost });
        }
    }
    runs
}

/// How the items that the number counts lie among the siblings.
#[derive(Clone, Copy)]
enum Layout {
    /// One after another, like the rows of a flat matrix.
    Blocks,
    /// Interleaved, like its columns.
    Strided,
    /// Of varying width, each starting with the same kind of draw.
    Marked,
}

impl Layout {
    /// The tokens of each item.
    fn items(self, base: &SpanTree, run: &Shortened, count: i128) -> Vec<Vec<Range<usize>>> {
        let Shortened { siblings, lost } = run;
        let aligned = &siblings[siblings.len() % lost..];
        match self {
            Self::Blocks => aligned.chunks(*lost).map(|item| vec![base.extent(item)]).collect(),
            Self::Strided if *lost > 1 => {
                let stride = (aligned.len() / lost).min(count.max(1) as usize);
                let cells = &aligned[aligned.len() - stride * lost..];
                let column =
                    |i: usize| cells[i..].iter().step_by(stride).map(|&cell| base.extent(&[cell]));
                (0..stride).map(|i| column(i).collect()).collect()
            }
            Self::Marked if !base.nodes[siblings[0]].is(SpanKind::Element) => {
                let start = |node: usize| base.record.constraints.get(base.nodes[node].slots.start);
                let items = siblings.chunk_by(|_, &next| start(next) != start(siblings[0]));
                items.map(|item| vec![base.extent(item)]).collect()
            }
            _ => Vec::new(),
        }
    }
}
