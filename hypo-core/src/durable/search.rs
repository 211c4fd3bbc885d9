//! Tries the crashes and disk errors of one program, until one fails.

use std::rc::Rc;

use super::disk::{Crash, FileLog, Loss, OperationKind};
use super::handover::{Doing, Handover};
use super::priorities::{Signed, TimeBudget, signatures};
use super::program::StoreProgram;
use super::scenario::{FailedScenario, LogOrigin, RuleEnd, Scenario, Symptom};
use super::trace::DiskError;
use super::{Refusal, explain};
use crate::draw::data::Data;
use crate::draw::example::{retract_line, show_line};
use crate::process::death::Death;
use crate::util::rng::{Rng, chain};

/// Why a search ends early.
pub(super) enum SearchEnd {
    Found(Box<FailedScenario>),
    Refused(Refusal),
}

impl<E: Into<Refusal>> From<E> for SearchEnd {
    fn from(error: E) -> Self {
        Self::Refused(error.into())
    }
}

#[derive(Clone, Copy)]
enum CrashOrError {
    Crash(usize, Loss),
    DiskError(DiskError),
}

pub(super) struct CrashSearch<'s, 'a, 'e> {
    pub(super) program: &'s mut StoreProgram<'a, 'e>,
    pub(super) handover: &'s mut Handover,
    /// The data of the program's first run, which the report shows.
    pub(super) data: &'s mut Data,
    /// The lines of the whole program. A report ends at the step that was cut short.
    pub(super) lines: Vec<String>,
    pub(super) budget: TimeBudget,
    pub(super) rng: Rng,
}

impl CrashSearch<'_, '_, '_> {
    pub(super) fn run(&mut self) -> Result<(), SearchEnd> {
        if let Some(Doing::Failing(error, signature)) = self.handover.interrupted {
            self.suspecting(signature, &mut |search| search.check_abort(error, signature))?;
        }
        let log = Rc::clone(&self.program.log);
        let crashes = self.crashes(&log, &LogOrigin::Program).into_iter();
        let mut attempts: Vec<_> = crashes
            .map(|((after, loss), signature)| (CrashOrError::Crash(after, loss), signature))
            .collect();
        attempts.extend(self.disk_errors());
        let complexity = |attempt: &CrashOrError| match *attempt {
            CrashOrError::Crash(after, loss) => log.complexity(after, loss),
            CrashOrError::DiskError(_) => u8::MAX,
        };
        self.handover.priorities.order(&mut attempts, &complexity, &mut self.rng);
        let (mut has_time, mut recovered) = (true, Vec::new());
        for (attempt, signature) in attempts {
            has_time = has_time && self.has_time();
            if self.handover.priorities.admit(signature, has_time, &self.budget) {
                self.suspecting(signature, &mut |search| match attempt {
                    CrashOrError::DiskError(error) => search.try_disk_error(error, signature),
                    CrashOrError::Crash(after, loss) => {
                        let scenario =
                            search.program.scenario(&log, &LogOrigin::Program, after, loss);
                        let is_thorough = search.handover.priorities.is_suspect(signature);
                        if search.try_crash(&scenario, signature, is_thorough)? && !is_thorough {
                            recovered.push((scenario, signature));
                        }
                        Ok(())
                    }
                })?;
            }
        }
        // Each recovery has many crashes of its own, so these get only the time that is left.
        for (scenario, signature) in recovered {
            if self.has_time() {
                self.suspecting(signature, &mut |search| {
                    search.try_crash(&scenario, signature, true).map(drop)
                })?;
            }
        }
        Ok(())
    }

    fn has_time(&self) -> bool {
        !self.budget.is_spent()
    }

    /// Makes an `attempt`, and remembers its signature if it fails.
    fn suspecting(
        &mut self,
        signature: u64,
        attempt: &mut dyn FnMut(&mut Self) -> Result<(), SearchEnd>,
    ) -> Result<(), SearchEnd> {
        let result = attempt(self);
        if let Err(SearchEnd::Found(..)) = result {
            self.handover.priorities.suspect(signature);
            self.handover.save()?;
        }
        result
    }

    /// The crashes that the store has promised to survive, in the order of the log.
    pub(super) fn crashes(&self, log: &FileLog, origin: &LogOrigin) -> Vec<Signed<(usize, Loss)>> {
        let operations = &log.operations;
        let first = |kind| operations.iter().position(|operation| operation.kind == kind);
        let (start, context) = match origin {
            LogOrigin::Program if self.program.spec.skips_creation => {
                (first(OperationKind::Return), 0)
            }
            LogOrigin::Program => (Some(0), 0),
            // Up to the error, the run is the same as the one without it.
            LogOrigin::DiskError(..) => (first(OperationKind::Failure), 1),
            LogOrigin::Recovery(_) => {
                (operations.iter().position(|operation| !operation.edits.is_empty()), 2)
            }
        };
        let Some(start) = start else { return Vec::new() };
        let signatures = signatures(log, &self.program.kinds_of_steps(), context);
        let losses = log
            .losses(self.program.spec.loses_power)
            .into_iter()
            .filter(|&(after, _)| after >= start);
        losses.map(|(after, loss)| ((after, loss), signatures[after].of_crash(loss))).collect()
    }

    fn disk_errors(&self) -> Vec<Signed<CrashOrError>> {
        let (log, rules) = (&self.program.log, &self.program.observed.rules);
        let mut errors = Vec::new();
        for (operation, signature) in
            log.operations.iter().zip(signatures(log, &self.program.kinds_of_steps(), 0))
        {
            let is_in_rule = (1..=rules.len()).contains(&operation.step) && !operation.has_returned;
            let Some(nth) = operation.fallible.filter(|_| is_in_rule) else { continue };
            for is_short in [false, true].into_iter().take(1 + usize::from(operation.can_be_short))
            {
                errors.push((
                    CrashOrError::DiskError(DiskError { step: operation.step, nth, is_short }),
                    signature.of_error(is_short),
                ));
            }
        }
        errors
    }

    /// Opens what `scenario` leaves, and then crashes that recovery: at every point if
    /// `is_thorough`, else only at points of a new kind. Tells whether the recovery changed a file.
    fn try_crash(
        &mut self,
        scenario: &Scenario,
        signature: u64,
        is_thorough: bool,
    ) -> Result<bool, SearchEnd> {
        let Some(recovery) = self.check(scenario, signature, is_thorough)? else {
            return Ok(false);
        };
        let (log, origin) = (Rc::new(recovery), LogOrigin::Recovery(Rc::new(scenario.clone())));
        let crashes = self.crashes(&log, &origin);
        let is_suspect = self.handover.priorities.is_suspect(signature);
        for &((after, loss), own) in &crashes {
            let is_due = is_suspect || (is_thorough && self.has_time());
            if self.handover.priorities.admit(own, is_due, &self.budget) {
                self.check(&self.program.scenario(&log, &origin, after, loss), signature, false)?;
            }
        }
        Ok(!crashes.is_empty())
    }

    fn try_disk_error(&mut self, error: DiskError, signature: u64) -> Result<(), SearchEnd> {
        if self.handover.priorities.harmless_aborts.contains(&self.abort_key(error, signature)) {
            return Ok(());
        }
        self.handover.save()?;
        // A store may abort here. The next worker then finds the folder as this one left it.
        let before_hang =
            self.show(error.step, &|program| explain::disk_error(program, error) + ".\nThen it ");
        self.handover.begin(Doing::Failing(error, signature), Death::Allowed(before_hang))?;
        let (log, origin) = self.program.run_with(error)?;
        // The last crashes are those after the rule has ended, where an ignored error shows.
        let crashes = self.crashes(&log, &origin);
        let is_suspect = self.handover.priorities.is_suspect(signature);
        for (count, &((after, loss), own)) in crashes.iter().rev().enumerate() {
            let is_due = is_suspect || count == 0 || self.has_time();
            // What a crash shows once the rule has returned depends on which call failed.
            let own = chain(own, if log.operations[after].has_returned { signature } else { 0 });
            if self.handover.priorities.admit(own, is_due, &self.budget) {
                self.check(&self.program.scenario(&log, &origin, after, loss), signature, false)?;
            }
        }
        Ok(())
    }

    /// Errors with the same key are taken to abort alike. A suspect is tried in each program.
    fn abort_key(&self, error: DiskError, signature: u64) -> u64 {
        if self.handover.priorities.is_suspect(signature) {
            [self.data.hash, error.step as u64, error.nth as u64].into_iter().fold(signature, chain)
        } else {
            chain(signature, error.step.min(3) as u64)
        }
    }

    /// The last worker ended after `error`. That cuts the rule short, like a kill.
    fn check_abort(&mut self, error: DiskError, signature: u64) -> Result<(), SearchEnd> {
        let Some(image) = self.handover.left_behind.take() else { return Ok(()) };
        let mut log = FileLog::new(image);
        log.finish(OperationKind::End, None);
        let scenario = Scenario {
            log: Rc::new(log),
            crash: Crash { after: 0, lost: Vec::new() },
            origin: LogOrigin::DiskError(error, RuleEnd::Aborted),
            allowed: self.program.allowed(error.step, false),
        };
        self.check(&scenario, signature, false)?;
        let key = self.abort_key(error, signature);
        self.handover.priorities.harmless_aborts.push(key);
        Ok(self.handover.save()?)
    }

    /// Opens what `scenario` leaves, and gives the log of the recovery if it ran.
    fn check(
        &mut self,
        scenario: &Scenario,
        signature: u64,
        needs_log: bool,
    ) -> Result<Option<FileLog>, SearchEnd> {
        let found = |symptom| {
            Err(SearchEnd::Found(Box::new(FailedScenario { scenario: scenario.clone(), symptom })))
        };
        let key = scenario.key(self.data.hash);
        let is_reported = self.data.is_reported();
        if is_reported && self.handover.deaths.scenarios.contains(&key) {
            return found(Symptom::Death);
        }
        // In the run that is reported, the next worker takes over after a crash and simplifies it.
        let resumes = is_reported && self.handover.deaths.allows_another();
        let text = self.text_before_death(scenario);
        let death = if resumes { Death::Allowed(text) } else { Death::Explained(text) };
        self.handover.begin(Doing::Reopening(signature, key), death)?;
        match self.program.reopen(scenario, needs_log)? {
            (Some(text), _) => found(Symptom::Described(text)),
            (None, recovery) => Ok(recovery),
        }
    }

    /// What the report says if the process dies or hangs while it opens what `scenario` leaves.
    pub(super) fn text_before_death(&mut self, scenario: &Scenario) -> String {
        self.show(scenario.step(), &|program| explain::before_death(program, scenario))
    }

    /// If the example is shown: ends its program at `step`, and gives `text`.
    pub(super) fn show(
        &mut self,
        step: usize,
        text: &dyn Fn(&StoreProgram<'_, '_>) -> String,
    ) -> String {
        if !self.data.is_showing() {
            return String::new();
        }
        let count = self.program.observed.lines.get(step).copied().unwrap_or(self.lines.len());
        while self.data.stage.shown.program.len() > count {
            retract_line(self.data);
        }
        let missing = &self.lines[self.data.stage.shown.program.len()..count];
        missing.iter().for_each(|line| show_line(self.data, line.clone()));
        text(self.program)
    }
}
