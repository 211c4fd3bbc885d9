//! Finds one side of a comparison in the input, and tries the other side in its place.

use std::time::Duration;

use super::coverage::{ByteCompare, Compare};
use super::evaluator::{Evaluator, Halt, Mode};
use crate::choice::{Choice, Constraint, Draft, SpanTree, Token};
use crate::phases::mutate::MOST_TOKENS;
use crate::phases::mutate::words::{element, letters};
use crate::util::rng::Rng;

/// The most places that are tried for one side of one comparison.
const PLACES: usize = 8;

/// The low `bits` of `number` as a signed number.
pub(super) fn signed(number: u64, bits: u8) -> i64 {
    (number as i64) << (64 - bits) >> (64 - bits)
}

/// Substitutions into one example.
pub(super) struct Substitution<'s, 'l, 'a> {
    evaluator: &'s mut Evaluator<'l, 'a>,
    example: &'s SpanTree,
    rng: &'s mut Rng,
    /// When its time is up.
    until: Duration,
    /// The example's bytes and characters, in a row.
    text: Vec<u8>,
    /// For each byte of `text`, the index of its value.
    origins: Vec<usize>,
}

impl<'s, 'l, 'a> Substitution<'s, 'l, 'a> {
    pub(super) fn new(
        evaluator: &'s mut Evaluator<'l, 'a>,
        example: &'s SpanTree,
        rng: &'s mut Rng,
        until: Duration,
    ) -> Self {
        let (mut text, mut origins) = (Vec::new(), Vec::new());
        for (index, &slot) in example.values.iter().enumerate() {
            match example.choice(slot) {
                Choice::Char(c) => text.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                Choice::Int(byte) if example.constraint(slot).is_byte() => text.push(byte as u8),
                _ => {}
            }
            origins.resize(text.len(), index);
        }
        Self { evaluator, example, rng, until, text, origins }
    }

    pub(super) fn has_time(&self) -> bool {
        self.evaluator.pace.now < self.until
    }

    fn run(&mut self, draft: &mut Draft<'_>) -> Result<(), Halt> {
        if self.has_time() {
            self.evaluator.run(&draft.finish(), Mode::Traced)?;
        }
        Ok(())
    }

    /// At most [`PLACES`] of `places`, picked at random.
    fn sample<T>(&mut self, places: impl Iterator<Item = T>) -> Vec<T> {
        let mut places: Vec<T> = places.collect();
        while places.len() > PLACES {
            places.swap_remove(self.rng.index(places.len()));
        }
        places
    }

    pub(super) fn strings(&mut self, compare: &ByteCompare) -> Result<(), Halt> {
        self.bytes(compare.a(), compare.b())?;
        self.bytes(compare.b(), compare.a())
    }

    pub(super) fn numbers(&mut self, &Compare { a, b, bits, .. }: &Compare) -> Result<(), Halt> {
        for (old, new) in [(b, a), (a, b)] {
            self.value(old, new, bits)?;
            self.length(old, new)?;
            // A number read from three bytes, or from two, is compared at a greater width.
            let needed = (71 - (old | new).leading_zeros() as usize) / 8;
            for len in (needed.max(2)..=usize::from(bits / 8))
                .filter(|&len| len == needed || len.is_power_of_two())
            {
                self.bytes(&old.to_le_bytes()[..len], &new.to_le_bytes()[..len])?;
                self.bytes(&old.to_be_bytes()[8 - len..], &new.to_be_bytes()[8 - len..])?;
            }
            self.bytes(
                signed(old, bits).to_string().as_bytes(),
                signed(new, bits).to_string().as_bytes(),
            )?;
        }
        Ok(())
    }

    /// The comparison may be `<` or `>`, so the numbers on each side of `new` are tried too.
    fn value(&mut self, old: u64, new: u64, bits: u8) -> Result<(), Halt> {
        let mask = u64::MAX >> (64 - bits);
        for new in [new, new.wrapping_add(1) & mask, new.wrapping_sub(1) & mask] {
            let example = self.example;
            let swapped = |&slot: &usize| Some((slot, with_number(example, slot, old, new, bits)?));
            for (slot, choice) in self.sample(example.values.iter().filter_map(swapped)) {
                self.run(Draft::of(example).set(slot, choice))?;
            }
        }
        Ok(())
    }

    fn bytes(&mut self, old: &[u8], new: &[u8]) -> Result<(), Halt> {
        let starts: Vec<usize> =
            (0..self.text.len()).filter(|&at| self.text[at..].starts_with(old)).collect();
        for start in self.sample(starts.into_iter()) {
            let values =
                &self.example.values[self.origins[start]..=self.origins[start + old.len() - 1]];
            if let Some(choices) = letters(self.example.constraint(values[0]), new) {
                self.overwrite(values, &choices)?;
            }
        }
        Ok(())
    }

    /// Writes `choices` over the values at `old`. If they are the elements of a list, it grows or
    /// shrinks to fit.
    fn overwrite(&mut self, old: &[usize], choices: &[Choice]) -> Result<(), Halt> {
        let (example, mut draft) = (self.example, Draft::of(self.example));
        for (index, &slot) in old.iter().enumerate() {
            match (choices.get(index), example.element_of(slot)) {
                (Some(&choice), _) => _ = draft.set(slot, choice),
                (None, Some(element)) => _ = draft.remove(element),
                (None, None) => {}
            }
        }
        if let Some(last) = old.last().and_then(|&last| example.element_of(last)) {
            for &choice in choices.iter().skip(old.len()) {
                draft.replace(last.end..last.end, &element(Token::Choice(choice)));
            }
        }
        self.run(&mut draft)
    }

    /// Grows or cuts a list whose length, in elements or in bytes of UTF-8, is `old`.
    fn length(&mut self, old: u64, new: u64) -> Result<(), Halt> {
        let example = self.example;
        let has_old_length = |&list: &usize| {
            let slots = &example.nodes[list].slots;
            let before = |end| self.origins.partition_point(|&at| example.values[at] < end);
            let bytes = before(slots.end) - before(slots.start);
            new < MOST_TOKENS as u64
                && [example.children(list).len(), bytes].contains(&(old as usize))
        };
        let lists: Vec<_> = example.lists.iter().copied().filter(has_old_length).collect();
        for list in self.sample(lists.into_iter()) {
            let bounds = example.element_bounds(list);
            let (old_len, simplest) = (bounds.len() - 1, element(Token::Rank(0)));
            let end = bounds[old_len];
            let last = old_len.checked_sub(1).map(|last| example.tokens(&(bounds[last]..end)));
            for new in [new, new + 1] {
                let len = (old_len + new as usize).saturating_sub(old as usize);
                let (element, more) = (last.unwrap_or(&simplest), len.saturating_sub(old_len));
                if example.record.tokens.len() + more * element.len() <= MOST_TOKENS {
                    let cut = bounds[len.min(old_len)]..end;
                    self.run(Draft::of(example).replace(cut, &element.repeat(more)))?;
                }
            }
        }
        Ok(())
    }
}

/// What the value at `slot` must be for the code to see `new`, if it sees `old` now.
fn with_number(example: &SpanTree, slot: usize, old: u64, new: u64, bits: u8) -> Option<Choice> {
    let mask = u64::MAX >> (64 - bits);
    let choice = match (example.choice(slot), example.constraint(slot)) {
        (Choice::Int(own), Constraint::Int(range)) if own as u64 & mask == old => {
            let keeping_high_bits = own & !i128::from(mask) | i128::from(new);
            let readings = [keeping_high_bits, new.into(), signed(new, bits).into()];
            Choice::Int(readings.into_iter().find(|&reading| range.contains(reading))?)
        }
        (Choice::Char(own), Constraint::Char(set)) if u64::from(own) == old => {
            Choice::Char(char::from_u32(new.try_into().ok()?).filter(|&c| set.contains(c))?)
        }
        (Choice::Float(own), _) => Choice::Float(match f64::from_bits(own) {
            _ if bits == 64 && own == old => new,
            own if bits == 32 && u64::from((own as f32).to_bits()) == old => {
                f64::from(f32::from_bits(new as u32)).to_bits()
            }
            own if own as i64 == signed(old, bits) => (signed(new, bits) as f64).to_bits(),
            _ => return None,
        }),
        _ => return None,
    };
    (choice != example.choice(slot)).then_some(choice)
}
