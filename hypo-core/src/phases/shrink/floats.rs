//! The search for the simplest float that fails: finite, then whole or with few digits after the
//! point, then small, then positive.

use super::arithmetic::float;
use super::patterns;
use super::search::find_least;
use super::shrinker::{Judgement, Require};
use super::values::Attempt;
use crate::choice::FloatRange;
use crate::choice::floats::{NAN, SHORT_BINARY, SHORT_DECIMAL, fraction_digits};

/// How many multiples of 0.1, and then of 0.01, are tried in the place of a long fraction.
const FEW_DECIMALS: [u32; 2] = [30, 0];
const MANY_DECIMALS: [u32; 2] = [60, 200];

pub(super) fn lower(range: &FloatRange, value: f64, attempt: &mut Attempt<'_>) {
    let mut search = FloatSearch { range, value, attempt };
    if search.any([range.simplest(), 1.0]) {
        return;
    }
    if !value.is_finite() {
        let (greatest, infinity) = (range.greatest(), f64::INFINITY);
        search.any([greatest, -greatest, infinity, -infinity, NAN]);
    }
    if search.value.is_finite() {
        search.drop_binary_digits();
        search.drop_decimal_digits(FEW_DECIMALS);
        search.lower_size();
        if search.any([search.value.abs()]) {
            search.lower_size();
        }
    }
}

/// Tries values far from this one, and then treats a whole number as [`patterns`] treats an
/// integer.
pub(super) fn lower_thoroughly(range: &FloatRange, value: f64, attempt: &mut Attempt<'_>) {
    let mut search = FloatSearch { range, value, attempt };
    let greatest = range.greatest();
    let others = [-0.0, -1.0, 2.0, 3.0, greatest, -greatest, 0.5, -0.5, 1.5];
    if search.any(others.map(|other| range.clamp(other))) || !value.is_finite() {
        return;
    }
    search.drop_decimal_digits(MANY_DECIMALS);
    if search.value != value {
        return;
    }
    // The same digits at a lower exponent.
    let exponent = (value.to_bits() >> 52 & 0x7ff).saturating_sub(1023);
    find_least(exponent.into(), &mut |lower| {
        let bits = value.to_bits() - ((exponent - lower as u64) << 52);
        search.attempt(f64::from_bits(bits), Require::Simpler)
    });
    let value = search.value;
    let grid = Grid::of(range, value);
    let distance = grid.index(value);
    if distance > 4 && search.any([-grid.at(distance - 1)]) {
        return;
    }
    if distance > 4 && value.fract() == 0.0 && value.abs() < grid.dense {
        let number =
            patterns::Number { distance, reach: grid.dense as u128, other_side: 0, origin: 0 };
        patterns::lower(number, true, &mut |_, index, require| {
            search.attempt(grid.at(index), require)
        });
    }
}

/// A search for a simpler float. `value` is the simplest that has failed so far.
struct FloatSearch<'a, 'p> {
    range: &'a FloatRange,
    value: f64,
    attempt: &'a mut Attempt<'p>,
}

impl FloatSearch<'_, '_> {
    fn attempt(&mut self, value: f64, require: Require) -> Judgement {
        let value = self.range.round(value);
        let simpler = self.range.rank(value) < self.range.rank(self.value);
        if value.to_bits() == self.value.to_bits() {
            return Judgement::Fails;
        } else if !self.range.contains(value) || !simpler && require != Require::NoLonger {
            return Judgement::Passes;
        }
        let judgement = (self.attempt)(float(value), require);
        if simpler && judgement.fails() {
            self.value = value;
        }
        judgement
    }

    /// Moves to the first of `values` that fails.
    fn any(&mut self, values: impl IntoIterator<Item = f64>) -> bool {
        let start = self.value.to_bits();
        values
            .into_iter()
            .any(|v| v.to_bits() != start && self.attempt(v, Require::Simpler).fails())
    }

    /// Looks for a short decimal, for a failure that needs a number which binary cannot hold
    /// exactly. Such failures are scattered, so the smallest decimals are each tried.
    fn drop_decimal_digits(&mut self, [tenths, hundredths]: [u32; 2]) {
        let value = self.value;
        if fraction_digits(value) <= SHORT_BINARY {
            return;
        }
        let smallest = (1..=tenths).map(|n| 10 * n).chain(1..=hundredths);
        let smallest = smallest.map(|n| (f64::from(n) / 100.0).copysign(value));
        let rounded = (1..=SHORT_DECIMAL).flat_map(|digits| {
            let scale = f64::from(10_u32.pow(digits));
            [(value * scale).floor() / scale, (value * scale).ceil() / scale]
        });
        self.any(smallest.chain(rounded).filter(|&other| fraction_digits(other) > SHORT_BINARY));
    }

    /// Rounds, either way, to the fewest binary digits after the point.
    fn drop_binary_digits(&mut self) {
        let value = self.value;
        // Only a short binary fraction is simpler than a short decimal one.
        let most = self.range.decimal_digits(value).map_or(u32::MAX, |_| SHORT_BINARY + 1);
        find_least(fraction_digits(value).min(most).into(), &mut |digits| {
            let unit = unit(digits as u32);
            let down = (value / unit).trunc() * unit;
            match self.attempt(down, Require::Simpler) {
                judgement if judgement.fails() => judgement,
                _ => self.attempt(down + unit.copysign(value), Require::Simpler),
            }
        });
    }

    /// Lowers the whole part, and then the last digits.
    fn lower_size(&mut self) {
        if fraction_digits(self.value) > SHORT_BINARY
            && let Some(digits) = self.range.decimal_digits(self.value)
        {
            let scale = f64::from(10_u32.pow(digits)).copysign(self.value);
            let units = (self.value * scale).round() as u128;
            find_least(units, &mut |units| self.attempt(units as f64 / scale, Require::Simpler));
            return;
        }
        let fraction = self.value.fract();
        if fraction != 0.0 {
            find_least(self.value.abs() as u128, &mut |whole| {
                self.attempt((whole as f64).copysign(fraction) + fraction, Require::Simpler)
            });
        }
        let grid = Grid::of(self.range, self.value);
        let index = grid.index(self.value);
        if self.value.fract() == 0.0 {
            self.lower_whole(&grid, index);
        } else {
            // Even multiples have fewer digits, which were tried.
            find_least(index / 2, &mut |half| {
                self.attempt(grid.at(2 * half + 1), Require::Simpler)
            });
        }
    }

    /// Lowers a whole number. For a huge one it bisects the exponent first, and then the mantissa.
    fn lower_whole(&mut self, grid: &Grid, index: u128) {
        let dense = grid.dense as u128;
        let mut floor = 0;
        if index > dense && !self.attempt(grid.at(dense), Require::Simpler).fails() {
            let binade = dense / 2;
            let mut at = |n| self.attempt(grid.at(dense + n * binade), Require::Simpler);
            let (mut low, mut high) = (0, (index - dense).div_ceil(binade));
            if high > 1 && !at(high - 1).fails() {
                low = high - 1;
            }
            while low + 1 < high {
                let middle = low.midpoint(high);
                *(if at(middle).fails() { &mut high } else { &mut low }) = middle;
            }
            floor = dense + low * binade;
        }
        let above = grid.index(self.value).saturating_sub(floor);
        find_least(above, &mut |n| self.attempt(grid.at(floor + n), Require::Simpler));
    }
}

/// 2 to the power of `-digits`.
fn unit(digits: u32) -> f64 {
    f64::from_bits(if digits < 1023 {
        u64::from(1023 - digits) << 52
    } else {
        1 << (1074 - digits)
    })
}

/// Gives consecutive indices to the floats of one sign that are multiples of `unit`, so that they
/// can be bisected like integers.
struct Grid {
    unit: f64,
    /// 2^53, or 2^24 for `f32`. Beyond this, not every whole number is a float.
    dense: f64,
    /// How many low bits of an `f64` this width lacks.
    unused_bits: u32,
}

impl Grid {
    fn of(range: &FloatRange, value: f64) -> Self {
        let unused_bits = if range.single { 29 } else { 0 };
        let dense = (1_u64 << (53 - unused_bits)) as f64;
        Self { unit: unit(fraction_digits(value)).copysign(value), dense, unused_bits }
    }

    fn index(&self, value: f64) -> u128 {
        let size = (value / self.unit).abs();
        let beyond = size.to_bits().saturating_sub(self.dense.to_bits()) >> self.unused_bits;
        size.min(self.dense) as u128 + u128::from(beyond)
    }

    fn at(&self, index: u128) -> f64 {
        self.unit
            * match index.checked_sub(self.dense as u128) {
                Some(n) => f64::from_bits(self.dense.to_bits() + ((n as u64) << self.unused_bits)),
                None => index as f64,
            }
    }
}
