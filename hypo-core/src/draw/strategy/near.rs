//! Values that are a few edits away from known ones.
//!
//! Unlike the mutator's edits, these are drawn as choices, so that they are stored and can shrink.

use std::ops::Range;
use std::panic::Location;
use std::rc::Rc;

use super::invert::choices_of;
use super::{Choices, IntoStrategy, Inverted, Strategy, apart};
use crate::choice::{CharSet, Choice, Constraint, Label, Record, Size, SpanKind, Token};
use crate::draw::data::{Data, Input, Keep};
use crate::draw::example::argument_at;
use crate::draw::stop::{Site, Stop, invalid};
use crate::draw::{self, List};
use crate::impl_or;

/// How many edits a value has.
const EDITS: Size = Size { min: 0, max: 4 };

/// The strategy of [`near`].
#[derive(Clone)]
#[must_use]
pub struct Near<S> {
    source: S,
    originals: Rc<[Original]>,
    site: Site,
}

struct Original {
    record: Record,
    /// The position of each choice among the tokens.
    choices: Vec<usize>,
}

/// Values of `strategy` that are at most four edits away from one of `values`. An edit changes a
/// number, a character or a variant, or removes, repeats or adds an element.
///
/// A failure shrinks toward the value that it came from. `strategy` must be able to turn each of
/// `values` back into choices, as for `hypo::shrink`.
#[track_caller]
pub fn near<S: IntoStrategy>(strategy: S, values: impl IntoIterator<Item = S::Value>) -> Near<S> {
    let site = Location::caller();
    let original = |(index, value)| {
        let tokens = choices_of(&strategy, &value, site);
        match tokens.and_then(|tokens| apart::exactly(&strategy, &tokens, site)) {
            Ok((_, record)) => {
                Original { choices: record.choices().map(|(at, ..)| at).collect(), record }
            }
            Err(cause) => {
                let cause = cause.to_string();
                let cause = cause.strip_suffix(&format!("\n  at {site}")).unwrap_or(&cause);
                invalid(site, format_args!("`st::near` cannot use its value {index}: {cause}"))
            }
        }
    };
    let originals: Rc<[Original]> = (1..).zip(values).map(original).collect();
    if originals.is_empty() {
        invalid(site, "the values of `st::near` are empty; give it at least one");
    }
    Near { source: strategy, originals, site }
}

impl<S: IntoStrategy> Strategy for Near<S> {
    type Value = S::Value;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> S::Value {
        draw::attempt(data, self.site, |data| {
            let original = &self.originals[draw::index(data, self.originals.len())];
            let mut edits = Vec::new();
            let size = if original.choices.is_empty() { Size::exactly(0) } else { EDITS };
            let mut list = List::begin(data, size);
            while list.more(data) {
                edits.push(original.edit(data));
            }
            let tokens = original.with(edits);
            let input = Input { strict: true, ..Input::replay(&tokens) };
            match apart::run(input, Keep::Verdict, &mut |data| {
                argument_at(data, self.site, &self.source)
            }) {
                Ok((value, _)) => Some(value),
                Err(Stop::Rejected(..)) => None,
                Err(stop) => stop.raise(),
            }
        })
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        let tokens = choices_of(&self.source, value, self.site)?;
        let is_same = |original: &Original| {
            original.choices.iter().map(|&at| &original.record.tokens[at]).eq(&tokens)
        };
        match self.originals.iter().position(is_same) {
            Some(index) => out.index(index).and_then(|()| out.boolean(false)),
            None => out.at(self.site, |out| {
                out.one_way("st::near", "add its own strategy as an alternative, with `|`")
            }),
        }
    }
}

/// A range of the original's tokens, and the tokens that replace it.
type Edit = (Range<usize>, Vec<Token>);

impl Original {
    fn edit(&self, data: &mut Data) -> Edit {
        let Record { tokens, constraints, .. } = &self.record;
        let index = draw::index(data, self.choices.len());
        let at = self.choices[index];
        let Token::Choice(old) = tokens[at] else { unreachable!("it is a choice") };
        let new = match (old, &constraints[index]) {
            (Choice::Bool(more), Constraint::Flag { .. }) => {
                return self.edit_list(data, index, more);
            }
            (Choice::Bool(old), _) => Choice::Bool(!old),
            (Choice::Int(old), Constraint::Int(range)) => {
                Choice::Int(draw::integer_hinted(data, range.lo, range.hi, old, &[]))
            }
            (_, Constraint::Float(range)) => {
                Choice::Float(draw::float::<f64>(data, range).to_bits())
            }
            (_, Constraint::Char(set)) => Choice::Char(draw::character(data, set)),
            // The new branch gets its simplest value.
            (_, constraint) => {
                let rank = draw::index(data, constraint.count() as usize) as u64;
                let is_same = u128::from(rank) == self.record.ranks[index];
                return (at..if is_same { at + 1 } else { self.end(at) }, vec![Token::Rank(rank)]);
            }
        };
        (at..at + 1, vec![Token::Choice(new)])
    }

    /// Edits a list at the flag that is choice `index`.
    fn edit_list(&self, data: &mut Data, index: usize, more: bool) -> Edit {
        let Record { tokens, constraints, .. } = &self.record;
        let at = self.choices[index];
        let element = if more { at - 1..self.end(at) + 1 } else { at..at };
        match if more { draw::index(data, 3) } else { 2 } {
            0 => (element, Vec::new()),
            1 => (element.end..element.end, tokens[element].to_vec()),
            _ => {
                // A new element is the simplest one, unless its neighbour shows it to be a character.
                let neighbour = if more { Some(index + 1) } else { index.checked_sub(1) };
                let is_alone =
                    if more { element.len() == 4 } else { at >= 4 && self.end(at - 3) == at - 1 };
                let set: Option<&CharSet> = match neighbour.and_then(|at| constraints.get(at)) {
                    Some(Constraint::Char(set)) if is_alone => Some(set),
                    _ => None,
                };
                let open = [
                    Token::Open(Label::plain(SpanKind::Element)),
                    Token::Choice(Choice::Bool(true)),
                ];
                let letter = set.map(|set| Token::Choice(Choice::Char(draw::character(data, set))));
                let new = open.into_iter().chain(letter).chain([Token::Close]).collect();
                (element.start..element.start, new)
            }
        }
    }

    /// The position of the `Close` of the innermost span around the token `at`.
    fn end(&self, at: usize) -> usize {
        let (tokens, mut depth) = (&self.record.tokens, 0);
        let len = tokens[at..].iter().position(|token| {
            depth += i32::from(matches!(token, Token::Open(_))) - i32::from(*token == Token::Close);
            depth < 0
        });
        len.map_or(tokens.len(), |len| at + len)
    }

    /// The tokens after `edits`. An edit that lies inside an earlier edit has no effect.
    fn with(&self, mut edits: Vec<Edit>) -> Vec<Token> {
        crate::util::sorting::sort_by_key(&mut edits, |(old, _)| (old.start, old.end));
        let (mut tokens, mut done) = (Vec::new(), 0);
        for (old, new) in edits {
            if old.start >= done {
                tokens.extend_from_slice(&self.record.tokens[done..old.start]);
                tokens.extend(new);
                done = old.end;
            }
        }
        tokens.extend_from_slice(&self.record.tokens[done..]);
        tokens
    }
}

impl_or!([S] Near<S>);
