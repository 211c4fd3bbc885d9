//! The calls that one thread of a program makes, and how they are polled and cancelled.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::history::{CallState, Journal, Reply};
use super::lock;
use crate::scheduler;
use crate::util::panics::ignoring_panics;

/// A call that has not been polled yet. That of a plain rule is ready at its first poll.
pub type Task<'a> = Pin<Box<dyn Future<Output = Reply> + 'a>>;

/// A call of a rule with its arguments, which lacks only the value to call it on.
pub type Job<S> = Box<dyn for<'a> FnOnce(&'a S) -> Task<'a>>;

/// The [`Job`] of a plain rule whose arguments and result are `Send`.
pub struct SendJob<S>(pub(super) Job<S>);

impl<S: 'static> SendJob<S> {
    /// `is_spurious` is as for [`Reply::new`].
    pub fn new<R: super::Answer + Send>(
        call: impl FnOnce(&S) -> R + Send + 'static,
        is_spurious: fn(&R) -> bool,
    ) -> Self {
        Self(Box::new(move |state| Box::pin(async move { Reply::new(call(state), is_spurious) })))
    }
}

/// What a poll of a [`Lane`] did.
#[derive(PartialEq)]
pub(super) enum Polled {
    Pending,
    /// The call returned, or was cancelled.
    Ended,
    Panicked,
}

/// What a schedule can do with a `#[cancellable]` call that is `Pending`. Choice 0 leaves it alone.
const DROP_NOW: usize = 1;
const DROP_WHEN_WOKEN: usize = 2;
const FATES: usize = 3;

struct Queued<'a> {
    /// Its place in the program.
    call: usize,
    is_cancellable: bool,
    task: Task<'a>,
}

/// The calls that one thread has yet to end, in order.
#[derive(Default)]
pub(super) struct Lane<'a> {
    queue: VecDeque<Queued<'a>>,
    has_begun: bool,
    is_doomed: bool,
}

impl<'a> Lane<'a> {
    pub(super) fn push(&mut self, call: usize, is_cancellable: bool, task: Task<'a>) {
        self.queue.push_back(Queued { call, is_cancellable, task });
    }

    /// Polls the current call once. `choose` picks a number below the one that it is given.
    pub(super) fn poll(
        &mut self,
        log: &Journal,
        waker: &Waker,
        choose: &mut dyn FnMut(usize) -> usize,
    ) -> Polled {
        let call = self.queue[0].call;
        if !std::mem::replace(&mut self.has_begun, true) {
            log.begin(call);
            scheduler::begin_call();
        }
        match catch_unwind(AssertUnwindSafe(|| self.advance(waker, choose))) {
            Ok(None) => Polled::Pending,
            Ok(Some(state)) => {
                log.end(call, state);
                (self.has_begun, self.is_doomed) = (false, false);
                Polled::Ended
            }
            Err(payload) => {
                lock(&log.panic).get_or_insert(payload);
                Polled::Panicked
            }
        }
    }

    /// If the call ends, its future is dropped here, where a panic counts as the call's own.
    fn advance(
        &mut self,
        waker: &Waker,
        choose: &mut dyn FnMut(usize) -> usize,
    ) -> Option<CallState> {
        let (Queued { task, is_cancellable, .. }, mut state) =
            (&mut self.queue[0], CallState::Cancelled);
        if !self.is_doomed {
            match task.as_mut().poll(&mut Context::from_waker(waker)) {
                Poll::Ready(reply) => state = CallState::Returned(reply),
                Poll::Pending => {
                    let fate = if *is_cancellable { choose(FATES) } else { 0 };
                    self.is_doomed = fate == DROP_WHEN_WOKEN;
                    if fate != DROP_NOW {
                        return None;
                    }
                }
            }
        }
        self.queue.pop_front();
        Some(state)
    }
}

/// The calls that are left are no part of the history, so neither is what their `Drop` does.
impl Drop for Lane<'_> {
    fn drop(&mut self) {
        while let Some(queued) = self.queue.pop_front() {
            let mut queued = Some(queued);
            ignoring_panics(&mut || drop(queued.take()));
        }
    }
}
