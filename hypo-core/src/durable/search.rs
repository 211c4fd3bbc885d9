//! Tries the crashes and disk errors of one program, and simplifies the first that fails.

use std::rc::Rc;
use std::time::Duration;

use super::disk::{Crash, FileLog, Loss, OperationKind};
use super::memory::{Doing, Memory};
use super::priorities::{Allowance, Signed, signatures};
use super::scenario::{Origin, RuleEnd, Scenario};
use super::subject::Subject;
use super::trace::DiskError;
use super::{Error, explain};
use crate::draw::data::Data;
use crate::draw::example::{retract_line, show_line};
use crate::process::death::Death;
use crate::util::rng::{Rng, chain};

/// The time for finding a simpler crash, and again for making it lose less.
const SIMPLIFYING_TIME: Duration = Duration::from_secs(2);

/// Why a search ends early.
pub(super) enum Halt {
    /// A scenario failed, with this symptom.
    Found(Box<Scenario>, String),
    Error(Error),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

#[derive(Clone, Copy)]
enum Attempt {
    Crash(usize, Loss),
    DiskError(DiskError),
}

pub(super) struct CrashSearch<'s, 'a, 'e> {
    pub(super) subject: &'s mut Subject<'a, 'e>,
    pub(super) memory: &'s mut Memory,
    /// That of the program's first run, whose lines are those of the report.
    pub(super) data: &'s mut Data,
    pub(super) lines: Vec<String>,
    pub(super) allowance: Allowance,
    pub(super) rng: Rng,
}

impl CrashSearch<'_, '_, '_> {
    pub(super) fn run(&mut self) -> Result<(), Halt> {
        if let Some(Doing::Failing(error, signature)) = self.memory.interrupted {
            self.suspecting(signature, &mut |search| search.check_abort(error, signature))?;
        }
        let log = Rc::clone(&self.subject.log);
        let crashes = self.crashes(&log, &Origin::Program).into_iter();
        let mut attempts: Vec<_> = crashes
            .map(|((after, loss), signature)| (Attempt::Crash(after, loss), signature))
            .collect();
        attempts.extend(self.disk_errors());
        self.memory.priorities.order(&mut attempts, &mut self.rng);
        let (mut has_time, mut recovered) = (true, Vec::new());
        for (attempt, signature) in attempts {
            has_time = has_time && self.has_time();
            if self.memory.priorities.admit(signature, has_time) {
                self.suspecting(signature, &mut |search| match attempt {
                    Attempt::DiskError(error) => search.try_disk_error(error, signature),
                    Attempt::Crash(after, loss) => {
                        let scenario = search.subject.scenario(&log, &Origin::Program, after, loss);
                        let is_thorough = search.memory.priorities.is_suspect(signature);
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
        !self.allowance.left().is_zero()
    }

    /// Makes an `attempt`, and remembers its signature if it fails.
    fn suspecting(
        &mut self,
        signature: u64,
        attempt: &mut dyn FnMut(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let result = attempt(self);
        if let Err(Halt::Found(..)) = result {
            self.memory.priorities.suspect(signature);
            self.memory.save()?;
        }
        result
    }

    /// The crashes that the store has promised to survive, in the order of the log.
    fn crashes(&self, log: &FileLog, origin: &Origin) -> Vec<Signed<(usize, Loss)>> {
        let operations = &log.operations;
        let first = |kind| operations.iter().position(|operation| operation.kind == kind);
        let (start, context) = match origin {
            Origin::Program if self.subject.spec.skips_creation => {
                (first(OperationKind::Return), 0)
            }
            Origin::Program => (Some(0), 0),
            // Up to the error, the run is the same as the one without it.
            Origin::DiskError(..) => (first(OperationKind::Failure), 1),
            Origin::Recovery(_) => {
                (operations.iter().position(|operation| !operation.edits.is_empty()), 2)
            }
        };
        let Some(start) = start else { return Vec::new() };
        let signatures = signatures(log, &self.subject.observed.rules, context);
        let losses = log
            .losses(self.subject.spec.loses_power)
            .into_iter()
            .filter(|&(after, _)| after >= start);
        losses.map(|(after, loss)| ((after, loss), signatures[after].of_crash(loss))).collect()
    }

    fn disk_errors(&self) -> Vec<Signed<Attempt>> {
        let (log, rules) = (&self.subject.log, &self.subject.observed.rules);
        let mut errors = Vec::new();
        for (operation, signature) in log.operations.iter().zip(signatures(log, rules, 0)) {
            let is_in_rule = (1..=rules.len()).contains(&operation.step) && !operation.has_returned;
            let Some(nth) = operation.fallible.filter(|_| is_in_rule) else { continue };
            for is_short in [false, true].into_iter().take(1 + usize::from(operation.can_be_short))
            {
                errors.push((
                    Attempt::DiskError(DiskError { step: operation.step, nth, is_short }),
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
    ) -> Result<bool, Halt> {
        let Some(recovery) = self.check(scenario, signature, is_thorough)? else {
            return Ok(false);
        };
        let (log, origin) = (Rc::new(recovery), Origin::Recovery(Rc::new(scenario.clone())));
        let crashes = self.crashes(&log, &origin);
        let is_suspect = self.memory.priorities.is_suspect(signature);
        for &((after, loss), own) in &crashes {
            if self.memory.priorities.admit(own, is_suspect || (is_thorough && self.has_time())) {
                self.check(&self.subject.scenario(&log, &origin, after, loss), signature, false)?;
            }
        }
        Ok(!crashes.is_empty())
    }

    fn try_disk_error(&mut self, error: DiskError, signature: u64) -> Result<(), Halt> {
        if self.memory.priorities.harmless_aborts.contains(&self.abort_key(error, signature)) {
            return Ok(());
        }
        self.memory.save()?;
        // A store may abort here. The next worker then finds the folder as this one left it.
        let before_hang =
            self.show(error.step, &|subject| explain::disk_error(subject, error) + ".\nThen it ");
        self.memory.begin(Doing::Failing(error, signature), Death::Allowed(before_hang))?;
        let (log, origin) = self.subject.run_with(error)?;
        // The last crashes are those after the rule has ended, where an ignored error shows.
        let crashes = self.crashes(&log, &origin);
        let is_suspect = self.memory.priorities.is_suspect(signature);
        for (count, &((after, loss), own)) in crashes.iter().rev().enumerate() {
            let is_due = is_suspect || count == 0 || self.has_time();
            if self.memory.priorities.admit(
                chain(own, if log.operations[after].has_returned { signature } else { 0 }),
                is_due,
            ) {
                self.check(&self.subject.scenario(&log, &origin, after, loss), signature, false)?;
            }
        }
        Ok(())
    }

    /// Errors with the same key are taken to abort alike. A suspect is tried in each program.
    fn abort_key(&self, error: DiskError, signature: u64) -> u64 {
        if self.memory.priorities.is_suspect(signature) {
            [self.data.hash, error.step as u64, error.nth as u64].into_iter().fold(signature, chain)
        } else {
            chain(signature, error.step.min(3) as u64)
        }
    }

    /// The last worker ended after `error`. That cuts the rule short, like a kill.
    fn check_abort(&mut self, error: DiskError, signature: u64) -> Result<(), Halt> {
        let Some(image) = self.memory.left_behind.take() else { return Ok(()) };
        let mut log = FileLog::new(image);
        log.finish(OperationKind::End, None);
        let scenario = Scenario {
            log: Rc::new(log),
            crash: Crash { after: 0, lost: Vec::new() },
            origin: Origin::DiskError(error, RuleEnd::Aborted),
            allowed: self.subject.allowed(error.step, false),
        };
        self.check(&scenario, signature, false)?;
        let key = self.abort_key(error, signature);
        self.memory.priorities.harmless_aborts.push(key);
        Ok(self.memory.save()?)
    }

    /// Opens what `scenario` leaves, and gives the log of the recovery if it ran.
    fn check(
        &mut self,
        scenario: &Scenario,
        signature: u64,
        needs_log: bool,
    ) -> Result<Option<FileLog>, Halt> {
        let before_death =
            self.show(scenario.step(), &|subject| explain::before_death(subject, scenario));
        self.memory.begin(Doing::Reopening(signature), Death::Explained(before_death))?;
        match self.subject.reopen(scenario, needs_log)? {
            (Some(symptom), _) => Err(Halt::Found(Box::new(scenario.clone()), symptom)),
            (None, recovery) => Ok(recovery),
        }
    }

    /// If the example is shown: ends its program at `step`, and gives `text`.
    pub(super) fn show(
        &mut self,
        step: usize,
        text: &dyn Fn(&Subject<'_, '_>) -> String,
    ) -> String {
        if !self.data.is_showing() {
            return String::new();
        }
        let count = self.subject.observed.lines.get(step).copied().unwrap_or(self.lines.len());
        while self.data.stage.shown.program.len() > count {
            retract_line(self.data);
        }
        let missing = &self.lines[self.data.stage.shown.program.len()..count];
        missing.iter().for_each(|line| show_line(self.data, line.clone()));
        text(self.subject)
    }

    /// Looks for a failing crash that needs less to go wrong than the one that was `found`.
    pub(super) fn simplify(
        &mut self,
        found: (Scenario, String),
    ) -> Result<(Scenario, String), Error> {
        // Another image may kill the process. The next worker then reports the crash as found.
        if self.memory.priorities.simplifying_kills {
            return Ok(found);
        }
        self.memory.begin(Doing::Simplifying, Death::Irrelevant)?;
        let log = Rc::clone(&self.subject.log);
        let crashes = self.crashes(&log, &Origin::Program);
        // A kill is simplest. Next comes a loss after a call has returned, which is easy to follow.
        let rank = |after: usize, loss| {
            if loss == Loss::Nothing { 0 } else { 2 - u8::from(log.operations[after].has_returned) }
        };
        let in_order = (0..3).flat_map(|wanted| {
            crashes.iter().filter(move |&&((after, loss), _)| rank(after, loss) == wanted)
        });
        let (mut best, allowance) = (found, Allowance::of(SIMPLIFYING_TIME));
        for &((after, loss), _) in in_order.take_while(|_| !allowance.left().is_zero()) {
            let scenario = self.subject.scenario(&log, &Origin::Program, after, loss);
            if let (Some(symptom), _) = self.subject.reopen(&scenario, false)? {
                best = (scenario, symptom);
                break;
            }
        }
        self.lose_less(best)
    }

    /// Lets lost edits reach the disk, in ever smaller groups, for as long as the crash still fails.
    fn lose_less(
        &mut self,
        (mut best, mut symptom): (Scenario, String),
    ) -> Result<(Scenario, String), Error> {
        let (log, allowance) = (Rc::clone(&best.log), Allowance::of(SIMPLIFYING_TIME));
        let (at_risk, mut size) = (log.at_risk(best.crash.after), best.crash.lost.len());
        while size > 0 {
            let (mut start, before) = (0, best.crash.lost.len());
            while start < best.crash.lost.len() && !allowance.left().is_zero() {
                let mut fewer = best.crash.lost.clone();
                fewer.drain(start..fewer.len().min(start + size));
                let lost =
                    log.with_dependents(&at_risk, &mut |at| fewer.binary_search(&at).is_ok());
                let is_less = lost.len() < best.crash.lost.len();
                let scenario = Scenario { crash: Crash { lost, ..best.crash }, ..best.clone() };
                match if is_less { self.subject.reopen(&scenario, false)?.0 } else { None } {
                    Some(new) => (best, symptom) = (scenario, new),
                    None => start += size,
                }
            }
            size = if size == 1 { usize::from(best.crash.lost.len() < before) } else { size / 2 };
        }
        Ok((best, symptom))
    }
}
