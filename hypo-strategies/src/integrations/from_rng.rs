//! Generators that were written for the `rand` crate.

use hypo_core::{Data, Strategy, draw, impl_or};

/// When a replay runs out of choices, this many zeros stand in for the missing numbers. Later ones
/// look random, because a rejection loop may never end on zeros.
const ZEROS: u64 = 64;

/// The strategy of [`from_rng`].
#[derive(Clone, Debug)]
#[must_use]
pub struct FromRng<F>(F);

/// The values of a generator that was written for `rand`. It must take all its randomness from
/// the [`ChoiceRng`].
///
/// It is the random numbers that shrink, so the result is small but may not be the simplest value.
///
/// ```
/// # #[cfg(feature = "rand09")] {
/// # use rand09 as rand;
/// use hypo::prelude::*;
/// use rand::Rng;
///
/// fn roll(rng: &mut impl Rng) -> u32 {
///     rng.random_range(1..=6)
/// }
///
/// let rolls = st::from_rng(|rng| roll(rng));
/// assert_eq!(hypo::find(&Settings::default(), rolls, |&n| n > 3), Some(4));
/// # }
/// ```
pub fn from_rng<T, F: Fn(&mut ChoiceRng<'_>) -> T>(generator: F) -> FromRng<F> {
    FromRng(generator)
}

impl<T, F: Fn(&mut ChoiceRng<'_>) -> T> Strategy for FromRng<F> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        draw::raw_numbers(data, |data| (self.0)(&mut ChoiceRng { data, zeros: 0 }))
    }
}

impl_or!([F] FromRng<F>);

/// A source of random numbers, each of which is a choice of the example. It has the traits of
/// every version of `rand` whose feature is on.
///
/// It is a `CryptoRng` too, so that tests can make keys with it. Those keys are not secret.
#[derive(Debug)]
pub struct ChoiceRng<'a> {
    data: &'a mut Data,
    zeros: u64,
}

impl ChoiceRng<'_> {
    fn bits(&mut self, count: u32) -> u64 {
        let bits = draw::bits(self.data, count, self.zeros.saturating_sub(ZEROS));
        self.zeros += u64::from(bits == 0 || self.zeros > ZEROS);
        bits
    }

    fn fill_with_bits(&mut self, bytes: &mut [u8]) {
        for byte in bytes {
            *byte = self.bits(8) as u8;
        }
    }
}

#[cfg(any(feature = "rand08", feature = "rand09"))]
macro_rules! infallible_methods {
    () => {
        fn next_u32(&mut self) -> u32 {
            self.bits(32) as u32
        }

        fn next_u64(&mut self) -> u64 {
            self.bits(64)
        }

        fn fill_bytes(&mut self, bytes: &mut [u8]) {
            self.fill_with_bits(bytes);
        }
    };
}

#[cfg(feature = "rand08")]
impl rand_core06::RngCore for ChoiceRng<'_> {
    infallible_methods!();

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand_core06::Error> {
        self.fill_with_bits(bytes);
        Ok(())
    }
}

#[cfg(feature = "rand08")]
impl rand_core06::CryptoRng for ChoiceRng<'_> {}

#[cfg(feature = "rand09")]
impl rand_core09::RngCore for ChoiceRng<'_> {
    infallible_methods!();
}

#[cfg(feature = "rand09")]
impl rand_core09::CryptoRng for ChoiceRng<'_> {}

#[cfg(feature = "rand010")]
impl rand_core010::TryRng for ChoiceRng<'_> {
    type Error = std::convert::Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        Ok(self.bits(32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(self.bits(64))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.fill_with_bits(bytes);
        Ok(())
    }
}

#[cfg(feature = "rand010")]
impl rand_core010::TryCryptoRng for ChoiceRng<'_> {}
