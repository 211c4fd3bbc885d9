//! One program under test: runs it again, with or without a disk error, and reopens its images.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::{DiskImage, FileLog, Loss};
use super::run::{Observed, Purpose, StoreRun};
use super::scenario::{LogOrigin, RuleEnd, Scenario};
use super::trace::{self, DiskError};
use super::{Refusal, StoreBody, StoreSpec, explain, folders};
use crate::choice::Token;
use crate::config::Shape;
use crate::draw::data::Data;
use crate::draw::printing::debug_text;
use crate::exec::{Cause, Executor, Input, Local, RunOptions, Verdict};
use crate::race::Answer;
use crate::util::rng::chain;

/// What a reopened store held, or what went wrong, as in "open gave Err(..)".
type Reopened = Result<Rc<dyn Answer>, String>;

/// A program that has run once with no fault.
pub(super) struct StoreProgram<'a, 'e> {
    pub(super) spec: &'a StoreSpec,
    pub(super) root: &'a Path,
    pub(super) example: &'a mut StoreBody<'e>,
    pub(super) tokens: Vec<Token>,
    pub(super) max_steps: usize,
    pub(super) log: Rc<FileLog>,
    pub(super) observed: Observed,
    /// By the fingerprint of the image.
    pub(super) reopened: HashMap<u64, Reopened>,
    /// If this run is reported: where each image is written before it is opened.
    pub(super) kept: Option<PathBuf>,
}

impl StoreProgram<'_, '_> {
    /// Runs the closure on the same choices, so that `#[init]` gets the same arguments.
    fn run(
        &mut self,
        image: &DiskImage,
        purpose: Purpose,
    ) -> Result<(Verdict, Observed, FileLog), Refusal> {
        let mut run = StoreRun {
            spec: self.spec,
            root: self.root,
            image,
            purpose,
            observed: Observed::default(),
        };
        let mut example = |data: &mut Data| (self.example)(data, &mut run);
        let mut executor = Local::new(&mut example, Shape::Durable, None, self.max_steps);
        let verdict = executor.run(Input::replay(&self.tokens), RunOptions::default()).verdict;
        drop(executor);
        match (trace::end(None)?, verdict) {
            (_, Verdict::Invalid(error)) => Err(Refusal::Whole(error)),
            (log, verdict) => Ok((verdict, run.observed, log)),
        }
    }

    /// Checks that a second run gives the same contents.
    pub(super) fn check_repeats(&mut self) -> Result<(), Refusal> {
        let (_, observed, _) = self.run(&folders::new_disk(), Purpose::Program)?;
        self.compare(&observed)
    }

    fn compare(&self, again: &Observed) -> Result<(), Refusal> {
        let mut pairs = self.observed.contents.iter().zip(&again.contents).enumerate();
        let Some((step, (first, second))) = pairs.find(|(_, (a, b))| !a.is_same(&***b)) else {
            return Ok(());
        };
        Err(Refusal::Cause(format!(
            "the contents differ between two runs of one program with no fault. After `{}`, `{}` \
             gave {} and then {}. Leave out times, random numbers and hash order",
            self.name_of_step(step),
            self.spec.contents,
            debug_text(first),
            debug_text(second),
        )))
    }

    pub(super) fn name_of_step(&self, step: usize) -> &'static str {
        let rule = step.checked_sub(1).and_then(|at| self.observed.rules.get(at));
        rule.map_or(self.spec.init, |&rule| self.spec.rules[rule].0)
    }

    /// For each step, a hash of its rule and of what it did to the contents. A step that changes
    /// nothing has nothing to lose, and the first change has no older contents to damage.
    pub(super) fn kinds_of_steps(&self) -> Vec<u64> {
        let Observed { rules, contents, .. } = &self.observed;
        let steps = rules.iter().zip(contents.windows(2)).map(|(&rule, pair)| {
            let is_change = !pair[0].is_same(&*pair[1]);
            let was_new = is_change && pair[0].is_same(&*contents[0]);
            chain(rule as u64, u64::from(is_change) + u64::from(was_new))
        });
        // Opening and closing are of no rule.
        [0].into_iter().chain(steps).chain([1]).collect()
    }

    /// Runs the program until `error` has happened and its step has ended.
    pub(super) fn run_with(
        &mut self,
        error: DiskError,
    ) -> Result<(Rc<FileLog>, LogOrigin), Refusal> {
        let (verdict, observed, log) = self.run(&folders::new_disk(), Purpose::DiskError(error))?;
        self.compare(&observed)?;
        let end = match verdict.failure().map(|failure| &failure.cause) {
            _ if observed.lines.len() > error.step => RuleEnd::Returned,
            Some(Cause::Error(_)) => RuleEnd::GaveError,
            _ => RuleEnd::Panicked,
        };
        Ok((Rc::new(log), LogOrigin::DiskError(error, end)))
    }

    /// The steps whose contents will do after a crash in `step`, or after it if it `has_returned`.
    pub(super) fn allowed(&self, step: usize, has_returned: bool) -> RangeInclusive<usize> {
        let rules = &self.observed.rules;
        let done =
            &rules[..(if has_returned { step } else { step.saturating_sub(1) }).min(rules.len())];
        let promised =
            done.iter().rposition(|&rule| self.spec.rules[rule].1).map_or(0, |at| at + 1);
        promised..=step.min(rules.len())
    }

    pub(super) fn scenario(
        &self,
        log: &Rc<FileLog>,
        origin: &LogOrigin,
        after: usize,
        loss: Loss,
    ) -> Scenario {
        let operation = &log.operations[after];
        let allowed = match origin {
            LogOrigin::Recovery(first) => first.allowed.clone(),
            _ => self.allowed(operation.step, operation.has_returned),
        };
        Scenario {
            log: Rc::clone(log),
            crash: log.crash(after, loss),
            origin: origin.clone(),
            allowed,
        }
    }

    /// Opens what `scenario` leaves. Gives what is wrong, if anything, and the log of the recovery.
    /// An image that has been opened before gives no log, unless one is `needed`.
    pub(super) fn reopen(
        &mut self,
        scenario: &Scenario,
        needs_log: bool,
    ) -> Result<(Option<String>, Option<FileLog>), Refusal> {
        let image = scenario.log.image(&scenario.crash);
        let (fingerprint, mut recovery) = (image.fingerprint(), None);
        if needs_log || !self.reopened.contains_key(&fingerprint) {
            self.keep(&image);
            let (verdict, mut observed, log) = self.run(&image, Purpose::Reopen)?;
            let reopened =
                observed.contents.pop().ok_or_else(|| explain::symptom(observed.method, &verdict));
            self.reopened.insert(fingerprint, reopened);
            recovery = Some(log);
        }
        let allowed = &self.observed.contents[scenario.allowed.clone()];
        let symptom = match &self.reopened[&fingerprint] {
            Ok(contents) if allowed.iter().rev().any(|allowed| allowed.is_same(&**contents)) => {
                None
            }
            Ok(contents) => Some(format!("{} gave {}", self.spec.contents, debug_text(contents))),
            Err(symptom) => Some(symptom.clone()),
        };
        Ok((symptom, recovery))
    }

    /// If this run is reported, writes `image` where the user can open it.
    pub(super) fn keep(&mut self, image: &DiskImage) {
        self.kept.take_if(|root| trace::write_image(root, image).is_err());
    }
}
