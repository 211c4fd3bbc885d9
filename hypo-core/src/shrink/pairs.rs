//! Lowers a value while a later one makes up for it.
//!
//! Needed by a property of two values' sum, difference, product or ratio, such as
//! `a + b < 1000`: there `(1, 999)` is simpler than `(500, 500)`, but neither can fall alone.

use std::mem::discriminant;

use super::arithmetic::{Class, clamp, extreme, gcd, offset, scale, step_down, wrap};
use super::draft::Draft;
use super::example::Example;
use super::shrinker::{Shrinker, Worth};
use super::values;
use crate::choice::{Choice, Constraint};

/// How many of the values that follow are tried as partners.
const PARTNERS: usize = 4;

/// What the partner becomes, given the leader's old and new values.
type Rule<'a> = dyn Fn(Choice, Choice) -> Option<Choice> + 'a;

struct Pair<'a> {
    base: &'a Example,
    leader: usize,
    partner: usize,
}

fn each_pair(s: &mut Shrinker<'_>, visit: fn(&mut Shrinker<'_>, &Pair<'_>) -> bool) {
    s.each_unsettled(|s, base, leader| {
        let kind = |slot| discriminant(&base.choice(slot));
        let later = base.values_in(&(leader + 1..base.len())).iter().copied();
        let later = later.filter(|&slot| kind(slot) == kind(leader));
        // The last value is the cheapest to raise.
        let mut partners: Vec<usize> = later.clone().next_back().into_iter().collect();
        partners.extend(later.clone().take(2));
        partners.extend(later.filter(|&slot| !base.is_simplest(slot)).take(PARTNERS));
        partners.sort_unstable_by(|a, b| b.cmp(a));
        partners.dedup();
        partners.into_iter().any(|partner| visit(s, &Pair { base, leader, partner }))
    });
}

pub fn keep_sums(s: &mut Shrinker<'_>) {
    each_pair(s, |s, pair| {
        let (old, value, range) = pair.parts();
        // Where the leader ends when the partner takes all it can.
        let simplest = pair.base.constraint(pair.leader).simplest();
        let rest =
            offset(value, old, simplest).and_then(|all| offset(old, value, clamp(range, all)));
        let rule = |old, new| Some(wrap(range, offset(value, old, new)?));
        Class::of(range).is_number() && pair.follows(s, &[Some(simplest), rest], &rule)
    });
}

pub fn keep_differences(s: &mut Shrinker<'_>) {
    each_pair(s, |s, pair| {
        let (_, value, range) = pair.parts();
        pair.follows(s, &[], &|old, new| offset(value, new, old).filter(|&v| clamp(range, v) == v))
    });
}

/// For all other ways in which two values may depend on each other.
pub fn trade(s: &mut Shrinker<'_>) {
    each_pair(s, |s, pair| {
        let (old, value, range) = pair.parts();
        let is_simpler = pair.base.rank(pair.partner) < pair.base.rank(pair.leader);
        is_simpler && pair.accepts(s, value, old)
            || [true, false].into_iter().any(|greatest| {
                extreme(range, greatest)
                    .is_some_and(|end| end != value && pair.follows(s, &[], &|_, _| Some(end)))
            })
            || pair.keeps_product(s)
            || pair.keeps_ratio(s)
            || pair.keeps_bits(s)
    });
}

impl Pair<'_> {
    /// The leader's value, and the partner's value and constraint.
    fn parts(&self) -> (Choice, Choice, &Constraint) {
        let base = self.base;
        (base.choice(self.leader), base.choice(self.partner), base.constraint(self.partner))
    }

    fn accepts(&self, s: &mut Shrinker<'_>, leader: Choice, partner: Choice) -> bool {
        !s.stalled()
            && s.accepts(Draft::of(self.base).set(self.leader, leader).set(self.partner, partner))
    }

    /// Tries the leader's `leaps`, else one step. Only if that works is a search worth its runs.
    fn follows(&self, s: &mut Shrinker<'_>, leaps: &[Option<Choice>], rule: &Rule<'_>) -> bool {
        let Self { base, leader, partner } = *self;
        let (old, gains) = (base.choice(leader), s.gains);
        let follow = |draft: &mut Draft<'_>, new| rule(old, new).map(|v| _ = draft.set(partner, v));
        let mut works = |new| {
            new != old && values::attempt(s, base, leader, new, &follow, Worth::Simpler).fails()
        };
        if !leaps.iter().flatten().copied().any(&mut works)
            && works(step_down(base.constraint(leader), old))
        {
            values::lower(s, base, leader, &follow);
        }
        s.gains > gains
    }

    /// Whether both are numbers with factors to spare.
    fn sizes(&self) -> Option<(u128, u128)> {
        let size = |choice| match choice {
            Choice::Int(value) => Some(value.unsigned_abs()),
            Choice::Float(bits) => Some(f64::from_bits(bits).abs() as u128),
            _ => None,
        };
        Some((size(self.base.choice(self.leader))?, size(self.base.choice(self.partner))?))
    }

    fn divided(choice: Choice, by: u128) -> Option<Choice> {
        match choice {
            Choice::Int(value) => Some(Choice::Int(value.checked_div(i128::try_from(by).ok()?)?)),
            Choice::Float(bits) => {
                Some(Choice::Float((f64::from_bits(bits) / by as f64).to_bits()))
            }
            _ => None,
        }
    }

    /// Hands the partner the leader's sign, or a factor.
    fn keeps_product(&self, s: &mut Shrinker<'_>) -> bool {
        let (old, value, range) = self.parts();
        let Some((size, 1..)) = self.sizes() else { return false };
        let negated = |choice| {
            offset(Self::divided(old, u128::MAX >> 1)?, Self::divided(old, u128::MAX >> 1)?, choice)
        };
        let factors = [size, 2, 3, 5, 7].into_iter().filter(|&by| by > 1 && size % by == 0);
        let mut smaller =
            negated(old).into_iter().chain(factors.filter_map(|by| Self::divided(old, by)));
        smaller.any(|new| {
            let grown = scale(value, old, new).filter(|&grown| clamp(range, grown) == grown);
            grown.is_some_and(|grown| self.accepts(s, new, grown))
        })
    }

    fn keeps_ratio(&self, s: &mut Shrinker<'_>) -> bool {
        let (old, value, _) = self.parts();
        let Some((a @ 3.., b @ 3..)) = self.sizes() else { return false };
        let common = gcd(a, b);
        let unit = Self::divided(old, common);
        let before = unit.and_then(|unit| offset(old, Self::divided(old, u128::MAX >> 1)?, unit));
        let leaps = if common > 1 { [unit, before] } else { [None; 2] };
        self.follows(s, &leaps, &|old, new| scale(value, new, old))
    }

    /// Keeps the exclusive or.
    fn keeps_bits(&self, s: &mut Shrinker<'_>) -> bool {
        let (Choice::Int(a @ 3..), Choice::Int(b @ 1..), _) = self.parts() else { return false };
        [0, a ^ 1 << a.ilog2()]
            .into_iter()
            .any(|new| self.accepts(s, Choice::Int(new), Choice::Int(b ^ a ^ new)))
    }
}
