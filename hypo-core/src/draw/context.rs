//! The example that a thread is working for.
//!
//! The thread that runs the body knows its example, and so does a thread that hypo starts for it.
//! Any other is a *stray*, such as a thread of a pool. `turns` finds the example of a stray.

use std::cell::{Cell, RefCell};
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::faults::{DropError, Log};
use super::remarks::Remarks;
use super::stop::{SourceLocation, Stop};
use super::turns::{self, Suspects};
use crate::choice::Token;
use crate::util::libtest;
#[allow(unused_imports, reason = "what is used depends on the features")]
pub(crate) use crate::util::libtest::is_alone;

/// What is wanted of the example that is running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Listening {
    /// Whether an executor will report its panics, so that the hook must not print them.
    pub(crate) panics: bool,
    pub(crate) notes: bool,
    pub(crate) events: bool,
    pub(crate) backtrace: bool,
}

/// What the threads of one test's examples share.
#[derive(Default)]
pub(crate) struct Context {
    /// Whether the example has done more than draw, so that a burst has only one flag to read.
    pub(crate) remarked: AtomicBool,
    /// Whether another test has waited for one of its examples in vain, so that none waits again.
    pub(super) is_stalling: AtomicBool,
    state: Mutex<State>,
}

/// What is known of the example that is running.
#[derive(Default)]
pub(crate) struct State {
    /// `None` between runs.
    pub(crate) listening: Option<Listening>,
    pub(crate) remarks: Remarks,
    /// The first way in which it was stopped. A task or `catch_unwind` may swallow the unwinding.
    pub(crate) stop: Option<Stop>,
    /// Whether a stray thread has called `assume`, `cover` or the like, for this example or another.
    heard_stray: bool,
    /// Where the panics of stray threads came from that have been printed.
    pub(crate) printed: Vec<Option<SourceLocation>>,
    /// The log of its `Faults` values, once it has one.
    pub(super) faults: Option<Arc<Log>>,
    /// While a pinned example makes its arguments: the tokens of the faults that replace its own. With
    /// no tokens, it keeps its own.
    pub(crate) pin_tokens: Option<Vec<Token>>,
}

/// How a run ended, and what was said during it.
pub(crate) struct Ended {
    pub(crate) result: thread::Result<()>,
    pub(crate) stop: Option<Stop>,
    pub(crate) remarks: Remarks,
    pub(crate) heard_stray: bool,
    pub(crate) drop_error: Option<DropError>,
}

thread_local! {
    /// The context of the example that this thread is known to work for.
    static OWN: RefCell<Option<Handle>> = const { RefCell::new(None) };
    /// On the thread of the body, a copy of its `listening` that needs no lock.
    static LISTENING: Cell<Option<Listening>> = const { Cell::new(None) };
}

/// A shared [`Context`].
#[derive(Clone, Default)]
pub(crate) struct Handle(pub(crate) Arc<Context>);

impl Handle {
    /// That of the example which the calling thread is known to work for.
    pub(crate) fn current() -> Option<Self> {
        OWN.try_with(|own| own.borrow().clone()).ok().flatten()
    }

    /// Runs `work`, on a thread that hypo has started, as a part of this example.
    pub(crate) fn work_for(&self, work: &mut dyn FnMut()) {
        let outer = OWN.replace(Some(self.clone()));
        work();
        OWN.set(outer);
    }

    /// Runs `work` as an example, which other threads can add to until [`end`](Self::end). If
    /// properties are nested, the one around it is left as it was.
    pub(crate) fn begin(&self, listening: Listening, work: &mut dyn FnMut()) -> thread::Result<()> {
        self.state().listening = Some(listening);
        let (outer, mut result) = (LISTENING.replace(Some(listening)), Ok(()));
        self.work_for(&mut || result = catch_unwind(AssertUnwindSafe(&mut *work)));
        LISTENING.set(outer);
        // A stray thread could not tell whose example it stopped, but the unwinding shows it.
        if let Err(payload) = &result
            && let Some(stop) = payload.downcast_ref::<Stop>()
        {
            self.state().stop.get_or_insert_with(|| stop.clone());
        }
        result
    }

    /// Ends the example for which [`begin`](Self::begin) gave `result`.
    pub(crate) fn end(&self, result: thread::Result<()>) -> Ended {
        let state = &mut *self.state();
        (state.listening, state.pin_tokens) = (None, None);
        self.0.remarked.store(false, Relaxed);
        let (stop, mut remarks) = (state.stop.take(), take(&mut state.remarks));
        let mut drop_error = None;
        if let Some(log) = state.faults.take() {
            (remarks.faults, drop_error) =
                (Some(Box::new(log.take_trace())), log.close_ledger(false));
        }
        Ended { result, stop, remarks, heard_stray: take(&mut state.heard_stray), drop_error }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `add`, which must not panic, if an example is running. Tells whether one is.
    pub(crate) fn remark(&self, add: impl FnOnce(&mut State)) -> bool {
        let state = &mut *self.state();
        if state.listening.is_some() {
            self.0.remarked.store(true, Relaxed);
            add(state);
        }
        state.listening.is_some()
    }
}

/// Adds to what is known of the calling thread's example, and tells whether it may have one.
///
/// If a stray thread's example is in doubt, each that may be it only learns that a stray was heard.
/// It then runs again: in a turn of its own, or in a worker if turns could not be kept apart.
pub(crate) fn remark(add: impl FnOnce(&mut State)) -> bool {
    if let Some(own) = Handle::current() {
        return own.remark(add);
    }
    let Suspects { all, owner } = turns::suspects();
    if all.is_empty() || thread::current().name().is_some_and(libtest::is_test) {
        return false;
    }
    let (is_contested, mut is_heard) = (owner.is_some() && all.len() > 1, false);
    for suspect in &all {
        is_heard |= suspect.remark(|example| {
            example.heard_stray = true;
            example.remarks.needs_solitude |= is_contested;
        });
    }
    owner.is_some_and(|owner| owner.remark(add)) || is_heard
}

/// What is wanted of the calling thread's example, or of any example that may be its own.
pub(crate) fn listening() -> Option<Listening> {
    LISTENING.get().or_else(|| {
        let examples = Handle::current().map_or_else(|| turns::suspects().all, |own| vec![own]);
        examples.iter().filter_map(|example| example.state().listening).reduce(|a, b| Listening {
            panics: a.panics || b.panics,
            notes: a.notes || b.notes,
            events: a.events || b.events,
            backtrace: a.backtrace || b.backtrace,
        })
    })
}

/// Whether the calling thread is known to work for an example.
pub(crate) fn in_example() -> bool {
    Handle::current().is_some()
}

/// Whether the calling thread is the one that runs the body.
pub(crate) fn is_own_thread() -> bool {
    LISTENING.get().is_some()
}
