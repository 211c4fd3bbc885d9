//! Booleans and branches.
//!
//! A bug may need fifty pushes and no pop, which even chances never give. So in half of the examples
//! each kind of choice gets a few fixed random numbers, and decides by one of those every time. The
//! branches that none of them leads to are off for that example, as in swarm testing. Over a whole
//! run each branch still comes up as often as its weight says.

use super::Sampler;
use crate::util::rng::scale;

/// How many fixed random numbers each kind of choice has in an example. With 0, as in every uniform
/// example, each choice gets a new number.
const FIXED_NUMBERS: [u64; 16] = [0, 0, 0, 0, 1, 2, 3, 5, 1, 1, 2, 2, 3, 3, 4, 6];

/// A program's argument with at most this many variants gets a new variant each time, not a pooled one.
const FEW_BRANCHES: usize = 3;

/// Identifies a kind of choice, such as the variant of one enum.
#[inline(always)]
pub(super) fn choice_key(salt: u64, count: usize) -> u64 {
    salt << 16 ^ count as u64
}

impl Sampler {
    /// Random bits for a choice of the kind that `choice_key` names.
    #[inline(always)]
    pub(super) fn choice_bits(&mut self, choice_key: u64) -> u64 {
        let bits = self.rng.next();
        let count = FIXED_NUMBERS[self.style.branches(16)];
        let is_fresh =
            (count == 0) | self.style.is_uniform | self.style.seeks_distinct | self.style.is_small;
        let fixed = self.style.bits_for(choice_key << 8 | scale(bits, count));
        // A branch here would often be mispredicted.
        [fixed, bits][is_fresh as usize]
    }

    #[inline]
    pub(crate) fn boolean(&mut self) -> bool {
        self.branch(0, 2, None) == 1
    }

    /// One of `count` branches. Choices with the same `salt` and `count` are taken to be alike.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(crate) fn branch(&mut self, salt: u64, count: usize, weights: Option<&[u32]>) -> usize {
        if count <= FEW_BRANCHES && self.is_at_argument() {
            return self.variant(salt, count, weights);
        }
        let bits = self.choice_bits(choice_key(salt, count));
        let index = match weights {
            None => scale(bits, count as u64) as usize,
            Some(weights) => weighted(bits, weights),
        };
        if self.style.goes_deep {
            self.recursion.note_branch(choice_key(salt, count), index);
        }
        index
    }
}

fn weighted(bits: u64, weights: &[u32]) -> usize {
    let (mut total, mut i) = (0, 0);
    while i < weights.len() {
        total += weights[i] as u64;
        i += 1;
    }
    let (mut point, mut i) = (scale(bits, total), 0);
    while point >= weights[i] as u64 {
        point -= weights[i] as u64;
        i += 1;
    }
    i
}
