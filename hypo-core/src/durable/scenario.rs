//! One way in which a run of a store can be cut short.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::disk::{Crash, FileLog, FileOperation};
use super::trace::DiskError;
use crate::util::rng::chain;

/// A crash in a logged run, and what the store may hold after it.
#[derive(Clone)]
pub(super) struct Scenario {
    pub(super) log: Rc<FileLog>,
    pub(super) crash: Crash,
    pub(super) origin: LogOrigin,
    /// The steps whose contents the store may have afterwards.
    pub(super) allowed: RangeInclusive<usize>,
}

/// The run that a log comes from.
#[derive(Clone)]
pub(super) enum LogOrigin {
    Program,
    /// The program with a disk error, and how the rule then ended.
    DiskError(DiskError, RuleEnd),
    /// The opening of what this other scenario left.
    Recovery(Rc<Scenario>),
}

/// How a rule ended after its disk error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RuleEnd {
    Returned,
    GaveError,
    Panicked,
    /// The log holds only the folder as the dead process left it.
    Aborted,
}

pub(super) struct FailedScenario {
    pub(super) scenario: Scenario,
    pub(super) symptom: Symptom,
}

/// What went wrong when the store was opened again.
pub(super) enum Symptom {
    /// In words such as "open gave Err(..)".
    Described(String),
    /// It killed an earlier worker.
    Death,
}

impl Symptom {
    pub(super) fn is_death(&self) -> bool {
        matches!(self, Self::Death)
    }
}

impl Scenario {
    /// A hash by which another worker knows this scenario. `program` is the hash of the choices.
    pub(super) fn key(&self, program: u64) -> u64 {
        let origin = match &self.origin {
            LogOrigin::Program => program,
            LogOrigin::DiskError(error, _) => {
                [error.step as u64, error.nth as u64, error.is_short.into()]
                    .into_iter()
                    .fold(!program, chain)
            }
            LogOrigin::Recovery(first) => first.key(program),
        };
        let lost = self.crash.lost.iter().map(|&edit| edit as u64);
        lost.fold(chain(origin, !(self.crash.after as u64)), chain)
    }

    /// The last operation before the crash.
    pub(super) fn operation(&self) -> &FileOperation {
        &self.log.operations[self.crash.after]
    }

    /// The step of the program that was cut short, or had just returned.
    pub(super) fn step(&self) -> usize {
        match &self.origin {
            LogOrigin::Program => self.operation().step,
            LogOrigin::DiskError(error, _) => error.step,
            LogOrigin::Recovery(first) => first.step(),
        }
    }
}
