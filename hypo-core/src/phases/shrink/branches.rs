//! Takes another branch of an enum or a `one_of!`, or another rule of a state machine.

use std::ops::Range;

use super::arithmetic::extreme;
use super::shrinker::{Require, Shrinker};
use crate::choice::{Choice, Constraint, Draft, SpanTree, Token};
use crate::sample::Plan;

/// The most branches that are tried in one place.
const MOST: u32 = 128;

/// How many times a branch's fields are drawn at random, and how many of those draws may go on to
/// run the body.
const RANDOM: (u64, u64) = (24, 3);

/// Tries each other branch, with no fields and with the old ones. Needed when an earlier variant
/// fails too, or a later one with fewer fields.
pub(super) fn switch(s: &mut Shrinker<'_>) {
    s.each(
        |base| base.branches.len(),
        |s, base, index| {
            alternatives(base, base.branches[index]).any(|(mut draft, fields)| {
                s.accepts_with_retries(draft.clone().remove(fields)) || s.accepts(&mut draft)
            })
        },
    );
}

/// A draft for each other branch that could be simpler than the one at `slot`, and the tokens of
/// the old branch's fields.
fn alternatives(base: &SpanTree, slot: usize) -> impl Iterator<Item = (Draft<'_>, Range<usize>)> {
    let (count, taken) = match (base.constraint(slot), base.choice(slot)) {
        (&Constraint::Branch { count, .. }, Choice::Int(taken)) => (count.min(MOST), taken),
        _ => (0, 0),
    };
    let span = base.span_of(slot);
    let has_fields = span.slots.end > slot + 1;
    let others =
        (0..count.into()).filter(move |&other| other < taken || other > taken && has_fields);
    others.map(move |other| {
        let mut draft = Draft::of(base);
        draft.set(slot, Choice::Int(other));
        (draft, base.slots[slot].token + 1..span.inside().end)
    })
}

/// Tries each other branch with several values for its fields. Needed when a simpler variant fails
/// only with the right ones, as `Ok(1001)` may where `Err("abc")` was found.
pub(super) fn switch_and_refill(s: &mut Shrinker<'_>) {
    s.each(
        |base| base.branches.len(),
        |s, base, index| {
            let slot = base.branches[index];
            alternatives(base, slot).any(|(mut draft, fields)| {
                let emptied = draft.remove(fields).finish();
                let old = slot + 1..base.span_of(slot).slots.end;
                // If every field of the old branch could be the simplest, the new branch is
                // unlikely to need special values.
                let values_matter = base.values_in(&old).iter().any(|&at| !base.is_simplest(at));
                refill(s, base, &emptied, old) || values_matter && refill_at_random(s, &emptied)
            })
        },
    );
}

/// `tokens` are `base` with the choices at the slots `old` left to be drawn anew. This tries four
/// fillings of those new draws: the old values, aligned at the end; the greatest values; the least;
/// and the second simplest.
pub(super) fn refill(
    s: &mut Shrinker<'_>,
    base: &SpanTree,
    tokens: &[Token],
    old: Range<usize>,
) -> bool {
    let gains = s.gains;
    let Some(shape) = s.draw(tokens, None) else { return false };
    if s.gains > gains || shape.record.compare(&base.record).is_ge() {
        return s.gains > gains;
    }
    let shape = SpanTree::new(shape.record);
    let end = (old.end + shape.len()).saturating_sub(base.len());
    let slots = shape.values_in(&(old.start..end.max(old.start)));
    let old = base.values_in(&old);
    let kept =
        old.iter().rev().filter(|&&slot| !base.is_simplest(slot)).map(|&slot| base.choice(slot));
    let extremes = |greatest| {
        slots.iter().rev().map(|&slot| extreme(shape.constraint(slot), greatest)).collect()
    };
    let fillings: [Vec<Option<Choice>>; 3] =
        [kept.map(Some).collect(), extremes(true), extremes(false)];
    !slots.is_empty()
        && (fillings.into_iter().any(|filling| {
            let mut draft = Draft::of(&shape);
            for (&slot, choice) in slots.iter().rev().zip(filling) {
                draft.set(slot, choice.unwrap_or(shape.choice(slot)));
            }
            s.accepts(&mut draft)
        }) || {
            let mut draft = Draft::of(&shape);
            slots.iter().for_each(|&slot| _ = draft.set_rank(slot, 1));
            s.accepts(&mut draft)
        })
}

fn refill_at_random(s: &mut Shrinker<'_>, tokens: &[Token]) -> bool {
    let (gains, runs) = (s.gains, s.runs);
    for index in 1..=RANDOM.0 {
        if s.gains == gains
            && s.runs < runs + RANDOM.1
            && let Some(replayed) = s.draw(tokens, Some(Plan { seed: 0, index }))
        {
            s.judge_tokens(&replayed.record.tokens, Require::Simpler);
        }
    }
    s.gains > gains
}
