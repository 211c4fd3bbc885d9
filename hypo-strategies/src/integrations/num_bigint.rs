//! Big integers. `BigInt` and `BigUint` are [`Arbitrary`](crate::Arbitrary).

use std::ops::{Bound, RangeBounds};
use std::panic::Location;

use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, draw, impl_or};
use num_bigint::{BigInt, BigUint};

use crate::arbitrary::arbitrary;
use crate::literal::literal;
use crate::{hints, st};

/// How far an open end of a range reaches.
const OPEN_BITS: usize = 4096;

/// A number is stored as its *head*, which is up to this many top bits in one choice, and a list of
/// 64-bit digits below that.
const HEAD_BITS: usize = 112;

/// The most bits between the ends of a range. It keeps a head's choice within an `i128`.
const MAX_BITS: u64 = 1 << 20;

/// The strategy of [`big_ints`] and [`big_uints`].
#[derive(Clone, Debug)]
#[must_use]
pub struct BigIntegers<T> {
    /// The value nearest 0.
    origin: BigInt,
    /// How far the range reaches on each side of it.
    below: BigInt,
    above: BigInt,
    /// Where a range with an open start begins, if the type has a least value.
    least: Option<BigInt>,
    signed: fn(&T) -> BigInt,
}

/// Signed integers of up to 4,096 bits, often small or next to a power of two. The simplest are
/// 0, 1, -1, 2.
///
/// ```
/// use hypo::prelude::*;
///
/// let settings = Settings::default().seed(1);
/// let wide = hypo::find(&settings, st::num_bigint::big_ints(), |n| n.bits() > 128);
/// assert_eq!(wide, Some(num_bigint::BigInt::from(2).pow(128)));
/// ```
pub fn big_ints() -> BigIntegers<BigInt> {
    BigIntegers::within(None, None, None)
}

/// As [`big_ints`], from 0 up.
pub fn big_uints() -> BigIntegers<BigUint> {
    BigIntegers::within(None, None, Some(0.into()))
}

impl<T: Clone + Into<BigInt>> BigIntegers<T> {
    /// Only those of `range`. An open end reaches 4,096 bits past the value nearest 0.
    #[track_caller]
    pub fn range(self, range: impl RangeBounds<T>) -> Self {
        let included = |bound: Bound<&T>, step: i32| match bound {
            Bound::Included(end) => Some(end.clone().into()),
            Bound::Excluded(end) => Some(end.clone().into() + step),
            Bound::Unbounded => None,
        };
        Self::within(included(range.start_bound(), 1), included(range.end_bound(), -1), self.least)
    }

    #[track_caller]
    fn within(lo: Option<BigInt>, hi: Option<BigInt>, least: Option<BigInt>) -> Self {
        let (lo, site) = (lo.or_else(|| least.clone()), Location::caller());
        if let (Some(lo), Some(hi)) = (&lo, &hi)
            && lo > hi
        {
            draw::invalid(
                site,
                format_args!("the range {lo}..={hi} is empty; give it at least one value"),
            );
        }
        let origin = lo.iter().cloned().fold(BigInt::from(0), Ord::max);
        let origin = hi.iter().cloned().fold(origin, Ord::min);
        let open = || (BigInt::from(1) << OPEN_BITS) - 1;
        let below = lo.map_or_else(open, |lo| &origin - lo);
        let above = hi.map_or_else(open, |hi| hi - &origin);
        if below.bits().max(above.bits()) > MAX_BITS {
            draw::invalid(
                site,
                format_args!("the range is wider than the limit of {MAX_BITS} bits; narrow it"),
            );
        }
        Self { origin, below, above, least, signed: |number| number.clone().into() }
    }
}

/// A number from 0 to `most`: its low 64-bit digits, then its head.
///
/// The head's choice is offset by the number of digits, so each number of digits has its own band
/// of values. When the shrinker deletes a digit, the old head is out of range and is clamped to the
/// top of the band below. That gives the greatest number with one digit fewer.
fn distance(data: &mut Data, most: &BigInt) -> BigInt {
    let max_digits = (most.bits() as usize).saturating_sub(HEAD_BITS).div_ceil(64);
    let size = if draw::weighted(data, 0.5) { max_digits.min(1)..=max_digits } else { 0..=0 };
    let digits = st::vecs(st::integers::<u64>()).size(size).generate(data);

    let band = (digits.len() as i128) << HEAD_BITS;
    let lo = if digits.is_empty() { 0 } else { 1 << (HEAD_BITS - 64) };
    let hi = i128::try_from(most >> (64 * digits.len())).unwrap_or(i128::MAX);
    // The head may be one too high. The number is then clamped to `most`, which makes that bound
    // easy to reach.
    let hi = hi.saturating_add(i128::from(!digits.is_empty())).min((1 << HEAD_BITS) - 1);
    let power = 1 << hints::pick(data, &[32, 63, 64, 96]);
    let hints = [band + power, band + power - 1];
    let head = draw::integer_hinted(data, band + lo, band + hi, band + lo, &hints) - band;

    let number = digits.iter().fold(BigInt::from(head), |number, digit| (number << 64_u8) + digit);
    number.min(most.clone())
}

impl<T: TryFrom<BigInt>> Strategy for BigIntegers<T> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        draw::group(data, "big integer", |data| {
            let distance = distance(data, (&self.below).max(&self.above));
            let odds = match (distance <= self.below, distance <= self.above) {
                (true, false) => 0.9,
                (false, true) => 0.1,
                _ => 0.5,
            };
            // A distance beyond the range is clamped to its end, which is otherwise seldom drawn.
            let negative = draw::weighted(data, odds) && self.below.bits() > 0;
            let number = if negative || self.above.bits() == 0 {
                &self.origin - distance.min(self.below.clone())
            } else {
                &self.origin + distance.min(self.above.clone())
            };
            T::try_from(number).ok().expect("the range is within the type")
        })
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        let offset = (self.signed)(value) - &self.origin;
        let (negative, distance) = (offset < BigInt::from(0), offset.magnitude());
        out.require(distance <= if negative { &self.below } else { &self.above }.magnitude())?;
        let count = (distance.bits() as usize).saturating_sub(HEAD_BITS).div_ceil(64);
        let head = i128::try_from(distance >> (64 * count)).expect("it has at most `HEAD_BITS`");
        out.boolean(count > 0)?;
        out.value(
            &st::vecs(st::integers()),
            &distance.to_u64_digits()[..count].iter().rev().copied().collect(),
        )?;
        out.integer(((count as i128) << HEAD_BITS) + head, 0, i128::MAX)?;
        out.boolean(negative)
    }
}

impl_or!([T] BigIntegers<T>);

arbitrary! {
    [] BigInt => big_ints();
    [] BigUint => big_uints();
}

literal! {
    [] BigInt => |n, out| match i64::try_from(n) {
        Ok(n) => out.text(format_args!("num_bigint::BigInt::from({n}_i64)")),
        Err(_) => out.text(format_args!("\"{n}\".parse::<num_bigint::BigInt>().unwrap()")),
    };
    [] BigUint => |n, out| match u64::try_from(n) {
        Ok(n) => out.text(format_args!("num_bigint::BigUint::from({n}_u64)")),
        Err(_) => out.text(format_args!("\"{n}\".parse::<num_bigint::BigUint>().unwrap()")),
    };
}
