//! The sampler's generator, after Wang Yi's wyrand: a counter, scrambled by one wide multiplication.
//!
//! Users run the sampler unoptimised. There rand's quickest generator takes five times as many
//! instructions for a number, and its ranges seventeen times, which would put an example behind
//! quickcheck's. The state is also a single word, which repeated elements save and set again.

use std::convert::Infallible;

use rand::TryRng;
use rand::rand_core::utils::fill_bytes_via_next_word;

use crate::util::rng::{mix, scale};

const STEP: u64 = 0x2d35_8dcc_aa6c_78a5;
const MASK: u64 = 0x8bb8_4b93_962e_acc9;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wyrand {
    pub(super) state: u64,
}

/// What runs for each draw. All else goes through rand's traits.
impl Wyrand {
    pub(super) fn new(seed: u64) -> Self {
        Self { state: mix(seed) }
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(STEP);
        let wide = (self.state as u128).wrapping_mul((self.state ^ MASK) as u128);
        (wide >> 64) as u64 ^ wide as u64
    }

    /// A number below `count`, or 0 if there is none.
    #[inline(always)]
    pub(crate) fn below(&mut self, count: u64) -> u64 {
        scale(self.next(), count)
    }

    /// An index into `len` items.
    #[inline(always)]
    pub(crate) fn index(&mut self, len: usize) -> usize {
        scale(self.next(), len as u64) as usize
    }

    #[inline(always)]
    pub(crate) fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    #[inline(always)]
    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())]
    }

    /// A number from 0 up to, but not including, 1.
    #[inline(always)]
    pub(crate) fn unit(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }
}

impl TryRng for Wyrand {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.next())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}
