//! One way in which a run of a store can be cut short.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::disk::{Crash, FileLog, Operation};
use super::trace::DiskError;

#[derive(Clone)]
pub(super) struct Scenario {
    pub(super) log: Rc<FileLog>,
    pub(super) crash: Crash,
    /// The run that `log` is of.
    pub(super) origin: Origin,
    /// The steps whose contents the store may have afterwards.
    pub(super) allowed: RangeInclusive<usize>,
}

#[derive(Clone)]
pub(super) enum Origin {
    Program,
    /// The program with a disk error, and how the rule then ended.
    DiskError(DiskError, RuleEnd),
    /// The opening of what this other scenario left.
    Recovery(Rc<Scenario>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RuleEnd {
    Returned,
    GaveError,
    Panicked,
    /// The log holds only the folder as the dead process left it.
    Aborted,
}

impl Scenario {
    /// The last operation before the crash.
    pub(super) fn operation(&self) -> &Operation {
        &self.log.operations[self.crash.after]
    }

    /// The step of the program that was cut short, or had just returned.
    pub(super) fn step(&self) -> usize {
        match &self.origin {
            Origin::Program => self.operation().step,
            Origin::DiskError(error, _) => error.step,
            Origin::Recovery(first) => first.step(),
        }
    }
}
