//! Ranges of floats and their order of simplicity.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

/// `f32` or `f64`. The engine holds both as `f64`.
pub trait Float: Copy + Debug {
    /// Whether this is `f32`.
    #[doc(hidden)]
    const SINGLE: bool;
    /// The same value as `f64`, a NaN's sign and payload included.
    #[doc(hidden)]
    fn widen(self) -> f64;
    /// The inverse of [`widen`](Self::widen).
    #[doc(hidden)]
    fn narrow(wide: f64) -> Self;
}

impl Float for f64 {
    const SINGLE: bool = false;

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(wide: f64) -> f64 {
        wide
    }
}

// A cast may change a NaN's bits, differently on each platform, so a NaN is converted bit by bit.
impl Float for f32 {
    const SINGLE: bool = true;

    fn widen(self) -> f64 {
        if !self.is_nan() {
            return f64::from(self);
        }
        let bits = u64::from(self.to_bits());
        f64::from_bits((bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
    }

    fn narrow(wide: f64) -> f32 {
        if !wide.is_nan() {
            return wide as f32;
        }
        let bits = wide.to_bits();
        let payload = ((bits >> 29) as u32 & 0x7f_ffff).max(1);
        f32::from_bits(((bits >> 63) as u32) << 31 | 0xff << 23 | payload)
    }
}

/// The simplest NaN. `f64::NAN` does not promise its bits.
pub(crate) const NAN: f64 = f64::from_bits(0x7ff8 << 48);

/// The floats that a draw may give. Bounds are inclusive, and `-0.0` is below `0.0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatRange {
    pub(crate) lo: f64,
    pub(crate) hi: f64,
    pub(crate) nan: bool,
    pub(crate) infinity: bool,
    pub(crate) subnormal: bool,
    pub(crate) single: bool,
}

impl FloatRange {
    /// Every value of `T`.
    pub fn all<T: Float>() -> Self {
        let (lo, hi) = (f64::NEG_INFINITY, f64::INFINITY);
        Self { lo, hi, nan: true, infinity: true, subnormal: true, single: T::SINGLE }
    }

    /// The values of `range`, which never holds NaN. `None` if it is empty.
    pub(crate) fn new<T: Float>(range: &impl RangeBounds<T>) -> Option<Self> {
        let widen = |bound: Bound<&T>| bound.map(|value| value.widen());
        Self::all::<T>().within(widen(range.start_bound()), widen(range.end_bound()))
    }

    fn within(mut self, start: Bound<f64>, end: Bound<f64>) -> Option<Self> {
        match start {
            Bound::Included(lo) => self.lo = lo,
            Bound::Excluded(f64::INFINITY) => return None,
            Bound::Excluded(lo) => self.lo = self.step(lo, true),
            Bound::Unbounded => {}
        }
        match end {
            Bound::Included(hi) => self.hi = hi,
            Bound::Excluded(f64::NEG_INFINITY) => return None,
            Bound::Excluded(hi) => self.hi = self.step(hi, false),
            Bound::Unbounded => {}
        }
        if self.lo.total_cmp(&self.hi).is_gt() && self.lo == self.hi {
            (self.lo, self.hi) = (-0.0, 0.0);
        }
        (self.lo <= self.hi).then_some(Self { nan: false, ..self })
    }

    /// Whether NaN may be drawn.
    pub fn allow_nan(self, nan: bool) -> Self {
        Self { nan, ..self }
    }

    /// Whether the infinities may be drawn, where the bounds reach them.
    pub fn allow_infinity(self, infinity: bool) -> Self {
        Self { infinity, ..self }
    }

    /// Whether subnormal numbers may be drawn.
    pub fn allow_subnormal(self, subnormal: bool) -> Self {
        Self { subnormal, ..self }
    }

    /// Whether no value is left.
    pub fn is_empty(&self) -> bool {
        !self.contains(self.simplest())
    }

    /// The least positive normal number of this width.
    pub(crate) fn least_normal(&self) -> f64 {
        if self.single { f64::from(f32::MIN_POSITIVE) } else { f64::MIN_POSITIVE }
    }

    /// The greatest finite number of this width.
    pub(crate) fn greatest(&self) -> f64 {
        if self.single { f64::from(f32::MAX) } else { f64::MAX }
    }

    /// The nearest number of this width.
    pub(crate) fn round(&self, value: f64) -> f64 {
        if self.single { f32::narrow(value).widen() } else { value }
    }

    /// The next number of this width, upward or downward.
    pub(crate) fn step(&self, value: f64, up: bool) -> f64 {
        match (self.single, up) {
            (true, true) => f64::from((value as f32).next_up()),
            (true, false) => f64::from((value as f32).next_down()),
            (false, true) => value.next_up(),
            (false, false) => value.next_down(),
        }
    }

    /// Whether `value`, already rounded to this width, may be drawn.
    pub(crate) fn contains(&self, value: f64) -> bool {
        if value.is_nan() {
            self.nan
        } else if value == 0.0 {
            self.lo.total_cmp(&value).is_le() && value.total_cmp(&self.hi).is_le()
        } else {
            self.lo <= value
                && value <= self.hi
                && (self.infinity || value.is_finite())
                && (self.subnormal || value.abs() >= self.least_normal())
        }
    }

    /// `value` if it may be drawn, else a value near it that may.
    pub(crate) fn clamp(&self, value: f64) -> f64 {
        let value = self.round(value);
        if self.contains(value) {
            return value;
        }
        let near = value.clamp(self.lo, self.hi).clamp(-self.greatest(), self.greatest());
        if self.contains(near) { near } else { self.simplest() }
    }

    /// The simplest value, which is out of range only if the range is empty.
    pub(crate) fn simplest(&self) -> f64 {
        if let Some(zero) = [0.0, -0.0].into_iter().find(|&zero| self.contains(zero)) {
            return zero;
        }
        let (near, far) = if self.lo > 0.0 { (self.lo, self.hi) } else { (-self.hi, -self.lo) };
        let near = if self.subnormal { near } else { near.max(self.least_normal()) };
        let value = simplest_between(near, far).copysign(self.lo);
        if self.contains(value) { value } else { NAN }
    }
}

/// The simplest number from `near` to `far`, both positive.
fn simplest_between(near: f64, far: f64) -> f64 {
    if near >= far {
        return near;
    }
    let mut unit = 1.0;
    loop {
        let value = (near / unit).ceil() * unit;
        if value <= far {
            return value;
        }
        unit /= 2.0;
    }
}

/// How many binary digits a finite `value` has after the point.
pub(crate) fn fraction_digits(value: f64) -> u32 {
    if value == 0.0 {
        return 0;
    }
    let bits = value.to_bits();
    let exponent = ((bits >> 52) as u32 & 0x7ff).max(1);
    1075_u32.saturating_sub(exponent + (bits | 1 << 52).trailing_zeros())
}

/// The most binary digits after the point that count as short. 0.25 is short in binary, and 0.1
/// only in decimal.
pub(crate) const SHORT_BINARY: u32 = 16;

/// The most decimal digits after the point that count as short.
pub(crate) const SHORT_DECIMAL: u32 = 6;

impl FloatRange {
    /// The fewest decimal digits after the point in which a finite `value` can be written, if few do.
    pub(crate) fn decimal_digits(&self, value: f64) -> Option<u32> {
        let fits = |digits: &u32| {
            let scale = f64::from(10_u32.pow(*digits));
            self.round((value * scale).round() / scale) == value
        };
        if fits(&SHORT_DECIMAL) { (1..=SHORT_DECIMAL).find(fits) } else { None }
    }

    /// The place of `value` in the order of simplicity: whole numbers, then those with few binary
    /// digits after the point, those with few decimal digits, the rest, infinity, and NaN. Among
    /// floats with equally many digits, the one nearer to 0 is first, and the positive one before
    /// the negative.
    pub(crate) fn rank(&self, value: f64) -> u128 {
        let size = value.to_bits() & (u64::MAX >> 1);
        let (class, size) = match fraction_digits(value) {
            _ if value.is_nan() => (2001, size ^ NAN.to_bits()),
            _ if value.is_infinite() => (2000, 0),
            digits @ ..=SHORT_BINARY => (digits, size),
            digits => match self.decimal_digits(value) {
                Some(decimals) => (SHORT_BINARY + decimals, size),
                None => (SHORT_DECIMAL + digits, size),
            },
        };
        u128::from(class) << 64 | u128::from(size << 1 | value.to_bits() >> 63)
    }
}

#[cfg(test)]
mod tests {
    use std::panic::Location;

    use super::*;

    #[test]
    fn order_of_simplicity() {
        let order = [
            0.0,
            -0.0,
            1.0,
            -1.0,
            2.0,
            1e300,
            0.5,
            1.5,
            0.25,
            0.1,
            7.3,
            0.01,
            1.0 / 3.0,
            5e-324,
            f64::INFINITY,
            NAN,
        ];
        let rank = |value| FloatRange::all::<f64>().rank(value);
        assert_eq!(FloatRange::all::<f32>().decimal_digits(0.07_f32.into()), Some(2));
        assert!(order.windows(2).all(|pair| rank(pair[0]) < rank(pair[1])));
    }

    #[test]
    fn simplest_value_of_a_range() {
        let simplest = |range| FloatRange::of::<f64>(&range, Location::caller()).simplest();
        assert_eq!(simplest(2.5..9.0), 3.0);
        assert_eq!(simplest(-0.4..-0.1), -0.25);
        assert_eq!(simplest(-1.0..0.0), -1.0);
    }

    #[test]
    fn a_single_nan_keeps_its_bits() {
        for bits in [0x7fc0_0000, 0xffc0_0001, 0x7f80_0001] {
            assert_eq!(f32::narrow(f32::from_bits(bits).widen()).to_bits(), bits);
        }
    }
}
