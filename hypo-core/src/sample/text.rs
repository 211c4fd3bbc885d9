//! Whole strings: letters of the example's alphabet, words, numerals, and copies of earlier strings.

use super::alphabet::other_case;
use super::large::TEXT_LENGTH;
use super::sizes::FULL_BUDGET;
use super::words::{GAPS, PAIRS};
use super::{Growth, Sampler, literals};
use crate::choice::{CharSet, Size};
use crate::util::rng::mix;

/// A growing string. Indexing a `Vec` is several calls in the debug profile, and a slice none.
#[derive(Default)]
pub(crate) struct Chars {
    pub(crate) slots: Box<[char]>,
    pub(super) len: usize,
}

impl Chars {
    #[inline(always)]
    pub(super) fn push(&mut self, c: char) {
        if self.len == self.slots.len() {
            self.grow();
        }
        self.slots[self.len] = c;
        self.len = self.len.wrapping_add(1);
    }

    /// Makes the string `count` longer, and gives the new slots to fill.
    #[inline(always)]
    pub(super) fn lengthen(&mut self, count: usize) -> &mut [char] {
        let start = self.len;
        self.len += count;
        if self.len > self.slots.len() {
            self.grow();
        }
        &mut self.slots[start..self.len]
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = std::mem::take(&mut self.slots).into_vec();
        slots.resize((self.len * 2).max(64), '\0');
        self.slots = slots.into();
    }

    pub(super) fn push_str(&mut self, text: &str) {
        let (bytes, mut i) = (text.as_bytes(), 0);
        while i < bytes.len() && bytes[i] < 0x80 {
            self.push(bytes[i] as char);
            i += 1;
        }
        if i < bytes.len() {
            text[i..].chars().for_each(|c| self.push(c));
        }
    }

    pub(super) fn as_slice(&self) -> &[char] {
        &self.slots[..self.len]
    }
}

/// Text that is handed out to a collection byte by byte, or character by character.
#[derive(Default)]
pub(super) struct TextBytes {
    bytes: Vec<u8>,
    at: usize,
}

/// How a string is put together.
#[derive(Clone, Copy)]
enum Form {
    Letters,
    /// Short runs from many classes of character.
    MixedClasses,
    /// Words and lines, with a few of the example's letters among them.
    Prose,
    /// Letters with words among them.
    Phrase,
    /// Brackets inside brackets.
    Nested,
    Value,
    Numeral,
    Numerals,
}
use Form::*;

/// The forms from which an example picks. A uniform example has only `Letters`.
const FORMS: [Form; 19] = [
    Letters,
    MixedClasses,
    MixedClasses,
    MixedClasses,
    MixedClasses,
    Prose,
    Prose,
    Phrase,
    Phrase,
    Nested,
    Value,
    Value,
    Value,
    Numeral,
    Numeral,
    Numeral,
    Numeral,
    Numerals,
    Numerals,
];

/// Nothing nests inside a string, so it may be this long even where the budget is spent.
const LEAST_BUDGET: usize = 8;

impl Sampler {
    /// Leaves a string of `set` and `size` in `self.text`, and gives its length.
    pub(crate) fn compose_text(&mut self, set: &CharSet, mut size: Size) -> usize {
        self.prepare_alphabet();
        self.recent.remember_text(&mut self.text);
        self.text.len = 0;
        let (mut budget, mut plain_len) = (LEAST_BUDGET, None);
        // The draws after a long string get the same random numbers whatever its length is.
        let mut after_long = None;
        if matches!(self.growth, Growth::Free) && size.min != size.max {
            if self.allowance.long_strings > 0
                && let Some(len) = self.long_length(size, self.budget)
            {
                size = Size::exactly(len);
                after_long = Some(self.rng);
                self.rng.state = mix(self.rng.state);
            } else if self.has_uniform_length(size) {
                plain_len = Some(self.uniform_length(size, TEXT_LENGTH));
            } else if let Some(len) = self.stated_length(size) {
                size = Size::exactly(len);
            }
            let share = if self.style.long_inner_text() { 4 * self.budget } else { self.budget };
            budget = share.clamp(LEAST_BUDGET, FULL_BUDGET);
        }
        let len = match plain_len {
            Some(len) => len,
            None if size.min == size.max => size.min,
            None => self.length(size, budget),
        };
        let is_made = (self.tested_text(size, self.budget) && self.keep_if_of(set))
            || self.literal_text(set, len)
            || self.reused_text(set);
        if !is_made && len > 0 {
            self.formed_text(set, len);
        }
        if self.text.len > size.max {
            self.text.len = size.max;
        } else if self.text.len < size.min {
            self.push_letters(set, size.min - self.text.len);
        }
        if let Some(rng) = after_long {
            self.rng = rng;
        }
        self.recent.visible.texts = self.recent.visible.texts.wrapping_add(1);
        self.recent.visible.length = self.text.len as u32 + 1;
        self.text.len
    }

    pub(super) fn push_letters(&mut self, set: &CharSet, count: usize) {
        if set.is_all() {
            return self.push_any_letters(count);
        }
        let mut left = count;
        while left > 0 {
            let c = self.letter_of(set);
            self.text.push(c);
            left = left.wrapping_sub(1);
        }
    }

    fn push_few_letters(&mut self, set: &CharSet) {
        let count = self.rng.pick(&[0, 0, 1, 1, 2, 4]);
        self.push_letters(set, count);
    }

    /// Whether the text so far is all of `set`. If not, it is dropped.
    fn keep_if_of(&mut self, set: &CharSet) -> bool {
        let fits = set.is_all() || self.text.as_slice().iter().all(|&c| set.contains(c));
        if !fits {
            self.text.len = 0;
        }
        fits
    }

    fn literal_text(&mut self, set: &CharSet, len: usize) -> bool {
        if self.literals.kinds == 0 {
            return false;
        }
        if self.literals.kinds & literals::INTEGERS != 0
            && let Some(value) = self.integer_literal_for_text()
        {
            self.text.push_str(&value.to_string());
            return self.keep_if_of(set);
        }
        let Some((literal, embedded)) = self.string_literal(self.recent.visible.texts) else {
            return false;
        };
        if embedded && self.rng.one_in(2) {
            self.push_few_letters(set);
        }
        self.text.push_str(literal);
        if embedded {
            self.push_few_letters(set);
            while self.text.len < len && !self.rng.one_in(3) {
                match self.string_literal(0) {
                    Some((literal, _)) => self.text.push_str(literal),
                    None => self.push_word(),
                }
                self.push_few_letters(set);
            }
        }
        self.keep_if_of(set)
    }

    /// An earlier string, as it is or slightly changed.
    fn reused_text(&mut self, set: &CharSet) -> bool {
        let quarters = self.style.reused_text_quarters();
        if self.recent.visible.texts == 0
            || self.style.seeks_distinct
            || self.rng.below(4) >= quarters
        {
            return false;
        }
        let mut text = self.recent.text(&mut self.rng).to_vec();
        let (at, fresh) = (self.rng.index(text.len()), self.letter_of(set));
        match self.rng.below(12) {
            0 => text.push(fresh),
            1 => text.insert(at, fresh),
            _ if text.is_empty() => {}
            2 => text[at] = fresh,
            3 => _ = text.remove(at),
            4 => text.truncate(at + 1),
            5 => _ = text.drain(..at),
            6 => text.iter_mut().for_each(|c| *c = other_case(*c)),
            7 => text.swap(at, at.saturating_sub(1)),
            _ => {}
        }
        text.into_iter().for_each(|c| self.text.push(c));
        self.keep_if_of(set)
    }

    fn formed_text(&mut self, set: &CharSet, len: usize) {
        // The strings of an example mostly share a form.
        let form = if self.recent.visible.texts > 0 && self.rng.one_in(3) {
            if self.rng.one_in(3) { Letters } else { self.rng.pick(&FORMS) }
        } else if self.style.is_uniform {
            Letters
        } else {
            FORMS[self.style.text_form(FORMS.len())]
        };
        match form {
            _ if self.style.seeks_distinct => return self.push_letters(set, len),
            Letters => return self.push_letters(set, len),
            MixedClasses => self.push_mixed_classes(len),
            Prose => self.push_prose(set, len),
            Nested => self.push_nested(set, len),
            Phrase => self.push_phrase(set, len),
            Value => self.push_value(),
            Numeral => self.push_numeral(),
            Numerals => self.push_numerals(),
        }
        if !self.keep_if_of(set) {
            self.push_letters(set, len);
        }
    }

    fn push_prose(&mut self, set: &CharSet, len: usize) {
        while self.text.len < len {
            if self.rng.one_in(2) || self.text.len > 0 {
                let gap = self.rng.pick(GAPS);
                self.text.push_str(gap);
            }
            let (mut left, capitals) = (self.rng.below(7), self.rng.pick(&[0, 0, 1, 1, 2, 7]));
            let mut i = 0;
            while left > 0 {
                if self.rng.one_in(6) {
                    self.push_letters(set, 1);
                } else {
                    let first = if i < capitals { b'A' } else { b'a' };
                    self.text.push((first + self.rng.below(26) as u8) as char);
                }
                (left, i) = (left - 1, i + 1);
            }
        }
    }

    fn push_nested(&mut self, set: &CharSet, len: usize) {
        let (open, close) = self.rng.pick(PAIRS);
        let depth = 1 + len / (open.len() + close.len());
        (0..depth).for_each(|_| self.text.push_str(open));
        if self.rng.one_in(2) {
            self.push_few_letters(set);
        } else {
            self.text.push('1');
        }
        (0..depth).for_each(|_| self.text.push_str(close));
    }

    fn push_phrase(&mut self, set: &CharSet, len: usize) {
        while self.text.len < len {
            self.push_few_letters(set);
            self.push_word();
            self.push_few_letters(set);
        }
    }

    /// The next byte for a list that spells out text. Each list starts a new text.
    pub(super) fn next_text_byte(&mut self) -> u8 {
        while !self.recent.visible.in_text || self.text_bytes.at == self.text_bytes.bytes.len() {
            self.refill_text_bytes();
        }
        self.text_bytes.at += 1;
        self.text_bytes.bytes[self.text_bytes.at - 1]
    }

    /// As [`next_text_byte`](Self::next_text_byte), for a collection of characters.
    pub(super) fn next_text_character(&mut self) -> char {
        let first = self.next_text_byte();
        let rest = &self.text_bytes.bytes[self.text_bytes.at - 1..];
        match rest.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
            Some(c) => {
                self.text_bytes.at += c.len_utf8() - 1;
                c
            }
            None => first.into(),
        }
    }

    fn refill_text_bytes(&mut self) {
        let (starting, length) = (!self.recent.visible.in_text, self.recent.visible.length);
        // A list starts with the featured literal. After that come the literal again, or other text.
        let literal = if starting || self.rng.one_in(2) { self.featured_bytes() } else { None };
        self.text_bytes.bytes.clear();
        if let Some(literal) = literal {
            self.text_bytes.bytes.extend_from_slice(&literal);
        } else {
            self.compose_text(&CharSet::all(), Size { min: 1, max: 8 });
            for &c in self.text.as_slice() {
                match c {
                    '\0'..='\x7f' => self.text_bytes.bytes.push(c as u8),
                    _ => self
                        .text_bytes
                        .bytes
                        .extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
                }
            }
        }
        self.text_bytes.at = 0;
        (self.recent.visible.in_text, self.recent.visible.length) = (true, length);
    }
}
