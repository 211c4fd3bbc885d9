//! The draws of a concurrent program: a short list of steps, each with its thread.

use super::Steps;
use super::data::{Data, Source};
use crate::choice::{Choice, Constraint, IntRange};

/// Draws up to `most` calls of the rules with these `names` and `weights`. `call` is given each
/// one's rule and its thread, from 0 to `threads`, and draws its arguments.
pub(crate) fn draw(
    data: &mut Data,
    (names, weights): (&[&str], &[u32]),
    (threads, most): (usize, usize),
    call: &mut dyn FnMut(&mut Data, usize, usize),
) {
    // A state machine's programs tend to be as long as they may be. Concurrent ones get a uniform
    // limit instead, since each further call multiplies the schedules to search.
    let is_new = data.is_random() && data.tape.is_spent();
    data.max_steps = if is_new { 2 + data.sampler.rng.index(most - 1) } else { most };
    // Some races need a value that no call has touched, such as an event that is not yet set.
    let first = usize::from(is_new && data.sampler.rng.index(3) == 0);
    let mut steps = Steps::named(data, names);
    while let Some(rule) = steps.next_weighted(data, weights) {
        let thread = thread(data, first, threads);
        call(data, rule, thread);
    }
}

/// Draws a call's thread, from 0 to `last`. A random one is uniform, and at least `first`.
///
/// It is recorded as a negative number so that it never equals an argument: the shrinker lowers equal
/// values together, and a key of 1 must be able to shrink while its call stays on thread 1.
fn thread(data: &mut Data, first: usize, last: usize) -> usize {
    let range = IntRange { lo: -(last as i128), hi: 0, origin: 0 };
    let value = match data.source() {
        Source::Random => -((first + data.sampler.rng.index(last + 1 - first)) as i128),
        Source::Given(Choice::Int(value)) => range.clamp(value),
        Source::Rank(rank) => range.nth(range.span().min(rank.into())),
        _ => range.nth(data.missing_rank(range.span()).into()),
    };
    data.tally(value as u64);
    if data.is_recording() {
        data.push(Choice::Int(value), Constraint::Int(range), range.rank(value));
    }
    value.unsigned_abs() as usize
}
