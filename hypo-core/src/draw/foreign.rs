//! Draws for generators that were written for other libraries.

use crate::choice::{Choice, Constraint, IntRange, foreign};
use crate::draw::data::{Data, Source};
use crate::util::rng::mix;

/// A uniform number of `count` bits, from 1 to 64.
///
/// If a replay runs out of choices here, a `salt` of 0 gives 0, and any other `salt` gives a fixed
/// number that looks random. That lets a rejection loop end.
pub fn bits(data: &mut Data, count: u32, salt: u64) -> u64 {
    let most = u64::MAX >> (64 - count);
    let value = match if data.is_fast() { Source::Random } else { data.source() } {
        Source::Random => data.sampler.rng.next() & most,
        Source::Given(Choice::Int(given)) => {
            data.tape.exact &= (0..=most.into()).contains(&given);
            given.clamp(0, most.into()) as u64
        }
        Source::Rank(rank) => rank.min(most),
        _ => match salt + data.missing_rank(most.into()) {
            0 => 0,
            salt => mix(salt) & most,
        },
    };
    data.tally(value);
    if data.is_recording() {
        let range = IntRange { lo: 0, hi: most.into(), origin: 0 };
        data.push(Choice::Int(value.into()), Constraint::Int(range), value.into());
    }
    value
}

/// Draws `value` in a span that tells the shrinker that it holds only [`bits`], whose meaning hypo
/// cannot see.
pub fn raw_numbers<T>(data: &mut Data, value: impl FnOnce(&mut Data) -> T) -> T {
    if !data.is_fast() {
        data.open(foreign::NUMBERS);
    }
    let value = value(data);
    if !data.is_fast() {
        data.close();
    }
    value
}

/// A value that another library makes from a seed, and shrinks.
///
/// `follow` gets the seed and a list of steps, and builds the value. Step `n` takes simplification
/// number `n`, from 0, of the value so far. If a step does not exist, `follow` gives its index as
/// the error. Only the shrinker adds steps.
pub fn foreign<T>(data: &mut Data, follow: impl Fn(u64, &[u32]) -> Result<T, usize>) -> T {
    if !data.is_fast() {
        data.open(foreign::LABEL);
    }
    let seed = bits(data, 64, 0);
    let mut steps = if data.is_fast() { Vec::new() } else { given_steps(data, seed) };
    let before = data.mark();
    let value = loop {
        // They are recorded first, because following them may panic.
        record(data, &foreign::pack(seed, &steps));
        match follow(seed, &steps) {
            Ok(value) => break value,
            Err(index) => steps.truncate(index),
        }
        data.rewind(&before);
    };
    if !data.is_fast() {
        data.close();
    }
    value
}

fn given_steps(data: &mut Data, seed: u64) -> Vec<u32> {
    let mut next = || match data.source() {
        Source::Given(Choice::Int(word)) => Some(word),
        Source::Rank(_) => Some(0),
        _ => None,
    };
    let count = next().and_then(|header| foreign::word_count(seed, header));
    let words: Option<Vec<_>> = count.and_then(|count| (0..count).map(|_| next()).collect());
    data.tape.exact &= words.is_some();
    foreign::unpack(&words.unwrap_or_default())
}

/// Records the packed steps. Each word is recorded as having one possible value, so that mutators
/// and the other shrink passes leave it alone.
fn record(data: &mut Data, packed: &[i128]) {
    data.tally(packed.iter().fold(0, |hash, &word| mix(hash ^ word as u64) ^ (word >> 64) as u64));
    if data.is_recording() {
        for &word in packed {
            let only = IntRange { lo: word, hi: word, origin: word };
            data.push(Choice::Int(word), Constraint::Int(only), 0);
        }
    }
}
