//! Edits of a recorded example, which give the tokens of a new input.

use std::ops::Range;

use super::{Choice, SpanTree, Token};
use crate::util::sorting;

/// A recorded example with edits pending. Positions always refer to the unedited example, so edits
/// can be made in any order.
#[derive(Clone)]
pub(crate) struct Draft<'a> {
    base: &'a SpanTree,
    tokens: Vec<Token>,
    /// Each edit: a range of `tokens`, and the range of `added` that takes its place.
    splices: Vec<(Range<usize>, Range<usize>)>,
    added: Vec<Token>,
}

impl<'a> Draft<'a> {
    pub(crate) fn of(base: &'a SpanTree) -> Self {
        Self { base, tokens: base.record.tokens.clone(), splices: Vec::new(), added: Vec::new() }
    }

    pub(crate) fn set(&mut self, slot: usize, choice: Choice) -> &mut Self {
        self.tokens[self.base.slots[slot].token] = Token::Choice(choice);
        self
    }

    /// Sets a choice by its place in the order of simplicity, so that it suits whatever range the
    /// draw has on replay. Rank 0 is the simplest value.
    pub(crate) fn set_rank(&mut self, slot: usize, rank: u64) -> &mut Self {
        self.tokens[self.base.slots[slot].token] = Token::Rank(rank);
        self
    }

    pub(crate) fn remove(&mut self, tokens: Range<usize>) -> &mut Self {
        self.splices.push((tokens, self.added.len()..self.added.len()));
        self
    }

    /// Replaces `tokens`. If two replacements overlap, the one that starts later is dropped.
    pub(crate) fn replace(&mut self, tokens: Range<usize>, with: &[Token]) -> &mut Self {
        self.remove(tokens).append(with)
    }

    /// Adds to what the last replacement puts in.
    pub(crate) fn append(&mut self, tokens: &[Token]) -> &mut Self {
        self.added.extend_from_slice(tokens);
        if let Some((_, added)) = self.splices.last_mut() {
            added.end = self.added.len();
        }
        self
    }

    /// Puts the tokens `from`, with the values that have been set so far, in the place of `tokens`.
    pub(crate) fn copy(&mut self, tokens: &Range<usize>, from: &Range<usize>) -> &mut Self {
        self.splices.push((tokens.clone(), self.added.len()..self.added.len() + from.len()));
        self.added.extend_from_slice(&self.tokens[from.clone()]);
        self
    }

    pub(crate) fn swap(&mut self, a: &Range<usize>, b: &Range<usize>) -> &mut Self {
        self.copy(a, b).copy(b, a)
    }

    /// Moves `tokens` to just before the token `to`.
    pub(crate) fn shift(&mut self, tokens: Range<usize>, to: usize) -> &mut Self {
        self.copy(&(to..to), &tokens).remove(tokens)
    }

    /// The most tokens that the input can have.
    pub(crate) fn max_len(&self) -> usize {
        self.tokens.len() + self.added.len()
    }

    /// Applies the edits, and gives the tokens of the new input. This leaves the draft empty.
    pub(crate) fn finish(&mut self) -> Vec<Token> {
        if self.splices.is_empty() {
            return std::mem::take(&mut self.tokens);
        }
        if self.splices.len() > 1 {
            sorting::sort_by_key(&mut self.splices, |(range, _)| (range.start, range.end));
        }
        let (mut tokens, mut at) = (Vec::with_capacity(self.max_len()), 0);
        let source = std::mem::take(&mut self.tokens);
        for (range, added) in self.splices.drain(..) {
            if range.start >= at {
                tokens.extend_from_slice(&source[at..range.start]);
                tokens.extend_from_slice(&self.added[added]);
                at = range.end;
            }
        }
        tokens.extend_from_slice(&source[at..]);
        tokens
    }
}
