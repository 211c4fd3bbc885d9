//! Ranges of integers and their order of simplicity.

/// An inclusive range of integers. Its arithmetic wraps, so it can also hold a range of `u128`,
/// whose large values are stored as negative ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntRange {
    /// The least value.
    pub lo: i128,
    /// The greatest value.
    pub hi: i128,
    /// The simplest value.
    pub origin: i128,
}

impl IntRange {
    /// The number of values, less one.
    #[inline(always)]
    pub fn span(&self) -> u128 {
        self.hi.wrapping_sub(self.lo) as u128
    }

    /// Whether `value` is in the range.
    #[inline(always)]
    pub fn contains(&self, value: i128) -> bool {
        value.wrapping_sub(self.lo) as u128 <= self.span()
    }

    /// The value in range that is nearest to `value`.
    pub fn clamp(&self, value: i128) -> i128 {
        if self.contains(value) {
            value
        } else if value.abs_diff(self.lo) <= value.abs_diff(self.hi) {
            self.lo
        } else {
            self.hi
        }
    }

    /// How far the range reaches above or below its origin.
    #[inline(always)]
    pub fn reach(&self, above: bool) -> u128 {
        if above {
            self.hi.wrapping_sub(self.origin) as u128
        } else {
            self.origin.wrapping_sub(self.lo) as u128
        }
    }

    /// Whether `value` is at or above the origin, and its distance from it.
    #[inline(always)]
    pub fn locate(&self, value: i128) -> (bool, u128) {
        if value.wrapping_sub(self.lo) as u128 >= self.reach(false) {
            (true, value.wrapping_sub(self.origin) as u128)
        } else {
            (false, self.origin.wrapping_sub(value) as u128)
        }
    }

    /// The inverse of [`locate`](Self::locate), if that value is in range.
    pub fn at(&self, above: bool, distance: u128) -> Option<i128> {
        if distance > self.reach(above) {
            None
        } else if above {
            Some(self.origin.wrapping_add_unsigned(distance))
        } else {
            Some(self.origin.wrapping_sub_unsigned(distance))
        }
    }

    /// The place of `value` in the order 0, 1, -1, 2, .. around the origin.
    pub fn rank(&self, value: i128) -> u128 {
        let (above, distance) = self.locate(value);
        let other_side = self.reach(!above);
        if distance == 0 {
            0
        } else if distance > other_side {
            distance + other_side
        } else {
            2 * distance - above as u128
        }
    }

    /// The inverse of [`rank`](Self::rank), for a rank of at most [`span`](Self::span).
    pub fn nth(&self, rank: u128) -> i128 {
        let both_sides = self.reach(true).min(self.reach(false));
        let (above, distance) = if rank <= 2 * both_sides {
            (rank % 2 == 1, rank.div_ceil(2))
        } else {
            (self.reach(true) > both_sides, rank - both_sides)
        };
        self.at(above, distance).unwrap_or(self.origin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_alternate_and_then_follow_the_longer_side() {
        let range = IntRange { lo: -4, hi: 2, origin: 0 };
        let order: Vec<_> = (0..=range.span()).map(|rank| range.nth(rank)).collect();
        assert_eq!(order, [0, 1, -1, 2, -2, -3, -4]);
        assert!(order.iter().zip(0..).all(|(&value, rank)| range.rank(value) == rank));
    }

    #[test]
    fn the_widest_ranges_do_not_overflow() {
        let signed = IntRange { lo: i128::MIN, hi: i128::MAX, origin: 0 };
        assert_eq!(signed.rank(i128::MIN), u128::MAX);
        assert_eq!(signed.nth(u128::MAX), i128::MIN);
        let unsigned = IntRange { lo: 0, hi: u128::MAX as i128, origin: 0 };
        assert_eq!(unsigned.rank(u128::MAX as i128), u128::MAX);
        assert_eq!(unsigned.nth(1 << 127) as u128, 1 << 127);
    }
}
