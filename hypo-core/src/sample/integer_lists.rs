//! The integers of a list, many at a time.
//!
//! They are the values that one draw after another gives. But what holds for the whole list is
//! decided once, outside the loop.

use super::integers::{NARROW, UNIFORM_MIX, uniform};
use super::{Repetition, Sampler};
use crate::util::rng::chain;

impl Sampler {
    /// Fills `words` as [`word`](Self::word) would, and chains them onto `hash`.
    #[inline]
    pub(crate) fn words(
        &mut self,
        (lo, span, origin): (u64, u64, u64),
        repetition: &mut Option<Box<Repetition>>,
        words: &mut [u64],
        mut hash: u64,
    ) -> u64 {
        let (count, mut i) = (words.len(), 0);
        if let Some(repetition) = repetition {
            while i < count {
                self.begin_element(repetition);
                words[i] = self.word(lo, span, origin);
                self.end_element(repetition);
                (hash, i) = (chain(hash, words[i]), i + 1);
            }
        } else if span < NARROW || self.may_take_literal(span) {
            while i < count {
                words[i] = self.word(lo, span, origin);
                (hash, i) = (chain(hash, words[i]), i + 1);
            }
        } else if self.mix_index(span) == UNIFORM_MIX {
            let mut rng = self.rng;
            while i < count {
                // Skips the number with which `word_of` picks a kind, so that both give the same values.
                rng.next();
                let word = uniform(rng.next(), lo, span);
                words[i] = word;
                (hash, i) = (chain(hash, word), i + 1);
            }
            self.rng = rng;
            self.recent.add_integers(words, span);
        } else {
            let mix = self.integer_mix(span);
            while i < count {
                let word = self.word_of(mix, lo, span, origin);
                self.recent.add_integer(word, span);
                words[i] = word;
                (hash, i) = (chain(hash, word), i + 1);
            }
        }
        hash
    }
}
