//! One run of the macro's closure, and the calls that the closure makes.

use std::fmt::Debug;
use std::path::Path;
use std::rc::Rc;

use super::disk::{DiskImage, OperationKind};
use super::trace::{self, DiskError, Untraced};
use super::{Refusal, StoreSpec};
use crate::draw::data::Data;
use crate::process::isolate::worker::in_example;
use crate::race::Answer;

/// What a run is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Program,
    /// The program, up to the step in which this call fails.
    DiskError(DiskError),
    /// Only `#[init]`, the invariants and `#[contents]`.
    Reopen,
}

/// What a run showed. Step 0 is `#[init]`.
#[derive(Default)]
pub(super) struct Observed {
    /// For each step that returned.
    pub(super) contents: Vec<Rc<dyn Answer>>,
    /// For the same steps, how many lines of the report's program there were by then.
    pub(super) lines: Vec<usize>,
    /// The rule of each step from 1 on.
    pub(super) rules: Vec<usize>,
    /// The `#[init]`, invariant or `#[contents]` that was called last.
    pub(super) method: &'static str,
}

/// One run of a store.
pub struct StoreRun<'a> {
    pub(super) spec: &'a StoreSpec,
    pub(super) root: &'a Path,
    pub(super) image: &'a DiskImage,
    pub(super) purpose: Purpose,
    pub(super) observed: Observed,
}

/// Ends the part of the run that is crashed, before a failed or unfinished store is dropped.
pub struct EndOfRun;

impl Drop for EndOfRun {
    fn drop(&mut self) {
        trace::mark(OperationKind::End);
    }
}

impl StoreRun<'_> {
    /// Fills the folder. The closure starts again, and calls this again, when a step is refused.
    pub fn begin(&mut self) {
        in_example::heartbeat();
        self.observed = Observed { method: self.spec.init, ..Observed::default() };
        let error = if let Purpose::DiskError(error) = self.purpose { Some(error) } else { None };
        if let Err(error) = trace::begin(self.root, self.image, error) {
            Refusal::from(Untraced::Io(error)).raise(self.spec);
        }
    }

    /// `#[init]` or a rule has returned. Tells whether to check the store and read its contents.
    pub fn returned(&mut self, data: &Data) -> bool {
        trace::mark(OperationKind::Return);
        self.observed.lines.push(data.stage.shown.program.len());
        !matches!(self.purpose, Purpose::DiskError(error) if error.step <= self.observed.rules.len())
    }

    /// The closure is about to call this invariant, or `#[contents]`.
    pub fn calls(&mut self, method: &'static str) {
        self.observed.method = method;
    }

    /// Takes what `#[contents]` gave. Tells whether to go on to the next step.
    pub fn holds<T: PartialEq + Debug + 'static>(&mut self, contents: T) -> bool {
        self.observed.contents.push(Rc::new(contents));
        self.purpose != Purpose::Reopen
    }

    /// The next step is of this `rule`. Past the last rule, it closes the store.
    pub fn starts(&mut self, rule: usize) {
        trace::start_step();
        self.observed.rules.extend((rule < self.spec.rules.len()).then_some(rule));
    }
}
