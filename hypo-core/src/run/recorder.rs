//! Passes the course of a search on to the database, the supervisor, the terminal and the
//! observations.

use std::time::Duration;

use super::persist::Persister;
use crate::config::Property;
use crate::config::settings::{Config, Phase, Verbosity};
use crate::draw::context;
use crate::exec::{Keep, Outcome, RunOptions, Verdict};
use crate::output::observe::Observations;
use crate::output::report;
use crate::output::statistics::Statistics;
use crate::phases::search::{Finding, Listener, Shrinking};
use crate::process::rescue::EarlierFailure;
use crate::process::slot::Slot;
use crate::util::clock::Instant;
use crate::util::terminal;
use crate::util::terminal::Progress;

/// While a failure shrinks, the supervisor is told of its progress at most this often.
const SUPERVISOR_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Recorder<'a> {
    property: &'a Property,
    verbosity: Verbosity,
    pub(super) persister: Persister<'a>,
    statistics: Option<Statistics>,
    observations: Option<Observations<'a>>,
    progress: Option<Progress>,
    slot: Option<Slot>,
    /// The findings as the slot has them, and when it was last written.
    known: (Vec<EarlierFailure>, Instant),
    /// Whether the examples are kept inputs and their edits, which are counted apart.
    pub(super) is_running_kept: bool,
    is_searching_faults: bool,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(property: &'a Property, config: &'a Config, slot: Option<Slot>) -> Self {
        Self {
            property,
            verbosity: config.verbosity,
            persister: Persister::new(property, config),
            statistics: config.statistics.then(Statistics::default),
            observations: config.observe.as_ref().map(|folder| Observations::new(folder, property)),
            progress: None,
            is_running_kept: false,
            is_searching_faults: false,
            slot,
            known: (Vec::new(), Instant::now()),
        }
    }

    fn tell_supervisor(&mut self, index: usize, finding: &Finding) {
        let (Some(slot), (known, written)) = (self.slot, &mut self.known) else { return };
        let is_due = finding.shrink_runs == 0
            || finding.shrinking != Shrinking::Pending
            || written.elapsed() >= SUPERVISOR_INTERVAL;
        if is_due {
            let &Finding { phase, found_after, .. } = finding;
            let new = EarlierFailure { tokens: finding.record.tokens.clone(), phase, found_after };
            if index < known.len() {
                known[index] = new
            } else {
                known.push(new)
            }
            slot.keep(known);
            *written = Instant::now();
        }
    }

    /// The last run of a reported example.
    pub(super) fn minimal(&mut self, outcome: &Outcome) {
        if let Some(observations) = &mut self.observations {
            observations.write("minimal failing example", outcome);
        }
    }

    /// The kept inputs have run. There are `count` of them, and `unfit` were skipped.
    pub(super) fn end_kept(&mut self, count: usize, unfit: u64) {
        self.is_running_kept = false;
        if let Some(statistics) = &mut self.statistics {
            statistics.kept = Some((count, unfit));
        }
    }

    pub(super) fn finish(&mut self, seed: u64) {
        self.progress = None;
        if let Some(statistics) = &self.statistics {
            terminal::print(&statistics.text(&self.property.identity.path(), seed));
        }
    }
}

impl Listener for Recorder<'_> {
    fn needs(&self) -> Option<RunOptions> {
        let events = self.observations.is_some() || self.statistics.is_some();
        let shows = self.observations.is_some() || self.verbosity == Verbosity::Verbose;
        let keep = if shows { Keep::Text } else { Keep::Choices };
        (events || shows).then_some(RunOptions { keep, events, ..RunOptions::default() })
    }

    fn phase(&mut self, phase: Phase, seed: u64) {
        self.slot.inspect(|slot| slot.begin(phase, seed));
    }

    fn searching_faults(&mut self, is_searching: bool) {
        self.is_searching_faults = is_searching;
    }

    fn example(&mut self, phase: Phase, outcome: &Outcome) {
        // Passing runs of one example under other faults would swamp the distribution.
        let is_extra = self.is_searching_faults && outcome.verdict.failure().is_none();
        match &mut self.statistics {
            Some(statistics) if is_extra => statistics.add_fault_run(outcome),
            Some(statistics) => statistics.add(phase, self.is_running_kept, outcome),
            None => {}
        }
        if let Some(observations) = self.observations.as_mut().filter(|_| !is_extra) {
            match (self.is_running_kept, phase) {
                (true, Phase::Reuse) => observations.write("kept by fuzzing", outcome),
                (true, _) => observations.write("edit of a kept input", outcome),
                (false, _) => observations.add(phase, outcome),
            }
        }
        if self.verbosity == Verbosity::Verbose && outcome.verdict != Verdict::Skipped {
            let example = report::example(self.property, outcome, &[]);
            terminal::print(&format!("Trying example: {example}\n{}\n", outcome.verdict));
        }
    }

    fn failure(&mut self, index: usize, finding: &Finding) {
        if finding.shrinking != Shrinking::Pending {
            self.progress = None;
        }
        self.persister.update(index, finding);
        self.tell_supervisor(index, finding);
    }

    fn retracted(&mut self, index: usize, finding: &Finding) {
        self.persister.write(index, finding, None);
    }

    fn only_first_stands(&mut self) {
        self.persister.keep_only_first();
    }

    fn generating(&mut self, valid: u64, goal: u64, now: Instant) {
        if self.progress.is_none() && self.verbosity == Verbosity::Normal && !context::in_example()
        {
            self.progress = Some(Progress::on_terminal(self.property.identity.path()));
        }
        if let Some(progress) = &mut self.progress {
            progress.update(now, &|| match goal {
                u64::MAX => format!("{valid} examples"),
                _ => format!("{valid} of {goal} examples"),
            });
        }
    }

    fn generated(&mut self) {
        self.progress = None;
    }

    fn shrinking(&mut self, finding: &Finding) {
        if self.verbosity == Verbosity::Normal && !context::in_example() {
            let label = || format!("shrinking {}", self.property.identity.path());
            self.progress.get_or_insert_with(|| Progress::new(label())).update(
                Instant::now(),
                &|| {
                    let (runs, choices) = (finding.shrink_runs, finding.record.ranks.len());
                    format!("{runs} runs, down to {choices} choices")
                },
            );
        }
    }
}
