//! Lowers one value, the *leader*, while a later one, its *partner*, makes up for it.

use std::collections::HashMap;
use std::mem::discriminant;

use super::arithmetic::{Class, clamp, extreme, gcd, like, negate, offset, scale, size, wrap};
use super::branches::refill;
use super::lengths::may_control_draws;
use super::shrinker::{Require, Shrinker};
use super::{rename, values};
use crate::choice::{Choice, Constraint, Draft, SpanTree};
use crate::util::sorting;

/// How many of the values that follow are tried as partners.
const PARTNERS: usize = 4;

/// The same two values may occur in many places. They are tried in at most this many.
const REPEATS: u32 = 2;

/// What the partner becomes, given the leader's new value.
type Compensation<'a> = dyn Fn(Choice) -> Option<Choice> + 'a;

struct Pair<'a> {
    base: &'a SpanTree,
    leader: usize,
    partner: usize,
    /// The leader's value.
    old: Choice,
    /// The partner's value and constraint.
    value: Choice,
    range: &'a Constraint,
}

fn each_pair(s: &mut Shrinker<'_>, visit: fn(&mut Shrinker<'_>, &Pair<'_>) -> bool) {
    let (mut tries, names) = (HashMap::new(), rename::classes_of_names(&s.best()));
    s.each_shrinkable(|s, base, leader| {
        if names.contains(&Class::of(base.constraint(leader))) {
            return false;
        }
        let old = base.choice(leader);
        let later = base.values_in(&(leader + 1..base.len())).iter().copied();
        let later = later.filter(|&slot| discriminant(&base.choice(slot)) == discriminant(&old));
        // In shortlex order, raising the last value costs the least.
        let mut partners: Vec<usize> = later.clone().next_back().into_iter().collect();
        partners.extend(later.clone().take(2));
        partners.extend(later.filter(|&slot| !base.is_simplest(slot)).take(PARTNERS));
        sorting::sort_by(&mut partners, |a, b| b.cmp(a));
        partners.dedup();
        partners.into_iter().any(|partner| {
            let (value, range) = (base.choice(partner), base.constraint(partner));
            let tries = tries.entry((old, value, Class::of(range), s.gains)).or_insert(0);
            *tries += 1;
            *tries <= REPEATS && visit(s, &Pair { base, leader, partner, old, value, range })
        })
    });
}

/// Moves the leader's whole amount to the partner. Needed by a property of two values' sum or xor,
/// such as `a + b < 1000`: `(0, 1000)` is simpler than `(500, 500)`, but neither can fall alone.
pub(super) fn move_amount(s: &mut Shrinker<'_>) {
    each_pair(s, |s, pair| {
        let Pair { old, value, range, .. } = *pair;
        let simplest = pair.base.constraint(pair.leader).simplest();
        let Some(all) = offset(value, old, simplest).filter(|_| Class::of(range).is_number())
        else {
            return false;
        };
        let full = clamp(range, all);
        pair.accepts(s, simplest, wrap(range, all))
            || offset(old, value, full).is_some_and(|rest| pair.accepts(s, rest, full))
            || match (old, value, simplest) {
                (Choice::Int(a @ 1..), Choice::Int(b @ 1..), Choice::Int(least)) => {
                    pair.accepts(s, simplest, Choice::Int(b ^ a ^ least))
                }
                _ => false,
            }
    });
}

/// Needed when only part of the amount can move, or when the two must keep their distance. It runs
/// after [`move_amount`], since a search along the wrong relation gains only a little at a time.
pub(super) fn keep_sum_or_difference(s: &mut Shrinker<'_>) {
    each_pair(s, |s, pair| {
        let Pair { old, value, range, .. } = *pair;
        let fitting = |choice| Some(choice).filter(|&choice| clamp(range, choice) == choice);
        pair.lowers_with(s, &[], &|new| fitting(offset(value, new, old)?))
            || pair.lowers_with(s, &[], &|new| fitting(offset(value, old, new)?))
    });
}

/// Exchanges the two, sets the partner to a bound, or keeps their product or their ratio. Needed by
/// a multiplication that overflows, by `b == 2 * a`, and by the two sides of a matrix.
pub(super) fn keep_other_relations(s: &mut Shrinker<'_>) {
    each_pair(s, |s, pair| {
        let is_simpler = pair.base.rank(pair.partner) < pair.base.rank(pair.leader);
        is_simpler && pair.accepts(s, pair.value, pair.old)
            || pair.saturates(s)
            || pair.keeps_product(s)
            || pair.keeps_ratio(s)
    });
}

impl Pair<'_> {
    fn accepts(&self, s: &mut Shrinker<'_>, leader: Choice, partner: Choice) -> bool {
        !s.stalled()
            && s.accepts(Draft::of(self.base).set(self.leader, leader).set(self.partner, partner))
    }

    /// Lowers the leader while `rule` sets the partner. It tries each of `jumps`, and then a single
    /// step. Only if that step works does it spend runs on a search.
    fn lowers_with(&self, s: &mut Shrinker<'_>, jumps: &[Choice], rule: &Compensation<'_>) -> bool {
        let Self { base, leader, partner, old, .. } = *self;
        let adjust =
            |draft: &mut Draft<'_>, new| rule(new).map(|value| _ = draft.set(partner, value));
        let works = |&new: &Choice| {
            new != old && values::attempt(s, base, leader, new, &adjust, Require::Simpler).fails()
        };
        jumps.iter().any(works) || values::lower_if_it_moves(s, base, leader, &adjust)
    }

    /// Lowers the leader with the partner at its greatest or its least value, which makes up for
    /// the most.
    fn saturates(&self, s: &mut Shrinker<'_>) -> bool {
        // Beside a large partner, a leader of 1 or -1 may be enough for an overflow.
        let is_large = size(self.value).is_some_and(|size| size >= 64);
        let units = [1, -1].into_iter().filter(|_| is_large).filter_map(|n| like(self.old, n));
        let units: Vec<Choice> = units.collect();
        let mut ends =
            [true, false].into_iter().filter_map(|greatest| extreme(self.range, greatest));
        ends.any(|end| end != self.value && self.lowers_with(s, &units, &|_| Some(end)))
    }

    /// Moves the leader's sign, or some of its factors, to the partner.
    fn keeps_product(&self, s: &mut Shrinker<'_>) -> bool {
        let Self { old, value, range, .. } = *self;
        let (Some(a), Some(b @ 1..)) = (size(old), size(value)) else { return false };
        let divisors = (1..a.min(32)).filter(|n| (a % n) * (b % n) % n == 0);
        let divisors = divisors.filter_map(|n| like(old, n as i128));
        let grown = |new| {
            Some((new, scale(value, old, new).filter(|&grown| clamp(range, grown) == grown)?))
        };
        let smaller = negate(old).into_iter().chain(divisors).filter_map(grown);
        smaller
            .take(3)
            .any(|(new, grown)| self.accepts(s, new, grown) || self.resizes(s, new, grown))
    }

    /// If the two are sizes, as the sides of a matrix are, tries other contents for the new shape.
    fn resizes(&self, s: &mut Shrinker<'_>, new: Choice, grown: Choice) -> bool {
        let Self { base, leader, partner, .. } = *self;
        may_control_draws(base, leader) && may_control_draws(base, partner) && {
            let tokens = Draft::of(base).set(leader, new).set(partner, grown).finish();
            s.draw(&tokens, None).is_some_and(|shape| shape.record.tokens.len() != tokens.len())
                && refill(s, base, &tokens, partner + 1..base.len())
        }
    }

    fn keeps_ratio(&self, s: &mut Shrinker<'_>) -> bool {
        let Self { old, value, .. } = *self;
        let jumps: Vec<Choice> = match (old, size(old), size(value)) {
            (Choice::Float(_), ..) => like(old, 1).into_iter().collect(),
            (Choice::Int(a), Some(size @ 3..), Some(other @ 3..)) => {
                let unit = a / i128::try_from(gcd(size, other)).unwrap_or(1);
                // A step of one is left to the search, which goes on from there by bisection.
                let step = (unit.unsigned_abs() > 1).then_some(a - unit);
                [unit].into_iter().chain(step).map(Choice::Int).collect()
            }
            _ => return false,
        };
        self.lowers_with(s, &jumps, &|new| scale(value, new, old))
    }
}
