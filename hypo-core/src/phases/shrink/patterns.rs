//! Lowers a whole number whose failures are scattered, where bisection finds nothing.
//!
//! It serves conditions on remainders (`x % 7 == 3`), on bits (`x.count_ones() > 4`) and on decimal
//! digits. If some numbers above fail too, the condition is probably a threshold such as `x >=
//! 1000`, which bisection has already found, and the search is skipped.

use super::arithmetic::gcd;
use super::search::find_least;
use super::shrinker::{Judgement, Require};

/// How many of the smallest numbers are tried.
const SMALLEST: u128 = 32;

/// How many runs may go into looking for a period.
const STRIDES: usize = 24;

/// A number, and how far its range reaches.
#[derive(Clone, Copy)]
pub(super) struct Number {
    /// How far the number is from the simplest value of its range.
    pub(super) distance: u128,
    /// The greatest distance that the range allows on the number's side of the simplest value.
    pub(super) reach: u128,
    /// The greatest distance on the other side of the simplest value.
    pub(super) other_side: u128,
    /// The absolute value of the simplest value. Digits and divisors are those of `origin +
    /// distance`.
    pub(super) origin: u128,
}

/// Tries the value at a distance from the simplest: on the number's own side if the flag is `true`,
/// else on the other.
pub(super) type SidedProbe<'a> = dyn FnMut(bool, u128, Require) -> Judgement + 'a;

/// Lowers a number such as 703 under `x % 7 == 3`. It tries dropping high bits, stepping down by a
/// period, lowering bits, lowering digits, dividing, and the smallest numbers.
///
/// Returns `true` if the number is at a threshold, so that there is no pattern to look for. `alone`
/// means that all other values of the example are already the simplest.
pub(super) fn lower(number: Number, alone: bool, probe: &mut SidedProbe<'_>) -> bool {
    let mut search = PatternSearch { number, probe };
    if search.edit(without_high_bits) {
        return false;
    } else if number.distance == number.reach && !alone {
        // A number at its bound was most likely raised to make up for another, so the search is
        // brief.
        search.follow_period(STRIDES / 6);
        return false;
    } else if search.is_at_a_threshold() {
        return true;
    }
    let _ = search.follow_period(STRIDES)
        || search.edit(with_lower_bits)
        || search.edit(with_lower_digits)
        || search.edit(divided)
        || search.smallest(SMALLEST);
    false
}

struct PatternSearch<'a, 'p> {
    number: Number,
    probe: &'a mut SidedProbe<'p>,
}

impl PatternSearch<'_, '_> {
    fn moves_to(&mut self, distance: u128) -> bool {
        let moved = distance < self.number.distance
            && (self.probe)(true, distance, Require::Simpler).fails();
        if moved {
            self.number.distance = distance;
        }
        moved
    }

    /// Whether the number seems to be a threshold, because three larger ones fail too: the next
    /// number, a round one and an arbitrary one.
    fn is_at_a_threshold(&mut self) -> bool {
        let Number { distance, reach, origin, .. } = self.number;
        let (room, number) = (reach - distance, origin.saturating_add(distance));
        let unit = 10_u128.pow(number.ilog10());
        // Very near the bound of the range, there are too few larger numbers to tell.
        room > distance / 256
            && [1, unit - number % unit, distance / 7 * 3 + 2].into_iter().all(|step| {
                let judgement = (self.probe)(true, distance + step.min(room), Require::NoLonger);
                judgement.fails()
            })
    }

    fn smallest(&mut self, count: u128) -> bool {
        let Number { distance, other_side, .. } = self.number;
        (1..distance.min(count)).any(|small| {
            self.moves_to(small)
                || small <= other_side.min(count / 4)
                    && (self.probe)(false, small, Require::Simpler).fails()
        })
    }

    /// Takes the first of the `edits` of the number that fails, for as long as there is one.
    fn edit(&mut self, edits: fn(u128) -> Vec<u128>) -> bool {
        let Number { distance: start, origin, .. } = self.number;
        while let Some(number) = origin.checked_add(self.number.distance)
            && edits(number).into_iter().any(|n| n >= origin && self.moves_to(n - origin))
        {}
        self.number.distance < start
    }

    /// Whether the number `stride` away fails too. It prefers the larger one, since the condition
    /// may also have a threshold below, as in `x > 100 && x % 7 == 3`.
    fn repeats_after(&mut self, stride: u128) -> bool {
        let Number { distance, reach, .. } = self.number;
        if stride <= reach - distance {
            (self.probe)(true, distance + stride, Require::NoLonger).fails()
        } else {
            stride <= distance && self.moves_to(distance - stride)
        }
    }

    /// Looks for a period with which failures repeat, and then bisects over its multiples.
    fn follow_period(&mut self, tries: usize) -> bool {
        let Number { distance: start, reach, other_side, .. } = self.number;
        // A test's arithmetic may overflow or lose precision near the end of the range.
        let room = ((reach - start) / 4).max(start / 2).min(1 << 50);
        let Some(mut period) =
            strides(room).into_iter().take(tries).find(|&n| self.repeats_after(n))
        else {
            return false;
        };
        for prime in prime_factors(period) {
            while period % prime == 0 && self.repeats_after(period / prime) {
                period /= prime;
            }
        }
        let (steps, rest) = (self.number.distance / period, self.number.distance % period);
        let steps = find_least(steps, &mut |steps| {
            (self.probe)(true, rest + steps * period, Require::Simpler)
        });
        let distance = rest + steps * period;
        self.number.distance = distance;
        // Other remainders may fail too, and so may the same remainder on the other side of the
        // origin.
        let across = period - rest;
        (3..period.min(SMALLEST).min(distance)).rev().any(|back| self.moves_to(distance - back))
            || across <= other_side.min(distance)
                && (self.probe)(false, across, Require::Simpler).fails()
            || distance < start
    }
}

/// Steps of at most `room`, such that every small or round period divides one of them.
fn strides(room: u128) -> Vec<u128> {
    let round = [10_u128, 2].map(|base| base.pow(room.max(1).ilog(base)));
    let mut strides: Vec<u128> = Vec::new();
    let mut stride = 1;
    for period in 2..=room.min(1024) {
        if strides.iter().chain(&round).any(|stride| stride % period == 0) {
            continue;
        }
        let joined = stride / gcd(stride, period) * period;
        if joined > room {
            strides.push(stride);
        }
        stride = if joined > room { period } else { joined };
    }
    strides.push(stride);
    strides.splice(1..1, round);

    strides
}

/// The small primes that divide `n`, and what is left of it.
fn prime_factors(mut n: u128) -> Vec<u128> {
    let mut factors = Vec::new();
    for prime in 2..=n.isqrt().min(1 << 12) {
        if n.is_multiple_of(prime) {
            factors.push(prime);
            while n.is_multiple_of(prime) {
                n /= prime;
            }
        }
    }
    factors.extend((n > 1).then_some(n));
    factors
}

fn set_bits(n: u128) -> impl Iterator<Item = u32> {
    (0..128).rev().filter(move |bit| n >> bit & 1 == 1)
}

/// The number without its highest bit. For a large number, also its low bits alone, and the least
/// number with as many bits set.
fn without_high_bits(n: u128) -> Vec<u128> {
    let Some(top) = n.checked_ilog2() else { return Vec::new() };
    let low = |bits: u32| n & ((1 << bits) - 1);
    if top < 16 { vec![low(top)] } else { vec![low(8), low(16), low(top / 2), low(top), packed(n)] }
}

/// The least number with as many bits set.
fn packed(n: u128) -> u128 {
    u128::MAX.checked_shr(n.count_zeros()).unwrap_or(0)
}

fn with_lower_bits(n: u128) -> Vec<u128> {
    let lowest_clear = !n & n.wrapping_add(1);
    let mut edits = vec![packed(n), n.checked_shr(n.trailing_zeros()).unwrap_or(0), n >> 1];
    edits.extend(set_bits(n).take(1).map(|top| 1 << top));
    edits.extend(set_bits(n).map(|bit| n ^ 1 << bit));
    edits.extend(set_bits(n).take(1).flat_map(|top| {
        let next_clear = (0..top).rev().find(|bit| n >> bit & 1 == 0).map_or(0, |bit| 1 << bit);
        [n ^ 1 << top | lowest_clear, n ^ 1 << top | next_clear]
    }));
    edits
}

fn with_lower_digits(n: u128) -> Vec<u128> {
    let places = || (0..=n.max(1).ilog10()).rev().map(|place| 10_u128.pow(place));
    let mut edits: Vec<u128> = places().map(|unit| n / unit / 10 * unit + n % unit).collect();
    edits.extend(places().map(|unit| n - n / unit % 10 * unit));
    edits.extend(places().map(|unit| n.saturating_sub(unit)));
    // One less in a digit, and one more in the last that has room: the same sum of digits.
    if let Some(last) = places().rfind(|unit| n / unit % 10 < 9) {
        edits.extend(places().filter(|&unit| unit > last).map(|unit| n - (unit - last)));
    }
    edits
}

fn divided(n: u128) -> Vec<u128> {
    let factors = prime_factors(n);
    let mut edits: Vec<u128> = factors.iter().map(|factor| n / factor).collect();
    edits.extend(factors.iter().rev().take(2).map(|factor| n - factor));
    edits.extend((3..=SMALLEST / 2).map(|back| n.saturating_sub(back)));
    edits
}
