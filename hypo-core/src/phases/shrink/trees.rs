//! Replaces a tree by one of its subtrees, and exchanges subtrees.
//!
//! Nothing here recurses, so a tree may be of any depth.

use std::collections::HashMap;
use std::ops::Range;

use super::search::{Effort, remove_blocks};
use super::shrinker::Shrinker;
use super::unmarked::{self, Subtree};
use crate::choice::{Constraint, Draft, Label, Node, SpanKind, SpanTree};
use crate::util::sorting;

/// The subtrees of an example. `parts` are in preorder, and `children[i]` are the outermost parts
/// inside part `i` that have its kind.
pub(super) struct Forest {
    pub(super) parts: Vec<Subtree>,
    pub(super) children: Vec<Vec<usize>>,
}

impl Forest {
    pub(super) fn of(s: &mut Shrinker<'_>, base: &SpanTree) -> Self {
        let mut parts = unmarked::parts(s, base);
        for node in &base.nodes {
            if let Some(kind @ Label { kind: SpanKind::Branch | SpanKind::Group, .. }) = node.label
            {
                parts.push(Subtree {
                    tokens: node.tokens.clone(),
                    slots: node.slots.clone(),
                    kind,
                });
            }
        }
        sorting::sort_by_key(&mut parts, |part| part.tokens.start);
        let mut children = vec![Vec::new(); parts.len()];
        let mut open: HashMap<Label, Vec<usize>> = HashMap::new();
        for (index, part) in parts.iter().enumerate() {
            let ancestors = open.entry(part.kind).or_default();
            while ancestors.pop_if(|last| parts[*last].tokens.end < part.tokens.end).is_some() {}
            if let Some(&parent) = ancestors.last() {
                children[parent].push(index);
            }
            ancestors.push(index);
        }
        Self { parts, children }
    }

    /// The path from `top` down that always takes the largest child.
    fn spine(&self, top: usize) -> Vec<usize> {
        let largest = |&part: &usize| {
            self.children[part].iter().copied().max_by_key(|&child| self.parts[child].slots.len())
        };
        std::iter::successors(Some(top), largest).collect()
    }
}

/// Visits each part of the best example. After a gain it visits the same position again.
pub(super) fn each_part(
    s: &mut Shrinker<'_>,
    mut visit: impl FnMut(&mut Shrinker<'_>, &SpanTree, &Forest, usize),
) {
    let mut part = 0;
    loop {
        let (base, gains) = (s.best(), s.gains);
        let forest = Forest::of(s, &base);
        while s.gains == gains {
            if part >= forest.parts.len() || s.stalled() {
                return;
            }
            visit(s, &base, &forest, part);
            part += usize::from(s.gains == gains);
        }
    }
}

/// From a path of this many levels, whole blocks of levels are removed before single ones are
/// tried.
const DEEP: usize = 6;

/// Replaces each subtree by one of its children. Needed by a recursive value whose failure lies in
/// one part, such as a division deep inside an expression.
pub(super) fn replace_by_child(s: &mut Shrinker<'_>) {
    let mut tried_spine = 0..0;
    each_part(s, |s, base, forest, top| {
        let tokens = |part: usize| &forest.parts[part].tokens;
        let gains = s.gains;
        if !tried_spine.contains(&top) {
            let spine = forest.spine(top);
            if spine.len() >= DEEP {
                tried_spine = top..spine[spine.len() - 1];
                let levels = spine.len() - 1;
                remove_blocks(s, levels, Effort::quick(levels), &|_| false, &mut |s, blocks| {
                    let mut draft = Draft::of(base);
                    for block in blocks {
                        let (outer, inner) = (tokens(spine[block.start]), tokens(spine[block.end]));
                        draft.remove(outer.start..inner.start).remove(inner.end..outer.end);
                    }
                    s.accepts(&mut draft)
                });
            }
        }
        for &child in &forest.children[top] {
            if s.gains == gains && !s.stalled() {
                s.accepts(Draft::of(base).copy(tokens(top), tokens(child)));
            }
        }
    });
}

/// Each part is tried with at most this many later ones.
const FEW: usize = 64;

/// Replaces a part by any part inside it, and exchanges parts that are not siblings. Needed when a
/// tree must keep its size or its leaves, but not its shape.
///
/// It also moves a part out of a later list element, which it deletes. Needed by a head with a list
/// after it, as in the grammar `term *("+" term)`.
pub(super) fn rearrange(s: &mut Shrinker<'_>) {
    each_part(s, |s, base, forest, first| {
        let a = &forest.parts[first];
        // Two closures that call one recursive function have different labels, but start alike.
        let start = |part: &Subtree| base.record.constraints.get(part.slots.start);
        let is_alike = |b: &&Subtree| {
            b.kind == a.kind
                || b.slots.end <= a.slots.end
                    && matches!(start(a), Some(Constraint::Int(_)))
                    && start(a) == start(b)
        };
        let others = forest.parts[first + 1..].iter().filter(is_alike);
        others.take(FEW).any(|b| {
            if s.stalled() {
                false
            } else if b.tokens.start < a.tokens.end {
                s.accepts(Draft::of(base).copy(&a.tokens, &b.tokens))
            } else {
                base.order(&b.slots, &a.slots).is_lt()
                    && s.accepts(Draft::of(base).swap(&a.tokens, &b.tokens))
                    || element_after(base, a, b).is_some_and(|element| {
                        s.accepts(Draft::of(base).copy(&a.tokens, &b.tokens).remove(element))
                    })
            }
        });
    });
}

/// The tokens of the list element that holds `part`, if its list comes directly after `head`.
fn element_after(base: &SpanTree, head: &Subtree, part: &Subtree) -> Option<Range<usize>> {
    let spans = base.ancestors(base.slots.get(part.slots.start)?.span);
    let follows_head = |span: &&Node| {
        span.is(SpanKind::Element) && base.nodes[span.parent].slots.start == head.slots.end
    };
    spans.map(|span| &base.nodes[span]).find(follows_head).map(|element| element.tokens.clone())
}
