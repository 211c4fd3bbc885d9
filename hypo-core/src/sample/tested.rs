//! Starting from the strings of the package's own tests.
//!
//! Random text seldom gets past a parser's first checks, but tests are full of text that does. Each
//! of their strings is tried as it is, and after an edit or two: most bugs are near valid input.

use std::ops::Range;

use super::alphabet::{member, other_case};
use super::sizes::FULL_BUDGET;
use super::unicode::{ODD_SPACES, SPACES};
use super::words::DELIMITERS;
use super::{Growth, Sampler, literals};
use crate::choice::{CharSet, Size};

/// Fewer strings than this get a smaller share of the examples.
const FEW: usize = 16;

/// A prime above the number of strings, so that its multiples reach them all.
const STRIDE: u64 = 7919;

/// One of the strings of the tests.
struct Pick {
    at: usize,
    /// Whether it has its turn to be tried unedited.
    is_sweep: bool,
}

/// What an edit puts in the place of a part of the text, or inserts.
#[derive(Clone, Copy)]
enum TextEdit {
    Delete,
    /// Deletes all the rest.
    Truncate,
    /// A number for a number, white space for white space, and so on.
    Substitute,
    Letter,
    Word,
    /// A word, a number or a sign from this string or from another.
    OwnToken,
    OtherToken,
    OtherString,
}
use TextEdit::*;

#[rustfmt::skip]
const EDITS: [TextEdit; 16] = [
    Delete, Delete, Truncate, Substitute, Substitute, Substitute, Substitute, Substitute, Letter,
    Letter, Word, Word, OwnToken, OwnToken, OtherToken, OtherString,
];

impl Sampler {
    /// Perhaps leaves a string from the tests in `self.text`. `budget` is the one outside the string.
    pub(super) fn tested_text(&mut self, size: Size, budget: usize) -> bool {
        match self.pick_tested(size, budget, false) {
            Some(pick) => self.push_edited(pick, size, budget, false),
            None => false,
        }
    }

    /// The string to start from, if this draw is to have one.
    fn pick_tested(&mut self, size: Size, budget: usize, as_bytes: bool) -> Option<Pick> {
        // Uniform text is the least likely to get into a parser, so it gives way unless its size is stated.
        let stays_uniform = self.style.is_uniform && (as_bytes || size.is_bounded());
        let has_other_aim = stays_uniform || self.style.is_small || self.style.seeks_distinct;
        if self.literals.available == 0 || has_other_aim || self.is_in_first_sweeps(as_bytes) {
            return None;
        }
        let all = &self.literals.found().tested[..];
        let (count, turn) = (all.len() as u64, self.index / 6);
        let is_sweep = self.index.is_multiple_of(6) && turn <= count;
        let eighths = if all.len() < FEW { 1 } else { 4 };
        if count == 0
            || !matches!(self.growth, Growth::Free)
            || !(is_sweep || self.style.tested_strings(8) < eighths)
            || (budget < FULL_BUDGET && self.rng.one_in(2))
        {
            return None;
        }
        let at = if is_sweep {
            // Strings that are needed together tend to be written together.
            self.literals.tested_draws += 1;
            (self.plan.seed % count + turn * STRIDE + self.literals.tested_draws) % count
        } else {
            // A plain word or a sentence is more often a key or a message than an input.
            let is_plain = |byte: &u8| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'_');
            let mut picks = (0..4).map(|_| self.rng.below(count));
            let structured = picks.find(|&at| !all[at as usize].iter().all(is_plain));
            structured.unwrap_or_else(|| self.rng.below(count))
        };
        Some(Pick { at: at as usize, is_sweep })
    }

    /// Leaves that string in `self.text`, perhaps edited, unless it does not fit `size`. If
    /// `as_bytes`, each character stands for a byte.
    fn push_edited(&mut self, pick: Pick, size: Size, budget: usize, as_bytes: bool) -> bool {
        let all = &self.literals.found().tested[..];
        let original = &all[pick.at][..];
        // The strings of a collection share one budget.
        if original.len() <= size.max.min(16 + 4 * budget) && self.push_tested(original, as_bytes) {
            let edits = if pick.is_sweep { 0 } else { self.rng.pick(&[1, 1, 1, 2]) };
            (0..edits).for_each(|_| self.edit(all, as_bytes));
            if (size.min..=size.max).contains(&self.text.len) {
                return true;
            }
        }
        self.text.len = 0;
        false
    }

    fn push_tested(&mut self, bytes: &[u8], as_bytes: bool) -> bool {
        match str::from_utf8(bytes) {
            _ if as_bytes => bytes.iter().for_each(|&byte| self.text.push(byte.into())),
            Ok(text) => self.text.push_str(text),
            Err(_) => return false,
        }
        true
    }

    /// Replaces a part of the text, which may be empty, with something else, which may be nothing.
    fn edit(&mut self, all: &[Vec<u8>], as_bytes: bool) {
        let len = self.text.len;
        let (at, token) = (self.rng.index(len + 1), self.token(0..len));
        let edit = self.rng.pick(&EDITS);
        let old = match (edit, self.rng.below(8)) {
            (Truncate, _) => at..len,
            (Delete | Substitute, 0..=5) => token,
            (Delete | Substitute, _) | (_, 0) => at..len.min(at + 1),
            (_, 1) => at..at,
            (_, 2) => 0..0,
            (_, 3) => len..len,
            (_, 4 | 5) => token.start..token.start,
            _ => token,
        };
        // The replacement is made at the end of the text, and then moved.
        match edit {
            Delete | Truncate => {}
            Substitute => self.push_alike(old.clone()),
            Letter if as_bytes => {
                let byte = self.word_outlined(self.integer_mix(256), 0, 256, 0);
                self.text.push((byte as u8).into());
            }
            Letter => self.push_letters(&CharSet::all(), 1),
            Word => self.push_word(),
            OwnToken => self.token(0..len).for_each(|at| self.text.push(self.text.slots[at])),
            OtherToken | OtherString => {
                let other = &all[self.rng.index(all.len())];
                self.push_tested(other, as_bytes);
                if let OtherToken = edit {
                    let part = self.token(len..self.text.len);
                    self.text.slots.copy_within(part.clone(), len);
                    self.text.len = len + part.len();
                }
            }
        }
        let new = self.text.len - len;
        self.text.slots[old.start..self.text.len].rotate_right(new);
        self.text.slots.copy_within(old.end + new..self.text.len, old.start + new);
        self.text.len -= old.len();
    }

    /// Appends something of the same kind as the text at `old`, so that the whole may stay valid.
    fn push_alike(&mut self, old: Range<usize>) {
        match self.text.as_slice().get(old.start) {
            Some('0'..='9') if self.rng.one_in(2) => self.push_digits(),
            Some('0'..='9') => self.push_numeral(),
            Some(c) if c.is_ascii_alphabetic() => match self.rng.below(4) {
                0 => old.for_each(|at| self.text.push(other_case(self.text.slots[at]))),
                1 => self.push_value(),
                _ => self.push_letters(&CharSet::all(), old.len()),
            },
            Some(c) if c.is_ascii_whitespace() => {
                let class = self.rng.pick(&[SPACES, ODD_SPACES]);
                self.text.push(member(class, self.rng.next()));
            }
            _ => self.text.push_str(self.rng.pick(DELIMITERS)),
        }
    }

    /// A word, a number or a single other character of the text, from `within` that range.
    fn token(&mut self, within: Range<usize>) -> Range<usize> {
        if within.is_empty() {
            return within;
        }
        let is_of_word = |at: usize| self.text.slots[at].is_ascii_alphanumeric();
        let mut start = within.start + self.rng.index(within.len());
        let mut end = start + 1;
        if is_of_word(start) {
            while start > within.start && is_of_word(start - 1) {
                start -= 1;
            }
            while end < within.end && is_of_word(end) {
                end += 1;
            }
        }
        start..end
    }

    /// A list that has just begun turns out to hold bytes. Gives the length that it should have
    /// instead, if it is to be long or a string from the tests.
    pub(crate) fn begin_bytes(&mut self, size: Size, budget: usize) -> Option<usize> {
        let mut bytes = if self.allowance.long_strings > 0 {
            let len = self.long_length(size, budget)?;
            self.long_bytes(len)
        } else if self.literals.available != 0 && !self.style.is_uniform {
            self.tested_bytes(size, budget)?
        } else {
            return None;
        };
        bytes.reverse();
        self.literals.kinds |= if bytes.is_empty() { 0 } else { literals::QUEUED };
        self.literals.queue = bytes;
        Some(self.literals.queue.len())
    }

    fn tested_bytes(&mut self, size: Size, budget: usize) -> Option<Vec<u8>> {
        let pick = self.pick_tested(size, budget, true)?;
        self.prepare_alphabet();
        // The text may be that of an earlier string, which later ones can repeat.
        let last = std::mem::take(&mut self.text);
        let fits = self.push_edited(pick, size, budget, true);
        let text = std::mem::replace(&mut self.text, last);
        fits.then(|| text.as_slice().iter().map(|&c| c as u8).collect())
    }
}
