//! Lets examples grow, one size step at a time, until one is slow.
//!
//! A property that is quick on ordinary input may well be slow on 64 KiB, and that is no bug. So a
//! large example is not held to the deadline. A slow one lowers the ceiling for those after it.

use std::time::Duration;

use super::Generation;
use crate::config::settings::Phase;
use crate::exec::deadline::Deadline;
use crate::exec::{Input, Outcome, RunOptions, Timing, Verdict};
use crate::sample::Plan;

/// An example is slow at a quarter of the deadline, since twice its size may take four times as
/// long. These bounds hold for a test with no deadline, and for one with a long one.
const SLOW_WITHOUT_DEADLINE: Duration = Duration::from_millis(50);
const SLOW_AT_MOST: Duration = Duration::from_secs(1);

impl Generation<'_, '_> {
    /// Runs the `input` of a `plan` whose size step is above 0.
    pub(super) fn run_large(
        &mut self,
        plan: Plan,
        input: Input<'_>,
        options: RunOptions,
    ) -> Outcome {
        let deadline = self.search.deadline.take();
        let mut outcome = self.search.run(Phase::Generate, input, options);
        self.search.deadline = deadline;
        let slow = deadline.map_or(SLOW_WITHOUT_DEADLINE, |d| SLOW_AT_MOST.min(d.limit / 4));
        let is_slow = |outcome: &Outcome| outcome.draw_time + outcome.body_time > slow;
        self.forgive_too_large(plan, &mut outcome);
        if is_slow(&outcome) && outcome.verdict.failure().is_none() {
            // The machine may only have been busy.
            let options = RunOptions { timing: Timing::Own, ..RunOptions::default() };
            let again = self.search.executor.run(input, options);
            if is_slow(&again) {
                self.end_growth(plan.size_step() - 1);
                // Edits of it would be held to the deadline, so nothing may learn from it.
                outcome.record = Default::default();
            }
            let deadline = self.search.deadline_in(Phase::Generate);
            if let Some(deadline) = deadline.filter(|deadline| again.slowest_step > deadline.limit)
            {
                self.hold_to_deadline(deadline, plan);
            }
        }
        outcome
    }

    /// A large example that takes too many choices ends the growth. Its strategy is not to blame.
    pub(super) fn forgive_too_large(&mut self, plan: Plan, outcome: &mut Outcome) {
        if matches!(outcome.verdict, Verdict::TooLarge(_)) && plan.size_step() > 0 {
            outcome.verdict = Verdict::Skipped;
            self.end_growth(plan.size_step() - 1);
        }
    }

    /// Allows no later example a size step above `ceiling`.
    pub(super) fn end_growth(&mut self, ceiling: u32) {
        self.next = self.next.up_to(ceiling.min(self.next.ceiling()));
    }

    /// `plan`, which may have been made before the growth ended, under the current ceiling.
    pub(super) fn capped(&self, plan: Plan) -> Plan {
        plan.up_to(plan.ceiling().min(self.next.ceiling()))
    }

    /// Whether the example of `plan` misses the deadline at its ordinary size, and so is a failure.
    pub(super) fn hold_to_deadline(&mut self, deadline: Deadline, plan: Plan) -> bool {
        let input = Input::random(plan.up_to(0));
        let Some(failure) = deadline.too_slow(self.search.executor, input) else { return false };
        self.search.record_and_keep(Phase::Generate, input, failure);
        true
    }
}
