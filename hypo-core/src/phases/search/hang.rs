//! Tells a hang from a slow example. While shrinking, a candidate counts as hung after far less
//! than the timeout, so the result must be confirmed with the whole timeout.

use super::Search;
use crate::choice::Record;
use crate::exec::{ExampleFailure, Input, Keep, Outcome, RunOptions, Timing};

impl Search<'_> {
    /// Remembers an example that ran for the whole timeout, so that it need not do so again.
    pub(super) fn note_hang(&mut self, options: RunOptions, outcome: &Outcome) {
        if options.keep >= Keep::Choices
            && options.timing != Timing::Short
            && outcome.verdict.failure().is_some_and(ExampleFailure::is_hang)
        {
            self.certain_hang = Some(outcome.record.fingerprint());
        }
    }

    /// Runs a hang that was shrunk from `start` with the whole timeout. If it turns out only to be
    /// slow, puts the finding back to `start` and returns `false`. The executor has then seen how
    /// slow a passing example can be, and waits longer for later candidates.
    pub(super) fn confirm_hang(&mut self, index: usize, start: Record) -> bool {
        let finding = &mut self.findings[index];
        if !finding.failure.is_hang() || self.certain_hang == Some(finding.record.fingerprint()) {
            return true;
        }
        let outcome = self.executor.run(Input::replay(&finding.record.tokens), RunOptions::RECORD);
        if outcome.verdict.fails_like(&finding.failure) {
            return true;
        }
        if finding.record.compare(&start).is_eq() {
            finding.flaky = Some(super::Flaky::new(outcome.verdict));
            return true;
        }
        finding.record = start;
        self.listener.retracted(index, finding);
        false
    }

    /// Makes `record` the hang at `index`, if it is simpler and hangs for the whole timeout.
    pub(super) fn settle_for(&mut self, index: usize, record: Record) {
        let known = &mut self.findings[index].record;
        if record.compare(known).is_lt() {
            let start = std::mem::replace(known, record);
            self.confirm_hang(index, start);
        }
    }
}
