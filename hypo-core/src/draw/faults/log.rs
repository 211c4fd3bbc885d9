//! What the `Faults` values of one example have in common: the points reached and the faults injected.

use std::fmt::Display;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::choices::faults_in;
use super::ledger::{self, DropError};
use super::plan::{Action, Address, Aimed, Fault, Operation, Target};
use crate::draw::context::{Context, Handle, remark};
use crate::draw::remarks::note;
use crate::draw::stop::{Site, SourceLocation};
use crate::util::wire::{wire_enum, wire_struct};

/// The most points of one run that the search is told of.
const MAX_POINTS: usize = 2_000;

/// A point that a run reached.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    /// Which of the example's `Faults` values it belongs to.
    pub(crate) owner: usize,
    pub(crate) address: Address,
    /// The set of actions that could have happened there.
    pub(crate) actions: u32,
    /// How many bytes were transferred.
    pub(crate) bytes: u32,
    /// Tells apart the places in the user's code.
    pub(crate) place: u32,
}

/// A fault that happened.
#[derive(Clone, Debug)]
pub(crate) struct Happened {
    pub(crate) aimed: Aimed,
    /// The position of its point among all that were reached.
    pub(crate) point: usize,
}

/// What became of an example's faults.
#[derive(Clone, Debug, Default)]
pub(crate) struct FaultTrace {
    /// In order.
    pub(crate) points: Vec<Point>,
    pub(crate) happened: Vec<Happened>,
    /// The faults of its plans, whether or not they happened.
    pub(crate) written: Vec<Aimed>,
    /// For each `Faults` value, where it was drawn, and whether it reached a point or tracked a value.
    pub(crate) owners: Vec<(SourceLocation, bool)>,
}

wire_struct! {
    FaultTrace { points, happened, written, owners }
    Point { owner, address, actions, bytes, place }
    Happened { aimed, point }
    Aimed { owner, fault }
    Fault { action, bytes, target }
    Address { operation, source, label, nth }
}

wire_enum! {
    Target { 0 At(a), 1 Scattered { one_in, seed } }
    Operation { 0 Read, 1 Write, 2 Flush, 3 Seek, 4 Close, 5 Poll, 6 Wait, 7 Use, 8 Call }
    Action {
        0 Short, 1 Pending, 2 Interrupted, 3 Cancel, 4 Fail, 5 Error, 6 End, 7 LastingError, 8 Panic
    }
}

/// The log of one example.
pub(crate) struct Log {
    /// The number of its ledger of tracked values.
    pub(super) ledger: u64,
    /// The faults that the search gives a pinned example in the place of its own.
    pub(super) replacement: Option<Vec<Aimed>>,
    /// The example, if it is being shown.
    shown: Option<Weak<Context>>,
    entries: Mutex<Entries>,
}

#[derive(Default)]
pub(super) struct Entries {
    pub(super) trace: FaultTrace,
    /// For each owner, how many choices the example had left when that was drawn.
    positions: Vec<usize>,
    pub(super) allows_leaks: bool,
}

impl Log {
    /// The log of the calling thread's example, if the thread is known to have one.
    pub(super) fn current() -> Option<Arc<Self>> {
        let (example, mut log) = (Handle::current()?, None);
        example.remark(|state| {
            let is_shown = state.listening.is_some_and(|listening| listening.notes);
            let new = || {
                let tokens = state.pin_tokens.as_deref().filter(|tokens| !tokens.is_empty());
                Arc::new(Self {
                    ledger: ledger::open(),
                    replacement: tokens.map(faults_in),
                    shown: is_shown.then(|| Arc::downgrade(&example.0)),
                    entries: Mutex::default(),
                })
            };
            log = Some(Arc::clone(state.faults.get_or_insert_with(new)));
        });
        log
    }

    /// Takes the log away from the calling thread's example, whose next `Faults` starts a new one.
    /// A concurrent test does so after each execution of its program.
    pub(crate) fn detach() -> Option<Arc<Self>> {
        Handle::current()?.state().faults.take()
    }

    /// Makes this the log whose trace the calling thread's example ends with.
    pub(crate) fn attach(self: Arc<Self>) {
        remark(|example| example.faults = Some(self));
    }

    pub(super) fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a `Faults` value as an *owner* of points, and gives its number. One that was drawn has a
    /// `position`.
    pub(super) fn join(&self, site: Site, position: Option<usize>, plan: &[Fault]) -> usize {
        let Entries { trace, positions, .. } = &mut *self.entries();
        // A filter that tries again, or a program that starts over, has taken back the later owners.
        let owner = positions.partition_point(|&earlier| Some(earlier) > position);
        if owner < positions.len() {
            positions.truncate(owner);
            trace.owners.truncate(owner);
            trace.points.retain(|point| point.owner < owner);
            trace.happened.retain(|happened| happened.aimed.owner < owner);
            trace.written.retain(|aimed| aimed.owner < owner);
        }
        positions.push(position.or(positions.last().copied()).unwrap_or(usize::MAX));
        trace.written.extend(plan.iter().map(|fault| Aimed { owner, fault: fault.clone() }));
        trace.owners.push((site.into(), false));
        owner
    }

    /// Adds a point, and gives its position.
    pub(super) fn reach(&self, point: Point) -> usize {
        let mut entries = self.entries();
        entries.mark_used(point.owner);
        let points = &mut entries.trace.points;
        let position = points.len();
        points.extend((position < MAX_POINTS).then_some(point));
        position
    }

    /// Adds a line to the example's report, from any thread. A thread that outlives its example adds
    /// none to the next.
    pub(super) fn tell(&self, line: &dyn Display) {
        if let Some(example) = self.shown.as_ref().and_then(Weak::upgrade).map(Handle)
            && example.state().faults.as_deref().is_some_and(|log| std::ptr::eq(log, self))
        {
            example.work_for(&mut || note(line.to_string()));
        }
    }

    /// Checks the tracked values, and tells what went wrong with them. A later call finds nothing.
    pub(crate) fn close_ledger(&self, skips_leaks: bool) -> Option<DropError> {
        let allows_leaks = self.entries().allows_leaks;
        ledger::close(self.ledger, allows_leaks || skips_leaks)
    }

    /// Takes the trace of an example that has ended.
    pub(crate) fn take_trace(&self) -> FaultTrace {
        take(&mut self.entries().trace)
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.close_ledger(true);
    }
}

impl Entries {
    pub(super) fn mark_used(&mut self, owner: usize) {
        if let Some((_, is_used)) = self.trace.owners.get_mut(owner) {
            *is_used = true;
        }
    }
}
