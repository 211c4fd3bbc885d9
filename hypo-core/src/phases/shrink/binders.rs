//! Removes a binder from a term, and decrements the de Bruijn indices that pointed past it.

use super::shrinker::Shrinker;
use super::trees::each_part;
use super::unmarked::Subtree;
use crate::choice::{Choice, Draft, SpanTree};

/// With up to this many possible indices, every subset of them is decremented in turn.
const FEW: usize = 4;

/// Larger terms are left to the other passes first, since counting their binders takes cubic time.
const MOST_PARTS: usize = 400;

/// An integer that may be a de Bruijn index or level.
struct Index {
    slot: usize,
    value: i128,
    /// How many binders lie between this integer and the binder that is being removed, the latter
    /// included.
    below: i128,
}

/// Needed by a term whose variables are de Bruijn indices, which count binders from the inside, or
/// de Bruijn levels, which count them from the outside. An unused binder can go only if the
/// variables that reach past it are decremented in the same step. The shrinker does not know which
/// variant binds, so it tries each node of the tree as the binder.
pub(super) fn remove(s: &mut Shrinker<'_>) {
    each_part(s, |s, base, forest, top| {
        let binder = &forest.parts[top];
        if forest.children[top].is_empty() || forest.parts.len() > MOST_PARTS {
            return;
        }
        // `around` counts the nodes of the same variant as `binder` that enclose a slot.
        let variant = |part: &Subtree| base.slots.get(part.slots.start).map(|slot| slot.choice);
        let alike = || forest.parts.iter().filter(|part| part.kind == binder.kind);
        let around = |slot: usize| {
            let holds =
                |part: &&Subtree| part.slots.contains(&slot) && variant(part) == variant(binder);
            alike().filter(holds).count() as i128
        };
        let levels = alike().count() as i128;
        let above = around(binder.slots.start);
        forest.children[top].iter().map(|&child| &forest.parts[child]).any(|child| {
            let index = |&slot: &usize| match base.choice(slot) {
                Choice::Int(value @ 1..) if value <= levels => {
                    Some(Index { slot, value, below: around(slot) - above })
                }
                _ => None,
            };
            let indices: Vec<_> = base.values_in(&child.slots).iter().filter_map(index).collect();
            guesses(&indices, above).into_iter().any(|lowered| {
                !s.stalled() && s.accepts(lower(base, &lowered).copy(&binder.tokens, &child.tokens))
            })
        });
    });
}

/// The sets of `indices` that may need decrementing when the binder at `depth` goes: if they are de
/// Bruijn indices, if they are de Bruijn levels, and all of them.
fn guesses(indices: &[Index], depth: i128) -> Vec<Vec<&Index>> {
    let mut guesses: Vec<Vec<_>> = vec![
        indices.iter().filter(|index| index.value > index.below).collect(),
        indices.iter().filter(|index| index.value >= depth).collect(),
        indices.iter().collect(),
    ];
    // Several variants may bind, as `let` and a lambda do, and then the counts are wrong.
    if indices.len() <= FEW {
        let subset = |bits: u32| {
            indices
                .iter()
                .zip(0..)
                .filter(|(_, i)| bits >> i & 1 == 1)
                .map(|(index, _)| index)
                .collect()
        };
        guesses.extend((1..1 << indices.len()).map(subset));
    }
    guesses.retain(|guess| !guess.is_empty());
    guesses
}

fn lower<'a>(base: &'a SpanTree, indices: &[&Index]) -> Draft<'a> {
    let mut draft = Draft::of(base);
    indices.iter().for_each(|index| _ = draft.set(index.slot, Choice::Int(index.value - 1)));
    draft
}
