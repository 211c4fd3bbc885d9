//! Running one example, and what comes of it.

mod burst;
pub(crate) mod deadline;
mod failure;
mod hook;
mod local;
pub(crate) mod panics;
mod repeat;
mod threads;
mod verdict;

use std::time::Duration;

pub(crate) use burst::{Cursor, Passes};
pub(crate) use failure::{Cause, ExampleFailure};
pub(crate) use local::Local;
pub(crate) use repeat::repeat;
pub(crate) use verdict::Verdict;

pub(crate) use crate::choice::Limit;
use crate::choice::{Choice, Record, Token};
use crate::config::Shape;
pub(crate) use crate::draw::data::{Body, Input, Keep};
use crate::draw::data::{Data, Shown};
pub(crate) use crate::draw::remarks::Remarks;
pub(crate) use crate::draw::stop::{Rejector, SourceLocation};
use crate::sample::Plan;

/// For the tests of golden buffers: the choices that `example` takes when it replays `tokens`, or
/// when it is the `random`th example of a run.
pub fn choices_of(
    example: &mut dyn FnMut(&mut Data),
    tokens: &[Token],
    random: Option<u64>,
) -> Vec<Choice> {
    let input =
        Input { random: random.map(|index| Plan { seed: 1, index }), ..Input::replay(tokens) };
    let record = Local::new(example, Shape::Plain, None, 0).run(input, RunOptions::RECORD).record;
    record.choices().map(|(_, choice, _)| choice).collect()
}

/// How many runs are worth expecting for each job. More than one, so that a slow example leaves no
/// other worker idle.
pub(crate) const AHEAD: usize = 4;

/// Runs the examples of one test.
pub(crate) trait Executor {
    /// Runs one example.
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome;

    /// How many examples it would now run at once, if it knew of them.
    fn jobs(&self) -> usize {
        1
    }

    /// Learns which runs are likely to be asked for next, in order. It forgets the earlier ones.
    fn expect(&mut self, _runs: &[(Input<'_>, RunOptions)]) {}

    /// Learns whether the next examples are likely to crash or hang, so that they need a child.
    fn expect_crashes(&mut self, _are_likely: bool) {}
}

/// What a run does with its input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RunOptions {
    /// Whether the body runs.
    pub(crate) body: Body,
    /// How much of the [`Outcome`] is filled.
    pub(crate) keep: Keep,
    /// How it is timed.
    pub(crate) timing: Timing,
    /// Whether `event` formats and keeps its labels.
    pub(crate) events: bool,
    /// Whether to print a line first that marks off this run's output from that of the search.
    pub(crate) heading: bool,
    /// How many more random examples may follow this one, as a [`burst`].
    pub(crate) burst: u64,
    /// How many bytes the example may allocate. An example with a limit needs a child process.
    pub(crate) memory_limit: Option<u64>,
}

impl RunOptions {
    /// Runs the body and records every draw.
    pub(crate) const RECORD: Self = Self {
        body: Body::Run,
        keep: Keep::Choices,
        timing: Timing::Plain,
        events: false,
        heading: false,
        burst: 0,
        memory_limit: None,
    };

    /// Records the arguments and runs no body.
    pub(crate) const PREVIEW: Self = Self { body: Body::Skip, ..Self::RECORD };

    /// For a variation of a failing example, which may hang as that one does.
    pub(crate) const TRIAL: Self = Self { timing: Timing::Short, ..Self::RECORD };

    /// For the run whose text is reported.
    pub(crate) const REPORT: Self = Self { keep: Keep::Report, ..Self::RECORD };
}

/// How a run is timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Timing {
    /// By the clock on the wall.
    #[default]
    Plain,
    /// Without the time that the example spent waiting for a processor, or for other tests.
    Own,
    /// For a variation of a failure. Once a hang is known, far less than the timeout counts as one;
    /// once an allocation has failed, little memory is given.
    Short,
}

/// How an example went.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    /// How it ended.
    pub(crate) verdict: Verdict,
    /// What it drew, if that was wanted.
    pub(crate) record: Record,
    /// By how many choices the values that filters took are smaller than those that they refused.
    pub(crate) filtered: usize,
    /// Whether all the arguments were drawn.
    pub(crate) reached_body: bool,
    /// A hash of its choices. If the body draws nothing, it tells repeats from new arguments.
    pub(crate) fingerprint: u64,
    /// Its text, if that was wanted.
    pub(crate) shown: Shown,
    /// What it said.
    pub(crate) remarks: Remarks,
    /// The time taken to draw the arguments.
    pub(crate) draw_time: Duration,
    /// The time taken by the body.
    pub(crate) body_time: Duration,
    /// What the deadline applies to: the body's time, or that of a machine's slowest step.
    pub(crate) slowest_step: Duration,
    /// What it printed, if it was a last run in a child process.
    pub(crate) output: String,
    /// In a burst, the examples before this one.
    pub(crate) passes: Passes,
}

impl Outcome {
    /// Whether it passed and said nothing, so that a burst goes on.
    pub(crate) fn only_passed(&self) -> bool {
        let Remarks { panics, spoils_process, .. } = &self.remarks;
        let is_silent = self.remarks.are_silent() && panics.is_empty() && !spoils_process;
        self.verdict == Verdict::Passed && is_silent
    }

    /// Makes it what [`Body::RunIfNew`] would have given. A failure stands all the same.
    pub(crate) fn skip_unless_new(&mut self, is_new: &mut dyn FnMut(u64) -> bool) {
        if self.reached_body && self.verdict.failure().is_none() && !is_new(self.fingerprint) {
            (self.verdict, self.remarks) = (Verdict::Skipped, Remarks::default());
        }
    }
}
