//! Failures that come and go: noticing them, and measuring how often they come.

use std::time::Duration;

use super::{Search, Shrinking, repeats, timing_for};
use crate::config::settings::Phase;
use crate::draw::data::Shown;
use crate::exec::{Input, Keep, Outcome, RunOptions, Verdict};
use crate::util::clock::Instant;

/// A shrunk failure is replayed this many times, to see whether it is flaky. Together with the
/// replay before shrinking and the run for the report, that makes four. So a failure that comes 30%
/// of the time is taken for a steady one less than once in 100.
const CHECKS: usize = 2;

/// Measuring ends once it has this many runs and this many failures, or at [`MOST_RUNS`] or
/// [`MEASURING_TIME`].
const ENOUGH: (u64, u64) = (20, 10);
const MOST_RUNS: u64 = 500;
const MEASURING_TIME: Duration = Duration::from_secs(5);

/// The most runs that an input is given in order to fail.
const MOST_ATTEMPTS: u64 = 10_000;

/// What is known of a failure that did not repeat.
#[derive(Clone, Debug)]
pub(crate) struct Flaky {
    /// The verdict of the replay that did not fail in the same way.
    pub(crate) other: Verdict,
    /// How many of `runs` replays failed in the original way. Both are 0 until it is measured.
    pub(crate) failures: u64,
    pub(crate) runs: u64,
    /// Whether the first failure left state behind, such as a poisoned static, that makes other
    /// inputs fail although they would pass in a fresh process.
    pub(crate) state_outlived: bool,
}

impl Flaky {
    pub(crate) fn new(other: Verdict) -> Self {
        Self { other, failures: 0, runs: 0, state_outlived: false }
    }

    /// How many runs it takes to see the failure with a probability of 99%.
    pub(crate) fn attempts(&self) -> u64 {
        if self.failures == 0 {
            return if self.state_outlived { 1 } else { self.runs.max(1) };
        }
        // The low end of Wilson's interval, at two standard deviations: the measured share may be lucky.
        let (failures, runs) = (self.failures as f64, self.runs as f64);
        let spread = 2.0 * (failures * (runs - failures) / runs + 1.0).sqrt();
        let share = (failures + 2.0 - spread) / (runs + 4.0);
        ((0.01_f64.ln() / (1.0 - share).ln()).ceil() as u64).clamp(2, MOST_ATTEMPTS)
    }
}

impl Search<'_> {
    /// The shrink phase. If a failure does not always repeat, its rate is measured and each
    /// candidate is run several times, since one passing run no longer shows that the candidate is
    /// correct.
    pub(crate) fn shrink(&mut self) {
        self.begin(Phase::Shrink);
        if !self.config.phases.contains(&Phase::Shrink) {
            return;
        }
        (0..self.findings.len()).for_each(|index| self.check(index, 1));
        while !self.findings[0].has_outlived()
            && self.findings.iter().any(|finding| finding.is_to_shrink())
        {
            for index in self.minimise() {
                self.check(index, CHECKS);
            }
            self.notice_outliving_state();
        }
        if self.findings[0].has_outlived() {
            self.findings.truncate(1);
            self.listener.only_first_stands();
        }
    }

    /// Replays a finding up to `times` times, and measures it if it does not repeat.
    fn check(&mut self, index: usize, times: usize) {
        for _ in 0..times {
            let finding = &self.findings[index];
            if finding.flaky.is_none() && !finding.failure.is_slow() && !finding.failure.is_hang() {
                self.replay(index, RunOptions::RECORD);
            }
        }
        if self.findings[index].flaky.as_ref().is_some_and(|flaky| flaky.runs == 0) {
            self.measure(index);
        }
    }

    /// Runs a finding once, and marks it flaky if it does not fail as before.
    fn replay(&mut self, index: usize, options: RunOptions) -> Outcome {
        let finding = &mut self.findings[index];
        let options = RunOptions { timing: timing_for(&finding.failure), ..options };
        let outcome = self.executor.run(Input::replay(&finding.record.tokens), options);
        if finding.flaky.is_none() && !repeats(&outcome.verdict, &finding.failure) {
            finding.flaky = Some(Flaky::new(outcome.verdict.clone()));
            finding.shrinking = Shrinking::Pending;
        }
        outcome
    }

    /// Counts how often a finding fails. It is flaky unless it always does.
    pub(crate) fn measure(&mut self, index: usize) {
        let (started, mut failures, mut runs, mut passes) = (Instant::now(), 0, 0, 0);
        while (runs < ENOUGH.0 || failures < ENOUGH.1)
            && runs < MOST_RUNS
            && (runs < 2 || started.elapsed() < MEASURING_TIME)
        {
            let verdict = self.replay(index, RunOptions::default()).verdict;
            failures += u64::from(repeats(&verdict, &self.findings[index].failure));
            passes += u64::from(verdict.failure().is_none());
            runs += 1;
        }
        let finding = &mut self.findings[index];
        // After shrinking, a simpler input may fail every time, and is then not flaky. Before it,
        // this very input has been seen to pass, so it stays flaky.
        finding.flaky.take_if(|_| failures == runs && finding.shrinking != Shrinking::Pending);
        if let Some(flaky) = &mut finding.flaky {
            (flaky.failures, flaky.runs) = (failures, runs.max(failures + 1));
            // A crash takes its process with it, and so leaves no state behind.
            flaky.state_outlived =
                index == 0 && failures == 0 && passes == 0 && !finding.failure.is_fatal();
        }
    }

    /// If the simplest example passed at first and now always fails, an earlier failure must have
    /// left state behind. Only the first failure, as it was found, can then be trusted.
    fn notice_outliving_state(&mut self) {
        let is_simplest = |ranks: &[u128]| ranks.iter().all(|&rank| rank == 0);
        let mut certain = self
            .findings
            .iter()
            .filter(|finding| finding.flaky.is_none() && !finding.failure.is_costly());
        if self.simplest_passed
            && let Some(innocent) = certain.find(|finding| is_simplest(&finding.record.ranks))
            && let Some(mut first) = self.first.take()
        {
            let flaky = Flaky::new(Verdict::Failed(innocent.failure.clone()));
            first.flaky = Some(Flaky { state_outlived: true, runs: 1, ..flaky });
            self.findings[0] = first;
        }
    }

    /// Makes the run whose values are reported. A flaky finding is run until it fails again, within
    /// limits.
    pub(crate) fn last_run(&mut self, index: usize, options: RunOptions) -> Outcome {
        if self.findings[index].flaky.is_none() {
            let outcome = self.replay(index, options);
            if self.findings[index].flaky.is_none() {
                return outcome;
            }
        }
        self.check(index, 0);
        if self.findings[index].is_to_shrink() && self.config.phases.contains(&Phase::Shrink) {
            self.minimise().into_iter().for_each(|index| self.check(index, 0));
        }
        let flaky = self.findings[index].flaky.as_ref().filter(|flaky| flaky.failures > 0);
        let (started, tries) = (Instant::now(), flaky.map_or(1, |flaky| flaky.attempts() * 3));
        let mut outcome = Outcome::default();
        for _ in (0..tries).take_while(|&done| done == 0 || started.elapsed() < MEASURING_TIME * 3)
        {
            outcome = self.replay(index, options);
            if repeats(&outcome.verdict, &self.findings[index].failure) {
                return outcome;
            }
        }
        // No run failed, so these values were not seen to fail. They are shown only if the same
        // choices give the same values each time.
        let again = self.replay(index, RunOptions { keep: Keep::Text, ..options });
        if characters(&again.shown) != characters(&outcome.shown) {
            outcome.shown.hide("<differs from run to run>");
        }
        outcome
    }
}

/// The characters of an example's values, in an order that the order of a `HashSet` cannot change.
fn characters(shown: &Shown) -> Vec<u8> {
    let arguments = shown.arguments.iter().flat_map(|argument| &argument.debug);
    let texts = arguments.chain(shown.draws.iter().map(|(_, value)| value)).chain(&shown.program);
    let mut bytes: Vec<u8> = texts.flat_map(|text| text.bytes()).collect();
    crate::util::sorting::sort(&mut bytes);
    bytes
}
