//! The shrink phase: shows each finding to the shrinker as a [`Subject`].

use std::time::Duration;

use super::{Flaky, Search, Shrinking};
use crate::choice::Record;
use crate::config::Shape;
use crate::config::settings::Phase;
use crate::exec::deadline::Deadline;
use crate::exec::{Body, Input, Outcome, RunOptions, Timing, Verdict};
use crate::phases::faults::FaultShrinker;
use crate::phases::shrink::{Candidate, Replayed, Subject, Tried, prune, shrink};
use crate::util::clock::Instant;

/// How many times shrinking a hang may end at an example that is only slow, before it gives up.
const MISTAKES: usize = 5;

/// Each run of an example that misses the deadline is slow, so it is shrunk for this long at most.
const SLOW_SHRINK_TIME: Duration = Duration::from_secs(5);

/// The most turns that the faults and the other arguments of an example take at shrinking.
const FAULT_ROUNDS: usize = 8;

const PREVIEW: RunOptions = RunOptions { body: Body::Skip, ..RunOptions::TRIAL };

impl Search<'_> {
    /// Shrinks every finding, and those that turn up on the way. Gives their indices.
    pub(crate) fn minimise(&mut self) -> Vec<usize> {
        let mut shrunk = Vec::new();
        let mut started = Instant::now();
        let mut mistakes = 0;
        // A loop up to a huge number shrinks to a loop that is only slow. If that keeps happening,
        // the hang to report is this one, in which values were deleted or reset but not lowered.
        let mut pruned = None;
        while let Some(index) = self.findings.iter().position(|finding| finding.is_to_shrink()) {
            let start = self.findings[index].record.clone();
            let missed = self.config.deadline.filter(|_| self.findings[index].failure.is_slow());
            let input = Input::replay(&start.tokens);
            self.deadline =
                missed.map(|stated| Deadline::new(stated).with_margin(self.executor, input));
            let (mut limit, mut options) = (self.config.max_shrink_time, RunOptions::TRIAL);
            if missed.is_some() {
                (limit, options.timing) =
                    (limit.min(started.elapsed() + SLOW_SHRINK_TIME), Timing::Own);
            }
            let is_hang = self.findings[index].failure.is_hang();
            let attempts = self.findings[index].flaky.as_ref().map_or(1, Flaky::attempts);
            let mut bug = FindingUnderTest {
                faults: FaultShrinker::new(self, index, attempts, started + limit),
                search: self,
                index,
                attempts,
                started,
                limit,
                options,
                run_time: Duration::ZERO,
                cut_short: false,
            };
            let mut best = start.clone();
            if is_hang && pruned.is_none() {
                best = pruned.insert(prune(best, &mut bug)).clone();
            }
            bug.shrink(best);
            let mut cut_short = bug.cut_short;
            let has_changed = self.findings[index].record.compare(&start).is_ne();
            let confirming = Instant::now();
            let stands = self.confirm_hang(index, start);
            if !stands {
                mistakes += 1;
                cut_short |= mistakes >= MISTAKES;
                if cut_short && let Some(pruned) = pruned.take() {
                    self.settle_for(index, pruned);
                }
            }
            started += confirming.elapsed();
            if !stands && !cut_short {
                continue;
            }
            let shrinking = if cut_short { Shrinking::OutOfTime } else { Shrinking::Finished };
            self.findings[index].shrinking = shrinking;
            self.listener.failure(index, &self.findings[index]);
            // The rate of failure was measured on the input before shrinking, so it must be
            // measured again.
            if let Some(flaky) = self.findings[index].flaky.as_mut().filter(|_| has_changed) {
                flaky.runs = 0;
            }
            shrunk.retain(|&earlier| earlier != index);
            shrunk.push(index);
        }
        self.deadline = None;
        shrunk
    }
}

/// The finding at `index`, as the test that the shrinker runs.
struct FindingUnderTest<'s, 'a> {
    search: &'s mut Search<'a>,
    index: usize,
    started: Instant,
    limit: Duration,
    options: RunOptions,
    /// How many runs a candidate must pass in order to count as passing.
    attempts: u64,
    /// A moving average of the time that the body takes.
    run_time: Duration,
    cut_short: bool,
    faults: Option<FaultShrinker>,
}

impl FindingUnderTest<'_, '_> {
    /// Shrinks from `best`. If the example has faults, they and the other arguments take turns, since
    /// simpler arguments may need fewer faults.
    fn shrink(&mut self, mut best: Record) {
        for round in 0..FAULT_ROUNDS {
            if let Some(faults) = &self.faults {
                faults.simplify(self.search);
                let simplified = &self.search.findings[self.index].record;
                if round > 0 && simplified.tokens == best.tokens {
                    return;
                }
                best = simplified.clone();
            }
            best = shrink(best, self);
            if self.faults.is_none() || self.cut_short {
                return;
            }
        }
    }
}

fn input(candidate: Candidate<'_>) -> Input<'_> {
    let Candidate { tokens, random, strict, max_choices } = candidate;
    Input { random, strict, max_choices, ..Input::replay(tokens) }
}

fn replayed(outcome: Outcome, fails: bool) -> Replayed {
    let result = match outcome.verdict {
        _ if fails => Tried::Fails,
        Verdict::Passed | Verdict::Skipped | Verdict::Failed(_) => Tried::Passes,
        Verdict::Rejected(..) | Verdict::TooLarge(_) | Verdict::Invalid(_) => Tried::Discarded,
    };
    Replayed { record: outcome.record, result }
}

impl Subject for FindingUnderTest<'_, '_> {
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        let search = &mut *self.search;
        (search.shape == Shape::Plain)
            .then(|| replayed(search.executor.run(input(candidate), PREVIEW), false))
    }

    fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        let search = &mut *self.search;
        let mut outcome =
            search.run_repeatedly(Phase::Shrink, input(candidate), self.options, self.attempts);
        self.run_time = (self.run_time * 3 + outcome.body_time) / 4;
        if let Some(faults) = &mut self.faults {
            outcome = faults.review(search, outcome);
        }
        let fails = search.keep(Phase::Shrink, &outcome) == Some(self.index);
        search.findings[self.index].shrink_runs += 1;
        search.listener.shrinking(&search.findings[self.index]);
        replayed(outcome, fails)
    }

    fn out_of_time(&mut self) -> bool {
        self.cut_short = self.started.elapsed() >= self.limit;
        self.cut_short
    }

    fn lookahead(&self) -> Option<(usize, Duration)> {
        let jobs = self.search.executor.jobs();
        (jobs > 1).then_some((jobs, self.run_time.max(Duration::from_millis(2)) / 2))
    }

    fn expect(&mut self, candidates: &[Candidate<'_>]) {
        let runs = candidates.iter().map(|&candidate| (input(candidate), self.options));
        self.search.expect(&runs.collect::<Vec<_>>(), self.attempts);
    }
}
