//! The lengths of collections and strings.
//!
//! An example has a budget of elements. Each collection shares its budget among its own elements,
//! so nesting does not multiply the work.

use super::integers::nudge;
use super::large::LIST_LENGTH;
use super::{Growth, Repetition, Sampler, literals};
use crate::choice::Size;
use crate::util::rng::scale;

/// The budget outside any collection. Inside one it is always less.
pub(super) const FULL_BUDGET: usize = 640;

/// How far beyond their least size the collections of an example go.
const LENGTHS: [usize; 16] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 40, 80, 130, 130, 160, 270, 320];

/// A collection is long from this many elements on.
const LONG: usize = 32;

/// The first examples are small, so that a shallow bug is met in a form that is quick to shrink.
pub(super) const WARM_UP: u64 = 8;

impl Sampler {
    #[inline(always)]
    pub(super) fn typical_length(&self) -> usize {
        if self.index < WARM_UP { 2 + self.index as usize } else { LENGTHS[self.style.lengths(16)] }
    }

    /// The length of a collection, and how its elements repeat. It lowers the budget to one element's
    /// share, and the caller restores it after the last element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn begin_list(&mut self, size: Size) -> (usize, Option<Box<Repetition>>) {
        let mut is_plain = false;
        let mut len = match self.growth {
            Growth::Free if size.min == size.max => size.min,
            Growth::Free if self.has_uniform_length(size) => {
                is_plain = true;
                self.uniform_length(size, LIST_LENGTH)
            }
            Growth::Free => match self.stated_length(size) {
                Some(len) => len,
                None => self.length(size, self.budget),
            },
            Growth::Ending => size.min,
            Growth::Deepening => self.style.deep_child().clamp(size.min, size.max),
        };
        self.recent.visible.in_text = false;
        let mut repetition = None;
        if self.literals.kinds != 0 && size.min != size.max {
            len = self.length_near_literals(size, len);
        }
        if len >= LONG && self.style.long_is_uniform() {
            self.style.set_mix(super::integers::UNIFORM_MIX);
        } else if self.style.repeats(4) == 0
            && !is_plain
            && matches!(self.growth, Growth::Free)
            && self.featured_bytes().is_none()
        {
            repetition = self.repetition(size, &mut len);
        }
        self.recent.visible.length = len as u32 + 1;
        let share = self.budget / (len + 1);
        let is_outermost = self.budget == FULL_BUDGET;
        self.budget = if share < 2 && self.budget >= 2 { 2 } else { share };
        if is_outermost {
            self.begin_outermost_list(is_plain || repetition.is_some());
        }
        (len, repetition)
    }

    /// Now and then, a length from anywhere in a stated range of sizes, or from its very end.
    ///
    /// Such a length may exceed the budget. The chance of it is proportional to the collection's
    /// share of the budget, so an example has about one such collection however deeply they nest.
    #[inline(always)]
    pub(super) fn stated_length(&mut self, size: Size) -> Option<usize> {
        let span = size.max - size.min;
        if span <= 12 || !size.is_bounded() || self.budget <= 2 || self.index < WARM_UP {
            return None;
        }
        const PLACES: usize = 1 << 24;
        let rarity = if span <= 1 << 15 { 4 } else { 12 };
        let mut place = self.style.stated_size(PLACES * rarity);
        if place >= PLACES || self.rng.index(FULL_BUDGET) >= self.budget {
            return None;
        } else if self.recent.visible.length > 0 && self.rng.one_in(2) {
            place = self.rng.index(PLACES);
        }
        // The last fifth of the places all give the greatest size.
        Some(size.min + span.min((span as u64 * place as u64 * 5 / 4 / PLACES as u64) as usize))
    }

    /// A length of `size` that fits `budget`.
    pub(super) fn length(&mut self, size: Size, budget: usize) -> usize {
        let (bits, span) = (self.rng.next(), size.max - size.min);
        if span <= 12 && span <= budget && !self.style.is_small {
            return size.min + scale(bits, span as u64 + 1) as usize;
        }
        // An example's collections mostly have similar lengths, but some bugs need a long and a short one.
        let mut most = if bits & 3 == 0 && self.index >= WARM_UP {
            LENGTHS[bits as usize >> 2 & 15]
        } else {
            self.typical_length()
        };
        if most > budget {
            most = budget;
        } else if budget == FULL_BUDGET && most > 300 {
            most = self.longest();
        }
        let last = self.recent.visible.length as usize;
        let extra = match bits >> 8 & 15 {
            0 if most <= 8 => 0,
            1 | 2 if last > size.min && last - size.min <= budget => last - 1 - size.min,
            // Buffers, blocks and nodes fill up at powers of two.
            3..=5 if most >= 16 => {
                let power = 1 << most.ilog2();
                (power + scale(bits, 3) as usize - 1).saturating_sub(size.min)
            }
            6..=8 if span <= most => span,
            _ if most > 16 => most - scale(bits, most as u64 * 3 / 4) as usize,
            9..=15 if most > 0 => 1 + scale(bits, most as u64) as usize,
            _ => scale(bits, most as u64 + 1) as usize,
        };
        if self.typical_length() <= 4 && bits >> 12 & 3 < self.style.empty_quarters() {
            return size.min;
        }
        size.min + if extra <= span { extra } else { scale(bits << 16, span as u64 + 1) as usize }
    }

    /// The longest collections grow as a run goes on.
    fn longest(&self) -> usize {
        match self.style.longest_tier() {
            0 if self.index >= 400 => 4200,
            0 | 1 if self.index >= 100 => 1100,
            _ => LENGTHS[15],
        }
    }

    /// Sometimes replaces `len` by an integer literal, since code compares lengths with constants, or
    /// by the length of the literal whose bytes the list will hold.
    fn length_near_literals(&mut self, size: Size, len: usize) -> usize {
        if self.budget != FULL_BUDGET || !matches!(self.growth, Growth::Free) {
            return len;
        }
        let bits = self.rng.next();
        let wanted = match bits & 7 {
            0 if self.literals.kinds & literals::INTEGERS != 0 => match self.integer_literal() {
                Some(value @ 1..=1100) => Some(nudge(value as u64 + 1, bits) as usize),
                _ => None,
            },
            1..=3 => self.featured_bytes().map(|bytes| bytes.len()),
            _ => None,
        };
        wanted.filter(|wanted| (size.min..=size.max).contains(wanted)).unwrap_or(len)
    }
}
