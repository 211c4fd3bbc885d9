//! Whose turn it is, and what the other threads of a run are waiting for.

use std::backtrace::Backtrace;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Condvar};
use std::time::Duration;

use super::pauses::Pause;
use crate::scheduler::{Progress, Schedules};

/// A thread is spinning after this many steps on the same few addresses, or this many on any.
const SHORT_SPIN: u32 = 24;
const LONG_SPIN: u32 = 2_000;

/// A run of more steps never ends.
const MOST_STEPS: u64 = 3_000_000;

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
    Ended,
}

/// Where a thread waits for its turn.
#[derive(Default)]
pub(super) struct Seat {
    pub(super) called: Condvar,
    is_abandoned: AtomicBool,
}

impl Seat {
    /// Whether its run never ended, so that the thread must stay where it is.
    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }
}

struct Thread {
    status: Status,
    seat: Arc<Seat>,
    handle: libc::pthread_t,
    /// Its number in the program, or 0.
    number: usize,
    timed_out: bool,
    /// Where it last began to wait, if the run is shown.
    blocked_at: Option<Backtrace>,
}

pub(super) struct Turns {
    pub(super) run: u64,
    /// The time that waiting threads have been spared. Their clocks run ahead by this much.
    pub(super) skipped: Duration,
    threads: Vec<Thread>,
    /// `None` while no thread can go on.
    running: Option<usize>,
    schedules: Schedules,
    explores: bool,
    is_shown: bool,
    pauses: Vec<Pause>,
    steps: u64,
    /// The running thread's steps in this turn, those since it last met a new address, and the
    /// latest addresses.
    streak: (u32, u32),
    addresses: [usize; 4],
}

impl Turns {
    pub(super) fn new(schedules: Schedules, is_shown: bool) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let (skipped, threads, pauses, streak, addresses) = Default::default();
        let (run, running) = (RUNS.fetch_add(1, Relaxed), Some(0));
        let mut turns = Self {
            run,
            skipped,
            threads,
            running,
            schedules,
            explores: false,
            is_shown,
            pauses,
            steps: 0,
            streak,
            addresses,
        };
        turns.add(0);
        turns
    }

    /// Threads that are left go on freely, unless the run is stuck.
    pub(super) fn end(mut self) -> (Schedules, Vec<Pause>) {
        let is_stuck = !self.is_turn_of(0);
        for thread in self.threads {
            thread.seat.is_abandoned.store(is_stuck, Relaxed);
            thread.seat.called.notify_one();
            if let (true, Status::Waiting(Wait::Futex(_), _), Some(trace)) =
                (is_stuck, thread.status, thread.blocked_at)
            {
                self.pauses.push(Pause { thread: thread.number, verb: "waits", trace });
            }
        }
        (self.schedules, self.pauses)
    }

    pub(super) fn next_index(&self) -> usize {
        self.threads.len()
    }

    pub(super) fn add(&mut self, handle: libc::pthread_t) {
        let (status, seat) = (Status::Ready, Arc::default());
        self.threads.push(Thread {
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

    pub(super) fn progress(&self) -> Progress {
        match self.running {
            Some(0) => Progress::Done,
            Some(_) => Progress::Working,
            None => Progress::Stuck,
        }
    }

    /// When exploring begins, any thread may be the first.
    pub(super) fn explore(&mut self, explores: bool) {
        self.explores = explores;
        if explores {
            self.pass_turn();
        }
    }

    /// The running thread is about to use the atomic at `address`.
    pub(super) fn step(&mut self, own: usize, address: usize) {
        let repeats = if self.addresses.contains(&address) { self.streak.1 + 1 } else { 0 };
        if repeats == 0 {
            self.addresses.rotate_right(1);
            self.addresses[0] = address;
        }
        self.streak = (self.streak.0 + 1, repeats);
        if self.streak.0 >= LONG_SPIN || repeats >= SHORT_SPIN {
            return self.give_way(own);
        }
        self.steps += 1;
        if !self.explores {
            return;
        }
        // A sleeper may wake at any moment, since the others may be slow.
        let may_run = |&(at, thread): &(usize, &Thread)| {
            at != own && matches!(thread.status, Status::Ready | Status::Waiting(Wait::Sleep, _))
        };
        let mut others = self.threads.iter().enumerate().filter(may_run);
        let choice = self.schedules.choose(1 + others.clone().count(), true);
        if let Some((other, _)) = choice.checked_sub(1).and_then(|nth| others.nth(nth)) {
            if self.is_shown {
                let thread = self.threads[own].number;
                self.pauses.push(Pause {
                    thread,
                    verb: "was paused",
                    trace: Backtrace::force_capture(),
                });
            }
            self.give_turn(Some(other));
        }
    }

    /// The running thread spins or yields, so the next one that can run does.
    pub(super) fn give_way(&mut self, own: usize) {
        let count = self.threads.len();
        let ready = (1..count)
            .map(|ahead| (own + ahead) % count)
            .find(|&at| self.threads[at].status == Status::Ready);
        let (streak, is_long) = (self.streak.0 + 1, self.streak.0 >= LONG_SPIN);
        let next = ready.or_else(|| self.earliest(|wait| is_long || wait == Wait::Sleep));
        self.give_turn(next.or(Some(own)));
        if next.is_none() && !is_long {
            self.streak.0 = streak;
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

    /// Gives the turn to a thread that is ready. A wait times out only if there is none.
    fn pass_turn(&mut self) {
        let mut ready =
            (0..self.threads.len()).filter(|&at| self.threads[at].status == Status::Ready);
        let choice =
            if self.explores { self.schedules.choose(ready.clone().count(), false) } else { 0 };
        let next = ready.nth(choice).or_else(|| self.earliest(|_| true));
        self.give_turn(next);
    }

    /// The thread whose wait, of a `wanted` kind, is the first to time out.
    fn earliest(&self, wanted: impl Fn(Wait) -> bool) -> Option<usize> {
        let until = |(at, thread): (usize, &Thread)| match thread.status {
            Status::Waiting(wait, Some(until)) if wanted(wait) => Some((until, at)),
            _ => None,
        };
        self.threads.iter().enumerate().filter_map(until).min().map(|(_, at)| at)
    }

    fn give_turn(&mut self, next: Option<usize>) {
        (self.steps, self.streak) = (self.steps + 10, (0, 0));
        let before = std::mem::replace(&mut self.running, next.filter(|_| self.steps < MOST_STEPS));
        let Some(thread) = self.running.map(|at| &mut self.threads[at]) else { return };
        if let Status::Waiting(_, Some(until)) = thread.status {
            (thread.status, thread.timed_out) = (Status::Ready, true);
            self.skipped = self.skipped.max(until);
        }
        if before != self.running {
            thread.seat.called.notify_one();
        }
    }
}
