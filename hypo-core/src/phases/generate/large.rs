//! Lets examples grow, one size step at a time, until one is slow.
//!
//! A property that is quick on ordinary input may well be slow on 64 KiB, and that is no bug. So a
//! large example is not held to the deadline. A slow one lowers the ceiling for those after it.

use std::time::Duration;

use super::Generation;
use crate::config::settings::Phase;
use crate::exec::deadline::Deadline;
use crate::exec::{Input, Outcome, RunOptions, Verdict};
use crate::os::threads;
use crate::sample::Plan;

/// An example is slow at a quarter of the deadline, since twice its size may take four times as long.
/// With a long deadline or none, it is slow at this time.
const SLOW_AT_MOST: Duration = Duration::from_millis(250);

impl Generation<'_, '_> {
    /// Runs the `input` of a `plan` whose size step is above 0.
    pub(super) fn run_large(
        &mut self,
        plan: Plan,
        input: Input<'_>,
        options: RunOptions,
    ) -> Outcome {
        // A busy machine must not end the growth. Asking the system costs too much for every example.
        let waited_before = (plan.examples_before_growth() == 0).then(threads::waited);
        let deadline = self.search.deadline.take();
        let mut outcome = self.search.run(Phase::Generate, input, options);
        self.search.deadline = deadline;
        self.forgive_too_large(plan, &mut outcome);
        let slow = deadline.map_or(SLOW_AT_MOST, |deadline| SLOW_AT_MOST.min(deadline.limit / 4));
        let time = outcome.draw_time + outcome.body_time;
        if time <= slow || outcome.verdict.failure().is_some() {
            return outcome;
        }
        if waited_before.is_some_and(|before| time + before > slow + threads::waited()) {
            self.end_growth(plan.size_step() - 1);
        }
        if let Some(deadline) = self.search.deadline_in(Phase::Generate)
            && outcome.slowest_step > deadline.limit
        {
            self.hold_to_deadline(deadline, plan);
        }
        if self.next.ceiling() < plan.size_step() {
            // Edits of this example would be held to the deadline, so nothing may learn from it.
            outcome.record = Default::default();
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

    /// Replays the example of `plan`, which seemed to miss the deadline. If it is slow only while it
    /// is large, the growth ends. If it is slow at its ordinary size, it fails, and the result is true.
    pub(super) fn hold_to_deadline(&mut self, deadline: Deadline, plan: Plan) -> bool {
        let step = plan.size_step();
        if (1..=self.next.ceiling()).contains(&step)
            && deadline.too_slow(self.search.executor, Input::random(plan)).is_some()
        {
            self.end_growth(step - 1);
        }
        let input = Input::random(plan.up_to(0));
        let Some(failure) = deadline.too_slow(self.search.executor, input) else { return false };
        self.search.record_and_keep(Phase::Generate, input, failure);
        true
    }
}
