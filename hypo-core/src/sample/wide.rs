//! Integers of any range, with hints, and those of 128 bits.

use rand::RngExt;

use super::integers::Kind;
use super::{Sampler, literals};
use crate::choice::IntRange;

impl Sampler {
    /// An integer of `range`, often one of `hints` or next to one. Without hints, a range that fits
    /// a word gives what [`word`](Self::word) gives.
    pub(crate) fn integer(&mut self, range: &IntRange, hints: &[i128]) -> i128 {
        let span = range.span();
        if let Some(value) = self.hint(hints).filter(|&value| range.contains(value)) {
            self.recent.add_integer(value as u64, span as u64);
            return value;
        }
        if let Ok(span) = u64::try_from(span) {
            let word = self.word(range.lo as u64, span, range.origin as u64);
            return range.lo.wrapping_add(word.wrapping_sub(range.lo as u64).into());
        }
        let value = self.wide(range).filter(|&value| range.contains(value));
        let value = value
            .unwrap_or_else(|| range.lo.wrapping_add_unsigned(self.rng.random_range(0..=span)));
        self.recent.add_integer((value >> 64) as u64, HIGH_HALF);
        self.recent.add_integer(value as u64, LOW_HALF);
        value
    }

    fn hint(&mut self, hints: &[i128]) -> Option<i128> {
        if hints.is_empty() || self.style.is_uniform || self.style.seeks_distinct {
            return None;
        }
        (self.rng.below(8) < self.style.hint_eighths())
            .then(|| self.rng.pick(hints).wrapping_add(self.rng.pick(&[0, 0, 0, 0, 0, 0, -1, 1])))
    }

    fn wide(&mut self, range: &IntRange) -> Option<i128> {
        if self.literals.kinds & literals::INTEGERS != 0
            && let Some(value) = self.integer_literal()
        {
            return Some(value);
        }
        let mix = self.integer_mix(LOW_HALF);
        let width = u64::from(128 - range.span().leading_zeros());
        let above = range.reach(false) == 0 || (range.reach(true) > 0 && self.rng.one_in(2));
        let beside = self.rng.pick(&[0, 0, -1, 1]);
        let earlier = self.recent.last_integer(HIGH_HALF).zip(self.recent.last_integer(LOW_HALF));
        let earlier = earlier.map(|(high, low)| i128::from(high) << 64 | i128::from(low));
        match (self.rng.pick(mix), earlier) {
            (Kind::Uniform, _) => None,
            (Kind::Width, _) => {
                range.at(above, self.rng.random::<u128>() >> (127 - self.rng.below(width)))
            }
            (Kind::Edge, _) => Some(self.rng.pick(&[range.lo, range.hi, range.origin])),
            (Kind::Border, _) if above => Some(range.hi.wrapping_sub(self.rng.below(4).into())),
            (Kind::Border, _) => Some(range.lo.wrapping_add(self.rng.below(4).into())),
            (Kind::Power, _) => {
                let any = self.rng.below(width);
                let power = 1_u128 << self.rng.pick(&[any, any, 63, 64]);
                range.at(above, power.wrapping_add_signed(beside))
            }
            (Kind::Round, _) => {
                let power = 10_u128.pow(self.rng.below(range.span().ilog10().into()) as u32 + 1);
                range.at(above, power.wrapping_add_signed(beside))
            }
            (Kind::Same, Some(earlier)) => Some(earlier),
            (Kind::Near, Some(earlier)) => {
                Some(earlier.wrapping_add(self.rng.pick(&[-2, -1, -1, 1, 1, 2])))
            }
            (Kind::Step, Some(earlier)) => Some(earlier.wrapping_add(1)),
            (Kind::Same | Kind::Near | Kind::Step, None) if self.rng.one_in(2) => None,
            _ => range.at(above, self.word_outlined(mix, 0, u64::MAX, 0).into()),
        }
    }
}

// The recent integers hold a wide value as two words, under these made-up spans.
const HIGH_HALF: u64 = u64::MAX - 1;
const LOW_HALF: u64 = u64::MAX - 2;
