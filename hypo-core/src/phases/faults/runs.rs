//! Runs one example with other faults, within a budget, until it fails.

use crate::choice::Token;
use crate::config::settings::Phase;
use crate::draw::faults::{Aimed, FaultTrace, pin_tokens, with_faults};
use crate::exec::{ExampleFailure, Input, Outcome, RunOptions, Verdict};
use crate::phases::search::Search;
use crate::util::clock::Instant;

/// An example, apart from its faults.
pub(super) enum Base {
    Record(Vec<Token>),
    /// A pin and its item.
    Pin((usize, usize)),
}

pub(super) struct Runs<'s, 'a> {
    pub(super) search: &'s mut Search<'a>,
    phase: Phase,
    pub(super) left: u64,
    until: Instant,
    /// While shrinking: the failure that is wanted, and how often a run must pass in order to count
    /// as passing. Other failures go straight to the findings.
    pub(super) wanted: Option<(ExampleFailure, u64)>,
    /// The failure that ended the runs, and the tokens of its input. It has a record only if it was
    /// `wanted`.
    pub(super) found: Option<(Outcome, Vec<Token>)>,
    pub(super) made: u64,
}

impl<'s, 'a> Runs<'s, 'a> {
    pub(super) fn new(search: &'s mut Search<'a>, phase: Phase, left: u64, until: Instant) -> Self {
        Self { search, phase, left, until, wanted: None, found: None, made: 0 }
    }

    pub(super) fn is_done(&self) -> bool {
        self.left == 0 || self.found.is_some() || Instant::now() >= self.until
    }

    /// Adds the failure that ended the runs, if any did, to the findings.
    pub(super) fn keep_found(self) {
        if let Some((Outcome { verdict: Verdict::Failed(failure), .. }, tokens)) = self.found {
            self.search.record_and_keep(self.phase, Input::replay(&tokens), failure);
        }
    }

    /// The trace of `base` with `faults`, if it passed.
    pub(super) fn run(&mut self, base: &Base, faults: &[Aimed]) -> Option<FaultTrace> {
        if self.is_done() {
            return None;
        }
        (self.left, self.made) = (self.left - 1, self.made + 1);
        let (tokens, pinned) = match base {
            Base::Record(tokens) => (with_faults(tokens, faults), None),
            &Base::Pin(pin) => (pin_tokens(faults), Some(pin)),
        };
        let input = Input { pinned, ..Input::replay(&tokens) };
        let (options, attempts) = match &self.wanted {
            Some((_, attempts)) => (RunOptions::TRIAL, *attempts),
            // Nearly all of these pass, and a record would double their cost.
            None => (RunOptions::default(), 1),
        };
        self.search.listener.searching_faults(self.wanted.is_none());
        let outcome = self.search.run_repeatedly(self.phase, input, options, attempts);
        self.search.listener.searching_faults(false);
        match (&outcome.verdict, &self.wanted) {
            (Verdict::Passed, _) => return outcome.remarks.faults.map(|trace| *trace),
            (Verdict::Failed(own), Some((wanted, _))) if !own.is_same_bug(wanted) => {
                self.search.keep(self.phase, &outcome);
            }
            (Verdict::Failed(_), _) => self.found = Some((outcome, tokens)),
            _ => {}
        }
        None
    }
}
