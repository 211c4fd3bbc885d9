//! Integers of ranges that hold at most 2⁶⁴ values.
//!
//! A value is a *word*: its low 64 bits. Arithmetic wraps, so the same code serves every type.
//!
//! A branch on random bits is mispredicted half the time, which costs more than all the rest of a
//! draw. So the common kinds compute each candidate and pick one by index.

use super::style::Stride;
use super::{Growth, Sampler, literals};
use crate::util::rng::scale;

/// A family of values.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Uniform,
    /// A random number of random bits.
    Width,
    /// Within about a hundred of the origin.
    Small,
    /// Within three of the origin.
    Tiny,
    /// An end of the range, the origin, or next to the origin.
    Edge,
    /// Close to an end of the range.
    Border,
    /// A power of two, or next to one.
    Power,
    /// A power of ten, or a common unit.
    Round,
    /// A position in the last collection or string, or next to its length.
    Index,
    /// An earlier value.
    Same,
    /// Close to an earlier value, or simply related to one.
    Near,
    /// The last value plus the example's stride.
    Step,
    /// For a byte, the next one of some UTF-8 text.
    TextByte,
}
use Kind::*;

/// The kinds that an example uses. Each draw picks one of the 16 at random.
pub(super) type Mix = [Kind; 16];

const fn cycle(kinds: &[Kind]) -> Mix {
    let (mut mix, mut i) = ([Uniform; 16], 0);
    while i < mix.len() {
        mix[i] = kinds[i % kinds.len()];
        i += 1;
    }
    mix
}

/// The kinds that need no earlier value.
static FRESH: Mix = [
    Uniform, Uniform, Uniform, Width, Width, Width, Small, Small, Tiny, Edge, Edge, Border, Power,
    Power, Round, Edge,
];

const BROAD: Mix = [
    Uniform, Width, Width, Small, Small, Index, Tiny, Edge, Edge, Edge, Border, Power, Power,
    Round, Same, Near,
];

/// Indices into [`MIXES`].
pub(super) const UNIFORM_MIX: u64 = 0;
pub(super) const TINY_MIX: u64 = 6;

static MIXES: [Mix; 32] = [
    // Spread out. These are few, since a third of all examples are uniform anyway.
    cycle(&[Uniform]),
    cycle(&[Uniform, Edge]),
    cycle(&[Uniform, Small]),
    cycle(&[Uniform, Uniform, Same, Near]),
    cycle(&[Width]),
    cycle(&[Width, Width, Width, Same]),
    // Small.
    cycle(&[Tiny]),
    cycle(&[Small]),
    cycle(&[Small, Small, Index, Power]),
    cycle(&[Small, Index, Tiny, Same]),
    cycle(&[Small, Small, Small, Tiny, Tiny, Tiny, Edge, Uniform]),
    // Boundaries.
    cycle(&[Edge]),
    cycle(&[Edge]),
    cycle(&[Edge, Edge, Border, Tiny]),
    cycle(&[Edge, Small]),
    cycle(&[Border, Border, Edge, Near]),
    cycle(&[Power]),
    cycle(&[Power, Power, Edge, Tiny]),
    cycle(&[Power, Power, Near, Same]),
    cycle(&[Round]),
    cycle(&[Round, Round, Small, Tiny]),
    // Coincidences.
    cycle(&[Same, Same, Same, Same, Same, Same, Width, Edge]),
    cycle(&[Same, Near]),
    cycle(&[Near]),
    cycle(&[Step]),
    cycle(&[Step, Step, Step, Step, Step, Same, Near, Width]),
    // Text, where the values are bytes.
    cycle(&[TextByte]),
    cycle(&[TextByte]),
    cycle(&[TextByte, TextByte, TextByte, TextByte, TextByte, TextByte, Edge, Uniform]),
    BROAD,
    BROAD,
    BROAD,
];

/// Ranges of fewer values than this are covered evenly.
pub(super) const NARROW: u64 = 16;

/// Where the integer types, and the exact integers of floats, end.
const TYPE_WIDTHS: &[u64] = &[7, 8, 8, 15, 16, 16, 24, 31, 31, 32, 32, 53, 63];

/// The units of clocks, calendars, angles and percentages.
#[rustfmt::skip]
const UNITS: &[u64] = &[
    7, 12, 24, 28, 29, 30, 31, 60, 90, 100, 180, 360, 365, 366, 400, 1000, 1900, 1970, 2000, 3600,
    86_400, 1_000_000, 1_000_000_000,
];

impl Sampler {
    /// A word from `lo` to `lo + span`, of which `origin` is the simplest.
    #[inline(always)]
    pub(crate) fn word(&mut self, lo: u64, span: u64, origin: u64) -> u64 {
        let word = if span < NARROW {
            self.narrow(lo, span)
        } else if self.may_take_literal(span) {
            self.word_near_literals(lo, span, origin)
        } else {
            self.word_of(self.integer_mix(span), lo, span, origin)
        };
        self.recent.add_integer(word, span);
        word
    }

    #[inline(always)]
    pub(super) fn may_take_literal(&self, span: u64) -> bool {
        self.literals.kinds
            & if span == 255 { literals::IN_BYTES | literals::QUEUED } else { literals::INTEGERS }
            != 0
    }

    #[inline(always)]
    pub(super) fn mix_index(&self, span: u64) -> u64 {
        self.style.first_mix.wrapping_add(span.wrapping_mul(self.style.mix_per_span)) >> 59
    }

    #[inline(always)]
    pub(super) fn integer_mix(&self, span: u64) -> &'static Mix {
        &MIXES[self.mix_index(span) as usize]
    }

    #[inline]
    fn narrow(&mut self, lo: u64, span: u64) -> u64 {
        // Such a draw may be what decides whether a hand-written strategy recurses.
        if let Growth::Deepening = self.growth {
            return lo.wrapping_add(self.deepening_branch(lo, span as usize + 1, None) as u64);
        }
        lo.wrapping_add(self.branch(lo, span as usize + 1, None) as u64)
    }

    /// A word of one of the kinds of `mix`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn word_of(&mut self, mix: &Mix, lo: u64, span: u64, origin: u64) -> u64 {
        let bits = self.rng.next();
        // The low four bits pick the kind, the next four a sign and evenness, and the rest a value.
        let word = match mix[bits as usize & 15] {
            Uniform => return self.uniform(lo, span),
            // A short range has few special values, so a quarter of its values are uniform.
            _ if span < 255 && bits & 0xc0 == 0 => return self.uniform(lo, span),
            Width => {
                let dropped = span.leading_zeros() as u64;
                let size = self.rng.next() >> (dropped + scale(bits, 64 - dropped));
                return self.around(origin, size, bits, lo, span);
            }
            Small => {
                let size = bits >> (64 - self.style.small_integer_bits());
                return self.around(origin, size, bits, lo, span);
            }
            Tiny => return self.around(origin, bits >> 62, bits, lo, span),
            Edge => {
                let beside = self.around(origin, (bits >> 8 & 3 != 0) as u64, bits, lo, span);
                let hi = lo.wrapping_add(span);
                // If the origin is the low end, as for unsigned types, the high end gets its turns.
                let (first, second) =
                    if lo == origin { (hi, hi.wrapping_sub(1)) } else { (lo, origin) };
                return [lo, lo, first, hi, hi, second, beside, beside][(bits >> 61) as usize];
            }
            Border => {
                let distance = bits >> [56, 62, 62, 62][bits as usize >> 8 & 3];
                // If the low end is the origin, `Small` and `Tiny` already give the values near it.
                let is_low = (bits & 16 == 0) & (lo != origin);
                lo.wrapping_add([span.wrapping_sub(distance), distance][is_low as usize])
            }
            Power => return self.signed(power(bits, span), bits, lo, span, origin),
            Round => return self.signed(round(bits, span), bits, lo, span, origin),
            Index if self.recent.visible.length > 0 => {
                let length = self.recent.visible.length as u64 - 1;
                if bits & 16 == 0 { scale(bits, length) } else { nudge(length, bits) }
            }
            Index => return self.around(origin, bits >> 60, bits, lo, span),
            Same if self.recent.visible.integers > 0 => self.recent.integer(&mut self.rng, span),
            Near if self.recent.visible.integers > 0 => self.near(bits, lo, span),
            Step => match self.recent.last_integer(span) {
                Some(last) => last.wrapping_add(self.stride(span)),
                None => return self.word_outlined(&FRESH, lo, span, origin),
            },
            TextByte if span == 255 && lo == 0 => return self.next_text_byte() as u64,
            TextByte => return self.word_outlined(&BROAD, lo, span, origin),
            Same | Near => return self.word_outlined(&FRESH, lo, span, origin),
        };
        if word.wrapping_sub(lo) <= span {
            word
        } else {
            self.word_outlined(&FRESH, lo, span, origin)
        }
    }

    /// `word_of`, never inlined. Otherwise the optimiser turns its recursion into a loop, and
    /// computes every kind's inputs before each draw.
    #[inline(never)]
    pub(super) fn word_outlined(&mut self, mix: &Mix, lo: u64, span: u64, origin: u64) -> u64 {
        self.word_of(mix, lo, span, origin)
    }

    #[inline(always)]
    fn uniform(&mut self, lo: u64, span: u64) -> u64 {
        uniform(self.rng.next(), lo, span)
    }

    /// Whether a value gets a minus sign. In some examples none does, and in a few all do.
    #[inline(always)]
    fn negative(&self, bits: u64) -> bool {
        bits >> 4 & 1 < self.style.negative_halves()
    }

    /// The word at `distance` from `origin`, on a side that has room for it.
    #[inline(always)]
    fn around(&mut self, origin: u64, distance: u64, bits: u64, lo: u64, span: u64) -> u64 {
        let below = origin.wrapping_sub(lo);
        let fits_above = distance <= span.wrapping_sub(below);
        let goes_down = (distance <= below) & (!fits_above | self.negative(bits));
        if goes_down | fits_above {
            let sign = (goes_down as u64).wrapping_neg();
            origin.wrapping_add((distance ^ sign).wrapping_sub(sign))
        } else {
            self.uniform(lo, span)
        }
    }

    /// `size` or its negative if the range has it, else the word that far from the origin.
    fn signed(&mut self, size: u64, bits: u64, lo: u64, span: u64, origin: u64) -> u64 {
        if origin != 0 && size.wrapping_sub(lo) <= span {
            size
        } else {
            self.around(origin, size, bits, lo, span)
        }
    }

    #[inline(never)]
    fn near(&mut self, bits: u64, lo: u64, span: u64) -> u64 {
        let earlier = self.recent.integer(&mut self.rng, span);
        let distance = match bits >> 8 & 15 {
            variant @ 0..=8 => 1 + (variant > 5) as u64 * (1 + scale(bits, 3)),
            9 => bits >> 58,
            10 => 1 << scale(bits, 64 - span.leading_zeros() as u64),
            11 => return earlier ^ 1 << scale(bits, 64 - span.leading_zeros() as u64),
            12 => return earlier.wrapping_neg(),
            // With the earlier value, this one adds up to about the top of the range.
            13 => return nudge(lo.wrapping_add(span).wrapping_sub(earlier), bits),
            14 => return earlier.wrapping_mul(2 + (bits >> 62)),
            _ => self.recent.integer(&mut self.rng, span),
        };
        earlier.wrapping_add([distance, distance.wrapping_neg()][bits as usize >> 4 & 1])
    }

    /// The step from one integer of a run to the next. Runs are sorted, and often consecutive.
    #[inline(never)]
    fn stride(&mut self, span: u64) -> u64 {
        let fixed = self.style.bits_for(0);
        let size = match self.style.stride() {
            Stride::One => 1,
            Stride::UpToTwo => self.rng.below(3),
            Stride::UpToSixteen => 1 + self.rng.below(16),
            Stride::Fixed => 2 + scale(fixed, 8),
            Stride::PowerOfTwo => 1 << scale(fixed, 60 - span.leading_zeros() as u64),
        };
        if self.style.falls() { size.wrapping_neg() } else { size }
    }
}

#[inline(always)]
pub(super) fn uniform(bits: u64, lo: u64, span: u64) -> u64 {
    if span == u64::MAX { bits } else { lo.wrapping_add(scale(bits, span.wrapping_add(1))) }
}

/// `word`, or less often one of its neighbours.
#[inline(always)]
pub(super) fn nudge(word: u64, bits: u64) -> u64 {
    static STEPS: [i8; 16] = [0, 0, 0, 0, -1, -1, -1, 1, 0, 0, 0, 0, -1, -1, 1, 1];
    word.wrapping_add(STEPS[bits as usize >> 12 & 15] as u64)
}

#[inline(always)]
fn power(bits: u64, span: u64) -> u64 {
    let width = 64 - span.leading_zeros() as u64;
    let of_type = TYPE_WIDTHS[scale(bits << 16, TYPE_WIDTHS.len() as u64) as usize];
    let is_any = (of_type >= width) | (bits & 0x100 == 0);
    nudge(1 << [of_type, scale(bits, width)][is_any as usize], bits)
}

fn round(bits: u64, span: u64) -> u64 {
    let value = if bits & 0x100 == 0 {
        UNITS[scale(bits, UNITS.len() as u64) as usize]
    } else {
        let power = 10_u64.pow(1 + scale(bits, span.ilog10() as u64) as u32);
        match bits >> 9 & 7 {
            0 | 1 => power / 10 * (1 + scale(bits << 16, 9)),
            // Such as 999,700, which rounds to "1000 k" for display.
            2 => power - scale(bits << 16, power / 2000),
            _ => power,
        }
    };
    nudge(value, bits)
}
