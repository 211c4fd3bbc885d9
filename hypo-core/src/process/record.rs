//! Keeps the running input in shared memory, where it outlives the process.
//!
//! The first word of a record is its length in words, which is 0 while it is being written.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::isolate::SavedInput;
use crate::choice::{Choice, Label, SpanKind, Token};
use crate::exec::Input;
use crate::util::wire::Wire;

/// Stands for a token that fits no word.
const LARGE: u64 = 0;

/// Writes records, and keeps the space that this takes from one to the next.
#[derive(Default)]
pub(crate) struct InputRecord {
    large: Vec<Token>,
    bytes: Vec<u8>,
}

impl InputRecord {
    /// Writes the number of tokens, a word for each, and then all else as bytes.
    ///
    /// If `words` are too few, the record is left empty, and the error is how many it may take.
    pub(crate) fn write(&mut self, words: &[AtomicU64], input: Input<'_>) -> Result<(), usize> {
        let count = input.tokens.len();
        let Some(packed) = words.get(2..2 + count) else {
            clear(words);
            return Err(count + 64);
        };
        words[0].store(0, Relaxed);
        words[1].store(count as u64, Relaxed);
        self.large.clear();
        let mut at = 0;
        while at < count {
            let word = pack(&input.tokens[at]);
            packed[at].store(word, Relaxed);
            if word == LARGE {
                self.large.push(input.tokens[at]);
            }
            at += 1;
        }
        self.bytes.clear();
        let rest = SavedInput::from(Input { tokens: &self.large, ..input });
        rest.put(&mut self.bytes).expect("a vector takes any bytes");
        finish(words, 2 + count, &self.bytes)
    }

    /// The input that was written last, unless that was cut short.
    pub(crate) fn read(words: &[AtomicU64]) -> Option<SavedInput> {
        let words = load(words)?;
        let (&count, words) = words.split_first()?;
        let (packed, rest) = words.split_at_checked(count as usize)?;
        let rest: SavedInput = decode(rest)?;
        let mut large = rest.input().tokens.iter().copied();
        let tokens = packed.iter().map(|&word| unpack(word).or_else(|| large.next()));
        Some(Input { tokens: &tokens.collect::<Option<Vec<_>>>()?, ..rest.input() }.into())
    }
}

/// Empties a record.
fn clear(words: &[AtomicU64]) {
    words.iter().take(1).for_each(|len| len.store(0, Relaxed));
}

/// Writes a record of `bytes` alone. The error is as for [`InputRecord::write`].
pub(super) fn write_bytes(words: &[AtomicU64], bytes: &[u8]) -> Result<(), usize> {
    clear(words);
    finish(words, 1, bytes)
}

/// The value whose bytes [`write_bytes`] was given.
pub(super) fn read_value<T: Wire>(words: &[AtomicU64]) -> Option<T> {
    decode(&load(words)?)
}

/// Writes `bytes` from the word at `start` on, and then the length of the record.
fn finish(words: &[AtomicU64], start: usize, bytes: &[u8]) -> Result<(), usize> {
    let len = start + bytes.len().div_ceil(8);
    for (word, bytes) in words.get(start..len).ok_or(len)?.iter().zip(bytes.chunks(8)) {
        let mut padded = [0; 8];
        padded[..bytes.len()].copy_from_slice(bytes);
        word.store(u64::from_ne_bytes(padded), Relaxed);
    }
    words[0].store(len as u64, Release);
    Ok(())
}

/// The words of a record after its length.
fn load(words: &[AtomicU64]) -> Option<Vec<u64>> {
    let words = words.get(1..words.first()?.load(Acquire) as usize)?;
    Some(words.iter().map(|word| word.load(Relaxed)).collect())
}

fn decode<T: Wire>(words: &[u64]) -> Option<T> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
    T::get(&mut &bytes[..]).ok()
}

/// A tag in the low three bits, and a value above them. Every run pays for this, and [`Wire`] takes
/// many times as long.
#[inline]
fn pack(token: &Token) -> u64 {
    match *token {
        Token::Close => 1,
        Token::Open(Label { kind, id }) => 2 | (kind as u64) << 3 | u64::from(id) << 8,
        Token::Choice(Choice::Bool(value)) => 3 | u64::from(value) << 3,
        Token::Choice(Choice::Char(c)) => 4 | u64::from(c) << 3,
        Token::Choice(Choice::Int(n)) if n.unsigned_abs() < 1 << 60 => 5 | (n as u64) << 3,
        _ => LARGE,
    }
}

fn unpack(word: u64) -> Option<Token> {
    use SpanKind::*;
    Some(match word & 7 {
        1 => Token::Close,
        2 => {
            let mut kinds = [Section, List, Element, Branch, Group].into_iter();
            let kind = kinds.find(|&kind| kind as u8 == word as u8 >> 3)?;
            Token::Open(Label { kind, id: (word >> 8) as u32 })
        }
        3 => Token::Choice(Choice::Bool(word >> 3 == 1)),
        4 => Token::Choice(Choice::Char(char::from_u32((word >> 3) as u32)?)),
        5 => Token::Choice(Choice::Int((word as i64 >> 3).into())),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sample::Plan;

    #[test]
    fn an_input_is_read_whole_or_not_at_all() {
        let choices = [
            Choice::Bool(true),
            Choice::Char('\u{10ffff}'),
            Choice::Int(i128::MIN + 5),
            Choice::Int(-1),
            Choice::Int((1 << 60) - 1),
            Choice::Int(1 << 60),
            Choice::Name("rule"),
            Choice::Float(u64::MAX),
        ];
        let mut tokens = vec![
            Token::Open(Label { kind: SpanKind::Group, id: u32::MAX }),
            Token::Rank(9),
            Token::Close,
        ];
        tokens.extend(choices.map(Token::Choice));

        let input = Input { tokens: &tokens, ..Input::random(Plan { seed: 3, index: 4 }) };
        let words = [const { AtomicU64::new(1) }; 100];
        for len in (0..=words.len()).rev() {
            let is_written = InputRecord::default().write(&words[..len], input).is_ok();
            let saved = InputRecord::read(&words[..len]);
            assert_eq!(saved.as_ref().map(SavedInput::input), is_written.then_some(input));
            assert!(is_written || len < 50);
        }
    }
}
