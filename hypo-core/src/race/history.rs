//! What the calls of one execution gave, and when.

use std::any::Any;
use std::fmt::{self, Debug};
use std::mem::take;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use super::lock;
use crate::draw::faults;

/// The result of a rule. It is hidden, or rustdoc would list it for every type.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "hypo cannot compare and print `{Self}`",
    label = "a concurrent rule must return something that is `PartialEq + Debug + 'static`"
)]
pub trait Answer: Any + Debug {
    /// Whether `other` is an equal value of the same type.
    fn equals(&self, other: &dyn Answer) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: PartialEq + Debug + 'static> Answer for T {
    fn equals(&self, other: &dyn Answer) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

impl dyn Answer {
    /// A result that holds a NaN is not equal to itself, so two of those are compared as text.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.equals(other)
            || !self.equals(self)
                && !other.equals(other)
                && format!("{self:?}") == format!("{other:?}")
    }
}

/// A result that has been dropped, as its `Debug` showed it.
#[derive(PartialEq)]
struct Printed(String);

impl Debug for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What a call returned.
pub struct Reply {
    pub(super) answer: Box<dyn Answer>,
    pub(super) is_spurious: bool,
}

impl Reply {
    /// `is_spurious` tells the results that the rule's `#[spurious]` names.
    pub fn new<R: Answer>(answer: R, is_spurious: fn(&R) -> bool) -> Self {
        Self { is_spurious: is_spurious(&answer), answer: Box::new(answer) }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.answer.is_same(&*other.answer)
    }
}

#[derive(Default)]
pub(super) enum CallState {
    #[default]
    NotMade,
    Unfinished,
    Returned(Reply),
    /// hypo dropped its future.
    Cancelled,
}

/// One call. Its times count the starts and ends of all calls.
#[derive(Default)]
pub(super) struct TimedCall {
    pub(super) state: CallState,
    pub(super) start: u64,
    /// `u64::MAX` if it has begun and not ended.
    pub(super) end: u64,
}

impl TimedCall {
    pub(super) fn reply(&self) -> Option<&Reply> {
        if let CallState::Returned(reply) = &self.state { Some(reply) } else { None }
    }

    pub(super) fn was_made(&self) -> bool {
        !matches!(self.state, CallState::NotMade)
    }

    pub(super) fn is_unfinished(&self) -> bool {
        matches!(self.state, CallState::Unfinished)
    }

    pub(super) fn was_cancelled(&self) -> bool {
        matches!(self.state, CallState::Cancelled)
    }
}

/// Where the threads write the [`History`] of an execution that is under way.
pub(super) struct Journal {
    clock: AtomicU64,
    /// Each has a lock of its own, so that threads never wait for one another here.
    pub(super) calls: Vec<Mutex<TimedCall>>,
    pub(super) panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Journal {
    pub(super) fn new(calls: usize) -> Self {
        let calls = (0..calls).map(|_| Mutex::default()).collect();
        Self { clock: AtomicU64::new(0), calls, panic: Mutex::new(None) }
    }

    /// How many times a call has begun or ended.
    pub(super) fn time(&self) -> u64 {
        self.clock.load(SeqCst)
    }

    pub(super) fn begin(&self, call: usize) {
        let mut operation = lock(&self.calls[call]);
        (operation.state, operation.end) = (CallState::Unfinished, u64::MAX);
        operation.start = self.clock.fetch_add(1, SeqCst);
    }

    pub(super) fn end(&self, call: usize, state: CallState) {
        let mut operation = lock(&self.calls[call]);
        (operation.end, operation.state) = (self.clock.fetch_add(1, SeqCst), state);
    }

    pub(super) fn has_panicked(&self) -> bool {
        lock(&self.panic).is_some()
    }

    pub(super) fn unfinished(&self) -> impl Iterator<Item = usize> {
        (0..self.calls.len()).filter(|&call| lock(&self.calls[call]).is_unfinished())
    }

    /// Moves all that has happened into `history`.
    pub(super) fn close(&self, history: &mut History) {
        // With every lock held, a thread that is still at work cannot write half of its next step.
        let mut calls: Vec<_> = self.calls.iter().map(lock).collect();
        history.calls = calls.iter_mut().map(|operation| take(&mut **operation)).collect();
        history.panic = lock(&self.panic).take();
    }
}

#[derive(Default)]
pub(super) struct History {
    /// One for each call of the program.
    pub(super) calls: Vec<TimedCall>,
    /// The calls that were made one at a time, before any others.
    pub(super) sequence: Vec<usize>,
    /// The payload of the first panic.
    pub(super) panic: Option<Box<dyn Any + Send>>,
    /// Whether a call that is not `#[blocking]` never returned.
    pub(super) is_deadlocked: bool,
    /// Whether a call was taken to wait only because it had not returned for some time.
    pub(super) rests_on_time: bool,
    /// The log of its `Faults` values. It is the last field, so that the tracked values among the
    /// results are still checked when they are dropped.
    pub(super) faults: Option<Arc<faults::Log>>,
}

impl History {
    /// Drops the results, and keeps their text for the report.
    pub(super) fn drop_results(&mut self) {
        for operation in &mut self.calls {
            if let CallState::Returned(reply) = &mut operation.state {
                reply.answer = Box::new(Printed(format!("{:?}", reply.answer)));
            }
        }
    }

    /// Whether `earlier` had returned when `later` began. A cancelled call precedes none, since it
    /// may have handed its work to a task that does it afterwards.
    pub(super) fn precedes(&self, earlier: usize, later: usize) -> bool {
        let (earlier, later) = (&self.calls[earlier], &self.calls[later]);
        earlier.reply().is_some() && later.was_made() && earlier.end < later.start
    }

    /// Whether another call was under way at some moment of `call`.
    pub(super) fn overlaps_another(&self, call: usize) -> bool {
        let own = &self.calls[call];
        let overlaps = |(at, other): (usize, &TimedCall)| {
            at != call && other.was_made() && other.start < own.end && own.start < other.end
        };
        own.was_made() && self.calls.iter().enumerate().any(overlaps)
    }

    pub(super) fn has_unfinished(&self) -> bool {
        self.calls.iter().any(TimedCall::is_unfinished)
    }
}
