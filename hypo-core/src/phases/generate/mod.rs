//! The generate phase: the simplest example, then all of a small domain, else random examples.
//!
//! Once the random examples have shown what is valid, rare or scores well, others are made by editing
//! them. All of it is a function of the seed.

mod burst;
mod cover;
mod domain;
mod frontier;
mod health;
mod large;
mod learn;
mod limits;
mod rules;
mod steps;

use std::collections::VecDeque;
use std::time::Duration;

use cover::Covers;
use domain::Domain;
use frontier::Frontier;
use health::{Health, TIMED_EXAMPLES};
use learn::Learner;
use steps::Proposal;

use crate::choice::Token;
use crate::config::Shape;
use crate::config::settings::Phase;
use crate::draw::rules::{RuleCount, add_counts};
use crate::exec::{Body, Input, Keep, Outcome, RunOptions, Verdict};
use crate::phases::faults::FaultSearch;
use crate::phases::kept::KeptInputs;
use crate::phases::search::{Search, SearchError};
use crate::phases::target::Climbers;
use crate::sample::{LAST_SIZE_STEP, Plan};
use crate::util::clock::Instant;

/// Repeats are skipped for this many examples. Remembering more would cost unbounded memory.
const REMEMBERED: u64 = 1 << 16;

/// After this many repeats in a row there seems to be nothing new, and repeats are run.
const REPEATS: u64 = 2_000;

/// After this many, the rest of a domain that may fit the budget is covered in order.
const STALL: u64 = 64;

/// After a failure, other bugs get this long.
const SECOND_LOOK: Duration = Duration::from_secs(1);

/// After a missed deadline, real failures are looked for this long at most, since examples are slow.
const SLOW_LOOK: Duration = Duration::from_secs(30);

/// Runs the phase. `Ok(Some(_))` is a warning that it ended with fewer examples than were asked.
pub(crate) fn generate(
    search: &mut Search<'_>,
    kept: &KeptInputs,
) -> Result<Option<String>, SearchError> {
    let started = Instant::now();
    let config = search.config;
    let mut phase = Generation {
        goal: if config.max_time.is_some() { u64::MAX } else { config.max_examples },
        until: config.max_time.map(|time| started + time),
        time_limit: config.time_limit.map(|time| started + time),
        covers: Covers::default(),
        exhausted: false,
        now: started,
        next: Plan { seed: search.seed, index: 0 },
        waiting: VecDeque::new(),
        wasted: 0,
        stride: 1,
        repeats: 0,
        failed: false,
        gave_up: false,
        is_out_of_time: false,
        health: Health::new(kept.passed() > 0),
        unlearned: &kept.inputs,
        rules: Vec::new(),
        was_exercised: None,
        frontier: Frontier::new(search.seed, search.shape, config.max_steps),
        domain: Some(Domain::default()),
        is_slow: false,
        learner: Learner::new(search.seed),
        climbers: Climbers::new(search.seed),
        faults: FaultSearch::default(),
        search,
    };
    if phase.goal == 0 {
        return Ok(None);
    }
    phase.cover_domain(domain::TINY)?;
    // Prefixes overruled the plans so far, and the first of them features the best literals.
    phase.next = Plan { index: 1, ..phase.next }.up_to(LAST_SIZE_STEP);
    while phase.goes_on() {
        phase.step()?;
        phase.search_faults(false);
    }
    phase.search_faults(true);
    let stopped = phase.is_past_time_limit() && phase.search.valid < phase.goal && !phase.exhausted;
    let doubt = phase.settle_covers()?;
    phase.search.expect(&[], 1);
    phase.search.listener.generated();
    let Generation {
        search, health, rules, was_exercised, gave_up, faults, is_out_of_time, ..
    } = phase;
    if search.valid == 0 && kept.passed() == 0 {
        return Err(health.unsatisfiable(search));
    }
    let valid = search.valid;
    Ok(match config.time_limit {
        _ if !search.findings.is_empty() => None,
        // The kept inputs have made up for the examples that are missing.
        _ if gave_up && valid + kept.passed() as u64 >= config.max_examples => None,
        _ if gave_up => {
            Some(format!("gave up after {valid} valid examples{}.", health.blame(search)))
        }
        _ if is_out_of_time && valid < config.max_examples => Some(format!(
            "ran {valid} valid examples in the time that a durable test gets; set `max_examples` or \
             `max_time` for more."
        )),
        Some(limit) if stopped => {
            let doubt = doubt.map(|label| format!(", too few to tell whether it covers {label:?}"));
            let doubt = doubt.unwrap_or_default();
            Some(format!("ran {valid} valid examples in its `time_limit` of {limit:?}{doubt}."))
        }
        _ if was_exercised == Some(false) => Some(rules::tested_nothing(search.shape).to_owned()),
        _ if doubt.is_none() => rules::never_ran(&rules, search)?.or_else(|| faults.warning()),
        _ => doubt.map(|label| {
            format!("is still in doubt after {valid} examples whether it covers {label:?}.")
        }),
    })
}

struct Generation<'s, 'a> {
    search: &'s mut Search<'a>,
    /// The number of valid examples at which to stop.
    goal: u64,
    until: Option<Instant>,
    time_limit: Option<Instant>,
    covers: Covers,
    /// What is left of the domain, while all of it may fit the budget.
    domain: Option<Domain>,
    /// Whether every example of the domain has run.
    exhausted: bool,
    /// The latest reading of the clock.
    now: Instant,
    next: Plan,
    waiting: VecDeque<Proposal>,
    /// The examples that were rejected, or were learned and turned out to be repeats.
    wasted: u64,
    /// The length of the next burst.
    stride: u64,
    /// Whether the last example was too slow for a burst.
    is_slow: bool,
    /// The repeats since the last new example.
    repeats: u64,
    failed: bool,
    gave_up: bool,
    /// Whether a durable test has used up its processor time.
    is_out_of_time: bool,
    health: Health,
    /// The counts of a state machine's rules.
    rules: Vec<RuleCount>,
    /// Whether any program of a concurrent or durable test could have shown its kind of bug.
    was_exercised: Option<bool>,
    frontier: Frontier,
    learner: Learner,
    /// The kept inputs that the learner has not been given yet.
    unlearned: &'s [Vec<Token>],
    climbers: Climbers,
    faults: FaultSearch,
}

/// Where an input comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Domain,
    Random,
    /// From the earlier examples, to be valid or to reach something rare.
    Learned,
    Target,
}

impl Origin {
    fn phase(self) -> Phase {
        if self == Self::Target { Phase::Target } else { Phase::Generate }
    }
}

impl Generation<'_, '_> {
    fn goes_on(&mut self) -> bool {
        let valid = self.search.valid;
        self.search.listener.generating(valid, self.goal, self.now);
        if !self.search.findings.is_empty() {
            let end = self.now + SLOW_LOOK;
            self.until = Some(self.until.map_or(end, |until| until.min(end)));
        }
        if !self.failed && self.search.has_real_failure() {
            self.failed = true;
            // Each further hang would cost the whole timeout, and a smaller allocation may succeed.
            let mut failures = self.search.findings.iter().map(|finding| &finding.failure);
            let is_risky =
                failures.any(|failure| failure.is_hang() || failure.refused_bytes().is_some());
            let looks = self.search.config.report_multiple_bugs && !is_risky;
            let look = if looks { valid.max(100) } else { 0 };
            self.goal = self.goal.min(valid + look);
            self.until = Some(self.now + SECOND_LOOK);
        }
        let out_of_time = valid > 0 && self.until.is_some_and(|until| self.now >= until);
        let is_done = valid >= self.goal || self.exhausted || self.gave_up || self.is_out_of_time;
        !is_done && !out_of_time && !self.is_past_time_limit()
    }

    /// Searches the faults of the latest examples, if there are enough of them or they `are_last`.
    fn search_faults(&mut self, are_last: bool) {
        if self.faults.is_due(self.search, are_last) {
            self.faults.run(self.search, self.until.into_iter().chain(self.time_limit).min());
            self.now = Instant::now();
        }
    }

    fn is_past_time_limit(&self) -> bool {
        self.search.valid > 0 && self.time_limit.is_some_and(|limit| self.now >= limit)
    }

    /// Runs more examples while a `cover` is in doubt. Gives its label if the doubt remains.
    fn settle_covers(&mut self) -> Result<Option<String>, SearchError> {
        self.goal = self.search.valid + cover::MOST_EXTRA;
        self.until = None;
        while self.search.findings.is_empty()
            && let Some(label) = self.covers.in_doubt(self.search.valid, self.exhausted)?
        {
            let label = label.to_owned();
            if !self.goes_on() {
                return Ok(Some(label));
            }
            self.step()?;
        }
        Ok(None)
    }

    fn body(&self, origin: Origin) -> Body {
        let has_new =
            self.repeats < REPEATS && (self.search.valid < REMEMBERED || origin == Origin::Learned);
        let skips_repeats = self.search.shape == Shape::Plain && (has_new || self.domain.is_some());
        if skips_repeats { Body::RunIfNew } else { Body::Run }
    }

    fn take_plan(&mut self) -> Plan {
        self.next.index += 1;
        Plan { index: self.next.index - 1, ..self.next }
    }

    fn options(&self, origin: Origin, record: bool) -> RunOptions {
        let keep = if record { Keep::Choices } else { Keep::Verdict };
        let (body, events) = (self.body(origin), self.frontier.listens());
        RunOptions { body, keep, events, ..RunOptions::RECORD }
    }

    fn single(
        &mut self,
        origin: Origin,
        input: Input<'_>,
        record: bool,
    ) -> Result<Outcome, SearchError> {
        let options = self.options(origin, record);
        let input = Input { random: input.random.map(|plan| self.capped(plan)), ..input };
        let large = input.random.filter(|plan| plan.size_step() > 0);
        let outcome = match large {
            Some(plan) => self.run_large(plan, input, options),
            None => self.search.run(origin.phase(), input, options),
        };
        self.is_slow = outcome.body_time > burst::SLOW;
        self.now = Instant::now();
        self.account(origin, input, &outcome, record)?;
        if self.search.valid <= TIMED_EXAMPLES && self.search.findings.is_empty() && large.is_none()
        {
            self.health.time(self.search, input, outcome.draw_time)?;
        }
        Ok(outcome)
    }

    fn account(
        &mut self,
        origin: Origin,
        input: Input<'_>,
        outcome: &Outcome,
        recorded: bool,
    ) -> Result<(), SearchError> {
        let (phase, random) = (origin.phase(), origin == Origin::Random);
        self.is_out_of_time |= outcome.remarks.is_out_of_time;
        add_counts(&mut self.rules, &outcome.remarks.rules);
        self.was_exercised = self.was_exercised.max(outcome.remarks.was_exercised);
        match &outcome.verdict {
            Verdict::Skipped if random => self.repeats += 1,
            Verdict::Skipped => self.wasted += 1,
            Verdict::Passed => {
                self.search.valid += 1;
                self.covers.count(&outcome.remarks.covers);
                if let Some(trace) = &outcome.remarks.faults {
                    self.faults.observe(input, trace);
                }
                if let Some(plan) = input.random.filter(|_| self.frontier.listens()) {
                    self.frontier.learn(outcome, plan, random);
                }
                self.goal = self.goal.saturating_add(u64::from(origin == Origin::Target));
                if self.repeats < REPEATS {
                    self.repeats = 0;
                }
            }
            Verdict::Failed(failure) => {
                self.search.valid += 1;
                if recorded {
                    self.search.keep(phase, outcome);
                } else {
                    self.search.record_and_keep(phase, input, failure.clone());
                }
            }
            // A bug that is already found matters more than what went wrong afterwards.
            Verdict::Invalid(_) if !self.search.findings.is_empty() => self.gave_up = true,
            Verdict::Invalid(error) => return Err(SearchError(error.clone())),
            Verdict::Rejected(..) | Verdict::TooLarge(_) => {
                self.wasted += 1;
                self.health.count(&outcome.verdict, random);
                self.gave_up = match self.health.check(self.search, self.learner.valid_by_chance())
                {
                    // No share of rejections is too high for a domain that can be covered whole.
                    Err(_) | Ok(false) if self.domain.is_some() => {
                        self.repeats = STALL;
                        false
                    }
                    Err(abort) if self.search.findings.is_empty() => return Err(abort),
                    hopeful => !hopeful.unwrap_or(false),
                };
            }
        }
        if self.search.config.phases.contains(&Phase::Target) {
            self.climbers.learn(&outcome.remarks.scores, recorded.then_some(&outcome.record));
        }
        Ok(())
    }
}
