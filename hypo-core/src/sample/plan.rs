//! Identifies a random example, and works out from its place in the run whether it is uniform or large.

use super::sizes::WARM_UP;

/// Identifies one random example, which is a pure function of its plan and the package's literals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    /// The seed of the whole run.
    pub(crate) seed: u64,
    /// The example's place in the run, in the bits of [`Plan::PLACE`]. The other bits are 0 unless
    /// [`small`](Plan::small), [`variant`](Plan::variant) or [`up_to`](Plan::up_to) has set them.
    pub(crate) index: u64,
}

/// Large examples come in size steps, each twice as large as the last. Step 0 is an ordinary example.
/// At the last step, text passes 64 KiB.
pub(crate) const LAST_SIZE_STEP: u32 = 7;

/// At this step text passes 8 KiB, and nested collections stop growing.
const BUFFER_STEP: u32 = 4;

/// Long text and bytes come in *ladders*: one example is run again and again, with its strings one
/// step longer at each *rung*. Its other values stay the same, so a long input runs only after the
/// same input at half the length has been quick.
///
/// A ladder begins every `LADDER_PERIOD` places, and has a rung at every sixth place. After the
/// first `EARLY_LADDERS`, which a run of 1,000 has, only one in `LATE_LADDERS` is climbed.
const LADDER_PERIOD: u64 = 126;
const EARLY_LADDERS: u64 = 7;
const LATE_LADDERS: u64 = 17;

impl Plan {
    pub(super) const PLACE: u64 = (1 << 44) - 1;
    pub(super) const SMALL: u64 = 1 << 63;
    /// The bits that hold the greatest size step that is allowed.
    pub(super) const CEILING: u64 = 7 << 60;

    /// An example in which everything is very small.
    pub(crate) fn small(self) -> Self {
        Self { index: self.up_to(0).index | Self::SMALL, ..self }
    }

    /// An example of the same style and of ordinary size, with other values for each `random`.
    pub(crate) fn variant(self, random: u64) -> Self {
        Self { index: self.index ^ random & !(Self::PLACE | Self::SMALL), ..self }.up_to(0)
    }

    /// This example, allowed to be large up to the size step `ceiling`.
    pub(crate) fn up_to(self, ceiling: u32) -> Self {
        Self { index: self.index & !Self::CEILING | u64::from(ceiling) << 60, ..self }
    }

    /// The size step of this example.
    #[inline(always)]
    pub(crate) fn size_step(self) -> u32 {
        let (place, ceiling) = (self.index & Self::PLACE, self.ceiling());
        let wanted = match rung(place) {
            _ if !is_uniform(place) => 0,
            0 if place < BUFFER_STEP as u64 * WARM_UP => (place / WARM_UP) as u32,
            0 => BUFFER_STEP,
            step if step > ceiling => 0,
            step => step,
        };
        if wanted < ceiling { wanted } else { ceiling }
    }

    /// The greatest size step that is allowed.
    #[inline(always)]
    pub(crate) fn ceiling(self) -> u32 {
        (self.index >> 60) as u32 & 7
    }

    /// How many examples, starting with this one, come before the next that may be the largest so far.
    /// That one must run by itself, so that it can be timed.
    pub(crate) fn examples_before_growth(self) -> u64 {
        let place = self.index & Self::PLACE;
        if self.ceiling() == 0 {
            return u64::MAX;
        } else if place < (BUFFER_STEP as u64 + 1) * WARM_UP {
            return u64::from(!is_uniform(place));
        }
        let mut next = place + (10 - place % 6) % 6;
        while rung(next) == 0 {
            // The first rung of the next ladder.
            next += LADDER_PERIOD + 4 - next % LADDER_PERIOD;
        }
        next - place
    }
}

/// Whether the example at `place` has uniform values, as one in three does. Only even places do, since
/// the odd ones try the source's literals.
#[inline(always)]
pub(super) fn is_uniform(place: u64) -> bool {
    matches!(place % 6, 2 | 4)
}

/// The size step of the ladder's rung at `place`, or 0 if there is none.
#[inline(always)]
pub(super) fn rung(place: u64) -> u32 {
    if place % 6 != 4 {
        return 0;
    }
    let (ladder, step) = (place / LADDER_PERIOD, (place % LADDER_PERIOD / 6) as u32 + 1);
    // Most buffers have 8 KiB, and a bug at a buffer's end may need the right bytes there.
    let height = if ladder % 4 == 3 { LAST_SIZE_STEP } else { BUFFER_STEP };
    let is_climbed = ladder > 0 && (ladder <= EARLY_LADDERS || ladder.is_multiple_of(LATE_LADDERS));
    if is_climbed && step <= height { step } else { 0 }
}

/// The number of the ladder that has a rung at `place`.
pub(super) fn ladder(place: u64) -> u64 {
    place / LADDER_PERIOD
}
