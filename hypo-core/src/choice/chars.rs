//! Sets of characters and their order of simplicity.

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crate::util::sorting;

const SURROGATES: u32 = 0x800;
const COUNT: u32 = 0x11_0000 - SURROGATES;

/// A character's place among all characters, which leaves out the surrogates.
#[inline(always)]
fn place(c: char) -> u32 {
    if (c as u32) < 0xd800 { c as u32 } else { c as u32 - SURROGATES }
}

fn char_at(place: u32) -> char {
    char::from_u32(if place < 0xd800 { place } else { place + SURROGATES }).unwrap_or(char::MAX)
}

/// A range of consecutive characters in a set. `members_before` counts those in the earlier ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Interval {
    start: u32,
    len: u32,
    members_before: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Intervals {
    One([Interval; 1]),
    Many(Arc<[Interval]>),
}

/// A set of characters that is not empty. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CharSet {
    intervals: Intervals,
    count: u32,
}

#[doc(hidden)]
impl CharSet {
    /// Every character.
    pub const fn all() -> Self {
        Self::interval(0, COUNT)
    }

    const fn interval(start: u32, len: u32) -> Self {
        Self { intervals: Intervals::One([Interval { start, len, members_before: 0 }]), count: len }
    }

    /// The characters of `range`, unless it is empty.
    pub(crate) fn new(range: &impl RangeBounds<char>) -> Option<Self> {
        let start = match range.start_bound() {
            Bound::Included(&c) => place(c),
            Bound::Excluded(&c) => place(c) + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&c) => place(c) + 1,
            Bound::Excluded(&c) => place(c),
            Bound::Unbounded => COUNT,
        };
        (start < end).then(|| Self::interval(start, end - start))
    }

    /// The union of inclusive ranges, unless it is empty.
    pub fn from_ranges(ranges: impl IntoIterator<Item = (char, char)>) -> Option<Self> {
        Self::union(ranges.into_iter().collect())
    }

    fn union(mut ranges: Vec<(char, char)>) -> Option<Self> {
        sorting::sort(&mut ranges);
        let mut intervals: Vec<Interval> = Vec::new();
        let mut count = 0;
        for (first, last) in ranges {
            let covered = intervals.last().map_or(0, |interval| interval.start + interval.len);
            let (start, end) = (place(first).max(covered), place(last) + 1);
            if start < end {
                intervals.push(Interval { start, len: end - start, members_before: count });
                count += end - start;
            }
        }
        (count > 0).then(|| Self { intervals: Intervals::Many(intervals.into()), count })
    }

    /// The set as inclusive ranges, in order.
    pub fn ranges(&self) -> impl Iterator<Item = (char, char)> {
        self.intervals()
            .iter()
            .map(|interval| (char_at(interval.start), char_at(interval.start + interval.len - 1)))
    }

    fn intervals(&self) -> &[Interval] {
        match &self.intervals {
            Intervals::One(interval) => interval,
            Intervals::Many(intervals) => intervals,
        }
    }

    /// The number of members.
    #[inline(always)]
    pub(crate) fn count(&self) -> u32 {
        self.count
    }

    #[inline(always)]
    pub(crate) fn is_all(&self) -> bool {
        self.count == COUNT
    }

    /// Whether `c` is a member.
    #[inline(always)]
    pub fn contains(&self, c: char) -> bool {
        self.is_all() || self.members_below(place(c) + 1) > self.members_below(place(c))
    }

    fn members_below(&self, place: u32) -> u32 {
        if self.is_all() {
            return place;
        }
        let intervals = self.intervals();
        match intervals.partition_point(|interval| interval.start < place).checked_sub(1) {
            Some(i) => {
                intervals[i].members_before + intervals[i].len.min(place - intervals[i].start)
            }
            None => 0,
        }
    }

    /// The member at `position` in code point order.
    pub(crate) fn member(&self, position: u32) -> char {
        let intervals = self.intervals();
        let interval = intervals
            [intervals.partition_point(|interval| interval.members_before <= position) - 1];
        char_at(interval.start + position - interval.members_before)
    }

    /// The place of a member in the order of simplicity: `'0'` to U+7F, then the characters below
    /// `'0'`, then the rest. So the simplest characters are easy to read.
    pub(crate) fn rank(&self, c: char) -> u32 {
        let (below_zero, ascii) = (self.members_below(0x30), self.members_below(0x80));
        match self.members_below(place(c)) {
            position if position >= ascii => position,
            position if position >= below_zero => position - below_zero,
            position => position + (ascii - below_zero),
        }
    }

    /// The inverse of [`rank`](Self::rank).
    pub(crate) fn nth(&self, rank: u32) -> char {
        let (below_zero, ascii) = (self.members_below(0x30), self.members_below(0x80));
        self.member(match rank {
            _ if rank >= ascii => rank.min(self.count - 1),
            _ if rank < ascii - below_zero => rank + below_zero,
            _ => rank - (ascii - below_zero),
        })
    }

    /// `c` if it is a member, else the next member, else the last.
    pub(crate) fn clamp(&self, c: char) -> char {
        if self.is_all() {
            c
        } else {
            self.member(self.members_below(place(c)).min(self.count - 1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_of_simplicity() {
        let ranges = [('é', 'é'), (' ', '!'), ('a', 'b'), ('b', 'c'), ('\u{d7ff}', '\u{e000}')];
        let set = CharSet::from_ranges(ranges).unwrap();
        let order: String = (0..set.count()).map(|rank| set.nth(rank)).collect();
        assert_eq!(order, "abc !é\u{d7ff}\u{e000}");
        assert!(order.chars().zip(0..).all(|(c, rank)| set.contains(c) && set.rank(c) == rank));
        assert!(!set.contains('d'));
    }
}
