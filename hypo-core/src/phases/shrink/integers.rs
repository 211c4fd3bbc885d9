//! The search for the simplest integer that fails.

use super::patterns;
use super::search::find_least;
use super::shrinker::{Judgement, Require};
use super::values::Attempt;
use crate::choice::{Choice, IntRange};

/// Up to this rank, trying every simpler value costs about as much as a search.
const FEW: u128 = 8;

/// Up to this rank, trying every simpler value costs less than looking for a pattern.
const ENUMERATED: u128 = 32;

/// Bisects toward the simplest value, and then tries the other side of it, as -5 for 6.
pub(super) fn lower(range: &IntRange, mut value: i128, attempt: &mut Attempt<'_>) {
    let mut attempt = |value| attempt(Choice::Int(value), Require::Simpler);
    loop {
        let rank = range.rank(value);
        let simplest = if rank <= FEW { rank } else { range.rank(range.nth(1)) + 1 };
        if (0..simplest).any(|rank| attempt(range.nth(rank)).fails()) || rank <= FEW {
            return;
        }
        let (above, distance) = range.locate(value);
        let distance = find_least(distance, &mut |distance| {
            range.at(above, distance).map_or(Judgement::Passes, &mut attempt)
        });
        // The farthest simpler value on the other side of the origin.
        let across = distance.saturating_sub(above.into()).min(range.reach(!above));
        match range.at(!above, across) {
            Some(other) if across > 0 && attempt(other).fails() => value = other,
            _ => return,
        }
    }
}

/// Looks for a simpler value where failures are scattered, as under `x % 7 == 3`. Returns `true` if
/// there is no point in looking again, because the value is at a threshold or every simpler one
/// passes. `alone` means that all other values of the example are already the simplest.
pub(super) fn lower_thoroughly(
    range: &IntRange,
    value: i128,
    alone: bool,
    attempt: &mut Attempt<'_>,
) -> bool {
    let rank = range.rank(value);
    let smallest = if rank <= ENUMERATED { rank } else { 4 };
    let mut fails = |rank| attempt(Choice::Int(range.nth(rank)), Require::Simpler).fails();
    if (0..smallest).any(&mut fails) {
        return false;
    } else if smallest == rank {
        return true;
    }
    let (above, distance) = range.locate(value);
    let number = patterns::Number {
        distance,
        reach: range.reach(above),
        origin: range.origin.unsigned_abs(),
        other_side: range.reach(!above),
    };
    patterns::lower(number, alone, &mut |same_side, distance, require| {
        let value = range.at(above == same_side, distance);
        value.map_or(Judgement::Passes, |value| attempt(Choice::Int(value), require))
    })
}
