//! An example as a tree: choices inside labelled spans, written as a flat list of tokens.
//!
//! Buffers store only the choices. The spans keep a replay aligned: however many choices an edited
//! span takes, the draws after it still get their own.

use std::cmp::Ordering;

use super::{Choice, Constraint};

/// What made a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpanKind {
    /// One argument of a property, or the draws of its body.
    Section,
    /// A collection: its elements, then a `false` flag.
    List,
    /// A `true` flag and the element that it announces.
    Element,
    /// A branch's index and that branch's value.
    Branch,
    /// Any other compound value.
    Group,
}

/// Spans with equal labels probably hold the same kind of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// What made the span.
    pub kind: SpanKind,
    /// Tells apart the strategies that make spans of one kind.
    pub id: u32,
}

impl Label {
    /// The label of a span that needs no name.
    pub const fn plain(kind: SpanKind) -> Self {
        Self { kind, id: 0 }
    }

    /// The label of the span in which a step of a state machine picks a member of `bundle`. Its low
    /// byte, which elsewhere is the length of a name, is 0.
    pub(crate) const fn member(bundle: usize) -> Self {
        Self { kind: SpanKind::Branch, id: (bundle as u32 + 1) << 8 }
    }

    pub(crate) fn is_member(self) -> bool {
        self.kind == SpanKind::Branch && self.id != 0 && self.id as u8 == 0
    }

    /// The label of a span of the strategy or type called `name`. The id is made of a few bytes of
    /// the name, since type names are too long to hash for each draw, and a clash is harmless.
    pub fn named(kind: SpanKind, name: &str) -> Self {
        let bytes = name.as_bytes();
        let len = bytes.len();
        let id = match len {
            0 => 0,
            _ => {
                u32::from_le_bytes([len as u8, bytes[len / 2], bytes[len * 3 / 4], bytes[len - 1]])
            }
        };
        Self { kind, id }
    }
}

/// One item of an example's flat form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    /// Starts a span.
    Open(Label),
    /// Ends the innermost span.
    Close,
    /// A choice.
    Choice(Choice),
    /// The value at this place in the order of simplicity, whatever the draw's range is. Only
    /// inputs hold this, never records.
    Rank(u64),
}

/// All that an example drew.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Replaying these gives the same example.
    pub tokens: Vec<Token>,
    /// One for each choice.
    pub constraints: Vec<Constraint>,
    /// One for each choice: its place in the order of simplicity.
    pub ranks: Vec<u128>,
}

impl Record {
    /// The shortlex order: fewer choices are simpler, and otherwise the first rank that differs
    /// decides.
    pub fn compare(&self, other: &Self) -> Ordering {
        super::foreign::compare(self, other).unwrap_or_else(|| {
            self.ranks.len().cmp(&other.ranks.len()).then_with(|| self.ranks.cmp(&other.ranks))
        })
    }

    /// Each choice's index among the tokens, its value and its constraint.
    pub fn choices(&self) -> impl Iterator<Item = (usize, Choice, &Constraint)> {
        let choices = self.tokens.iter().enumerate().filter_map(|(at, token)| match token {
            Token::Choice(choice) => Some((at, *choice)),
            _ => None,
        });
        choices.zip(&self.constraints).map(|((at, choice), constraint)| (at, choice, constraint))
    }

    /// The tokens of each outermost span, including its `Open` and `Close`.
    pub fn sections(&self) -> Vec<std::ops::Range<usize>> {
        let (mut sections, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, token) in self.tokens.iter().enumerate() {
            match token {
                Token::Open(_) => depth += 1,
                Token::Close if depth > 1 => depth -= 1,
                Token::Close => {
                    sections.push(start..at + 1);
                    (start, depth) = (at + 1, 0);
                }
                _ => {}
            }
        }
        sections
    }

    /// A hash that identifies the example among those of its test.
    pub fn fingerprint(&self) -> u64 {
        let ranks: &[u128] = &self.ranks;
        let (mut hash, mut i, len) = (0, 0, ranks.len());
        while i < len {
            hash =
                crate::util::rng::mix(hash ^ ranks[i] as u64).wrapping_add((ranks[i] >> 64) as u64);
            i += 1;
        }
        hash
    }
}
