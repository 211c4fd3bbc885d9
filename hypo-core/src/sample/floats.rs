//! Floats.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use super::{Sampler, literals};
use crate::choice::FloatRange;
use crate::choice::floats::NAN;

/// A family of values.
#[derive(Clone, Copy)]
enum Kind {
    /// Evenly spread over a bounded range, else over a span of everyday size.
    Uniform,
    /// Of any exponent.
    Bits,
    /// From 0 to 1. Nearly any function accepts it, so an awkward value in another argument gets tested.
    Plain,
    /// Whole, or with few digits after the point, decimal or binary.
    Short,
    /// A zero, one, an infinity, NaN, or a limit of the type.
    Special,
    /// An end of the range, or its middle.
    Edge,
    /// A power of two or of ten.
    Power,
    /// The end of a common scale, or a constant of mathematics.
    Round,
    /// So small that adding it changes nothing, or its square is zero.
    Tiny,
    Same,
    /// Close to an earlier value, or simply related to one.
    Near,
}
use Kind::*;

/// The kinds that need no earlier value.
const FRESH: &[Kind] = &[Uniform, Uniform, Bits, Short, Short, Special, Edge, Power, Round, Tiny];

const FINITE: &[Kind] = &[Uniform, Bits, Bits, Short, Short, Power, Round, Tiny, Same, Near];

/// Each example uses one of these lists, and each draw picks a kind from it.
const MIXES: &[&[Kind]] = &[
    &[Uniform],
    &[Uniform, Uniform, Same, Near],
    &[Bits],
    &[Short],
    &[Short, Short, Same],
    &[Plain, Plain, Plain, Same],
    &[Special],
    &[Special],
    &[Special, Special, Edge, Near],
    &[Special, Plain],
    &[Special, Short, Uniform],
    &[Edge, Round, Plain],
    &[Power],
    &[Power, Plain],
    &[Round],
    &[Round, Plain],
    &[Round, Round, Short],
    &[Tiny, Plain],
    &[Tiny, Bits, Special],
    &[Bits, Edge, Edge, Plain],
    &[Same, Near, Near],
    FRESH,
    FINITE,
];

/// Where the integer types, and the exact integers of floats, end.
const TYPE_WIDTHS: &[i32] = &[7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64];

/// Where common scales end or turn: fractions, clocks, angles, percentages and colours.
const SCALE_ENDS: &[f64] = &[0.1, 0.5, 1.0, 10.0, 24.0, 60.0, 90.0, 100.0, 180.0, 255.0, 360.0];

const CONSTANTS: &[f64] = &[PI, PI, TAU, FRAC_PI_2, FRAC_PI_4, E, SQRT_2, 1.0 / 3.0];

/// 2 to the power `exponent`. The `powi` of the standard library differs between platforms.
fn two_to(exponent: i32) -> f64 {
    match exponent {
        ..-1022 => f64::from_bits(1 << (exponent + 1074).max(0)),
        _ => f64::from_bits((exponent.min(1023) as i64 + 1023).cast_unsigned() << 52),
    }
}

impl Sampler {
    /// A float of `range`.
    pub(crate) fn float(&mut self, range: &FloatRange) -> f64 {
        let value = self.float_within(range);
        self.recent.add_float(value);
        value
    }

    fn float_within(&mut self, range: &FloatRange) -> f64 {
        if self.literals.kinds & literals::FLOATS != 0
            && let Some(value) = self.float_literal(range)
            && range.contains(value)
        {
            return value;
        }
        let mut kinds = MIXES[self.style.floats(MIXES.len())];
        if self.style.seeks_distinct {
            kinds = &[Uniform, Bits];
        } else if self.style.is_uniform && range.lo > f64::MIN && range.hi < f64::MAX {
            // Only a range with two stated bounds has a uniform distribution.
            kinds = &[Uniform];
        }
        let mut tries = 0;
        while tries < 3 {
            let kind = self.rng.pick(kinds);
            let value = range.round(self.float_of(kind, range));
            if range.contains(value) {
                return value;
            } else if range.contains(-value) {
                return -value;
            }
            kinds = &[Uniform, Uniform, Uniform, Edge, Short];
            tries += 1;
        }
        range.clamp(self.float_of(Uniform, range))
    }

    fn float_of(&mut self, kind: Kind, range: &FloatRange) -> f64 {
        let (least, greatest) = if range.single { (-149, 127) } else { (-1074, 1023) };
        let size = match kind {
            Uniform => return self.spread(range),
            Bits => self.float_between(least, greatest),
            Plain => {
                let any = self.rng.unit();
                return self.rng.pick(&[0.0, 0.0, 0.0, 1.0, 1.0, 0.5, any, any]);
            }
            Short => {
                let digits = self.rng.next() >> self.rng.pick(&[62, 61, 60, 60, 57, 54, 47, 32]);
                digits as f64 / self.rng.pick(&[1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 8.0, 10.0, 1e2, 1e3])
            }
            Special => self.special(range),
            Edge => {
                let (lo, hi) = finite_ends(range);
                let value =
                    self.rng.pick(&[lo, hi, lo, hi, range.lo, range.hi, lo / 2.0 + hi / 2.0]);
                return self.jitter(value, range);
            }
            Power => {
                let power = self.power(least, greatest);
                self.jitter(range.round(power), range)
            }
            Round => {
                let values = if self.rng.one_in(5) { CONSTANTS } else { SCALE_ENDS };
                let value = self.rng.pick(values);
                self.jitter(range.round(value), range)
            }
            Tiny if self.rng.one_in(4) => self.float_between(-80, -20),
            Tiny => {
                let exponent = least + self.exponent_distance(-least);
                self.float_between(exponent, exponent)
            }
            Same if self.recent.visible.floats > 0 => return self.recent.float(&mut self.rng),
            Near if self.recent.visible.floats > 0 => return self.related(range),
            Same | Near => {
                let kind = self.rng.pick(FRESH);
                return self.float_of(kind, range);
            }
        };
        if self.rng.below(2) < self.style.negative_halves() { -size } else { size }
    }

    fn spread(&mut self, range: &FloatRange) -> f64 {
        let share = self.rng.unit();
        let scale = self.style.float_scale();
        match (range.lo.is_finite(), range.hi.is_finite()) {
            (true, true) => range.lo * (1.0 - share) + range.hi * share,
            (true, false) => range.lo + share * scale.max(range.lo.abs()),
            (false, true) => range.hi - share * scale.max(range.hi.abs()),
            (false, false) => (2.0 * share - 1.0) * scale,
        }
    }

    /// How far an exponent lies from the end of its range, up to `most`. As for integers, each
    /// number of bits is as likely as the next.
    fn exponent_distance(&mut self, most: i32) -> i32 {
        let bits = self.rng.below(u64::from(most.ilog2()) + 1);
        self.rng.below(1 << bits) as i32
    }

    /// A positive number with a random exponent from `least` to `greatest`.
    fn float_between(&mut self, least: i32, greatest: i32) -> f64 {
        let exponent = least + self.rng.below((greatest - least + 1) as u64) as i32;
        f64::from_bits(1023 << 52 | self.rng.next() >> 12) * two_to(exponent)
    }

    fn special(&mut self, range: &FloatRange) -> f64 {
        match self.rng.below(16) {
            0..=2 => 0.0,
            4..=6 => f64::INFINITY,
            7 if self.rng.one_in(2) => {
                f64::from_bits(0x7ff << 52 | self.rng.next() >> 12 | 1 << 29)
            }
            // Other kinds give zeros and limits too, but only this one gives NaN.
            3 | 7 | 8 => NAN,
            9 | 10 => range.greatest(),
            11 | 12 => range.step(0.0, true),
            13 => range.least_normal(),
            14 => range.step(1.0, true) - 1.0,
            _ => 1.0,
        }
    }

    fn power(&mut self, least: i32, greatest: i32) -> f64 {
        let any = least + self.rng.below((greatest - least + 1) as u64) as i32;
        let near = self.rng.below(48) as i32 - 24;
        let exponent = match self.rng.below(7) {
            0 => return two_to(any),
            1 => return two_to(near),
            2 | 3 => return two_to(self.rng.pick(TYPE_WIDTHS)),
            4 => any * 3 / 10,
            _ => near,
        };
        // Only parsing gives the nearest float to every power of ten.
        format!("1e{exponent}").parse().expect("a float's syntax")
    }

    /// `value`, or now and then the next float on either side, or one that rounds up to it.
    pub(super) fn jitter(&mut self, value: f64, range: &FloatRange) -> f64 {
        match self.rng.below(12) {
            0 => range.step(value, true),
            1 | 2 => range.step(value, false),
            3 => value * (1.0 - self.float_between(-30, -10)),
            _ => value,
        }
    }

    fn related(&mut self, range: &FloatRange) -> f64 {
        let earlier = self.recent.float(&mut self.rng);
        // Arithmetic on what is not finite can give a NaN, whose bits depend on the processor.
        if !earlier.is_finite() {
            return -earlier;
        }
        let sign = self.rng.pick(&[1.0, -1.0]);
        match self.rng.below(8) {
            0 | 1 => range.step(earlier, sign > 0.0),
            2 | 3 => -earlier,
            4 => earlier + sign,
            5 => earlier * self.rng.pick(&[0.5, 2.0, 3.0, 10.0]),
            _ => earlier * (1.0 + sign * self.float_between(-50, -4)),
        }
    }
}

fn finite_ends(range: &FloatRange) -> (f64, f64) {
    (range.lo.max(-range.greatest()), range.hi.min(range.greatest()))
}
