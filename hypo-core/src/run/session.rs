//! The phases of one property, in order.

use super::drift::{self, Doubt};
use super::explicit;
use super::failure::{Bug, TestFailure};
use super::persist::Persister;
use super::recorder::Recorder;
use crate::choice::Token;
use crate::config::Property;
use crate::config::settings::{Config, Phase, Verbosity};
use crate::draw::context;
use crate::exec::{Executor, Input, Keep, Outcome, RunOptions, Verdict};
use crate::output::database::Stored;
use crate::output::report::Report;
use crate::output::sections;
use crate::output::sections::Repeats;
use crate::phases::explain::{Free, explain};
use crate::phases::faults;
use crate::phases::from_value;
use crate::phases::generate::generate;
use crate::phases::search::{Search, Shrinking};
use crate::process::slot::Slot;
use crate::util::{sorting, terminal};

pub(super) fn warn_of_phases(test: &str) {
    terminal::warn(format_args!(
        "{test} tested nothing: its `phases` (or HYPO_PHASES) has none that gives inputs; add `generate`"
    ));
}

/// One run of one property.
pub(crate) struct Session<'a> {
    property: &'a Property,
    search: Search<'a, Recorder<'a>>,
    /// Whether its inputs come from the fuzzer, so that no seed would find them again.
    pub(crate) by_fuzzing: bool,
    /// The run of the one example that the user asked for.
    replayed: Option<Outcome>,
}

impl<'a> Session<'a> {
    /// A session that has run nothing yet.
    pub(crate) fn new(
        property: &'a Property,
        config: &'a Config,
        executor: &'a mut dyn Executor,
    ) -> Self {
        Self::supervised(property, config, executor, None)
    }

    /// As [`new`](Self::new), for a session that keeps its progress in `slot`.
    pub(super) fn supervised(
        property: &'a Property,
        config: &'a Config,
        executor: &'a mut dyn Executor,
        slot: Option<Slot>,
    ) -> Self {
        let identity = &property.identity;
        let seed = config.seed_for(&identity.path());
        let (site, recorder) =
            ((identity.file, identity.line), Recorder::new(property, config, slot));
        Self {
            property,
            search: Search::new(executor, config, property.shape, seed, site, recorder),
            by_fuzzing: false,
            replayed: None,
        }
    }

    /// The search, for running inputs from elsewhere. Failures that it keeps are stored.
    pub(crate) fn trials(&mut self) -> &mut Search<'a> {
        &mut self.search
    }

    fn persister(&mut self) -> &mut Persister<'a> {
        &mut self.search.listener.persister
    }

    fn runs(&self, phase: Phase) -> bool {
        self.search.config.phases.contains(&phase)
    }

    /// Looks for failures: among the pinned examples, then the stored, then new ones.
    pub(crate) fn search(&mut self) -> Result<(), TestFailure> {
        let property = self.property;
        self.trials().begin(Phase::Explicit);
        self.replayed = explicit::replay_alone(property, self.trials())?;
        if self.replayed.is_some() {
            return Ok(());
        }
        let stored = self.load();
        if ![Phase::Explicit, Phase::Reuse, Phase::Generate]
            .into_iter()
            .any(|phase| self.runs(phase))
        {
            warn_of_phases(&property.identity.path());
        }
        // A pin may well be the stored crash, pasted.
        self.search.executor.expect_crashes(stored.iter().any(|stored| stored.fatal));
        if self.runs(Phase::Explicit) {
            let mut to_shrink = None;
            if let Err(mut failed) = explicit::run_pins(property, self.trials(), &mut to_shrink) {
                if let Some(pin) = to_shrink.filter(|_| self.runs(Phase::Shrink)) {
                    self.shrink_pin(pin, &mut failed);
                }
                return Err(failed);
            }
        }
        self.reuse(stored, None);
        if self.trials().has_real_failure() {
            return Ok(());
        }
        self.search.executor.expect_crashes(false);
        let kept = super::kept::run(property, &mut self.search);
        if !self.runs(Phase::Generate) || self.trials().has_real_failure() {
            return Ok(());
        }
        self.trials().begin(Phase::Generate);
        if let Some(warning) = generate(self.trials(), &kept)? {
            terminal::warn(format_args!("{} {warning}", property.identity.path()));
        }
        Ok(())
    }

    /// Adds a report of the shrunk pin to that of the pin. To the supervisor this is still the explicit
    /// phase, so after a crash it all starts again in a child.
    fn shrink_pin(&mut self, (pinned, failure): explicit::FailedPin, failed: &mut TestFailure) {
        // The pin keeps the failure, and what is on the way down may be private.
        self.persister().close();
        if let Err(cause) = from_value::adopt(self.trials(), pinned, &failure) {
            return failed.report += &format!("\n\nCannot shrink: {cause}");
        }
        self.trials().minimise();
        self.add_reports(
            (0..self.search.findings.len()).collect(),
            self.runs(Phase::Explain),
            failed,
        );
        // The first two reports are of one bug.
        let shrunk = failed.bugs.remove(1).report;
        failed.bugs[0].report += &format!("\n\n{shrunk}");
    }

    fn load(&mut self) -> Vec<Stored> {
        if self.runs(Phase::Reuse) { self.persister().load() } else { Vec::new() }
    }

    /// Replays the stored examples of a test that has just ended a process, with the example `hung`
    /// if it was a hang.
    pub(super) fn reuse_in_rescue(&mut self, hung: Option<&[Token]>) {
        self.persister().note_crash();
        let rows = self.load();
        self.reuse(rows, hung);
    }

    fn reuse(&mut self, rows: Vec<Stored>, hung: Option<&[Token]>) {
        self.trials().begin(Phase::Reuse);
        let (mut has_warned, mut with_faults) = (false, Vec::new());
        for stored in rows {
            let (tokens, wanted) = (
                sections::to_tokens(self.property, &stored.buffer),
                Repeats::wanted(&stored.buffer),
            );
            // The whole timeout is waited for once. A row that then seems to hang may only be slow.
            let has_hung = hung.is_some()
                || self.search.findings.iter().any(|finding| finding.failure.is_hang());
            let options = if has_hung { RunOptions::TRIAL } else { RunOptions::RECORD };
            let keep = if stored.buffer.has_annotations() { Keep::Text } else { options.keep };
            let memory_limit = sections::memory_limit(&stored.buffer);
            let (input, options) =
                (Input::replay(&tokens), RunOptions { keep, memory_limit, ..options });
            let outcome = self.trials().run_repeatedly(Phase::Reuse, input, options, wanted);
            has_warned = has_warned || self.warn_of_drift(&stored, &outcome);
            let hangs = outcome.verdict.failure().is_some_and(|failure| failure.is_hang());
            if has_hung && hangs && hung != Some(&tokens) {
                continue;
            }
            let was_flaky = Repeats::of(&stored.buffer).is_some();
            self.persister().note_replay(Some(stored));
            if let Some(index) = self.trials().keep(Phase::Reuse, &outcome).filter(|_| was_flaky) {
                // A few lucky replays must not make it look certain, nor lasting state blame another input.
                self.search.simplest_passed |= wanted == 1;
                self.trials().measure(index);
            }
            with_faults.extend(outcome.remarks.faults.is_some().then_some(outcome));
        }
        self.persister().note_replay(None);
        // What this finds may be another bug, so it gets a row of its own.
        for passed in with_faults {
            if !self.trials().has_real_failure() {
                faults::search_stored(self.trials(), &passed);
            }
        }
    }

    /// Warns if a stored example passes with other values than those that failed, since it then no
    /// longer guards against its bug. Tells whether it did.
    fn warn_of_drift(&mut self, stored: &Stored, replay: &Outcome) -> bool {
        if replay.verdict != Verdict::Passed {
            return false;
        }
        let (test, name) = ((self.property, self.search.config), self.property.identity.path());
        let reason =
            drift::reason(test, self.search.executor, (&stored.buffer, replay), Doubt::Usual);
        let Some(reason) = reason else { return false };
        terminal::warn(format_args!(
            "a stored example of {name} no longer fits the strategies: {reason}\n`cargo hypo db show \
             {name}` shows it, and `cargo hypo db rm --drifted {name}` removes it."
        ));
        true
    }

    /// Shrinks, explains, stores and reports what was found, unless the `search` ended otherwise.
    pub(crate) fn conclude(mut self, search: Result<(), TestFailure>) -> Result<(), TestFailure> {
        let result = search.and_then(|()| self.report_findings());
        self.search.listener.finish(self.search.seed);
        let is_verbose = self.search.config.verbosity == Verbosity::Verbose;
        result.map_err(|failed| TestFailure { is_verbose, ..failed })
    }

    fn report_findings(&mut self) -> Result<(), TestFailure> {
        let Some(first) = self.search.findings.first() else { return Ok(()) };
        let given = first.phase == Phase::Explicit;
        if !given {
            self.trials().shrink();
        }
        let findings = &self.search.findings;
        let mut order: Vec<usize> = (0..findings.len()).collect();
        sorting::sort_by(&mut order, |&a, &b| {
            let (a, b) = (&findings[a], &findings[b]);
            a.failure.is_slow().cmp(&b.failure.is_slow()).then_with(|| a.record.compare(&b.record))
        });
        let mut failed = TestFailure::error(String::new());
        if order.len() > 1 {
            failed.report = format!("hypo found {} distinct failures.", order.len());
        }
        self.add_reports(order, !given && self.runs(Phase::Explain), &mut failed);
        Err(failed)
    }

    /// Reports these findings. Their last runs come after all others, so that their output does too.
    fn add_reports(&mut self, order: Vec<usize>, explains: bool, failed: &mut TestFailure) {
        let free: Vec<_> = order.iter().map(|&index| self.explain(index, explains)).collect();
        for (index, free) in order.into_iter().zip(free) {
            self.add_report(index, &free, failed);
        }
    }

    fn explain(&mut self, index: usize, explains: bool) -> Vec<Free> {
        let property = self.property;
        let quiet = self.search.config.verbosity == Verbosity::Quiet;
        let finding = &self.search.findings[index];
        let explains = explains
            && !quiet
            && !property.shape.is_program()
            && finding.shrinking == Shrinking::Finished
            && finding.reached_body
            && finding.flaky.is_none()
            && !finding.failure.is_costly();
        let arguments = if explains { property.arguments.len() } else { 0 };
        explain(self.trials(), index, arguments)
    }

    fn add_report(&mut self, index: usize, free: &[Free], failed: &mut TestFailure) {
        let property = self.property;
        let quiet = self.search.config.verbosity == Verbosity::Quiet;
        let options =
            RunOptions { heading: !quiet && !context::in_example(), ..RunOptions::REPORT };
        let mut last_run =
            self.replayed.take().unwrap_or_else(|| self.trials().last_run(index, options));
        let Search { findings, listener, seed, .. } = &mut self.search;
        let finding = &findings[index];
        if last_run.verdict == Verdict::Passed && finding.flaky.is_none() {
            last_run.verdict = Verdict::Failed(finding.failure.clone());
        }
        let free = if finding.flaky.is_none() { free } else { &[] };
        let buffer =
            &sections::annotated(property, (&finding.record, finding.reached_body), &last_run);
        let report = Report { property, finding, last_run: &last_run, free, buffer };
        let saved = listener.persister.settle(index, finding, &last_run);
        listener.minimal(&last_run);
        let mut lines = vec![report.head()];
        if !quiet {
            let seed = Some(*seed).filter(|_| !self.by_fuzzing);
            lines.extend([report.replay(), report.origin(seed, saved.as_deref())]);
        }
        failed.add(Bug::new(lines.join("\n"), &finding.failure, &last_run, finding.falsifies()));
        failed.output.push_str(&last_run.output);
        if failed.backtrace.is_none() && !quiet {
            failed.backtrace =
                last_run.verdict.failure().and_then(|failure| failure.backtrace.clone());
        }
    }
}
