//! The deadline rule: it tells a slow example from a busy machine.

use std::time::Duration;

use super::{Cause, ExampleFailure, Executor, Input, Outcome, RunOptions, Timing, Verdict};

/// An example is too slow when this many replays in a row are too.
const REPLAYS: usize = 3;

/// The limit on the time of a body, or of one step of a machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    /// What the settings say.
    stated: Duration,
    /// What examples are held to, which shrinking raises a little.
    pub(crate) limit: Duration,
}

impl Deadline {
    pub(crate) fn new(stated: Duration) -> Self {
        Self { stated, limit: stated }
    }

    /// The deadline for shrinking a slow `input`. Shrinking ends at the edge of whatever it is
    /// given, and the result must still miss the stated deadline when it is pinned.
    pub(crate) fn with_margin(self, executor: &mut dyn Executor, input: Input<'_>) -> Self {
        let excess = timed(executor, input).slowest_step.saturating_sub(self.stated);
        Self { limit: self.stated + (self.stated / 8).min(excess / 2), ..self }
    }

    /// Turns a pass that took too long into a failure. If it was timed by the clock on the wall, as
    /// `timing` tells, replays must agree.
    pub(crate) fn enforce(
        self,
        executor: &mut dyn Executor,
        input: Input<'_>,
        timing: Timing,
        outcome: &mut Outcome,
    ) {
        let failure = match timing {
            _ if !self.is_missed(outcome) => None,
            Timing::Own => Some(self.failure(outcome.slowest_step)),
            Timing::Plain | Timing::Short => self.too_slow(executor, input),
        };
        if let Some(failure) = failure {
            outcome.verdict = Verdict::Failed(failure);
        }
    }

    /// The failure of `input`, if every replay of it misses the deadline.
    pub(crate) fn too_slow(
        self,
        executor: &mut dyn Executor,
        input: Input<'_>,
    ) -> Option<ExampleFailure> {
        let mut quickest = Duration::MAX;
        for _ in 0..REPLAYS {
            let outcome = timed(executor, input);
            if !self.is_missed(&outcome) {
                return None;
            }
            quickest = quickest.min(outcome.slowest_step);
        }
        Some(self.failure(quickest))
    }

    fn failure(self, time: Duration) -> ExampleFailure {
        let message = format!("took {time:.1?}, which is over the deadline of {:?}", self.stated);
        ExampleFailure::new(Cause::Deadline, message)
    }

    fn is_missed(self, outcome: &Outcome) -> bool {
        outcome.slowest_step > self.limit && outcome.verdict == Verdict::Passed
    }
}

fn timed(executor: &mut dyn Executor, input: Input<'_>) -> Outcome {
    executor.run(input, RunOptions { timing: Timing::Own, ..RunOptions::default() })
}
