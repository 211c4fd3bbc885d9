//! The search for the simplest integer that fails.

use super::patterns;
use super::search::descend;
use super::shrinker::{Verdict, Worth};
use super::values::Attempt;
use crate::choice::{Choice, IntRange};

/// Up to this rank, trying every simpler value costs about as much as a search.
const FEW: u128 = 8;

/// A range this small is likely to index unrelated things, so no order among them is assumed.
const ENUMERATION: u128 = 32;

pub fn lower(range: &IntRange, mut value: i128, attempt: &mut Attempt<'_>) {
    let mut attempt = |value| attempt(Choice::Int(value), Worth::Simpler);
    loop {
        let rank = range.rank(value);
        let simplest = if rank <= FEW { rank } else { range.rank(range.nth(1)) + 1 };
        if (0..simplest).any(|rank| attempt(range.nth(rank)).fails()) || rank <= FEW {
            return;
        }
        let (above, distance) = range.locate(value);
        let distance = descend(distance, &mut |distance| {
            range.at(above, distance).map_or(Verdict::Passes, &mut attempt)
        });
        // The farthest simpler value on the other side of the origin.
        let across = distance.saturating_sub(above.into()).min(range.reach(!above));
        match range.at(!above, across) {
            Some(other) if across > 0 && attempt(other).fails() => value = other,
            _ => return,
        }
    }
}

pub fn lower_thoroughly(range: &IntRange, value: i128, attempt: &mut Attempt<'_>) {
    let rank = range.rank(value);
    if rank <= FEW {
        return;
    }
    let smallest = if range.span() < ENUMERATION { rank } else { 4 };
    if (0..smallest).any(|rank| attempt(Choice::Int(range.nth(rank)), Worth::Simpler).fails()) {
        return;
    }
    if smallest < rank {
        let (above, distance) = range.locate(value);
        let line = patterns::Line {
            distance,
            reach: range.reach(above),
            origin: range.origin.unsigned_abs(),
            other_side: range.reach(!above),
        };
        patterns::lower(line, &mut |same_side, distance, worth| {
            let value = range.at(above == same_side, distance);
            value.map_or(Verdict::Passes, |value| attempt(Choice::Int(value), worth))
        });
    }
}
