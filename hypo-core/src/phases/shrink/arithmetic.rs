//! Arithmetic on choices, for the passes that change several at once.

use crate::choice::{Choice, Constraint, IntRange, SpanTree};

/// A guess at what a value is for, from its constraint: passes treat the values of one class alike.
/// Integers are classed by their upper bound alone, since the lower bound often depends on an
/// earlier value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Class {
    Structure,
    Bool,
    Int(i128),
    Float,
    Char(u32),
}

impl Class {
    pub(super) fn of(constraint: &Constraint) -> Self {
        match constraint {
            Constraint::Flag { .. } | Constraint::Branch { .. } => Self::Structure,
            Constraint::Bool => Self::Bool,
            Constraint::Int(range) => Self::Int(range.hi),
            Constraint::Float(_) => Self::Float,
            Constraint::Char(set) => Self::Char(set.count()),
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Int(_) | Self::Float)
    }
}

/// Groups `slots` by class, and keeps their order within each class.
pub(super) fn classes(base: &SpanTree, slots: &[usize]) -> Vec<(Class, Vec<usize>)> {
    let mut classes: Vec<(Class, Vec<usize>)> = Vec::new();
    for &slot in slots {
        let class = Class::of(base.constraint(slot));
        match classes.binary_search_by_key(&class, |(class, _)| *class) {
            Ok(at) => classes[at].1.push(slot),
            Err(at) => classes.insert(at, (class, vec![slot])),
        }
    }
    classes
}

pub(super) fn float(value: f64) -> Choice {
    Choice::Float(value.to_bits())
}

/// `value + plus - minus`, if the three are of one type. Characters count by code point.
pub(super) fn offset(value: Choice, plus: Choice, minus: Choice) -> Option<Choice> {
    match (value, plus, minus) {
        (Choice::Int(a), Choice::Int(b), Choice::Int(c)) => {
            Some(Choice::Int(a.wrapping_add(b).wrapping_sub(c)))
        }
        (Choice::Float(a), Choice::Float(b), Choice::Float(c)) => {
            Some(float(f64::from_bits(a) + (f64::from_bits(b) - f64::from_bits(c))))
        }
        (Choice::Char(a), Choice::Char(b), Choice::Char(c)) => {
            char::from_u32((a as u32 + b as u32).checked_sub(c as u32)?).map(Choice::Char)
        }
        _ => None,
    }
}

/// `value * times / over`, if the three are numbers of one type. Integers round away from 0.
pub(super) fn scale(value: Choice, times: Choice, over: Choice) -> Option<Choice> {
    match (value, times, over) {
        (Choice::Int(a), Choice::Int(b), Choice::Int(c)) => {
            let product = a.checked_mul(b)?;
            let (quotient, rest) = (product.checked_div(c)?, product % c);
            Some(Choice::Int(quotient + rest.signum() * c.signum()))
        }
        (Choice::Float(a), Choice::Float(b), Choice::Float(c)) => {
            let value = f64::from_bits(a) * (f64::from_bits(b) / f64::from_bits(c));
            value.is_finite().then(|| float(value))
        }
        _ => None,
    }
}

/// The value nearest to `choice` that `constraint` allows.
pub(super) fn clamp(constraint: &Constraint, choice: Choice) -> Choice {
    match (constraint, choice) {
        (Constraint::Int(range), Choice::Int(value)) => Choice::Int(range.clamp(value)),
        (Constraint::Float(range), Choice::Float(bits)) => float(range.clamp(f64::from_bits(bits))),
        (Constraint::Char(set), Choice::Char(c)) => Choice::Char(set.clamp(c)),
        _ => choice,
    }
}

/// Brings `choice` into range. It wraps around if the range is as wide as an integer type, as the
/// tested code's arithmetic would, and is clamped otherwise.
pub(super) fn wrap(constraint: &Constraint, choice: Choice) -> Choice {
    match (constraint, choice) {
        (Constraint::Int(range), Choice::Int(value)) if is_whole_type(range) => {
            let offset = value.wrapping_sub(range.lo) as u128 & range.span();
            Choice::Int(range.lo.wrapping_add_unsigned(offset))
        }
        _ => clamp(constraint, choice),
    }
}

fn is_whole_type(range: &IntRange) -> bool {
    let span = range.span();
    span >= 0xff && span & span.wrapping_add(1) == 0
}

/// The greatest or the least finite value, unless that is also the simplest.
pub(super) fn extreme(constraint: &Constraint, greatest: bool) -> Option<Choice> {
    let choice = match constraint {
        Constraint::Int(range) => Choice::Int(if greatest { range.hi } else { range.lo }),
        Constraint::Float(range) => {
            float(range.clamp(if greatest { range.greatest() } else { -range.greatest() }))
        }
        Constraint::Char(set) if greatest => Choice::Char(set.member(set.count() - 1)),
        Constraint::Bool if greatest => Choice::Bool(true),
        _ => return None,
    };
    (choice != constraint.simplest()).then_some(choice)
}

/// The value one step nearer to the simplest than `choice`.
pub(super) fn step_down(constraint: &Constraint, choice: Choice) -> Choice {
    match (constraint, choice) {
        (Constraint::Int(range), Choice::Int(value)) => {
            let (above, distance) = range.locate(value);
            Choice::Int(range.at(above, distance.saturating_sub(1)).unwrap_or(range.origin))
        }
        (Constraint::Float(range), Choice::Float(bits)) if f64::from_bits(bits).is_finite() => {
            let value = f64::from_bits(bits);
            let size = (value.abs().ceil() - 1.0).min(range.step(value.abs(), false)).max(0.0);
            float(range.clamp(size.copysign(value) + 0.0))
        }
        (Constraint::Char(set), Choice::Char(c)) => {
            Choice::Char(set.nth(set.rank(c).saturating_sub(1)))
        }
        _ => constraint.simplest(),
    }
}

pub(super) fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// `n` as a number of the type of `model`.
pub(super) fn like(model: Choice, n: i128) -> Option<Choice> {
    match model {
        Choice::Int(_) => Some(Choice::Int(n)),
        Choice::Float(_) => Some(float(n as f64)),
        _ => None,
    }
}

pub(super) fn negate(choice: Choice) -> Option<Choice> {
    offset(like(choice, 0)?, like(choice, 0)?, choice)
}

/// A number's absolute value, rounded down and saturating.
pub(super) fn size(choice: Choice) -> Option<u128> {
    match choice {
        Choice::Int(value) => Some(value.unsigned_abs()),
        Choice::Float(bits) => Some(f64::from_bits(bits).abs() as u128),
        _ => None,
    }
}
