//! The test, as the shrinker sees it.

use std::time::Duration;

use crate::choice::{Record, Token};
use crate::sample::Plan;

/// An input to try.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    /// One section for each argument, then one for the body's draws if it can make any.
    pub(crate) tokens: &'a [Token],
    /// The plan for random draws beyond the tokens. With `None`, those draws take their simplest
    /// values.
    pub(crate) random: Option<Plan>,
    /// Whether a filter's or a unique collection's first refusal discards the example.
    pub(crate) strict: bool,
    /// An example that takes more choices is discarded.
    pub(crate) max_choices: usize,
}

/// How a candidate ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tried {
    /// It fails in the way that is being shrunk.
    Fails,
    /// It passes or fails elsewhere. In a preview: its arguments could be drawn.
    Passes,
    /// An assumption or a filter rejected it, or it was too large or invalid.
    Discarded,
}

/// A candidate after its replay: what it drew, and how it ended.
#[derive(Clone)]
pub(crate) struct Replayed {
    /// What it drew. Every span is closed, even if the example ended inside it.
    pub(crate) record: Record,
    /// How it ended.
    pub(crate) result: Tried,
}

/// The test, as the shrinker sees it. It keeps the simplest failure that it has run.
pub(crate) trait Subject {
    /// Draws the arguments without running the body. `None` if the body draws too, or if drawing
    /// costs as much as a run.
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed>;

    /// Runs the test.
    fn run(&mut self, candidate: Candidate<'_>) -> Replayed;

    /// Whether shrinking must stop now.
    fn out_of_time(&mut self) -> bool;

    /// If the test can run several candidates at once, as under `jobs`: how many it wants to be
    /// told of in advance, and how long the shrinker may spend on predicting them.
    fn lookahead(&self) -> Option<(usize, Duration)> {
        None
    }

    /// Tells the test which candidates will probably be run next.
    fn expect(&mut self, _candidates: &[Candidate<'_>]) {}
}
