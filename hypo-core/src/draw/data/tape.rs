//! Reads the tokens of an input, keeping the draws aligned with its spans.

use crate::choice::Token;

#[derive(Default)]
pub(crate) struct Tape {
    tokens: Box<[Token]>,
    len: usize,
    at: usize,
    /// How many of the input's spans have been entered without the example opening a span of its
    /// own, since the last span that both have.
    stray: usize,
    /// One entry for each span that the example has open. If the input has a span at that place
    /// too, it holds the `stray` to restore when the span closes.
    frames: Vec<Option<usize>>,
    /// Whether every draw so far got its value from the input, unchanged, with none left over.
    pub(crate) exact: bool,
    /// See [`Input::strict`](super::Input::strict).
    pub(crate) strict: bool,
}

impl Tape {
    pub(crate) fn load(&mut self, tokens: &[Token], strict: bool) {
        (self.tokens, self.strict) = (tokens.into(), strict);
        (self.len, self.at, self.stray, self.exact) = (tokens.len(), 0, 0, true);
        self.frames.clear();
    }

    /// Goes back to the first token.
    pub(crate) fn rewind(&mut self) {
        (self.at, self.stray) = (0, 0);
        self.frames.clear();
    }

    /// The next choice or rank of the current span.
    pub(crate) fn next(&mut self) -> Option<Token> {
        while self.at < self.len {
            match self.tokens[self.at] {
                Token::Open(_) => self.stray += 1,
                Token::Close if self.stray > 0 => self.stray -= 1,
                Token::Close => break,
                token => {
                    self.at += 1;
                    return Some(token);
                }
            }
            self.at += 1;
        }
        self.exact = false;
        None
    }

    /// The next token, which stays unread.
    pub(crate) fn peek(&self) -> Option<Token> {
        self.tokens.get(self.at).copied()
    }

    /// Whether the current span has no tokens left.
    pub(crate) fn is_spent(&self) -> bool {
        self.at == self.len || matches!(self.tokens[self.at], Token::Close)
    }

    pub(crate) fn has_open_span(&self) -> bool {
        !self.frames.is_empty()
    }

    pub(crate) fn open(&mut self) {
        while self.stray > 0 && self.at < self.len && matches!(self.tokens[self.at], Token::Close) {
            self.stray -= 1;
            self.at += 1;
        }
        if self.at < self.len && matches!(self.tokens[self.at], Token::Open(_)) {
            self.at += 1;
            self.frames.push(Some(self.stray));
            self.stray = 0;
        } else {
            self.frames.push(None);
        }
    }

    /// Ends a span of the example, and skips the tokens that the input's matching span has left.
    pub(crate) fn close(&mut self) {
        let Some(Some(outer)) = self.frames.pop() else { return };
        while self.at < self.len {
            self.at += 1;
            match self.tokens[self.at - 1] {
                Token::Open(_) => self.stray += 1,
                Token::Close if self.stray > 0 => self.stray -= 1,
                Token::Close => break,
                _ => self.exact = false,
            }
        }
        self.stray = outer;
    }
}
