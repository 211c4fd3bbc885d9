//! Searches for the least and greatest integers that a precondition lets through.
//!
//! A range that `assume` states is a boundary like one that a strategy states, and as likely to hide
//! a bug. But the sampler cannot know it, so it is found by doubling and then bisection.

use crate::choice::{Choice, Constraint, Record, SpanKind, Token};

/// How many integers of an example are looked at, and among how many tokens.
const INTEGERS: usize = 8;
const TOKENS: usize = 256;

/// Limits further from 0 take too many steps, and are mostly powers of two, which are tried anyway.
const FURTHEST: i128 = 1 << 24;

/// The search begins after this many examples, whose valid values give it a start.
const HEAD_START: u64 = 16;

#[derive(Default)]
pub(super) struct Limits {
    /// The upper and then the lower limit of each integer.
    limits: Vec<LearntLimit>,
    /// The limit and the value of the probe that is running.
    probing: Option<(usize, i128)>,
    examples: u64,
    probes: u64,
}

/// What is known of one limit. For a lower limit the values are negated, so that one search serves both.
struct LearntLimit {
    /// The greatest valid value, the example that had it, and the index of its token in that example.
    valid: i128,
    tokens: Vec<Token>,
    token: usize,
    /// The least value above `valid` that is rejected or out of range.
    refused: i128,
}

impl Limits {
    /// An input with one integer beyond the furthest valid one, while some limit is unknown.
    pub(super) fn probe(&mut self) -> Option<Vec<Token>> {
        if self.probing.is_some()
            || self.examples < HEAD_START
            || self.probes > 32 + self.examples / 8
        {
            return None;
        }
        let is_open = |limit: &LearntLimit| {
            (-FURTHEST..FURTHEST).contains(&limit.valid) && limit.valid + 1 < limit.refused
        };
        let index = self.limits.iter().position(is_open)?;
        let LearntLimit { valid, tokens, token, refused } = &self.limits[index];
        let value = valid + (refused.saturating_sub(*valid) / 2).min(valid.abs() + 16);
        let mut tokens = tokens.clone();
        tokens[*token] = Token::Choice(Choice::Int(if index % 2 == 0 { value } else { -value }));
        (self.probing, self.probes) = (Some((index, value)), self.probes + 1);
        Some(tokens)
    }

    /// The probe has run. Unless it `is_valid`, its value is beyond the limit.
    pub(super) fn end_probe(&mut self, is_valid: bool) {
        if let Some((index, value)) = self.probing.take().filter(|_| !is_valid) {
            self.limits[index].refused = value;
        }
    }

    /// Learns from any recorded example.
    pub(super) fn learn(&mut self, record: &Record, is_valid: bool) {
        self.examples += 1;
        if !is_valid {
            return;
        }
        // Only an integer outside all lists and branches has the same role in every example.
        let (mut index, mut slot, mut varying_spans) = (0, 0, 0);
        for (at, token) in record.tokens.iter().enumerate().take(TOKENS) {
            match *token {
                Token::Open(label) if matches!(label.kind, SpanKind::List | SpanKind::Branch) => {
                    varying_spans += 1;
                }
                Token::Open(_) if varying_spans > 0 => varying_spans += 1,
                Token::Close if varying_spans > 0 => varying_spans -= 1,
                Token::Choice(choice) => {
                    if varying_spans == 0
                        && index < 2 * INTEGERS
                        && let (Choice::Int(value), Constraint::Int(range)) =
                            (choice, &record.constraints[slot])
                    {
                        let (negated, end) = (value.saturating_neg(), range.lo.saturating_neg());
                        self.raise(index, value, range.hi, (&record.tokens, at));
                        self.raise(index + 1, negated, end, (&record.tokens, at));
                        index += 2;
                    }
                    slot += 1;
                }
                _ => {}
            }
        }
    }

    /// Notes that the limit at `index`, whose range stops at `end`, lets the value `valid` through.
    fn raise(&mut self, index: usize, valid: i128, end: i128, (tokens, token): (&[Token], usize)) {
        let known = self.limits.get(index);
        if known.is_some_and(|known| known.valid >= valid) {
            return;
        }
        let refused = known.map(|known| known.refused).filter(|&refused| refused > valid);
        let refused = refused.unwrap_or(end.saturating_add(1));
        let limit = LearntLimit { valid, tokens: tokens.to_vec(), token, refused };
        match self.limits.get_mut(index) {
            Some(known) => *known = limit,
            None => self.limits.push(limit),
        }
    }
}
