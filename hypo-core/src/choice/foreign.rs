//! The choices of a *foreign* value, which proptest or quickcheck generates and shrinks. They are a
//! seed, and the *steps* by which that library has simplified the seed's value: step `n` means
//! "take the `n`th simplification that the library offers".
//!
//! They fill one span: the seed, a header, and the steps packed into 128-bit words. More steps make
//! a value simpler although they take more choices, so [`Record::compare`] has a special case for
//! these spans.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Choice, Label, Record, SpanKind, Token};

/// The span of a foreign value. No other label has this id, since UTF-8 has no byte 0xff.
pub(crate) const LABEL: Label = Label { kind: SpanKind::Group, id: u32::MAX };

/// The span of the numbers that a generator for `rand` took. They are ordinary choices.
pub(crate) const NUMBERS: Label = Label { kind: SpanKind::Group, id: u32::MAX - 1 };

/// Gives the header and the words that store `steps`. Each step is stored plus one, in LEB128, so
/// that zero bytes can be padding.
pub(crate) fn pack(seed: u64, steps: &[u32]) -> Vec<i128> {
    let mut bytes = Vec::with_capacity(steps.len() + 16);
    for &step in steps {
        let mut rest = u64::from(step) + 1;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
    let count = bytes.len().div_ceil(16);
    bytes.resize(count * 16, 0);
    let words = bytes.as_chunks().0.iter().map(|&word| i128::from_le_bytes(word));
    [header(seed, count as u32)].into_iter().chain(words).collect()
}

/// The number of words, and a hash of the seed. Steps mean nothing once a mutation has changed the
/// seed, and the hash shows when that has happened.
fn header(seed: u64, words: u32) -> i128 {
    if words == 0 { 0 } else { i128::from(words) << 32 | i128::from((seed ^ seed >> 32) as u32) }
}

/// How many words follow `given`, if that is a header for `seed`.
pub(crate) fn word_count(seed: u64, given: i128) -> Option<u32> {
    u32::try_from(given >> 32).ok().filter(|&words| header(seed, words) == given)
}

/// The steps in `words`.
pub(crate) fn unpack(words: &[i128]) -> Vec<u32> {
    let (mut steps, mut step, mut shift) = (Vec::new(), 0_u32, 0);
    for byte in words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0) {
        step |= u32::from(byte & 0x7f).unbounded_shl(shift);
        shift += 7;
        if byte < 0x80 {
            steps.push(step.wrapping_sub(1));
            (step, shift) = (0, 0);
        }
    }
    steps
}

/// A foreign value in a record.
pub(crate) struct Foreign {
    pub(crate) seed: u64,
    pub(crate) steps: Vec<u32>,
    /// Where the header and the words are among the tokens.
    pub(crate) packed: Range<usize>,
    /// The seed's index among the choices.
    slot: usize,
}

impl Record {
    /// The values of other libraries, in the order drawn.
    pub(crate) fn foreign(&self) -> Vec<Foreign> {
        let tokens: &[Token] = &self.tokens;
        let (mut found, mut at, mut slot, len) = (Vec::new(), 0, 0, tokens.len());
        while at < len {
            match tokens[at] {
                Token::Choice(_) => slot += 1,
                Token::Open(Label { id: u32::MAX, kind: SpanKind::Group }) => {
                    let ints = tokens[at + 1..].iter().map_while(|token| match token {
                        Token::Choice(Choice::Int(value)) => Some(*value),
                        _ => None,
                    });
                    if let [seed, _header, ref words @ ..] = ints.collect::<Vec<_>>()[..] {
                        let packed = at + 2..at + 3 + words.len();
                        found.push(Foreign {
                            seed: seed as u64,
                            steps: unpack(words),
                            packed,
                            slot,
                        });
                    }
                }
                _ => {}
            }
            at += 1;
        }
        found
    }

    /// Whether this has more choices than `other`, not counting those that hold steps.
    pub(crate) fn is_longer_than(&self, other: &Self) -> bool {
        let len = |record: &Self| {
            let words = record.foreign().into_iter().map(|value| value.packed.len() - 1);
            record.ranks.len() - words.sum::<usize>()
        };
        self.ranks.len() > other.ranks.len() && len(self) > len(other)
    }
}

/// [`Record::compare`], if either record has a foreign value.
///
/// Of two foreign values, the one whose steps extend the other's is simpler. If neither extends the
/// other, nothing is known about them and they tie, so that the shrinker does not trade one for the
/// other.
pub(super) fn compare(a: &Record, b: &Record) -> Option<Ordering> {
    let (of_a, of_b) = (a.foreign(), b.foreign());
    if of_a.is_empty() && of_b.is_empty() {
        return None;
    }
    let ((ranks_a, seeds_a), (ranks_b, seeds_b)) =
        (without_steps(a, &of_a), without_steps(b, &of_b));
    if ranks_a.len() != ranks_b.len() {
        return Some(ranks_a.len().cmp(&ranks_b.len()));
    }
    let shared = ranks_a.iter().zip(&ranks_b).take_while(|(a, b)| a == b).count();
    let aligned = seeds_a.iter().zip(&seeds_b).take_while(|&(a, b)| a == b && *a <= shared).count();
    let differ = |(a, b): &(&Foreign, &Foreign)| a.seed != b.seed || a.steps != b.steps;
    Some(match of_a.iter().zip(&of_b).take(aligned).find(differ) {
        Some((a, b)) if a.seed == b.seed && a.steps.starts_with(&b.steps) => Ordering::Less,
        Some((a, b)) if a.seed == b.seed && b.steps.starts_with(&a.steps) => Ordering::Greater,
        Some(_) => Ordering::Equal,
        None => ranks_a.cmp(&ranks_b),
    })
}

/// The ranks of all choices but the words of `values`, and the place of each seed among them.
fn without_steps(record: &Record, values: &[Foreign]) -> (Vec<u128>, Vec<usize>) {
    let (mut ranks, mut seeds, mut from) = (Vec::new(), Vec::new(), 0);
    for value in values {
        ranks.extend_from_slice(&record.ranks[from..value.slot + 2]);
        seeds.push(ranks.len() - 2);
        from = value.slot + 1 + value.packed.len();
    }
    ranks.extend_from_slice(&record.ranks[from..]);
    (ranks, seeds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_of_any_size_are_read_back() {
        let steps = [0, 126, 127, 128, 16_383, 1 << 21, u32::MAX - 1].repeat(3);
        for len in 0..=steps.len() {
            let packed = pack(u64::MAX - 5, &steps[..len]);
            assert_eq!(word_count(u64::MAX - 5, packed[0]), Some(packed.len() as u32 - 1));
            assert_eq!(word_count(7, packed[0]).is_some(), len == 0);
            assert_eq!(unpack(&packed[1..]), steps[..len]);
        }
    }
}
