//! The adaptive searches that passes share. They are quickest when failure is monotonic, as in
//! "every `x` from 1000 up fails", and still give a failing example when it is not.

use std::ops::Range;

use super::shrinker::{Judgement, Shrinker};

/// How a [`remove_blocks`] starts and when it stops.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The size of the first block.
    pub(super) first: usize,
    /// The search stops after this many items in a row had to stay. With 0 it tries only the first
    /// block.
    pub(super) patience: usize,
}

impl Effort {
    /// For a first look at `len` items, most of which can probably go.
    pub(super) fn quick(len: usize) -> Self {
        Self { first: len.div_ceil(2), patience: 3 }
    }

    /// For items that will probably all stay.
    pub(super) const EXHAUSTIVE: Self = Self { first: 1, patience: usize::MAX };
}

/// Removes as many of `len` items as it can, from the last to the first, as in delta debugging. The
/// size of a block doubles after a success. After an item that must stay, it restarts at the mean
/// gap between such items.
///
/// `without` tries a candidate that lacks all the given blocks. `is_duplicate(i)` tells that item
/// `i` equals item `i + 1`, so that removing either gives the same candidate.
pub(super) fn remove_blocks(
    s: &mut Shrinker<'_>,
    len: usize,
    effort: Effort,
    is_duplicate: &dyn Fn(usize) -> bool,
    without: &mut dyn FnMut(&mut Shrinker<'_>, &[Range<usize>]) -> bool,
) {
    let mut gone: Vec<Range<usize>> = Vec::new();
    let (mut end, mut size) = (len, effort.first);
    let (mut removed, mut kept, mut kept_in_a_row) = (0, 0, 0);
    // The items from this one to `end` cannot all go.
    let mut needed_from = None;
    while end > 0 && kept_in_a_row < effort.patience.max(1) && !s.stalled() {
        if needed_from == Some(end - 1) {
            end -= 1;
            while end > 0 && is_duplicate(end - 1) {
                end -= 1;
            }
            (kept, kept_in_a_row, needed_from) = (kept + 1, kept_in_a_row + 1, None);
            size = removed / kept;
            continue;
        }
        let start = end - needed_from.map_or(size.clamp(1, end), |from| (end - from) / 2);
        gone.push(start..end);
        if without(s, &gone) {
            (removed, kept_in_a_row, size) = (removed + end - start, 0, 2 * (end - start));
            end = start;
        } else if effort.patience == 0 {
            return;
        } else {
            gone.pop();
            needed_from = Some(start);
        }
    }
}

/// The largest number up to `limit` that `works`, or 0. It doubles and then bisects, so small
/// answers are the cheapest.
pub(super) fn find_greatest(limit: usize, mut works: impl FnMut(usize) -> bool) -> usize {
    let (mut good, mut bad) = (0, limit + 1);
    while good + 1 < bad {
        let next = if bad > limit { (2 * good).clamp(1, limit) } else { good.midpoint(bad) };
        *(if works(next) { &mut good } else { &mut bad }) = next;
    }
    good
}

/// Tries the candidate in which the number is at the given distance from its simplest value.
pub(super) type Probe<'a> = dyn FnMut(u128) -> Judgement + 'a;

/// When a filter or `assume` rejects a number, how many of its neighbours are tried instead: first
/// where a rejection costs no run of the body, then where it does.
const NEIGHBOURS: (u32, u32) = (128, 3);

/// Up to this distance, the search starts by halving. Beyond it, the search first looks for the
/// answer's order of magnitude.
const SHORT: u128 = 1 << 10;

/// The least distance at which the example still fails, starting from `distance`.
pub(super) fn find_least(distance: u128, probe: &mut Probe<'_>) -> u128 {
    let mut bisection =
        Bisection { probe, low: 0, high: distance, found: distance, all_rejected: 0 };
    bisection.run();
    bisection.found
}

/// A search for the least failing distance. `found` is the least so far, and any lower one lies in
/// `low..high`.
struct Bisection<'a, 'p> {
    probe: &'a mut Probe<'p>,
    low: u128,
    high: u128,
    found: u128,
    /// How often a number and all its neighbours were rejected, as by a filter such as `x > 500`.
    /// Each time, half as many neighbours are tried from then on.
    all_rejected: u32,
}

impl Bisection<'_, '_> {
    fn run(&mut self) {
        self.split(0);
        self.split(1);
        if self.gap() > 0 && !self.can_move() {
            return;
        }
        // In a short interval, one step of bisection tells as much as several of magnitude.
        if self.high <= SHORT {
            self.split(self.high / 2);
        }
        self.find_magnitude();
        self.try_round_numbers();
        // After three steps one way, guess that the answer is near that end of the interval.
        let mut streak = 0_i32;
        while self.gap() > 0 {
            let fails = self.split(match streak {
                3.. if self.gap() > 256 => self.low + self.gap().isqrt(),
                ..=-3 if self.gap() > 256 => self.high - self.gap().isqrt(),
                _ => self.low + self.gap() / 2,
            });
            streak = if fails { streak.max(0) + 1 } else { streak.min(0) - 1 };
        }
    }

    fn gap(&self) -> u128 {
        self.high.saturating_sub(self.low)
    }

    /// Whether a few nearby numbers fail. If none does, the number is at its limit or is tied to
    /// another, and a bisection would be wasted.
    fn can_move(&mut self) -> bool {
        let start = self.high;
        [start - 1, start.saturating_sub(2), start / 2].into_iter().any(|at| {
            let Some((at, true)) = self.first_valid((self.low..=at).rev()) else { return false };
            (self.high, self.found) = (at, at);
            true
        })
    }

    /// Narrows the answer to a factor of two, trying small ones first.
    fn find_magnitude(&mut self) {
        while self.gap() > 0 {
            let (low, high) = ((self.low.max(2) - 1).ilog2(), (self.high - 1).max(1).ilog2() + 1);
            if high <= low + 1 {
                break;
            }
            self.split(1 << (2 * low).max(2).min(low.midpoint(high)));
        }
    }

    /// Limits in programs are mostly powers of two or ten, give or take one.
    fn try_round_numbers(&mut self) {
        let is_round = |n: u128| n > 0 && (n.is_power_of_two() || n == 10_u128.pow(n.ilog10()));
        if self.gap() > 32 {
            self.split(10_u128.pow(self.high.ilog10()));
        }
        if self.gap() > 32 && is_round(self.high) {
            self.split(self.high - 1);
        }
        if self.gap() > 32 && is_round(self.low - 1) {
            self.split(self.low);
        }
    }

    /// Tries the distance `at`, narrows the interval to one side of it, and tells whether that is
    /// the lower side.
    fn split(&mut self, at: u128) -> bool {
        if at < self.low || at >= self.high {
            return false;
        }
        match self.first_valid(at..self.high) {
            Some((valid, true)) => (self.high, self.found) = (at, valid),
            Some((valid, false)) => self.low = valid + 1,
            None => self.high = at,
        }
        self.high == at
    }

    /// The first of `distances` that is not rejected, and whether it fails. After too many
    /// rejections, the last counts as passing.
    fn first_valid(&mut self, distances: impl Iterator<Item = u128>) -> Option<(u128, bool)> {
        for (at, tries) in distances.zip(0..) {
            match (self.probe)(at) {
                Judgement::Discarded { free } => {
                    let limit = if free { NEIGHBOURS.0 } else { NEIGHBOURS.1 };
                    if tries >= limit >> self.all_rejected.min(3) {
                        self.all_rejected += 1;
                        return Some((at, false));
                    }
                }
                judgement => return Some((at, judgement.fails())),
            }
        }
        None
    }
}
