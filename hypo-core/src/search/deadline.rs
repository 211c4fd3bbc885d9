//! Tells a slow example from a busy machine.

use std::time::Duration;

use super::Search;
use crate::exec::{Cause, Fault, Input, Outcome, Verdict, Want};

/// An example is too slow when this many replays in a row are too.
const REPLAYS: usize = 3;

const TIMED: Want = Want { record: false, net_time: true, ..Want::RECORD };

impl Search<'_> {
    /// Turns a pass that took too long into a failure, if replays agree.
    pub(crate) fn enforce_deadline(&mut self, input: Input<'_>, outcome: &mut Outcome) {
        if outcome.verdict == Verdict::Passed
            && self.deadline.is_some_and(|deadline| outcome.body_time > deadline)
            && let Some(fault) = self.too_slow(input)
        {
            outcome.verdict = Verdict::Failed(fault);
        }
    }

    /// The fault of `input` if every replay of it misses the deadline.
    pub(crate) fn too_slow(&mut self, input: Input<'_>) -> Option<Fault> {
        let (deadline, stated) = (self.deadline?, self.config.deadline?);
        let mut quickest = Duration::MAX;
        for _ in 0..REPLAYS {
            let outcome = self.executor.run(input, TIMED);
            if outcome.verdict != Verdict::Passed || outcome.body_time <= deadline {
                return None;
            }
            quickest = quickest.min(outcome.body_time);
        }
        let message = format!("took {quickest:.1?}, which is over the deadline of {stated:?}");
        Some(Fault::new(Cause::Deadline, message))
    }

    /// The deadline for shrinking a slow `input`. Shrinking ends at the edge of whatever it is
    /// given, and the result must still miss the stated deadline when it is pinned.
    pub(super) fn deadline_with_margin(&mut self, input: Input<'_>) -> Option<Duration> {
        let stated = self.config.deadline?;
        let excess = self.executor.run(input, TIMED).body_time.saturating_sub(stated);
        Some(stated + (stated / 8).min(excess / 2))
    }
}
