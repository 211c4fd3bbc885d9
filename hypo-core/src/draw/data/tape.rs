//! Reads the tokens of an input, keeping the draws aligned with its spans.

use std::ops::Range;

use crate::choice::{Annotation, Choice, FieldGroup, FieldGroups, Token};

#[derive(Default)]
pub(crate) struct Tape {
    tokens: Box<[Token]>,
    /// Where reading ends: at the last token, or at the end of the field that is being drawn.
    len: usize,
    /// The named fields among the tokens, once a draw has met some.
    groups: Option<FieldGroups>,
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
    /// Whether the replay turns the tokens into an outline: see [`outline`](Self::outline).
    pub(crate) is_outlining: bool,
}

impl Tape {
    pub(crate) fn load(&mut self, tokens: &[Token], strict: bool) {
        // The last input may be large, so it is freed before the next is copied.
        self.tokens = Box::default();
        (self.tokens, self.strict) = (tokens.into(), strict);
        (self.len, self.at, self.stray, self.exact) = (tokens.len(), 0, 0, true);
        self.groups = None;
        self.frames.clear();
    }

    /// Replays `tokens`, which have no spans, and makes them an *outline*: the flag of each list
    /// element becomes a `Token::Rank` of the element's length in tokens, the flag included.
    ///
    /// A rank above 0 replays as `true`, so an outline is still an input for the same example. It
    /// shows where the elements are in a fifth of the memory that a full record takes.
    pub(crate) fn outline(&mut self, tokens: Vec<Token>) {
        (self.len, self.tokens, self.is_outlining) = (tokens.len(), tokens.into(), true);
    }

    /// Notes in the outline that the element whose flag is at `start` ends here.
    pub(crate) fn end_element(&mut self, start: usize) {
        if self.exact {
            self.tokens[start] = Token::Rank((self.at - start) as u64);
        }
    }

    /// The index of the next token.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.at
    }

    pub(crate) fn into_tokens(self) -> Vec<Token> {
        self.tokens.into()
    }

    /// Goes back to the first token.
    pub(crate) fn rewind(&mut self) {
        (self.len, self.at, self.stray) = (self.tokens.len(), 0, 0);
        self.frames.clear();
    }

    /// The next choice or rank of the current span.
    pub(crate) fn next(&mut self) -> Option<Token> {
        while self.at < self.len {
            match self.tokens[self.at] {
                Token::Open(_) => self.stray += 1,
                Token::Close if self.stray > 0 => self.stray -= 1,
                Token::Close => break,
                Token::Choice(Choice::Annotation(_)) => {}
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
        if self.at < self.len { Some(self.tokens[self.at]) } else { None }
    }

    /// Whether the next token starts or ends a named field.
    #[inline(always)]
    pub(crate) fn is_at_annotation(&self) -> bool {
        self.at < self.len && matches!(self.tokens[self.at], Token::Choice(Choice::Annotation(_)))
    }

    /// If a group of named fields comes next, moves past it and tells where its fields are.
    pub(crate) fn take_fields(&mut self) -> Option<FieldGroup> {
        while let Some(Token::Choice(Choice::Annotation(annotation))) = self.peek() {
            if let Annotation::Fields(_) = annotation {
                let find = || FieldGroups::new(&mut self.tokens.iter().copied());
                let group = self.groups.get_or_insert_with(find).at(self.at).clone();
                self.at = group.end;
                return Some(group);
            }
            self.at += 1;
        }
        None
    }

    /// Reads only `tokens` from now on. Returns the tokens that were left to read.
    pub(crate) fn read_only(&mut self, tokens: Range<usize>) -> Range<usize> {
        let rest = self.at..self.len;
        (self.at, self.len) = (tokens.start, tokens.end);
        rest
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
