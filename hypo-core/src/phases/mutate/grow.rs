//! Edits that make a valid example larger or different, with a fair chance that it stays valid.
//!
//! They rest on what preconditions mostly ask for: numbers that are small, in order, or equal to
//! others, and parts that fit where a part of the same kind stood.

use std::ops::Range;

use super::words::element;
use super::{Mutation, spans};
use crate::choice::{Choice, Constraint, Node, SpanKind, SpanTree, Token};
use crate::util::sorting;

/// How many random parts are looked at for one that suits.
const LOOKS: usize = 16;

impl<'a> Mutation<'a> {
    /// An integer's slot. Half of the time each argument is as likely as the next, however small.
    fn integer_slot(&mut self) -> Option<usize> {
        let tree = self.tree;
        (0..4).find_map(|_| {
            let mut node = 0;
            if self.rng.one_in(2) {
                while tree.nodes[node].next > node + 1 {
                    node = self.rng.pick(&tree.children(node));
                }
            }
            let slot = *self.any(tree.values_in(&tree.nodes[node].slots))?;
            integer(tree, slot).map(|_| slot)
        })
    }

    /// A span of `source` that could stand in the place of `span`. Small ones are likelier.
    pub(super) fn like_span(&mut self, span: usize, source: &SpanTree) -> Option<usize> {
        let like = self.tree.like_spans(span, source, 256);
        let [a, b] = [(); 2].map(|()| like.get(self.rng.index(like.len())).copied());
        [a?, b?].into_iter().min_by_key(|&other| source.nodes[other].slots.len())
    }

    /// The tokens of `parts`, to put in the place `at`. Often their integers of one role are
    /// renumbered to suit those around that place.
    fn fitted(&mut self, parts: &[Part<'_>], at: &Range<usize>) -> Vec<Token> {
        // Each integer's place among the tokens, and where it came from.
        let (mut tokens, mut integers) = (Vec::new(), Vec::new());
        for &(source, ref part) in parts {
            let bound = |token| source.slots.partition_point(|slot| slot.token < token);
            for &slot in source.values_in(&(bound(part.start)..bound(part.end))) {
                let place = tokens.len() + source.slots[slot].token - part.start;
                integers.extend(integer(source, slot).map(|_| (place, source, slot)));
            }
            tokens.extend_from_slice(source.tokens(part));
        }
        if let Some(&(_, source, model)) = integers.get(self.rng.index(integers.len())) {
            let role = IntegerGroup::of(source, model, self.rng.one_in(2));
            integers.retain(|&(_, source, slot)| role.includes(source, slot));
            let Some((mut value, step)) = self.numbering(&role, integers.len(), at) else {
                return tokens;
            };
            for (place, ..) in integers {
                value = value.wrapping_add(step);
                tokens[place] = Token::Choice(Choice::Int(value));
            }
        }
        tokens
    }

    /// Perhaps a start and a step that put `count` new integers of `role` between the nearest ones
    /// on either side of `at`. That is likelier if the present ones rise, and rare if they repeat.
    fn numbering(
        &mut self,
        role: &IntegerGroup<'_>,
        count: usize,
        at: &Range<usize>,
    ) -> Option<(i128, i128)> {
        let (tree, others) = (self.tree, role.among(self.tree, self.values_around(at.start)));
        let eighths = if others.len() > 1 && others.is_sorted_by(|a, b| a.1 < b.1) {
            7
        } else if others.windows(2).any(|pair| pair[0].1 == pair[1].1) {
            1
        } else {
            3
        };
        (self.rng.below(8) < eighths).then_some(())?;
        let before = others.iter().rfind(|other| tree.slots[other.0].token < at.start);
        let after = others.iter().find(|other| tree.slots[other.0].token >= at.end);
        let (gaps, gap) = (count as i128 + 1, self.rng.pick(&[1, 1, 2, 4, 16]));
        Some(match (before, after) {
            (Some(&(_, low)), Some(&(_, high))) if !self.rng.one_in(4) => {
                match high.wrapping_sub(low) / gaps {
                    // There is no room between them, so the greater ones move up.
                    0 => {
                        for &(slot, old) in others.iter().filter(|other| other.1 >= high) {
                            self.draft.set(slot, Choice::Int(old.wrapping_add(gap * gaps)));
                        }
                        (low, gap)
                    }
                    step => (low, if self.rng.one_in(4) { step.signum() } else { step }),
                }
            }
            (Some(&(_, low)), _) => (low, if self.rng.one_in(6) { -gap } else { gap }),
            (None, _) => (after?.1.wrapping_sub(gap * gaps), gap),
        })
    }

    /// The values of the outermost list or branch at or beside a token, or all if there is none.
    fn values_around(&self, token: usize) -> &'a [usize] {
        let is_around = |node: &&Node| {
            (node.is(SpanKind::List) || node.is(SpanKind::Branch))
                && (node.tokens.start.saturating_sub(1)..=node.tokens.end + 1).contains(&token)
        };
        let whole = self.tree.nodes.iter().find(is_around).unwrap_or(&self.tree.nodes[0]);
        self.tree.values_in(&whole.slots)
    }
}

/// Some tokens of an example.
type Part<'a> = (&'a SpanTree, Range<usize>);

fn integer(tree: &SpanTree, slot: usize) -> Option<i128> {
    match (tree.choice(slot), tree.constraint(slot)) {
        (Choice::Int(value), Constraint::Int(_)) => Some(value),
        _ => None,
    }
}

/// Integers that mean the same: those of one range, or of one field too.
struct IntegerGroup<'a> {
    constraint: &'a Constraint,
    field: Option<(u32, usize)>,
}

impl<'a> IntegerGroup<'a> {
    fn of(tree: &'a SpanTree, slot: usize, by_field: bool) -> Self {
        Self { constraint: tree.constraint(slot), field: by_field.then(|| field(tree, slot)) }
    }

    fn includes(&self, tree: &SpanTree, slot: usize) -> bool {
        tree.constraint(slot) == self.constraint
            && self.field.is_none_or(|own| own == field(tree, slot))
    }

    /// Those of `slots` that have this role, with their values.
    fn among(&self, tree: &SpanTree, slots: &[usize]) -> Vec<(usize, i128)> {
        let slots = slots.iter().filter(|&&slot| self.includes(tree, slot));
        slots.filter_map(|&slot| Some((slot, integer(tree, slot)?))).collect()
    }
}

/// The label of the span around a choice, and how many of that span's parts come before it.
fn field(tree: &SpanTree, slot: usize) -> (u32, usize) {
    let (span, mut position) = (tree.slots[slot].span, 0);
    let mut child = span + 1;
    while tree.nodes[child].slots.start < slot && position < LOOKS {
        (child, position) = (tree.nodes[child].next, position + 1);
    }
    (tree.nodes[span].label.map_or(0, |label| label.id), position)
}

/// Puts a part of the same kind in the place of a part.
pub(super) fn graft(m: &mut Mutation<'_>) -> Option<()> {
    let (span, source) = (m.any_span()?, m.source());
    let other = m.like_span(span, source)?;
    let at = m.tree.nodes[span].tokens.clone();
    let tokens = m.fitted(&[(source, source.nodes[other].tokens.clone())], &at);
    m.put(at, &tokens)
}

/// Has one branch drawn again. The new part is small.
pub(super) fn regrow(m: &mut Mutation<'_>) -> Option<()> {
    let slot = *m.any(&m.tree.branches)?;
    m.put(m.tree.span_of(slot).contents(), &[])
}

/// Puts one or two levels of a recursive value around a part, whose place they take.
pub(super) fn wrap(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, span, source) = (m.tree, m.any_span()?, m.source());
    let (inner, outer) = (0..4).find_map(|_| {
        let inner = m.like_span(span, source)?;
        let is_like = |&outer: &usize| source.nodes[outer].label == tree.nodes[span].label;
        let levels = 1 + usize::from(m.rng.one_in(3));
        Some((inner, source.ancestors(inner).take(LOOKS).filter(is_like).take(levels).last()?))
    })?;
    let Range { start, end } = tree.nodes[span].tokens;
    // Siblings often have to match, in height or in type, and a copy is sure to.
    let copies = m.rng.one_in(3);
    let (mut sides, mut side) = ([Vec::new(), Vec::new()], 0);
    let (mut from, mut node) = (source.nodes[outer].tokens.start, outer + 1);
    while node < source.nodes[outer].next {
        let Node { ref tokens, next, label, .. } = source.nodes[node];
        let is_sibling = label == tree.nodes[span].label && !(node..next).contains(&inner);
        if node != inner && !(copies && is_sibling) {
            node += 1;
            continue;
        }
        sides[side].push((source, from..tokens.start));
        if node == inner {
            side = 1;
        } else {
            sides[side].push((tree, start..end));
        }
        (from, node) = (tokens.end, next);
    }
    sides[1].push((source, from..source.nodes[outer].tokens.end));
    (sides.iter().flatten().map(|part| part.1.len()).sum::<usize>() <= m.room()).then_some(())?;
    let before = m.fitted(&sides[0], &(start..start));
    let after = m.fitted(&sides[1], &(end..end));
    m.put(start..start, &before)?;
    m.put(end..end, &after)
}

/// Inserts a few elements that stood together in a list of the same kind.
pub(super) fn insert_known(m: &mut Mutation<'_>) -> Option<()> {
    let (list, source) = (m.list()?, m.source());
    let is_like = |&&other: &&usize| list.len() == 0 || m.tree.is_like(list.node, source, other);
    let like: Vec<usize> = source.lists.iter().filter(is_like).copied().collect();
    let other = spans::List::of(source, *like.get(m.rng.index(like.len()))?);
    let (run, gap) = (m.run_of(&other)?, m.gap(&list));
    let tokens = m.fitted(&[(source, other.tokens(run))], &gap);
    m.put(gap, &tokens)
}

/// Inserts a few random elements, and adds their number to an earlier integer, which may be a length.
pub(super) fn lengthen(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, list) = (m.tree, m.list()?);
    let (gap, count) = (m.gap(&list), m.few(8));
    let earlier = tree.values.partition_point(|&slot| tree.slots[slot].token < gap.start);
    let slot = tree.values[earlier.checked_sub(m.few(earlier).max(1))?];
    m.draft.set(slot, Choice::Int(integer(tree, slot)?.wrapping_add(count as i128)));
    let [open, flag, _, close] = element(Token::Close);
    m.put(gap, &[open, flag, close].repeat(count))
}

/// Sets an integer to one of its simplest values, or to about the value of another.
pub(super) fn set_integer(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, slot) = (m.tree, m.integer_slot()?);
    let (old, Constraint::Int(range)) = (integer(tree, slot)?, tree.constraint(slot)) else {
        return None;
    };
    let new = match m.rng.below(8) {
        0 | 1 => range.origin.wrapping_add(m.few(64) as i128 - 1),
        2 | 3 => old.wrapping_add(m.rng.pick(&[1, 1, -1])),
        _ => {
            let role = IntegerGroup::of(tree, slot, false);
            let others = role.among(tree, &tree.values);
            m.rng.pick(&others).1.wrapping_add(m.rng.pick(&[0, 0, 0, 0, 1, -1]))
        }
    };
    (new != old && range.contains(new)).then(|| _ = m.draft.set(slot, Choice::Int(new)))
}

/// Raises the integers of one role from some value on, or multiplies them all. That keeps their
/// order, and leaves gaps for new ones.
pub(super) fn spread(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, model) = (m.tree, m.integer_slot()?);
    let (least, by) = (integer(tree, model)?, m.rng.pick(&[1, 1, 2, 8, 256]));
    let multiplies = by > 1 && m.rng.one_in(2);
    for (slot, old) in IntegerGroup::of(tree, model, m.rng.one_in(2)).among(tree, &tree.values) {
        let added = if old >= least { by } else { 0 };
        let new = if multiplies { old.wrapping_mul(by) } else { old.wrapping_add(added) };
        m.draft.set(slot, Choice::Int(new));
    }
    Some(())
}

/// Puts the integers of one role in rising order, within one argument.
pub(super) fn sort(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, model) = (m.tree, *m.any(&m.tree.values)?);
    let span = tree.slots[model].span;
    let label = tree.nodes[span].label;
    let is_whole =
        |&outer: &usize| tree.nodes[outer].label == label || tree.nodes[outer].is(SpanKind::List);
    let whole = tree.ancestors(span).filter(is_whole).last()?;
    let slots = tree.values_in(&tree.nodes[whole].slots);
    let own = IntegerGroup::of(tree, model, m.rng.one_in(2)).among(tree, slots);
    let mut values: Vec<i128> = own.iter().map(|&(_, value)| value).collect();
    (!values.is_sorted_by(|a, b| a < b)).then(|| sorting::sort(&mut values))?;
    let mut least = i128::MIN;
    for ((slot, _), value) in own.into_iter().zip(values) {
        m.draft.set(slot, Choice::Int(value.max(least)));
        least = value.max(least).saturating_add(1);
    }
    Some(())
}
