//! Examples that are larger than the budget of elements allows.
//!
//! A plain generator picks each length evenly, at every level of nesting, and some bugs need the
//! totals that gives. Others need more text than a buffer holds. [`Plan`](super::Plan) says which
//! examples are large, and how large.

use super::literals::SHORT_RUN;
use super::plan::LAST_SIZE_STEP;
use super::recent::Visible;
use super::sizes::FULL_BUDGET;
use super::{Growth, Sampler, plan};
use crate::choice::Size;
use crate::util::rng::{mix, scale};

/// As in proptest, the greatest length of a collection and of a string that state none.
pub(super) const LIST_LENGTH: usize = 99;
pub(super) const TEXT_LENGTH: usize = 32;

/// How many of a long example's strings may be long.
const LONG_STRINGS: u8 = 3;

/// How far a large example may still go beyond the usual budget.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// How many more elements may go to collections of uniform length.
    pub(super) elements: usize,
    /// How many more strings or lists of bytes may be long.
    pub(super) long_strings: u8,
}

impl Allowance {
    pub(super) const NONE: Self = Self { elements: 0, long_strings: 0 };
}

impl Sampler {
    /// Gives the example the allowance of its size step.
    pub(super) fn enlarge(&mut self) {
        match self.plan.size_step() {
            0 => {}
            step if plan::rung(self.index) == 0 => self.allowance.elements = FULL_BUDGET << step,
            _ => {
                // All rungs of a ladder have one style and the same random numbers.
                let ladder = plan::ladder(self.index);
                self.style.reset(mix(self.plan.seed) ^ ladder);
                self.rng.state = self.style.bits;
                self.index = SHORT_RUN + 2 * ladder;
                self.allowance.long_strings = LONG_STRINGS;
            }
        }
    }

    /// Whether a collection of `size` takes a [`uniform_length`](Self::uniform_length). One that
    /// states no greatest size does so in half of the uniform examples.
    #[inline(always)]
    pub(super) fn has_uniform_length(&self, size: Size) -> bool {
        self.allowance.elements > 0 && (size.is_bounded() || self.index % 6 == 2)
    }

    /// Any length of `size`, each as likely as the next. With no greatest size, it is at most
    /// `default` more than the least.
    pub(super) fn uniform_length(&mut self, size: Size, default: usize) -> usize {
        let span = if size.is_bounded() { size.max - size.min } else { default };
        let left = self.allowance.elements;
        let len = size.min + self.rng.index(1 + if span < left { span } else { left });
        self.allowance.elements = left.saturating_sub(len);
        len
    }

    /// The length of a long string or list of bytes. `budget` is the one outside it.
    pub(super) fn long_length(&mut self, size: Size, budget: usize) -> Option<usize> {
        let (left, bits) = (self.allowance.long_strings, self.rng.next());
        // The first string is always long. Later ones may stay short, as the needle for a haystack.
        let stays_short = left < LONG_STRINGS && bits & 3 == 0;
        if size.is_bounded() || !matches!(self.growth, Growth::Free) || stays_short {
            return None;
        }
        self.allowance.long_strings = if budget == FULL_BUDGET { left - 1 } else { 0 };
        let most = FULL_BUDGET << self.plan.size_step();
        let power = 1 << most.ilog2();
        let len = match bits >> 2 & 3 {
            0 if self.plan.size_step() < LAST_SIZE_STEP => power - 1 + scale(bits, 3) as usize,
            _ => most - scale(bits, (most - power) as u64) as usize,
        };
        Some(len.max(size.min))
    }

    /// The bytes of a long list. Later draws get the same random numbers whatever `len` is.
    pub(super) fn long_bytes(&mut self, len: usize) -> Vec<u8> {
        let (rng, visible) = (self.rng, self.recent.visible);
        self.rng.state = mix(rng.state);
        let (mut bytes, mut i) = (Vec::with_capacity(len), 0);
        while i < len {
            bytes.push(self.word(0, 255, 0) as u8);
            i += 1;
        }
        (self.rng, self.recent.visible) =
            (rng, Visible { length: visible.length, ..Visible::NONE });
        bytes
    }
}
