//! Decides where each example runs: in this process, which is quick, or in a worker.

use crate::config::Property;
use crate::config::settings::Config;
use crate::exec::{Body, Executor, Input, Local, Outcome, RunOptions, Timing};
use crate::process::isolate::Isolated;
use crate::util::libtest;

/// The [`Executor`] that uses a worker for examples that may be fatal, and for verdicts that other
/// tests may have swayed. If no worker can be started, it runs them here all the same.
pub(super) struct Router<'a> {
    config: &'a Config,
    pub(super) local: Local<'a>,
    pub(super) worker: Isolated,
    /// Whether the next examples are likely to crash or hang.
    expects_crashes: bool,
    /// Whether all further examples need a process to themselves.
    needs_solitude: bool,
    /// Whether an example has been slow in a worker too, so that all are timed there.
    times_in_worker: bool,
}

impl<'a> Router<'a> {
    pub(super) fn new(property: &Property, config: &'a Config, mut local: Local<'a>) -> Self {
        local.counts_all_threads = true;
        Self {
            config,
            local,
            worker: Isolated::new(property, config),
            expects_crashes: false,
            needs_solitude: false,
            times_in_worker: false,
        }
    }

    fn in_worker(&mut self, input: Input<'_>, options: RunOptions) -> Option<Outcome> {
        let outcome = self.worker.run(input, options);
        // Without `isolate`, a worker is only a precaution.
        (self.worker.broken().is_none() || self.config.isolate).then_some(outcome)
    }

    /// Learns from an example, wherever it ran, whether those after it need a worker.
    pub(super) fn learn(&mut self, outcome: &Outcome) {
        self.needs_solitude |= outcome.remarks.spoils_process;
        if let Some(failure) = outcome.verdict.failure() {
            // Shrinking a failed allocation needs a limit on memory.
            self.expects_crashes |= failure.is_fatal() || failure.refused_bytes().is_some();
            self.worker.learn(outcome);
        }
    }

    fn is_slow(&self, outcome: &Outcome) -> bool {
        self.config.deadline.is_some_and(|deadline| outcome.slowest_step > deadline)
    }

    /// Runs an example again with no other test in its process, if they may have swayed `here`.
    fn settle(&mut self, input: Input<'_>, options: RunOptions, here: Outcome) -> Outcome {
        let is_slow = options.timing == Timing::Own && self.is_slow(&here);
        let is_in_doubt = here.remarks.needs_solitude;
        if !(is_slow || is_in_doubt) || libtest::is_alone() {
            return here;
        }
        let (input, passes) = (here.passes.last(input), here.passes);
        let options = RunOptions { body: Body::Run, burst: 0, ..options };
        match self.in_worker(input, options) {
            Some(alone) => {
                self.needs_solitude |= is_in_doubt;
                self.times_in_worker |= is_slow && self.is_slow(&alone);
                Outcome { passes, ..alone }
            }
            None if self.config.strict_panics && self.local.counts_all_threads => {
                self.local.counts_all_threads = false;
                Outcome { passes, ..self.local.run(input, options) }
            }
            None => here,
        }
    }
}

impl Executor for Router<'_> {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        let wants_worker = self.config.isolate
            || self.expects_crashes
            || options.memory_limit.is_some()
            || self.needs_solitude
            || self.times_in_worker && options.timing == Timing::Own;
        let outcome = wants_worker.then(|| self.in_worker(input, options)).flatten();
        let outcome = outcome.unwrap_or_else(|| {
            let here = self.local.run(input, options);
            self.settle(input, options, here)
        });
        self.learn(&outcome);
        outcome
    }

    fn expect_crashes(&mut self, are_likely: bool) {
        let was_likely = std::mem::replace(&mut self.expects_crashes, are_likely);
        if was_likely && !(are_likely || self.config.isolate || self.needs_solitude) {
            self.worker.restart();
        }
    }
}
