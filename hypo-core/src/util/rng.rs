//! Seeds, the random numbers of the searches, and hashes of words.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// A seed from the system, short enough to copy from a report.
pub(crate) fn new_seed() -> u64 {
    #[cfg(any(unix, windows))]
    return (rand::TryRng::try_next_u32(&mut rand::rngs::SysRng)
        .expect("the system gives no seed")
        >> 1)
        .into();
    // rand has no source here. std's hash tables take what the platform offers.
    #[cfg(not(any(unix, windows)))]
    return std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) >> 33;
}

/// One of rand's generators that gives the same numbers on every platform.
#[derive(Clone, Debug)]
pub(crate) struct Rng(Xoshiro256PlusPlus);

impl Default for Rng {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Rng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0.random()
    }

    /// A number below `count`, or 0 if there is none.
    pub(crate) fn below(&mut self, count: u64) -> u64 {
        self.0.random_range(0..=count.saturating_sub(1))
    }

    /// An index into `len` items, or 0 if there is none.
    pub(crate) fn index(&mut self, len: usize) -> usize {
        self.below(len as u64) as usize
    }

    pub(crate) fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())]
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    /// A number from 0 up to, but not including, 1.
    pub(crate) fn unit(&mut self) -> f64 {
        self.0.random()
    }
}

/// Scrambles `word`, one to one, so that near words give unrelated ones.
#[inline(always)]
pub(crate) const fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 32 ^ 0x8bb8_4b93_962e_acc9).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 29).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 32
}

/// The hash of a sequence, from the hash of its start and its last word.
#[inline(always)]
pub(crate) fn chain(hash: u64, word: u64) -> u64 {
    let hash = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(0x2545_f491);
    hash ^ hash >> 29
}

/// Maps random `bits` evenly onto the numbers below `count`.
#[inline(always)]
pub(crate) fn scale(bits: u64, count: u64) -> u64 {
    ((bits as u128).wrapping_mul(count as u128) >> 64) as u64
}
