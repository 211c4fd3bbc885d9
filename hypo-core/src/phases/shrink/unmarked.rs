//! Finds subtrees among draws that no span marks.
//!
//! Those come from plain functions and loops that call `data.draw`, such as a recursive
//! `fn tree(data: &mut Data)` or `while data.draw(booleans()) { .. }`.

use std::ops::Range;

use super::shrinker::Shrinker;
use crate::choice::{Constraint, Draft, Label, SpanKind, SpanTree, Token};

/// A span with more decisions than this is skipped, since each costs a replay: first where the test
/// has previews, then where each replay runs the body.
const MOST_DECISIONS: (usize, usize) = (200, 12);

/// A subtree, which could stand in the place of any other of its `kind`.
pub(super) struct Subtree {
    pub(super) tokens: Range<usize>,
    pub(super) slots: Range<usize>,
    pub(super) kind: Label,
}

/// Whether a node is a choice among so few values that code may well branch on it.
fn is_decision(base: &SpanTree, node: usize) -> bool {
    let node = &base.nodes[node];
    node.label.is_none()
        && match base.constraint(node.slots.start) {
            Constraint::Bool => true,
            Constraint::Int(range) => range.span() < 16,
            _ => false,
        }
}

/// The children of a span, if they look like the draws of a user's own function that branched on
/// one of them.
fn user_draws(base: &SpanTree, span: usize) -> Option<Vec<usize>> {
    let node = &base.nodes[span];
    if !(node.is(SpanKind::Group) || node.is(SpanKind::Section)) || node.next < span + 4 {
        return None;
    }
    let children = base.children(span);
    let decides = |&child: &usize| {
        is_decision(base, child) && !base.is_simplest(base.nodes[child].slots.start)
    };
    (children.len() > 2 && children[..children.len() - 1].iter().any(decides)).then_some(children)
}

/// The subtrees that recursive functions drew.
///
/// Replaying the example up to a decision, with the simplest values from there on, shows how many
/// draws are still owed at that point: one leaf for each subtree that is open. A subtree runs from
/// its decision to the first later decision where one leaf fewer is owed.
pub(super) fn parts(s: &mut Shrinker<'_>, base: &SpanTree) -> Vec<Subtree> {
    let mut parts = Vec::new();
    for span in 0..base.nodes.len() {
        let Some(children) = user_draws(base, span) else { continue };
        let constraint = |child: usize| base.constraint(base.nodes[child].slots.start);
        let decisions = || children.iter().copied().filter(|&child| is_decision(base, child));
        let recurs = |&first: &usize| {
            decisions().filter(|&other| constraint(other) == constraint(first)).nth(2).is_some()
        };
        let Some(first) = decisions().take(4).find(recurs) else { continue };
        let starts: Vec<usize> =
            decisions().filter(|&other| constraint(other) == constraint(first)).collect();
        if starts.len() > if s.previews { MOST_DECISIONS.0 } else { MOST_DECISIONS.1 } {
            continue;
        }
        let remaining: Option<Vec<usize>> =
            starts.iter().map(|&start| remaining(s, base, span, start)).collect();
        let Some(mut remaining) = remaining else { continue };
        remaining.push(0);
        let leaf = remaining
            .windows(2)
            .filter_map(|pair| pair[0].checked_sub(pair[1]))
            .filter(|&n| n > 0)
            .min();
        let kind = Label {
            kind: SpanKind::Section,
            id: base.nodes[span].label.map_or(0, |label| label.id),
        };
        for (i, &start) in starts.iter().enumerate() {
            let after =
                (i + 1..starts.len()).find(|&j| remaining[j] + leaf.unwrap_or(1) <= remaining[i]);
            let end = after
                .map_or(children.len(), |j| children.partition_point(|&child| child < starts[j]));
            let (first, last) = (&base.nodes[start], &base.nodes[children[end - 1]]);
            parts.push(Subtree {
                tokens: first.tokens.start..last.tokens.end,
                slots: first.slots.start..last.slots.end,
                kind,
            });
        }
    }
    parts
}

/// How many choices `span` takes from its child `start` on, when they are all the simplest.
fn remaining(s: &mut Shrinker<'_>, base: &SpanTree, span: usize, start: usize) -> Option<usize> {
    let cut = base.nodes[start].tokens.start;
    let replayed =
        s.draw(&Draft::of(base).remove(cut..base.nodes[span].inside().end).finish(), None)?;
    let (mut depth, mut choices) = (0, 0);
    for token in replayed.record.tokens.get(cut..)? {
        match token {
            Token::Open(_) => depth += 1,
            Token::Close if depth == 0 => break,
            Token::Close => depth -= 1,
            _ => choices += 1,
        }
    }
    (replayed.record.ranks.len() <= base.len()).then_some(choices)
}
