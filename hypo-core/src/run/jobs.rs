//! The `jobs` setting: which examples are worth sending to a [`Pool`], and the use of its results.

use std::time::Duration;

use super::router::Router;
use crate::config::Property;
use crate::config::settings::Config;
use crate::exec::{Body, Executor, Input, Outcome, Passes, RunOptions, Verdict};
use crate::process::isolate::pool::{Pool, Work};
use crate::process::isolate::{Batch, Isolated};
use crate::sample::Plan;
use crate::util::terminal;

/// Examples that are quicker on average gain nothing from a worker: singly, and in a burst.
const QUICK: Duration = Duration::from_micros(500);
const QUICK_IN_BURST: Duration = Duration::from_micros(20);

/// The [`Executor`] that has a pool make the runs which were expected, and a router all others.
pub(super) struct Jobs<'a> {
    property: &'a Property,
    config: &'a Config,
    router: Router<'a>,
    /// It starts when it is first needed.
    pool: Option<Pool>,
    /// Whether the pool is not to be used any more.
    is_closed: bool,
    examples: u64,
    total_time: Duration,
    /// It is left out of the mean, since one example waits for the source to be read.
    longest_draw: Duration,
}

impl<'a> Jobs<'a> {
    pub(super) fn new(property: &'a Property, config: &'a Config, router: Router<'a>) -> Self {
        Self {
            property,
            config,
            router,
            pool: None,
            is_closed: false,
            examples: 0,
            total_time: Duration::ZERO,
            longest_draw: Duration::ZERO,
        }
    }

    fn is_slower_than(&self, time: Duration) -> bool {
        let total = (self.total_time - self.longest_draw).as_nanos();
        // Under `isolate` no example runs here, and only the pool's workers agree on repeats.
        !self.is_closed
            && (self.config.isolate || total > time.as_nanos() * u128::from(self.examples))
    }

    fn start(&mut self, work: &[Work<'_>]) {
        let (property, config) = (self.property, self.config);
        let new = || Pool::new(config.jobs, &|| Isolated::new(property, config));
        self.pool.get_or_insert_with(new).expect(work);
    }

    fn take(&mut self, work: Work<'_>) -> Option<Batch> {
        let result = self.pool.as_mut()?.take(work)?;
        match &result {
            Ok(Batch { last, .. }) => {
                self.router.worker.slowest = self.router.worker.slowest.max(last.body_time);
                self.router.learn(last);
            }
            Err(error) => {
                let cause = error.trim_start_matches("Invalid setting: ");
                let path = self.property.identity.path();
                terminal::warn(format_args!("{path} runs without `jobs`: {cause}"));
                (self.pool, self.is_closed) = (None, true);
            }
        }
        result.ok()
    }

    /// The outcome of a run, if it was expected.
    fn single(&mut self, input: Input<'_>, options: RunOptions) -> Option<Outcome> {
        let mut outcome = self.take((input, options))?.last;
        let local = &mut self.router.local;
        // Workers meet arguments in any order. The first that is asked for is the one that counts.
        if options.body == Body::RunIfNew && outcome.verdict != Verdict::Skipped {
            outcome.skip_unless_new(&mut |fingerprint| local.is_new(fingerprint));
        } else if options.body == Body::RunIfNew && local.is_new(outcome.fingerprint) {
            let work = (input, RunOptions { body: Body::Run, ..options });
            self.pool.as_mut()?.expect_first(work);
            return Some(self.take(work)?.last);
        }
        Some(outcome)
    }

    /// Shares a burst out among the workers, if its examples are worth it.
    fn shared(&mut self, first: Plan, options: RunOptions) -> Option<Outcome> {
        self.is_slower_than(QUICK_IN_BURST).then_some(())?;
        let count = options.burst + 1;
        let (mut shares, size) = (Vec::new(), count.div_ceil(self.config.jobs as u64));
        // These examples are quick, so workers run the repeats too. They are only not counted.
        for done in (0..count).step_by(size as usize) {
            let input = Input::random(Plan { index: first.index + done, ..first });
            let burst = size.min(count - done) - 1;
            shares.push((input, RunOptions { body: Body::Run, burst, ..options }));
        }
        self.start(&shares);
        let (mut fingerprints, mut last) = (Vec::new(), None::<Outcome>);
        for share in shares {
            if last.as_ref().is_some_and(|last| !last.only_passed()) {
                break;
            }
            let mut batch = self.take(share)?;
            fingerprints.extend(last.replace(batch.last).map(|last| last.fingerprint));
            fingerprints.append(&mut batch.passed);
        }
        self.start(&[]);
        let local = &mut self.router.local;
        let mut is_new = |fingerprint| options.body == Body::Run || local.is_new(fingerprint);
        let passed = fingerprints.iter().filter(|&&fingerprint| is_new(fingerprint)).count() as u64;
        let mut last = last?;
        last.skip_unless_new(&mut is_new);
        Some(Outcome {
            passes: Passes { passed, skipped: fingerprints.len() as u64 - passed },
            ..last
        })
    }
}

impl Executor for Jobs<'_> {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        let burst = input.random.filter(|_| options.burst > 0);
        if let Some(outcome) = burst.and_then(|first| self.shared(first, options)) {
            return outcome;
        }
        let outcome =
            self.single(input, options).unwrap_or_else(|| self.router.run(input, options));
        if outcome.verdict != Verdict::Skipped || burst.is_some() {
            self.examples += outcome.passes.passed + 1;
            self.total_time += outcome.draw_time + outcome.body_time;
            self.longest_draw = self.longest_draw.max(outcome.draw_time);
        }
        outcome
    }

    fn jobs(&self) -> usize {
        // Only one worker knows how little time and memory the variations of a failure may have.
        let is_useful = !self.router.worker.is_rationing() && self.is_slower_than(QUICK);
        if is_useful { self.config.jobs } else { 1 }
    }

    fn expect(&mut self, runs: &[(Input<'_>, RunOptions)]) {
        let runs = if self.jobs() > 1 { runs } else { &[] };
        if self.pool.is_some() || !runs.is_empty() {
            self.start(runs);
        }
    }

    fn expect_crashes(&mut self, are_likely: bool) {
        self.router.expect_crashes(are_likely);
    }
}
