//! Drawing collections.
//!
//! A length is sampled once, but recorded as a flag before each element, so that deleting an
//! element's span deletes the element. Flags that the size forces are recorded too: the format then
//! does not depend on the size.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::choice::{Choice, Constraint, Label, MAX_CHOICES, Size, SpanKind, Token};
use crate::draw::data::{Data, Mark, Source};
use crate::draw::stop::{Rejector, Site, Stop, invalid};
use crate::sample::Repetition;

/// A `usize`, or a range of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a size",
    label = "expected a `usize` or a range of them, such as `3` or `1..=10`"
)]
pub trait IntoSize {
    /// The size. One that is empty or too large is an error at `site`.
    #[doc(hidden)]
    fn into_size(self, site: Site) -> Size;
}

fn checked((min, max): (usize, usize), site: Site) -> Size {
    if min >= MAX_CHOICES / 2 {
        invalid(
            site,
            format_args!(
                "a size of {min} is past the limit of {MAX_CHOICES} choices in one example (an \
                 element takes two or more); draw fewer values and build the rest from them"
            ),
        );
    }
    Size { min, max }
}

impl IntoSize for usize {
    fn into_size(self, site: Site) -> Size {
        checked((self, self), site)
    }
}

macro_rules! size_ranges {
    ($($range:ty),*) => {$(
        impl IntoSize for $range {
            fn into_size(self, site: Site) -> Size {
                checked(super::integer_bounds(&self, site), site)
            }
        }
    )*};
}
size_ranges!(Range<usize>, RangeInclusive<usize>, RangeFrom<usize>, RangeFull);
size_ranges!(RangeTo<usize>, RangeToInclusive<usize>);

/// Marks the end of a list in an example's hash.
pub(super) const END: u64 = 0x6c69_7374_5f65_6e64;

/// Duplicates in a row after which a long collection with no stated greatest size ends.
const PATIENCE: usize = 8;

/// How many integers of a list are drawn in one call.
pub(super) const WORDS_AT_ONCE: usize = 64;

/// A collection being drawn. Call [`more`](Self::more) before each element, until it is false.
pub struct List {
    size: Size,
    /// The elements begun and not discarded.
    len: usize,
    /// The length that random flags aim for.
    goal: usize,
    /// Whether nothing is recorded or repeated, so that `more` only has to count.
    plain: bool,
    in_element: bool,
    /// Where the current element's flag is in the input.
    flag_at: usize,
    /// The state before the current element, for discarding it. A `plain` list keeps only the hash
    /// up to date.
    before: Mark,
    duplicates: usize,
    duplicates_in_a_row: usize,
    len_at_duplicate: usize,
    outer_budget: usize,
    repetition: Option<Box<Repetition>>,
}

impl List {
    /// Starts a collection of `size`.
    pub fn begin(data: &mut Data, size: Size) -> Self {
        if !data.is_fast() {
            data.open(Label::plain(SpanKind::List));
        }
        let outer_budget = data.sampler.budget;
        let (goal, repetition) =
            if data.is_random() { data.sampler.begin_list(size) } else { (0, None) };
        Self {
            size,
            len: 0,
            goal,
            plain: data.is_fast() && repetition.is_none(),
            in_element: false,
            flag_at: 0,
            before: data.mark(),
            duplicates: 0,
            duplicates_in_a_row: 0,
            len_at_duplicate: 0,
            outer_budget,
            repetition,
        }
    }

    /// A guess at the length, for reserving space.
    #[inline(always)]
    pub fn expected(&self) -> usize {
        self.goal
    }

    /// Aims for the length of a state machine's program, which is longer than that of other
    /// collections.
    pub(super) fn lengthen_for_steps(&mut self, data: &mut Data) {
        if data.is_random() {
            self.goal = data.sampler.steps(self.size.max, self.outer_budget);
        }
        self.repetition = None;
        self.plain = data.is_fast();
    }

    /// Before the first element: the elements are any bytes, so the list may be text or long.
    pub(super) fn hold_bytes(&mut self, data: &mut Data) {
        if data.is_random()
            && let Some(len) = data.sampler.begin_bytes(self.size, self.outer_budget)
        {
            (self.goal, self.repetition, self.plain) = (len, None, data.is_fast());
        }
    }

    /// Allows no further element.
    pub(super) fn end_here(&mut self) {
        (self.size.max, self.goal) = (self.len, self.len);
    }

    /// Whether to draw another element.
    #[inline(always)]
    pub fn more(&mut self, data: &mut Data) -> bool {
        if self.plain && self.len < self.goal {
            self.len += 1;
            self.before.hash = data.hash;
            data.spend(1);
            return true;
        }
        self.advance(data)
    }

    /// In an example that is not recorded, draws the next elements as integers of `range` into
    /// `words`, and tells how many it drew.
    pub(super) fn next_words(
        &mut self,
        data: &mut Data,
        range: (u64, u64, u64),
        words: &mut [u64; WORDS_AT_ONCE],
    ) -> usize {
        let left = self.goal - self.len;
        let count = if left < WORDS_AT_ONCE { left } else { WORDS_AT_ONCE };
        // Each element is a flag and a value.
        data.spend(2 * count);
        self.len += count;
        data.hash = data.sampler.words(range, &mut self.repetition, &mut words[..count], data.hash);
        count
    }

    fn advance(&mut self, data: &mut Data) -> bool {
        if let Some(repetition) = &mut self.repetition {
            data.sampler.end_element(repetition);
        }
        let more = if data.is_fast() {
            self.before.hash = data.hash;
            self.len < self.goal
        } else {
            self.flag(data)
        };
        if more {
            self.len += 1;
            data.spend(1);
            if let Some(repetition) = &mut self.repetition {
                data.sampler.begin_element(repetition);
            }
        } else {
            data.tally(END ^ self.len as u64);
            data.sampler.budget = self.outer_budget;
            if !data.is_fast() {
                data.close();
            }
        }
        more
    }

    /// Ends the last element's span, draws a flag, and opens the next element's span if it is true.
    #[inline(never)]
    fn flag(&mut self, data: &mut Data) -> bool {
        if self.in_element {
            data.close();
            if data.tape.is_outlining {
                data.tape.end_element(self.flag_at);
            }
        }
        (self.before, self.flag_at) = (data.mark(), data.tape.position());
        data.tape.open();
        let forced = self.len < self.size.min || self.len >= self.size.max;
        let wanted = match data.source() {
            Source::Given(Choice::Bool(more)) => more,
            Source::Rank(rank) => rank > 0,
            Source::Random => self.len < self.goal,
            _ => data.missing_rank(!forced as u128) == 1,
        };
        let more = if forced { self.len < self.size.min } else { wanted };
        data.tape.exact &= more == wanted;
        if more && self.duplicates > 0 && !data.is_random() {
            data.nudge = self.duplicates as u64;
        }
        if !more {
            data.tape.close();
        }
        if data.is_recording() {
            if more {
                data.record.tokens.push(Token::Open(Label::plain(SpanKind::Element)));
            }
            data.push(Choice::Bool(more), Constraint::Flag { forced }, (more && !forced) as u128);
        }
        self.in_element = more;
        more
    }

    /// Forgets the element just drawn, which was a duplicate. After many duplicates in a row the
    /// collection ends. If it is then below its least size, the example is rejected, and `site` is
    /// blamed.
    pub fn discard(&mut self, data: &mut Data, site: Site) {
        if self.len != self.len_at_duplicate {
            (self.len_at_duplicate, self.duplicates_in_a_row) = (self.len, 0);
        }
        self.duplicates += 1;
        self.duplicates_in_a_row += 1;
        // Filling the last place of a full set of n takes about n tries.
        let hopeless = self.duplicates_in_a_row > 64 + 16 * self.len;
        if data.tape.strict || (hopeless && self.len <= self.size.min) {
            Stop::Rejected(Rejector::Duplicates, site).raise();
        }
        self.forget_element(data);
        let may_fill_up = self.len <= 32 || self.size.max != usize::MAX;
        if self.duplicates_in_a_row >= PATIENCE + if may_fill_up { 4 * self.len } else { 0 } {
            self.goal = self.len.max(self.size.min);
        }
        if data.is_random() {
            if let Some(mut repetition) = self.repetition.take() {
                data.sampler.end_element(&mut repetition);
            }
            data.sampler.vary(self.duplicates_in_a_row);
        }
    }

    pub(super) fn forget_element(&mut self, data: &mut Data) {
        self.len -= 1;
        if data.is_fast() {
            data.hash = self.before.hash;
        } else {
            data.close();
            self.in_element = false;
            data.rewind(&self.before);
        }
    }
}
