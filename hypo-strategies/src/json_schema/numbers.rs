//! Comparing JSON numbers exactly, and the plans for them.

use std::cmp::Ordering;
use std::ops::Bound;

use hypo_core::draw::{FloatRange, Site};
use serde_json::{Number, Value};

use super::Version;
use super::goals::Form;
use super::logic::{Demand, FRACTION, INTEGER, Rule, Schema, Types};

/// A decimal of up to 15 digits is exactly what its nearest `f64` prints as.
const EXACT: i128 = 999_999_999_999_999;

fn integer(number: &Number) -> Option<i128> {
    number.as_i64().map(i128::from).or(number.as_u64().map(i128::from))
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or(f64::MAX)
}

pub(super) fn compare(one: &Number, other: &Number) -> Ordering {
    // Rounding keeps the order, so only numbers that round alike need a closer look.
    let whole = |number| integer(number).unwrap_or(float(number) as i128);
    let rounded = float(one).partial_cmp(&float(other)).unwrap_or(Ordering::Equal);
    rounded.then_with(|| whole(one).cmp(&whole(other)))
}

/// A number as it is written: `digits` times ten to the `exponent`.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    const ONE: Self = Self { digits: 1, exponent: 0 };

    fn of(number: &Number) -> Self {
        if let Some(digits) = integer(number) {
            return Self { digits, exponent: 0 };
        }
        let text = format!("{:e}", float(number));
        let (digits, exponent) = text.split_once('e').expect("the format has an exponent");
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Self {
            digits: digits.replace('.', "").parse().expect("it has at most 17 digits"),
            exponent: exponent.parse::<i32>().expect("it is a number") - decimals as i32,
        }
    }

    /// The digits with a lower `exponent`.
    fn digits_at(self, exponent: i32) -> Option<i128> {
        10_i128.checked_pow((self.exponent - exponent) as u32)?.checked_mul(self.digits)
    }

    /// The least multiple of both, with an exponent of at most 0.
    fn common_multiple(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent).min(0);
        let (one, other) = (self.digits_at(exponent)?, other.digits_at(exponent)?);
        let (mut divisor, mut rest) = (one, other);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let mut multiple = Self { digits: (one / divisor).checked_mul(other)?, exponent };
        while multiple.exponent < 0 && multiple.digits % 10 == 0 {
            multiple = Self { digits: multiple.digits / 10, exponent: multiple.exponent + 1 };
        }
        Some(multiple)
    }

    pub(super) fn times(self, count: i128) -> Value {
        let digits = self.digits * count;
        match (self.exponent, i64::try_from(digits)) {
            (0, Ok(digits)) => digits.into(),
            (0, Err(_)) => (digits as u64).into(),
            _ => format!("{digits}e{}", self.exponent).parse::<f64>().unwrap_or_default().into(),
        }
    }

    /// How many times this goes into `number`, if that is whole.
    pub(super) fn count_in(self, number: &Number) -> Option<i128> {
        let own = Some(Self::of(number)).filter(|own| own.exponent >= self.exponent)?;
        let digits = own.digits_at(self.exponent)?;
        (digits % self.digits == 0).then(|| digits / self.digits)
    }
}

/// Whether the decimal `number` is a multiple of `step`. If not `surely`, it is enough that
/// floating-point division says so.
pub(super) fn is_multiple(number: &Number, step: &Number, surely: bool) -> bool {
    let (own, unit) = (Decimal::of(number), Decimal::of(step));
    let exactly = if own.exponent < unit.exponent {
        own.digits == 0 || unit.digits_at(own.exponent).is_some_and(|unit| own.digits % unit == 0)
    } else {
        let shifted = |rest, _| rest * 10 % unit.digits;
        (unit.exponent..own.exponent).fold(own.digits % unit.digits, shifted) == 0
    };
    let is_rounded = number.is_f64() || step.is_f64();
    exactly || !surely && is_rounded && (float(number) / float(step)).fract().abs() < 1e-9
}

/// The numbers of `kind`, which is `INTEGER` or `FRACTION`, where the demands allow `types`.
pub(super) fn form(
    schema: &Schema,
    demands: &[Demand],
    (kind, types): (Types, Types),
    site: Site,
) -> Option<Form> {
    let (mut bounds, mut steps) = (Vec::new(), Vec::new());
    for &demand @ Demand { id, met } in demands {
        match &schema.rules[id] {
            Rule::Bound { limit, lower, exclusive } => {
                bounds.push((demand, float(limit), *lower == met, *exclusive == met));
            }
            Rule::MultipleOf(step) if met => steps.push(Decimal::of(step)),
            _ => {}
        }
    }
    let floats = || {
        let (mut lo, mut hi) = (f64::MIN, f64::MAX);
        for &(_, limit, lower, exclusive) in &bounds {
            if lower {
                lo = lo.max(if exclusive { limit.next_up() } else { limit });
            } else {
                hi = hi.min(if exclusive { limit.next_down() } else { limit });
            }
        }
        // The format `float` asks for values that an `f32` holds exactly.
        if schema.version == Version::Second && bounds.iter().any(|b| b.1 == f64::from(f32::MAX)) {
            let (near_lo, near_hi) = (lo as f32, hi as f32);
            let lo = if f64::from(near_lo) < lo { near_lo.next_up() } else { near_lo };
            let hi = if f64::from(near_hi) > hi { near_hi.next_down() } else { near_hi };
            if lo <= hi {
                let range = (Bound::Included(lo), Bound::Included(hi));
                return Some(Form::Singles(FloatRange::of::<f32>(&range, site)));
            }
        }
        let range = (Bound::Included(lo), Bound::Included(hi));
        (lo <= hi).then(|| Form::Floats(FloatRange::of::<f64>(&range, site)))
    };
    if kind == FRACTION && steps.is_empty() {
        return floats();
    }
    let first = if kind == INTEGER { Decimal::ONE } else { steps[0] };
    // With a step too large to hold, 0 is the only multiple in range.
    let step = steps.iter().try_fold(first, |all, step| all.common_multiple(*step));
    let step = step.unwrap_or(Decimal { digits: i128::MAX, exponent: 0 });
    if kind == FRACTION && step.exponent == 0 {
        return None;
    }
    // Most readers hold an integer in an `i64`.
    let is_wide = types & FRACTION != 0 || bounds.iter().any(|bound| bound.1 > i64::MAX as f64);
    let (least, most) = match steps.iter().any(|step| step.exponent < 0) {
        true => (-EXACT, EXACT),
        false => (i64::MIN.into(), if is_wide { u64::MAX.into() } else { i64::MAX.into() }),
    };
    let (least, most) = (least / step.digits, most / step.digits);
    let within = |count, lower| {
        let mut side = bounds.iter().filter(|bound| bound.2 == lower);
        side.all(|bound| schema.meets(bound.0, &step.times(count)))
    };
    let lo = first_true(least, most + 1, |count| within(count, true));
    let hi = first_true(least, most + 1, |count| !within(count, false)) - 1;
    if lo <= hi {
        Some(Form::Multiples { step, lo, hi })
    } else {
        // Past the 64-bit integers, every float is whole.
        floats().filter(|_| kind == INTEGER && (lo > most || hi < least))
    }
}

/// The first number from `lo` for which `test` holds, as it does for all later ones, or else `end`.
fn first_true(mut lo: i128, mut end: i128, test: impl Fn(i128) -> bool) -> i128 {
    while lo < end {
        let middle = lo + (end - lo) / 2;
        if test(middle) { end = middle } else { lo = middle + 1 }
    }
    lo
}
