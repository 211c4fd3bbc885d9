//! Whose turn it is, and what the other threads of a run are waiting for.

use std::backtrace::Backtrace;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Condvar};
use std::time::Duration;

use super::pauses::Unlocated;
use super::spinning::Spinning;
use crate::scheduler::{Interruption, Schedules};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    /// For a wake of the futex at this address.
    Futex(usize),
    /// For the end of this thread.
    Thread(usize),
    Sleep,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Ready,
    /// Until this time of the run's clock, if not for ever.
    Waiting(Wait, Option<Duration>),
    /// The observer waits for an [`Interruption`].
    Observing,
    Ended,
}

/// Where a thread waits for its turn.
#[derive(Default)]
pub(super) struct Seat {
    pub(super) called: Condvar,
    is_abandoned: AtomicBool,
}

impl Seat {
    /// Whether the thread must stay where it is, even after its run has ended.
    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }
}

struct Participant {
    status: Status,
    seat: Arc<Seat>,
    handle: libc::pthread_t,
    /// Its number in the program, or 0.
    number: usize,
    timed_out: bool,
    /// Where it last began to wait, if the run is shown.
    blocked_at: Option<Backtrace>,
}

/// The threads of one run. The first is the observer.
pub(super) struct Turns {
    pub(super) run: u64,
    /// The time that waiting threads have been spared. Their clocks run ahead by this much.
    pub(super) skipped: Duration,
    pub(super) adopts_threads: bool,
    pub(super) explores: bool,
    pub(super) is_observer_wanted: bool,
    /// Why the observer last got the turn.
    pub(super) interruption: Interruption,
    pub(super) stops: Vec<Unlocated>,
    threads: Vec<Participant>,
    /// `None` while no thread can go on.
    running: Option<usize>,
    /// The thread that goes on when the observer gives the turn back.
    interrupted: Option<usize>,
    schedules: Schedules,
    is_shown: bool,
    spinning: Spinning,
}

impl Turns {
    pub(super) fn new(schedules: Schedules, is_shown: bool, adopts_threads: bool) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let mut turns = Self {
            run: RUNS.fetch_add(1, Relaxed),
            skipped: Duration::ZERO,
            adopts_threads,
            explores: false,
            is_observer_wanted: false,
            interruption: Interruption::Recalled,
            stops: Vec::new(),
            threads: Vec::new(),
            running: Some(0),
            interrupted: None,
            schedules,
            is_shown,
            spinning: Spinning::default(),
        };
        turns.add(0);
        turns
    }

    pub(super) fn end(self) -> Schedules {
        self.threads.iter().for_each(|thread| thread.seat.called.notify_one());
        self.schedules
    }

    pub(super) fn abandon(&mut self, number: usize) {
        self.interrupted = None;
        for thread in self.threads.iter_mut().filter(|thread| thread.number == number) {
            thread.seat.is_abandoned.store(true, Relaxed);
            if let Status::Waiting(..) = std::mem::replace(&mut thread.status, Status::Ended)
                && let Some(trace) = thread.blocked_at.take()
            {
                self.stops.push(Unlocated { thread: number, verb: "waits", trace });
            }
        }
    }

    pub(super) fn next_index(&self) -> usize {
        self.threads.len()
    }

    pub(super) fn add(&mut self, handle: libc::pthread_t) {
        let (status, seat) = (Status::Ready, Arc::default());
        self.threads.push(Participant {
            status,
            seat,
            handle,
            number: 0,
            timed_out: false,
            blocked_at: None,
        });
    }

    pub(super) fn name(&mut self, own: usize, number: usize) {
        self.threads[own].number = number;
    }

    pub(super) fn seat(&self, own: usize) -> Arc<Seat> {
        Arc::clone(&self.threads[own].seat)
    }

    pub(super) fn is_turn_of(&self, own: usize) -> bool {
        self.running == Some(own)
    }

    pub(super) fn timed_out(&self, own: usize) -> bool {
        self.threads[own].timed_out
    }

    /// The thread with this `handle`, unless it has ended.
    pub(super) fn unfinished(&self, handle: libc::pthread_t) -> Option<usize> {
        self.threads
            .iter()
            .position(|thread| thread.handle == handle && thread.status != Status::Ended)
    }

    /// The observer gives the turn away, until the next interruption.
    pub(super) fn observe(&mut self) {
        (self.threads[0].status, self.is_observer_wanted) = (Status::Observing, false);
        match self.interrupted.take() {
            Some(next)
                if self.is_shown && !matches!(self.interruption, Interruption::Resuming(_)) =>
            {
                self.announce(next);
            }
            Some(next) => self.switch_to(next),
            None => self.pass_turn(),
        }
    }

    pub(super) fn begin_call(&mut self, own: usize) {
        self.spinning.note_progress();
        if self.is_shown && self.threads[0].status == Status::Observing {
            self.announce(own);
        }
    }

    /// How far the running thread's clock is ahead.
    pub(super) fn read_clock(&mut self) -> Duration {
        self.spinning.note_clock();
        self.skipped
    }

    pub(super) fn choose(&mut self, options: usize) -> usize {
        if self.explores { self.schedules.choose(options, true) } else { 0 }
    }

    /// The running thread is about to use the atomic at `address`.
    pub(super) fn before_atomic(&mut self, own: usize, address: usize) {
        if self.spinning.is_spinning_after(address) {
            self.give_way(own, false);
        } else if self.explores && self.schedules.may_stop(false) {
            self.offer_preemption(own, "was paused");
        }
    }

    /// The running thread has used an atomic.
    pub(super) fn after_atomic(&mut self, own: usize, has_changed: bool) {
        self.spinning.note_change(has_changed);
        if self.explores && self.schedules.may_stop(true) {
            self.offer_preemption(own, "was paused after the atomic operation");
        }
    }

    fn offer_preemption(&mut self, own: usize, verb: &'static str) {
        // A sleeper may wake at any moment, since the others may be slow.
        let may_run = |&(at, thread): &(usize, &Participant)| {
            at != own && matches!(thread.status, Status::Ready | Status::Waiting(Wait::Sleep, _))
        };
        let mut others = self.threads.iter().enumerate().filter(may_run);
        let choice = self.schedules.choose(1 + others.clone().count(), true);
        if let Some((other, _)) = choice.checked_sub(1).and_then(|nth| others.nth(nth)) {
            if self.is_shown {
                let thread = self.threads[own].number;
                self.stops.push(Unlocated { thread, verb, trace: Backtrace::force_capture() });
            }
            self.give_turn(other);
        }
    }

    /// The running thread spins, or `has_yielded`, so the next one that can run does.
    pub(super) fn give_way(&mut self, own: usize, has_yielded: bool) {
        self.skipped = self.skipped.saturating_add(self.spinning.time_spent(has_yielded));
        let (count, now) = (self.threads.len(), self.skipped);
        let ready = (1..count).map(|ahead| (own + ahead) % count).find(|&at| {
            match self.threads[at].status {
                Status::Waiting(_, Some(until)) => until < now,
                status => status == Status::Ready,
            }
        });
        let is_long = self.spinning.is_long();
        let next = ready.or_else(|| self.earliest(|wait| is_long || wait == Wait::Sleep));
        if next.is_none() && !is_long {
            self.spinning.keep_turn();
            self.resume(own);
        } else {
            self.give_turn(next.unwrap_or(own));
        }
    }

    /// The running thread waits for `time`, or for ever.
    pub(super) fn wait(&mut self, own: usize, wait: Wait, time: Option<Duration>) {
        let thread = &mut self.threads[own];
        thread.status = Status::Waiting(wait, time.map(|time| self.skipped.saturating_add(time)));
        thread.timed_out = false;
        thread.blocked_at =
            (self.is_shown && matches!(wait, Wait::Futex(_))).then(Backtrace::force_capture);
        self.pass_turn();
    }

    /// Any thread ends the `wait` of up to `most` others. Gives their number.
    pub(super) fn wake(&mut self, wait: Wait, most: usize) -> usize {
        let waiting = self
            .threads
            .iter_mut()
            .filter(|thread| matches!(thread.status, Status::Waiting(on, _) if on == wait));
        let woken = waiting
            .take(most)
            .map(|thread| thread.status = Status::Ready)
            .fold(0, |count, ()| count + 1);
        if self.running.is_none() {
            self.pass_turn();
        }
        woken
    }

    pub(super) fn exit(&mut self, own: usize) {
        self.threads[own].status = Status::Ended;
        self.wake(Wait::Thread(own), usize::MAX);
        self.pass_turn();
    }

    /// Ends the wait that is the first to time out, for an observer that has the turn.
    pub(super) fn time_out(&mut self) {
        self.spinning.begin_turn();
        self.interrupted = self.earliest(|_| true);
    }

    /// Gives the turn to a thread that is ready. A wait times out only if there is none. The observer
    /// decides that for a futex, since a thread that is not scheduled may be about to wake it.
    fn pass_turn(&mut self) {
        let is_observed = self.threads[0].status == Status::Observing;
        if is_observed && self.is_observer_wanted {
            return self.interrupt(Interruption::Recalled, None);
        }
        let mut ready =
            (0..self.threads.len()).filter(|&at| self.threads[at].status == Status::Ready);
        let choice =
            if self.explores { self.schedules.choose(ready.clone().count(), false) } else { 0 };
        let next = ready.nth(choice).or_else(|| self.earliest(|_| true));
        match next.map(|at| (at, self.threads[at].status)) {
            Some((_, Status::Waiting(Wait::Futex(_), until))) if is_observed => {
                let timeout = until.map(|until| until.saturating_sub(self.skipped));
                self.interrupt(Interruption::Stuck { timeout }, None);
            }
            Some((at, _)) => self.give_turn(at),
            None if is_observed => self.interrupt(Interruption::Stuck { timeout: None }, None),
            None => self.running = None,
        }
    }

    /// The thread whose wait, of a `wanted` kind, is the first to time out.
    fn earliest(&self, wanted: impl Fn(Wait) -> bool) -> Option<usize> {
        let until = |(at, thread): (usize, &Participant)| match thread.status {
            Status::Waiting(wait, Some(until)) if wanted(wait) => Some((until, at)),
            _ => None,
        };
        self.threads.iter().enumerate().filter_map(until).min().map(|(_, at)| at)
    }

    fn give_turn(&mut self, next: usize) {
        self.spinning.begin_turn();
        self.resume(next);
    }

    /// Lets `next` run, unless the observer must have a look first.
    fn resume(&mut self, next: usize) {
        if self.threads[0].status != Status::Observing {
            self.switch_to(next);
        } else if self.spinning.is_due_for_a_look() {
            self.interrupt(Interruption::Spinning, Some(next));
        } else if self.is_shown && self.running != Some(next) {
            self.announce(next);
        } else {
            self.switch_to(next);
        }
    }

    fn announce(&mut self, next: usize) {
        self.interrupt(Interruption::Resuming(self.threads[next].number), Some(next));
    }

    fn interrupt(&mut self, interruption: Interruption, next: Option<usize>) {
        (self.interruption, self.interrupted) = (interruption, next);
        self.threads[0].status = Status::Ready;
        self.switch_to(0);
    }

    fn switch_to(&mut self, next: usize) {
        let thread = &mut self.threads[next];
        if let Status::Waiting(_, Some(until)) = thread.status {
            (thread.status, thread.timed_out) = (Status::Ready, true);
            self.skipped = self.skipped.max(until);
        }
        if self.running.replace(next) != Some(next) {
            thread.seat.called.notify_one();
        }
    }
}
