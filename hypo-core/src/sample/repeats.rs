//! Collections that repeat their elements, or an earlier collection.
//!
//! The sampler never sees an element, only its draws. But an element that starts from the same
//! random state, with no earlier values visible, makes the same draws again. So each element of such
//! a collection gets a number, from which its random state follows. Equal numbers give equal elements.

use super::recent::Visible;
use super::{Sampler, Wyrand};
use crate::choice::Size;
use crate::util::rng::{mix, scale};

/// All that decides the elements of a collection.
#[derive(Clone, Copy, Default)]
pub(super) struct Pattern {
    seed: u64,
    len: u64,
    /// How many distinct elements there are, or 0 if all may differ.
    distinct: u64,
}

/// A collection being drawn to a pattern.
pub(crate) struct Repetition {
    pattern: Pattern,
    /// The place in the pattern of the next element, and how to get to the one after.
    place: u64,
    stride: u64,
    /// The place of an element that departs from the pattern.
    outlier: u64,
    in_element: bool,
    /// What to restore after the current element.
    rng: Wyrand,
    visible: Visible,
}

impl Sampler {
    /// Perhaps a pattern for a collection, which may change its `len`.
    pub(super) fn repetition(&mut self, size: Size, len: &mut usize) -> Option<Box<Repetition>> {
        let is_copy = self.recent.visible.list && !self.rng.one_in(4);
        if self.style.seeks_distinct || (*len == 0 && !is_copy) {
            return None;
        }
        let (mut place, mut stride) = (0, 1);
        let pattern = if is_copy { self.recent.list } else { self.new_pattern(*len as u64) };
        if is_copy {
            let whole = pattern.len as usize;
            let wanted = match self.rng.below(8) {
                0 => whole + 1,
                1 => whole.saturating_sub(1),
                2 => *len,
                3 => {
                    place = self.rng.below(pattern.len);
                    1 + self.rng.index(whole - place as usize)
                }
                4 => {
                    (place, stride) = (pattern.len - 1, u64::MAX);
                    whole
                }
                _ => whole,
            };
            if wanted <= self.budget.max(*len) {
                *len = wanted.clamp(size.min, size.max);
            }
        }
        let outlier = if self.rng.one_in(3) { self.rng.below(*len as u64) } else { u64::MAX };
        let (rng, visible) = (self.rng, self.recent.visible);
        Some(Box::new(Repetition {
            pattern,
            place,
            stride,
            outlier,
            in_element: false,
            rng,
            visible,
        }))
    }

    fn new_pattern(&mut self, len: u64) -> Pattern {
        Pattern {
            distinct: self.rng.pick(&[0, 0, 1, 1, 2, 3, 5, len / 2]),
            seed: self.rng.next(),
            len,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn begin_element(&mut self, repetition: &mut Repetition) {
        let (place, seed) = (repetition.place, repetition.pattern.seed);
        let number = match repetition.pattern.distinct {
            _ if place == repetition.outlier => self.rng.next(),
            0 => place,
            count => scale(mix(seed ^ place), count),
        };
        repetition.place = place.wrapping_add(repetition.stride);
        (repetition.rng, repetition.visible, repetition.in_element) =
            (self.rng, self.recent.visible, true);
        self.rng.state = mix(!seed ^ number);
        self.recent.visible = Visible::NONE;
    }

    /// Ends the current element, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn end_element(&mut self, repetition: &mut Repetition) {
        if repetition.in_element {
            repetition.in_element = false;
            self.rng = repetition.rng;
            self.recent.visible.extend(&repetition.visible);
            self.recent.visible.list = true;
            self.recent.list = repetition.pattern;
        }
    }
}
