//! Drawing integers and floats.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

use crate::choice::{Choice, Constraint, Float, FloatRange, IntRange};
use crate::draw::data::{Data, Source};
use crate::draw::list::{List, WORDS_AT_ONCE};
use crate::draw::stop::Site;
use crate::sample::Growth;

/// A primitive integer type.
pub trait Integer: Copy + Ord + Debug {
    /// The least value.
    const LEAST: Self;
    /// The greatest value.
    const GREATEST: Self;
    /// Whether it has negative values.
    const SIGNED: bool;
    /// The value as the engine holds it. A `u128` wraps.
    fn to_bits(self) -> i128;
    /// The inverse of [`to_bits`](Self::to_bits).
    fn from_bits(bits: i128) -> Self;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Integer for $type {
            const LEAST: Self = <$type>::MIN;
            const GREATEST: Self = <$type>::MAX;
            const SIGNED: bool = <$type>::MIN != 0;

            #[inline(always)]
            fn to_bits(self) -> i128 {
                self as i128
            }

            #[inline(always)]
            fn from_bits(bits: i128) -> Self {
                bits as $type
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// The least and greatest values of `range`. An empty range is an error at `site`.
#[inline]
pub fn integer_bounds<T: Integer>(range: &impl RangeBounds<T>, site: Site) -> (T, T) {
    let (lo, past_top) = match range.start_bound() {
        Bound::Included(&lo) => (lo, false),
        Bound::Excluded(&lo) => (T::from_bits(lo.to_bits().wrapping_add(1)), lo == T::GREATEST),
        Bound::Unbounded => (T::LEAST, false),
    };
    let (hi, past_bottom) = match range.end_bound() {
        Bound::Included(&hi) => (hi, false),
        Bound::Excluded(&hi) => (T::from_bits(hi.to_bits().wrapping_sub(1)), hi == T::LEAST),
        Bound::Unbounded => (T::GREATEST, false),
    };
    if past_top || past_bottom || lo > hi {
        super::ranges::empty(range, site);
    }
    (lo, hi)
}

/// An integer from `lo` to `hi`. The simplest is the one nearest 0.
#[inline(always)]
pub fn integer<T: Integer>(data: &mut Data, lo: T, hi: T) -> T {
    if const { size_of::<T>() <= 8 } && takes_words(data) {
        let (lo, span, origin) = as_words(lo, hi);
        return T::from_bits(random_word(data, lo, span, origin) as i128);
    }
    T::from_bits(any_integer(data, lo.to_bits(), hi.to_bits(), T::SIGNED))
}

fn any_integer(data: &mut Data, lo: i128, hi: i128, is_signed: bool) -> i128 {
    let origin = if !is_signed || lo > 0 {
        lo
    } else if hi < 0 {
        hi
    } else {
        0
    };
    integer_near(data, lo, hi, origin)
}

/// Draws all the elements of a new `list` as [`integer`] would, if doing so at once is quicker.
#[inline]
pub fn integer_elements<T: Integer>(
    data: &mut Data,
    list: &mut List,
    range: &impl RangeBounds<T>,
    elements: &mut Vec<T>,
) {
    if const { size_of::<T>() == 1 && !T::SIGNED }
        && range.contains(&T::LEAST)
        && range.contains(&T::GREATEST)
    {
        list.hold_bytes(data);
    }
    if const { size_of::<T>() > 8 } || list.expected() < 8 || !takes_words(data) {
        return;
    }
    let (lo, hi) = integer_bounds(range, data.site);
    let (range, mut words) = (as_words(lo, hi), [0; WORDS_AT_ONCE]);
    let mut left = list.expected();
    while left > 0 {
        let (count, mut i) = (list.next_words(data, range, &mut words), 0);
        left -= count;
        // The optimiser narrows many words in one instruction, but without it a plain loop is quicker.
        if cfg!(debug_assertions) {
            while i < count {
                elements.push(T::from_bits(words[i] as i128));
                i += 1;
            }
        } else {
            elements.extend(words[..count].iter().map(|&word| T::from_bits(word as i128)));
        }
    }
}

/// Whether integers can take the quick path: nothing is recorded, and no recursion has to end.
#[inline(always)]
fn takes_words(data: &Data) -> bool {
    data.is_fast() && !matches!(data.sampler.growth, Growth::Ending)
}

/// A range as the sampler takes it: its least word, its span, and its simplest word.
#[inline(always)]
fn as_words<T: Integer>(lo: T, hi: T) -> (u64, u64, u64) {
    let (lo, hi) = (lo.to_bits() as i64, hi.to_bits() as i64);
    let below_hi = if hi < 0 { hi } else { 0 };
    let origin = if !T::SIGNED || lo > 0 { lo } else { below_hi };
    (lo as u64, hi.wrapping_sub(lo) as u64, origin as u64)
}

/// An integer from `lo` to `hi`. The simplest is `origin`, which must lie between them.
#[inline(always)]
pub fn integer_near(data: &mut Data, lo: i128, hi: i128, origin: i128) -> i128 {
    let span = hi.wrapping_sub(lo) as u128;
    if span <= u64::MAX as u128 && takes_words(data) {
        let word = random_word(data, lo as u64, span as u64, origin as u64);
        return lo.wrapping_add(word.wrapping_sub(lo as u64) as i128);
    }
    integer_hinted(data, lo, hi, origin, &[])
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn random_word(data: &mut Data, lo: u64, span: u64, origin: u64) -> u64 {
    let word = data.sampler.word(lo, span, origin);
    data.tally(word);
    word
}

/// Records the same choice as [`integer_near`], but a random value is often one of `hints` or next
/// to one.
pub fn integer_hinted(data: &mut Data, lo: i128, hi: i128, origin: i128, hints: &[i128]) -> i128 {
    integer_with_room(data, lo, hi, origin, hints, 0)
}

/// As [`integer_hinted`], but a random value stays at least `room` below `hi`. A stored value
/// replays as it is.
pub fn integer_with_room(
    data: &mut Data,
    lo: i128,
    hi: i128,
    origin: i128,
    hints: &[i128],
    room: i128,
) -> i128 {
    let range = IntRange { lo, hi, origin };
    let span = range.span();
    let few = span < 8;
    let value = match if data.is_fast() { Source::Random } else { data.source() } {
        Source::Given(Choice::Int(value)) if range.contains(value) => value,
        Source::Given(Choice::Int(value)) => {
            data.tape.exact = false;
            range.clamp(value)
        }
        Source::Rank(rank) => range.nth(span.min(rank.into())),
        Source::Random if !(few && matches!(data.sampler.growth, Growth::Ending)) => {
            data.sampler.integer(&range, hints)
        }
        _ if few && data.nudge == 0 => range.nth(data.ending_rank(span as u64 + 1).into()),
        _ => range.nth(data.missing_rank(span).into()),
    };
    let value = if value > hi - room && data.is_random() { value - room } else { value };
    let high =
        if span > u64::MAX as u128 { crate::util::rng::mix((value >> 64) as u64) } else { 0 };
    data.tally(value as u64 ^ high);
    if data.is_recording() {
        data.push(Choice::Int(value), Constraint::Int(range), range.rank(value));
    }
    value
}

/// A float of `range`, which must not be empty.
#[inline(always)]
pub fn float<T: Float>(data: &mut Data, range: &FloatRange) -> T {
    T::narrow(wide_float(data, range))
}

fn wide_float(data: &mut Data, range: &FloatRange) -> f64 {
    let nth = |rank: u64| match range.simplest() {
        simplest if rank == 0 => simplest,
        simplest => range.clamp(simplest + (rank as f64).copysign(simplest)),
    };
    let value = match if data.is_fast() { Source::Random } else { data.source() } {
        Source::Random => data.sampler.float(range),
        Source::Given(Choice::Float(bits)) => {
            let value = range.clamp(f64::from_bits(bits));
            data.tape.exact &= value.to_bits() == bits;
            value
        }
        Source::Rank(rank) => nth(rank),
        _ => nth(data.missing_rank(u128::MAX)),
    };
    data.tally(value.to_bits());
    if data.is_recording() {
        data.push(Choice::Float(value.to_bits()), Constraint::Float(*range), range.rank(value));
    }
    value
}
