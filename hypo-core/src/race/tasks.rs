//! Makes the calls of one execution on the test's own thread, by polling them as a schedule says.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Wake, Waker};

use super::execution::{Callers, Observer};
use super::lane::{Lane, Polled};
use super::lock;

/// A task that keeps yielding may be waiting for another, which gets a turn after this many polls.
const POLLS_IN_A_ROW: u64 = 64;

/// This many polls, in which no call begins or ends, are a long stretch of spinning.
const POLLS_OF_A_SPIN: u64 = 300;

/// Whether a lane can go on, and the runtime's waker for the whole program.
struct TaskWaker {
    is_woken: AtomicBool,
    outer: Mutex<Waker>,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        self.is_woken.store(true, SeqCst);
        lock(&self.outer).wake_by_ref();
    }
}

/// What stands for a thread.
struct Caller<'a> {
    lane: Lane<'a>,
    /// How many more calls it may end.
    allowed: usize,
    signal: Arc<TaskWaker>,
}

pub(super) struct Tasks<'a> {
    callers: Vec<Caller<'a>>,
    /// The caller that was polled last, and how often in a row its call has been `Pending`.
    last: Option<(usize, u64)>,
    polls: u64,
    /// The polls since a call ended.
    fruitless: u64,
}

impl<'a> Tasks<'a> {
    pub(super) fn new(lanes: Vec<Lane<'a>>) -> Self {
        let caller = |lane| {
            let (is_woken, outer) = (AtomicBool::new(true), Mutex::new(Waker::noop().clone()));
            Caller { lane, allowed: 0, signal: Arc::new(TaskWaker { is_woken, outer }) }
        };
        Self {
            callers: lanes.into_iter().map(caller).collect(),
            last: None,
            polls: 0,
            fruitless: 0,
        }
    }

    /// The caller to poll next, if any can go on.
    fn choose(&self, observer: &mut Observer<'_, '_>) -> Option<usize> {
        let is_ready = |&at: &usize| {
            self.callers[at].allowed > 0 && self.callers[at].signal.is_woken.load(SeqCst)
        };
        let current = self.last.map(|(at, _)| at).filter(is_ready);
        let mut ready: Vec<_> = current.into_iter().collect();
        ready.extend((0..self.callers.len()).filter(|&at| is_ready(&at) && Some(at) != current));
        match (current, self.last) {
            (Some(current), Some((_, POLLS_IN_A_ROW..))) => {
                ready.into_iter().min_by_key(|&at| (at <= current, at))
            }
            _ => ready.get(observer.schedules.choose(ready.len(), current.is_some())).copied(),
        }
    }
}

impl Callers for Tasks<'_> {
    fn allow(&mut self, threads: &[usize], _: bool) {
        threads.iter().for_each(|thread| self.callers[thread - 1].allowed += 1);
        (self.last, self.fruitless) = (None, 0);
    }

    /// Each step returns to the runtime, which then runs its timers and the tasks that were spawned.
    fn poll_rest(&mut self, outer: &Waker, observer: &mut Observer<'_, '_>) -> Poll<()> {
        self.callers.iter().for_each(|caller| lock(&caller.signal.outer).clone_from(outer));
        observer.update_stall();
        if self.callers.iter().all(|caller| caller.allowed == 0) {
            return Poll::Ready(());
        }
        let Some(at) = self.choose(observer) else {
            return observer.stall.poll_over(outer, &[], self.polls);
        };
        let Caller { lane, allowed, signal } = &mut self.callers[at];
        signal.is_woken.store(false, SeqCst);
        let streak = self.last.filter(|last| last.0 == at).map_or(0, |last| last.1);
        (self.polls, self.fruitless, self.last) =
            (self.polls + 1, self.fruitless + 1, Some((at, streak + 1)));
        let choose = &mut |options| observer.schedules.choose(options, true);
        match lane.poll(&observer.log, &Waker::from(Arc::clone(signal)), choose) {
            Polled::Pending => {}
            Polled::Ended => {
                (*allowed, self.fruitless, self.last) = (*allowed - 1, 0, Some((at, 0)));
                signal.is_woken.store(true, SeqCst);
            }
            Polled::Panicked => return Poll::Ready(()),
        }
        if self.fruitless == POLLS_OF_A_SPIN {
            self.fruitless = 0;
            if observer.stall.may_wait() && observer.stall.has_spun_out() {
                return Poll::Ready(());
            }
        }
        outer.wake_by_ref();
        Poll::Pending
    }
}
