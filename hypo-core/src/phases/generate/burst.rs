//! Sizes the bursts of random examples, and counts their outcomes.

use std::time::Duration;

use super::{Generation, Origin, learn};
use crate::config::settings::Phase;
use crate::exec::deadline::Deadline;
use crate::exec::{Body, Input, Passes, RunOptions};
use crate::phases::search::SearchError;
use crate::sample::Plan;
use crate::util::clock::Instant;

/// The clock is read between bursts, which are sized to take about this long.
const BURST_TIME: Duration = Duration::from_millis(1);
const SHARED_TIME: Duration = Duration::from_millis(20);

/// Slower examples are run singly. A burst that misses the deadline has to be run a second time.
pub(super) const SLOW: Duration = Duration::from_millis(1);

impl Generation<'_, '_> {
    pub(super) fn burst(&mut self) -> Result<(), SearchError> {
        let (first, wanted) = (self.next, self.stride.min(self.goal - self.search.valid));
        let count = wanted.min(first.examples_before_growth());
        let body = self.body(Origin::Random);
        let options = RunOptions { body, burst: count - 1, ..RunOptions::default() };
        let mut last = self.search.executor.run(Input::random(first), options);
        let Passes { passed, skipped } = last.passes;
        let now = Instant::now();
        let time = now - std::mem::replace(&mut self.now, now);
        // A burst ends at its first rejection, and with `jobs` the work on the rest of it is wasted.
        let longer = (2 * count).min(4 * (passed + skipped + 1));
        self.stride = match time < self.burst_time() {
            true if count < wanted => wanted,
            true => longer,
            false => count.div_ceil(2),
        };
        self.is_slow = count == 1 && time > SLOW;
        self.search.valid += passed;
        self.learner.count_valid(passed);
        self.next.index += passed + skipped;
        if body == Body::RunIfNew {
            self.repeats = if passed > 0 { 0 } else { self.repeats + skipped };
        }
        let is_fatal = last.verdict.failure().is_some_and(|failure| failure.is_fatal());
        let plan = self.take_plan();
        self.search.print(&last.remarks.panics);
        self.forgive_too_large(plan, &mut last);
        self.account(Origin::Random, Input::random(plan), &last, false)?;
        self.learner.learn(last, plan, learn::Kind::Random);
        if let Some(deadline) = self.search.deadline_in(Phase::Generate)
            && time > deadline.limit
            && !is_fatal
        {
            self.find_slow(deadline, first);
        }
        Ok(())
    }

    /// With `jobs` a burst is longer, since the workers wait for each other at its end.
    fn burst_time(&self) -> Duration {
        let config = self.search.config;
        let shared = config.deadline.map_or(SHARED_TIME, |deadline| SHARED_TIME.min(deadline / 4));
        if config.jobs > 1 { shared.max(BURST_TIME) } else { BURST_TIME }
    }

    /// Looks for the example that made a burst slow.
    fn find_slow(&mut self, deadline: Deadline, first: Plan) {
        for index in first.index..self.next.up_to(first.ceiling()).index {
            if self.hold_to_deadline(deadline, Plan { index, ..first }) {
                break;
            }
        }
        self.now = Instant::now();
    }
}
