//! Shrinks the values of generators that were written for other libraries.

use super::shrinker::Shrinker;
use crate::choice::{Choice, Draft, SpanTree, Token, foreign};

/// The most consecutive random numbers that are deleted without a change to a length.
const WINDOW: usize = 4;

/// How many values are tried for a number that may decide a length, each nearer to the original
/// than the last. This many are enough to take one element off a list of a thousand.
const AMOUNTS: usize = 18;

/// The search of proptest and quickcheck, which `st::from_proptest` and `st::from_quickcheck` need:
/// try a value's simplifications in order, and go on from the first that fails.
pub(super) fn simplify(s: &mut Shrinker<'_>) {
    let mut index = 0;
    while index < s.best().record.foreign().len() {
        index += usize::from(!take_step(s, index));
    }
}

/// Whether the foreign value at `index` has become simpler.
fn take_step(s: &mut Shrinker<'_>, index: usize) -> bool {
    let (base, gains) = (s.best(), s.gains);
    let value = base.record.foreign().swap_remove(index);
    let mut step = 0;
    while s.gains == gains && s.count_try() {
        let packed = foreign::pack(value.seed, &[&value.steps[..], &[step]].concat());
        let end = value.packed.start + packed.len();
        let mut tokens = base.record.tokens.clone();
        let words = packed.into_iter().map(|word| Token::Choice(Choice::Int(word)));
        tokens.splice(value.packed.clone(), words);
        // The strategy leaves a step out of its record if the value has no such simplification,
        // which means that all have been tried.
        if !s.run(s.candidate(&tokens, None)).record.tokens.starts_with(&tokens[..end]) {
            break;
        }
        step += 1;
    }
    s.gains > gains
}

/// Deletes some of the random numbers that `st::from_rng` took. For a list whose length was drawn
/// first, it also lowers the number that gave the length. For a loop that tosses a coin before each
/// element, deleting is enough.
pub(super) fn delete_numbers(s: &mut Shrinker<'_>) {
    s.each_span(|s, base, span| {
        let slots = base.nodes[span].slots.clone();
        let delete = |s: &mut Shrinker<'_>, draft: &Draft<'_>, from: usize, count: usize| {
            (from..(slots.end + 1).saturating_sub(count)).any(|slot| {
                let start = base.slots[slot].token;
                !s.stalled() && s.accepts(draft.clone().remove(start..start + count))
            })
        };
        let shorten = |s: &mut Shrinker<'_>, slot: usize| {
            let lower = lower_lengths(s, base, slot);
            lower.into_iter().any(|(draft, count)| delete(s, &draft, slot + 1, count))
        };
        base.nodes[span].label == Some(foreign::NUMBERS)
            && (slots.clone().any(|slot| !base.is_simplest(slot) && shorten(s, slot))
                || (1..=WINDOW).any(|count| delete(s, &Draft::of(base), slots.start, count)))
    });
}

/// Lowers the number at `slot` so that the example draws only slightly fewer choices. Gives up to
/// two such drafts, each with how many fewer choices it draws.
///
/// Neither bisection nor a single draft would do, because rand's rejection sampling may refuse a
/// number just below the boundary between two lengths, and draw again.
fn lower_lengths<'a>(
    s: &mut Shrinker<'_>,
    base: &'a SpanTree,
    slot: usize,
) -> Vec<(Draft<'a>, usize)> {
    let number = base.rank(slot);
    let mut lowered = |by: u128| {
        let draft = Draft::of(base).set(slot, Choice::Int((number - by) as i128)).clone();
        let len = s.draw(&draft.clone().finish(), None)?.record.ranks.len();
        Some((draft, base.len().checked_sub(len).filter(|&count| count > 0)?))
    };
    let Some(zero) = lowered(number) else { return Vec::new() };
    let amounts = std::iter::successors(Some(number * 2 / 3), |by| Some(by * 2 / 3));
    let mut found: Vec<_> = amounts.take(AMOUNTS).filter_map(lowered).chain([zero]).collect();
    let fewest = found.iter().map(|&(_, count)| count).min();
    found.retain(|&(_, count)| Some(count) == fewest);
    found.truncate(2);
    found
}
