//! [`Data`]: where the draws of one example come from, and where they are recorded.
//!
//! Plain generation takes the `fast` path, which records nothing: the example's seed is enough to
//! run it again with recording on.

mod nesting;
mod seen;
pub(crate) mod stack;
mod tape;

use std::fmt::{self, Debug};
use std::panic::Location;
use std::time::Instant;

pub use nesting::MAX_DEPTH;
use nesting::Nesting;
pub(crate) use seen::Seen;
use tape::Tape;

use crate::choice::{Choice, Constraint, Label, MAX_CHOICES, Record, Token};
use crate::sample::Sampler;
use crate::stop::{Limit, Site, Stop};
use crate::strategy::IntoStrategy;

/// Draws values in the middle of a test, a composite or a custom strategy.
///
/// Later draws may depend on earlier ones, and all of them shrink together.
pub struct Data {
    /// Every draw is random and none is recorded.
    pub(crate) fast: bool,
    pub(crate) sampler: Sampler,
    pub(crate) tape: Tape,
    /// Whether draws that the tape lacks are random, rather than simplest.
    pub(crate) random_tail: bool,
    /// Whether a filter's or a unique collection's first refusal rejects the example.
    pub(crate) strict: bool,
    /// How far from simplest the next missing draws are, so that a retry gets a new value.
    pub(crate) nudge: u64,
    pub(crate) recording: bool,
    pub(crate) record: Record,
    /// A hash of the choices so far.
    pub(crate) hash: u64,
    pub(crate) choices_left: usize,
    pub(crate) nesting: Nesting,
    /// The user's line that is drawing.
    pub(crate) site: Site,
    pub(crate) max_steps: usize,
    pub(crate) stage: Stage,
    /// Hears of each change to the record or the text, in case the example ends the process.
    pub(crate) tap: Option<fn(&Data)>,
}

/// How the example passes from its arguments to its body, and what it shows.
#[derive(Default)]
pub(crate) struct Stage {
    pub(crate) pinned: Option<(usize, usize)>,
    pub(crate) body_draws: bool,
    /// Whether the start of the body needs any attention.
    pub(crate) watched: bool,
    pub(crate) skip_body: bool,
    /// Whether to skip the body of an example in `seen`.
    pub(crate) skip_repeats: bool,
    pub(crate) seen: Seen,
    /// Whether the body was skipped or gave `Err`.
    pub(crate) unusual: bool,
    pub(crate) skipped: bool,
    pub(crate) error: Option<String>,
    pub(crate) timed: bool,
    pub(crate) body_started: Option<Instant>,
    pub(crate) showing: bool,
    /// Whether the next `draw` comes from the body itself.
    pub(crate) showing_draws: bool,
    pub(crate) shown: Shown,
}

/// An example as its report shows it.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// One for each generated argument.
    pub arguments: Vec<ShownArgument>,
    /// The values that the body drew.
    pub draws: Vec<String>,
    /// The statements that a state machine ran.
    pub program: Vec<String>,
}

/// One argument as text, where its type allows.
#[derive(Clone, Debug)]
pub struct ShownArgument {
    /// Its `Debug` output.
    pub debug: Option<String>,
    /// A Rust expression for it.
    pub literal: Option<String>,
}

/// Where a draw gets its value.
pub(crate) enum Source {
    Given(Choice),
    /// The value of this rank.
    Rank(u64),
    /// Nowhere: it takes the simplest value.
    Missing,
    Random,
}

/// A point to which the record can be cut back.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    tokens: usize,
    choices: usize,
    pub(crate) hash: u64,
    choices_left: usize,
}

impl Data {
    /// Draws a value from `strategy`. The report shows the draws of a test's body.
    #[track_caller]
    #[inline]
    pub fn draw<S: IntoStrategy<Value: Debug>>(&mut self, strategy: S) -> S::Value {
        let value = self.draw_silent(strategy);
        if self.stage.showing_draws {
            self.show_draw(&value);
        }
        value
    }

    /// Draws a value that the report does not show, so it need not be `Debug`.
    #[track_caller]
    #[inline]
    pub fn draw_silent<S: IntoStrategy>(&mut self, strategy: S) -> S::Value {
        let outer = (self.site, self.stage.showing_draws);
        (self.site, self.stage.showing_draws) = (Location::caller(), false);
        let value = strategy.draw_from(self);
        (self.site, self.stage.showing_draws) = outer;
        value
    }

    fn show_draw(&mut self, value: &dyn Debug) {
        let text = crate::property::with_stack(|| format!("{value:?}"));
        self.stage.shown.draws.push(text);
        self.changed();
    }

    /// The record or the text has changed.
    #[inline(always)]
    pub(crate) fn changed(&self) {
        if let Some(tap) = self.tap {
            tap(self);
        }
    }

    #[track_caller]
    pub(crate) fn new(sampler: Sampler, max_steps: usize) -> Self {
        Self {
            fast: true,
            sampler,
            tape: Tape::default(),
            random_tail: true,
            strict: false,
            nudge: 0,
            recording: false,
            record: Record::default(),
            hash: 0,
            choices_left: MAX_CHOICES,
            nesting: Nesting::default(),
            site: Location::caller(),
            max_steps,
            stage: Stage::default(),
            tap: None,
        }
    }

    /// Forgets the last example.
    #[inline(always)]
    pub(crate) fn restart(&mut self, max_choices: usize) {
        self.hash = 0;
        self.choices_left = max_choices;
        if self.nesting.used {
            self.nesting.reset();
        }
    }

    /// Counts one choice, known by `word`.
    #[inline(always)]
    pub(crate) fn tally(&mut self, word: u64) {
        let hash = (self.hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(0x2545_f491);
        self.hash = hash ^ hash >> 29;
        self.spend(1);
    }

    #[inline(always)]
    pub(crate) fn spend(&mut self, choices: usize) {
        if self.choices_left < choices {
            Stop::TooLarge(Limit::Choices).raise();
        }
        self.choices_left -= choices;
    }

    pub(crate) fn source(&mut self) -> Source {
        match self.tape.next() {
            Some(Token::Choice(choice)) => Source::Given(choice),
            Some(Token::Rank(rank)) => Source::Rank(rank),
            _ if self.random_tail => Source::Random,
            _ => Source::Missing,
        }
    }

    /// The rank, at most `last`, for a draw that the input lacks or has a wrong kind of value for.
    pub(crate) fn missing_rank(&mut self, last: u128) -> u64 {
        self.tape.exact = false;
        let rank = u128::from(self.nudge).min(last) as u64;
        self.nudge -= rank;
        rank
    }

    /// The rank for a choice among `count` that may decide whether a hand-written recursion ends.
    /// Nothing says which value ends it, so each level that should not exist tries the next.
    pub(crate) fn ending_rank(&self, count: u64) -> u64 {
        self.nesting.level.overdue.saturating_sub(1) as u64 % count
    }

    pub(crate) fn push(&mut self, choice: Choice, constraint: Constraint, rank: u128) {
        self.record.tokens.push(Token::Choice(choice));
        self.record.constraints.push(constraint);
        self.record.ranks.push(rank);
        self.changed();
    }

    pub(crate) fn open(&mut self, label: Label) {
        self.tape.open();
        if self.recording {
            self.record.tokens.push(Token::Open(label));
        }
    }

    pub(crate) fn close(&mut self) {
        self.tape.close();
        if self.recording {
            self.record.tokens.push(Token::Close);
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        let (tokens, choices) = (self.record.tokens.len(), self.record.ranks.len());
        Mark { tokens, choices, hash: self.hash, choices_left: self.choices_left }
    }

    /// Forgets the draws since `mark`: replaying the record will not make them.
    pub(crate) fn rewind(&mut self, mark: &Mark) {
        (self.hash, self.choices_left) = (mark.hash, mark.choices_left);
        self.tape.exact = false;
        if self.recording {
            self.record.tokens.truncate(mark.tokens);
            self.record.constraints.truncate(mark.choices);
            self.record.ranks.truncate(mark.choices);
            self.changed();
        }
    }
}

impl Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Data").finish_non_exhaustive()
    }
}
