//! Trying the numbers and strings that are written in the code under test.
//!
//! The scan gives a ranked list for each type of literal. Every fourth example *features* the next
//! literal of each list, so all are sure to be tried. One pass through a list is a *sweep*. In the first
//! sweep, every draw gives the featured literal. In the second, successive draws give it and the
//! literals after it. Later sweeps mix it with other literals, and vary it, as by adding one.

use std::borrow::Cow;
use std::path::PathBuf;

use super::Sampler;
use super::style::BinaryLiteral;
use crate::choice::FloatRange;
use crate::sample::source;
use crate::sample::source::Literals;
use crate::util::rng::scale;

pub(super) const INTEGERS: u8 = 1;
pub(super) const FLOATS: u8 = 2;
pub(super) const STRINGS: u8 = 4;
const BYTES: u8 = 8;
/// The types of literal that a list of bytes may hold.
pub(super) const IN_BYTES: u8 = INTEGERS | STRINGS | BYTES;
/// The bytes of the current list are in [`Sweep::queue`].
pub(super) const QUEUED: u8 = 16;

/// After this many examples, another quarter of them features literals, so that long lists get done.
pub(super) const SHORT_RUN: u64 = 100;

/// The rank at which those further examples start. The first quarter gets there after 1,000 examples.
const SECOND_START: u64 = 240;

/// After this many sweeps of a list, only one example in sixteen features its literals.
const SWEEPS: u64 = 24;

pub(super) struct Sweep {
    /// The types of literal that this example may use.
    pub(super) kinds: u8,
    /// The types that the package may have.
    pub(super) available: u8,
    /// The place in the run at which every list has been swept [`SWEEPS`] times.
    swept: u64,
    /// The last answer of `featured`, and the example, style and type that it was for. It takes
    /// three divisions, which is too much for each element of a list.
    memo: Option<(u64, u64, u8, Featured)>,
    /// How many of the tests' strings this example has taken as they are.
    pub(super) tested_draws: u64,
    /// The rest of a list of bytes that was made whole, with the next byte last.
    pub(super) queue: Vec<u8>,
    root: Option<PathBuf>,
    found: Option<&'static Literals>,
}

impl Sweep {
    pub(super) fn new(root: Option<PathBuf>) -> Self {
        let available = if root.is_some() { IN_BYTES | FLOATS } else { 0 };
        Self {
            kinds: 0,
            available,
            swept: u64::MAX,
            memo: None,
            tested_draws: 0,
            queue: Vec::new(),
            root,
            found: None,
        }
    }

    #[inline(always)]
    pub(super) fn found(&mut self) -> &'static Literals {
        match self.found {
            Some(found) => found,
            None => self.scan(),
        }
    }

    fn scan(&mut self) -> &'static Literals {
        let root = self.root.as_deref().expect("no kind of literal is available without a root");
        let found @ Literals { integers, floats, strings, bytes, .. } = source::of_package(root);
        let longest = integers.len().max(floats.len()).max(strings.len()).max(bytes.len());
        self.swept = SHORT_RUN + 4 * SWEEPS * longest as u64;
        self.found.insert(found)
    }
}

/// Where an example stands in sweeping one list.
#[derive(Clone, Copy)]
struct Featured {
    rank: usize,
    sweep: u64,
}

impl Sampler {
    /// The types of literal that the example may use. Whether it does is decided at its draws.
    #[inline(always)]
    pub(super) fn literal_kinds(&mut self) -> u8 {
        // An example must not depend on whether an earlier one has had the source scanned.
        if self.index >= SHORT_RUN && self.literals.available != 0 {
            self.literals.found();
        }
        let is_due = if self.index < self.literals.swept {
            self.index & 1 == 1
        } else {
            self.index & 3 == 1 && self.style.retries_literals()
        };
        if is_due { self.literals.available } else { 0 }
    }

    /// Which of the `count` literals of `kind` this example features, if any.
    #[inline(always)]
    fn featured(&mut self, kind: u8, count: usize) -> Option<Featured> {
        if let Some((index, style, known, featured)) = self.literals.memo
            && index == self.index
            && style == self.style.bits
            && known & self.literals.kinds == kind
        {
            return Some(featured);
        }
        let featured = self.find_featured(kind, count)?;
        self.literals.memo = Some((self.index, self.style.bits, kind, featured));
        Some(featured)
    }

    fn find_featured(&mut self, kind: u8, count: usize) -> Option<Featured> {
        let (nth, count) = (self.index / 4, count as u64);
        let place = if count == 0 || self.literals.kinds & kind == 0 {
            None
        } else if self.index & 2 == 0 {
            (nth / count < SWEEPS || self.style.retries_literals()).then_some(nth)
        } else if self.index < SHORT_RUN {
            None
        } else if SECOND_START + nth - SHORT_RUN / 4 < count {
            Some(SECOND_START + nth - SHORT_RUN / 4)
        } else {
            // A long list may never get to its third sweep, so its best literals are varied here.
            let rank = scale(self.style.bits, count) >> self.style.literal_rank_shift();
            (nth / count < SWEEPS / 4).then_some(2 * count + rank)
        };
        if place.is_none() {
            self.literals.kinds &= !kind;
        }
        place.map(|place| Featured { rank: (place % count) as usize, sweep: place / count })
    }

    /// Whether the next string, or list of bytes, must be a literal so that the sweeps miss none.
    pub(super) fn is_in_first_sweeps(&mut self, as_bytes: bool) -> bool {
        if self.literals.kinds == 0 {
            return false;
        }
        let found = self.literals.found();
        let mut is_due = |kind, count| self.featured(kind, count).is_some_and(|of| of.sweep < 2);
        is_due(STRINGS, found.strings.len()) || (as_bytes && is_due(BYTES, found.bytes.len()))
    }

    /// A literal for the `nth` draw of its type, and whether it should be varied.
    fn literal<T>(&mut self, kind: u8, list: &'static [T], nth: u32) -> Option<(&'static T, bool)> {
        let Featured { rank, sweep } = self.featured(kind, list.len())?;
        // Literals that a bug needs together tend to be neighbours in the source, and so in the list.
        let offset = match (sweep, self.rng.below(8)) {
            (0, _) => 0,
            (1, _) => nth as usize,
            (_, 0 | 1) => return None,
            (_, 2..=4) => 0,
            (_, 5 | 6) => self.rng.index(4),
            _ => self.rng.index(list.len()),
        };
        let at =
            if rank + offset < list.len() { rank + offset } else { (rank + offset) % list.len() };
        Some((&list[at], sweep > 1 && self.rng.one_in(2)))
    }

    pub(super) fn integer_literal(&mut self) -> Option<i128> {
        let list = &self.literals.found().integers;
        let (&value, varied) = self.literal(INTEGERS, list, self.recent.visible.integers)?;
        Some(match if varied { self.rng.below(3) } else { 3 } {
            0 => value.wrapping_add(1),
            1 => value.wrapping_sub(1),
            2 => value.wrapping_neg(),
            _ => value,
        })
    }

    /// An integer to write as a whole string, except during the first sweep of the strings.
    pub(super) fn integer_literal_for_text(&mut self) -> Option<i128> {
        let strings = self.literals.found().strings.len();
        let spare = self.featured(STRINGS, strings).is_none_or(|featured| featured.sweep > 0);
        if spare && self.rng.one_in(4) { self.integer_literal() } else { None }
    }

    pub(super) fn word_near_literals(&mut self, lo: u64, span: u64, origin: u64) -> u64 {
        if self.literals.kinds & QUEUED != 0
            && lo == 0
            && let Some(byte) = self.literals.queue.pop()
        {
            if self.literals.queue.is_empty() {
                self.literals.kinds &= !QUEUED;
            }
            return byte.into();
        }
        if span == 255 && lo == 0 && self.holds_literal() {
            return self.next_text_byte() as u64;
        }
        if self.literals.kinds & INTEGERS != 0
            && let Some(value) = self.integer_literal()
            && (value as u64).wrapping_sub(lo) <= span
        {
            return value as u64;
        }
        self.word_outlined(self.integer_mix(span), lo, span, origin)
    }

    /// Whether the bytes or characters of the current collection are those of a literal.
    pub(super) fn holds_literal(&mut self) -> bool {
        self.budget < super::sizes::FULL_BUDGET && self.featured_bytes().is_some()
    }

    /// A featured literal of any type, as it may stand in binary data.
    pub(super) fn featured_bytes(&mut self) -> Option<Cow<'static, [u8]>> {
        if self.literals.kinds == 0 {
            return None;
        }
        let found = self.literals.found();
        let wanted = self.style.binary_literal();
        if wanted == BinaryLiteral::Bytes
            && let Some(Featured { rank, .. }) = self.featured(BYTES, found.bytes.len())
        {
            return Some(Cow::Borrowed(&found.bytes[rank]));
        }
        if wanted != BinaryLiteral::Integer
            && let Some(Featured { rank, .. }) = self.featured(STRINGS, found.strings.len())
        {
            return Some(Cow::Borrowed(found.strings[rank].as_bytes()));
        }
        let value = found.integers[self.featured(INTEGERS, found.integers.len())?.rank];
        let value = u64::try_from(value).ok().filter(|&value| value > 255)?;
        let len = (value.ilog2() as usize / 8 + 1).next_power_of_two();
        Some(Cow::Owned(if self.style.is_big_endian() {
            value.to_be_bytes()[8 - len..].to_vec()
        } else {
            value.to_le_bytes()[..len].to_vec()
        }))
    }

    pub(super) fn float_literal(&mut self, range: &FloatRange) -> Option<f64> {
        let list = &self.literals.found().floats;
        let (&value, varied) = self.literal(FLOATS, list, self.recent.visible.floats)?;
        let value = range.round(value);
        Some(match if varied { self.rng.below(3) } else { 3 } {
            0 => range.step(value, true),
            1 => range.step(value, false),
            2 => -value,
            _ => value,
        })
    }

    /// A string for the `nth` draw of its type, and whether it should stand among other text.
    pub(super) fn string_literal(&mut self, nth: u32) -> Option<(&'static str, bool)> {
        if self.literals.kinds & STRINGS == 0 {
            return None;
        }
        let list = &self.literals.found().strings;
        self.literal(STRINGS, list, nth).map(|(text, varied)| (text.as_str(), varied))
    }
}
