//! [`Faults`]: the value that a property takes.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::future::poll_fn;
use std::panic::Location;
use std::pin::pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::Poll;

use super::choices::plan_of;
use super::io::FaultyIo;
use super::ledger::Serial;
use super::log::Log;
use super::plan::{Action, Fault, Operation};
use super::source::Source;
use super::tracked::Tracked;
use super::{panicking, text};
use crate::draw::context::Handle;
use crate::draw::stop::{Site, invalid};

/// What goes wrong while a property runs: short reads, errors, cancelled futures and panics.
///
/// Take it as a parameter of a property, an `#[init]` or a rule. hypo generates it, tries each fault
/// at each point that the body reaches, and shrinks a failure to the fewest and mildest faults. The
/// simplest value injects nothing. Clones share one state.
#[derive(Clone)]
pub struct Faults(pub(super) Arc<Shared>);

pub(super) struct Shared {
    written: Vec<Fault>,
    site: Site,
    /// The log of the example in which it was made.
    pub(super) log: Option<Arc<Log>>,
    /// Whether it is drawn or pinned. A plan that a body makes for itself is never searched.
    is_argument: bool,
    /// A pin may make many values and use one. So each joins the log only when it is first used.
    joined: OnceLock<Joined>,
    pub(super) has_failed: AtomicBool,
}

pub(super) struct Joined {
    /// For an argument: the log, and this value's number in it.
    pub(super) owner: Option<(Arc<Log>, usize)>,
    pub(super) plan: Vec<Fault>,
    counts: Mutex<SourceCounts>,
}

#[derive(Default)]
pub(super) struct SourceCounts {
    /// How many streams, futures and closures there have been.
    sources: [u32; 3],
    /// The calls of `fails`, by label.
    calls: HashMap<String, u32>,
    /// How often each fault of the plan has been chosen.
    pub(super) times: Vec<u32>,
}

thread_local! {
    static MADE_OUTSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread has called [`Faults::plan`] outside any example since the last call. Such a
/// value belongs to no example, so a pin must make it again inside its own.
pub fn made_faults_outside_example() -> bool {
    MADE_OUTSIDE.take()
}

impl Faults {
    /// The faults that `text` names, as a report prints them: `"read 2: short 4; flush 1: error"`.
    ///
    /// It also serves in a plain test. There, a second drop panics at once and leaks are not checked.
    ///
    /// # Panics
    ///
    /// If `text` is not a plan.
    #[track_caller]
    pub fn plan(text: &str) -> Self {
        let site = Location::caller();
        let plan = text::parse(text).unwrap_or_else(|entry| {
            let remedy = "write faults such as `read 2: short 4`, with `;` between them";
            invalid(site, format_args!("`Faults::plan` cannot read `{entry}`; {remedy}"))
        });
        let example = Handle::current();
        MADE_OUTSIDE.set(MADE_OUTSIDE.get() || example.is_none());
        let is_pinned = example.is_some_and(|example| example.state().pin_tokens.is_some());
        Self::new(plan, site, is_pinned)
    }

    /// Wraps a stream so that it does all that a healthy one may: short reads and writes,
    /// `Interrupted` from those two, and in async code a `Pending` that wakes the task.
    #[track_caller]
    pub fn io<T>(&self, inner: T) -> FaultyIo<T> {
        FaultyIo::new(inner, self.new_source(Operation::Read, Location::caller()), false)
    }

    /// As [`io`](Self::io), but the stream may also give an error, once or from then on, and a
    /// reader may end early.
    #[track_caller]
    pub fn failing_io<T>(&self, inner: T) -> FaultyIo<T> {
        FaultyIo::new(inner, self.new_source(Operation::Read, Location::caller()), true)
    }

    /// Awaits `future`, or drops it and gives `None`, as a timeout or a `select!` does.
    ///
    /// The drop may come before the first poll, right after any `Pending`, or after the future has
    /// been woken and before it is polled again. It needs no runtime.
    #[track_caller]
    pub fn cancel<F: IntoFuture>(
        &self,
        future: F,
    ) -> impl Future<Output = Option<F::Output>> + use<F> {
        let source = self.new_source(Operation::Poll, Location::caller());
        let future = future.into_future();
        async move {
            let (mut future, mut polls) = (pin!(future), 0);
            poll_fn(|context| {
                if source.cancels(Operation::Poll, polls) {
                    return Poll::Ready(None);
                }
                polls += 1;
                match future.as_mut().poll(context) {
                    Poll::Ready(output) => Poll::Ready(Some(output)),
                    Poll::Pending if source.cancels(Operation::Wait, polls - 1) => {
                        Poll::Ready(None)
                    }
                    Poll::Pending => Poll::Pending,
                }
            })
            .await
        }
    }

    /// Wraps a value whose drops are checked, to put in a container.
    ///
    /// A second drop or a use after the drop fails the example. So does a value that outlives the
    /// body or the machine, unless a panic was injected.
    #[track_caller]
    pub fn tracked<T>(&self, value: T) -> Tracked<T> {
        Tracked::new(self.new_serial(Location::caller()), value)
    }

    /// Lets tracked values outlive this example, for code that defers its drops.
    pub fn allow_leaks(&self) {
        if let Some(log) = &self.0.log {
            log.entries().allows_leaks = true;
        }
    }

    /// Calls `work`, in which one `clone`, `drop`, comparison or hash of a tracked value, or one
    /// [`may_panic`](Self::may_panic), may panic. It catches that panic alone, and gives `None`.
    ///
    /// Only the calling thread panics, and never during another panic. Where panics abort, none is
    /// injected.
    #[track_caller]
    pub fn panicking<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let (mut work, mut result) = (Some(work), None);
        panicking::run(self, Location::caller(), &mut || result = work.take().map(|work| work()));
        result
    }

    /// A point at which your own closure, iterator or hasher may panic. Outside
    /// [`panicking`](Self::panicking) it does nothing.
    #[track_caller]
    pub fn may_panic(&self) {
        panicking::panic_point("`may_panic`", Some(Location::caller()));
    }

    /// Whether your mock is to fail here. `label` names the point in reports and pins.
    #[track_caller]
    pub fn fails(&self, label: impl AsRef<str>) -> bool {
        self.fails_at(label.as_ref(), Location::caller())
    }

    /// Whether an error, an early end, a cancellation, a panic or a `true` from
    /// [`fails`](Self::fails) has happened so far. Short transfers, `Interrupted` and `Pending` never
    /// count.
    pub fn failed(&self) -> bool {
        self.0.has_failed.load(SeqCst)
    }

    fn new(written: Vec<Fault>, site: Site, is_argument: bool) -> Self {
        let (log, (joined, has_failed)) = (Log::current(), Default::default());
        Self(Arc::new(Shared { written, site, log, is_argument, joined, has_failed }))
    }

    /// A value that was drawn when its example had `position` choices left.
    pub(super) fn drawn(plan: Vec<Fault>, site: Site, position: usize) -> Self {
        let faults = Self::new(plan, site, true);
        faults.0.joined.get_or_init(|| faults.join(Some(position)));
        faults
    }

    pub(super) fn written(&self) -> &[Fault] {
        &self.0.written
    }

    fn join(&self, position: Option<usize>) -> Joined {
        let Shared { written, site, log, is_argument, .. } = &*self.0;
        let (mut plan, mut owner) = (written.clone(), None);
        if let Some(log) = log.as_ref().filter(|_| *is_argument) {
            let number = log.join(site, position, written);
            owner = Some((Arc::clone(log), number));
            if let Some(faults) = &log.replacement {
                plan = plan_of(faults, number);
            }
            if plan != *written {
                let found = format!("hypo::Faults::plan({:?})", text::write(&plan));
                log.tell(&format_args!("A new search of its faults found {found}."));
            }
        }
        let counts =
            Mutex::new(SourceCounts { times: vec![0; plan.len()], ..SourceCounts::default() });
        Joined { owner, plan, counts }
    }

    pub(super) fn joined(&self) -> &Joined {
        self.0.joined.get_or_init(|| self.join(None))
    }

    pub(super) fn counts(&self) -> MutexGuard<'_, SourceCounts> {
        self.joined().counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The next stream, future or closure, by one of its operations.
    pub(super) fn new_source(&self, operation: Operation, site: Site) -> Source {
        let kind = match operation {
            Operation::Poll => 1,
            Operation::Use => 2,
            _ => 0,
        };
        let count = &mut self.counts().sources[kind];
        *count += 1;
        Source { faults: self.clone(), site, number: *count - 1, label: String::new() }
    }

    fn new_serial(&self, site: Site) -> Serial {
        if let Some((log, owner)) = &self.joined().owner {
            log.entries().mark_used(*owner);
        }
        Serial::new(self.0.log.as_ref().map(|log| log.ledger), site)
    }

    fn fails_at(&self, label: &str, site: Site) -> bool {
        let calls =
            *self.counts().calls.entry(label.to_owned()).and_modify(|n| *n += 1).or_insert(1);
        let source = Source { faults: self.clone(), site, number: 0, label: label.to_owned() };
        let point = source.reach(Operation::Call, calls - 1, Action::Fail.bit());
        source.inject(&point, &format_args!("call {calls} of `fails({label:?})` gave true"))
    }
}

impl Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Faults::plan({:?})", text::write(self.written()))
    }
}
