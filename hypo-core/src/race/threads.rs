//! Makes the calls of one run on real threads.

#![allow(unsafe_code)]

use std::any::Any;
use std::hint::{black_box, spin_loop};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::history::{Answer, Lane, Returned};
use super::trial::Trial;
use crate::draw::context::Handle;
use crate::os::threads::{Activity, Thread};
use crate::scheduler::{self, IS_SCHEDULED, Progress};
use crate::util::panics::ignoring_panics;
use crate::util::rng::Rng;
use crate::util::spawn::spawn_or_panic;

/// How often the test's own thread looks for a deadlock.
const TICK: Duration = Duration::from_millis(5);

/// A call of a rule, with its arguments.
pub type Job<S> = Box<dyn FnOnce(&S) -> Box<dyn Answer + Send> + Send>;

/// The same, with its state.
type Bound = Box<dyn FnOnce() -> Box<dyn Answer + Send> + Send>;

#[derive(Default)]
struct Shared {
    clock: AtomicU64,
    /// How many threads have yet to reach their first call.
    absent: AtomicUsize,
    returned: Mutex<Vec<(usize, Returned<dyn Answer + Send>)>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes the calls, and gives `state` back unless one of them panicked or is still under way.
pub(super) fn run<S: Sync + 'static>(
    state: S,
    lanes: Vec<Lane<Job<S>>>,
    trial: &mut Trial<'_>,
) -> Option<S> {
    // Deadlocked threads cannot be ended, so what they borrow must be able to stay for ever.
    let pointer = Box::into_raw(Box::new(state));
    // SAFETY: the box is freed only below, once every thread that has this reference has ended.
    // A job works for any lifetime, so it cannot have kept the reference elsewhere.
    let state: &'static S = unsafe { &*pointer };
    let bind = |(call, job): (usize, Job<S>)| (call, Box::new(move || job(state)) as Bound);
    run_bound(lanes.into_iter().map(|lane| lane.into_iter().map(bind).collect()).collect(), trial);
    // SAFETY: without a deadlock, `run_bound` has joined all threads.
    let mut state = (!trial.history.deadlocked).then(|| *unsafe { Box::from_raw(pointer) });
    if trial.history.panic.is_some() {
        ignoring_panics(&mut || state = None);
    }
    state
}

/// It is not generic, so that under `cargo hypo race` none of its atomics is a scheduling point.
#[inline(never)]
fn run_bound(lanes: Vec<Lane<Bound>>, trial: &mut Trial<'_>) {
    let shared =
        Arc::new(Shared { absent: AtomicUsize::new(lanes.len() - 1), ..Shared::default() });
    let ((alive, ended), theirs, round) = (channel::<()>(), Arc::clone(&shared), trial.round);
    let (older, example) = (Thread::all(None), Handle::current().unwrap_or_default());
    let first = spawn_or_panic(Box::new(move || {
        let (_alive, mut work) = (alive, Some((theirs, lanes)));
        example.work_for(&mut || {
            work.take().into_iter().for_each(|(it, lanes)| it.lead(lanes, round))
        });
    }));
    let mut stuck = Duration::ZERO;
    while stuck < trial.patience {
        match if IS_SCHEDULED {
            scheduler::wait_for(&first, TICK)
        } else {
            progress(&ended, &older)
        } {
            Progress::Done => break,
            Progress::Working => stuck = Duration::ZERO,
            Progress::Stuck => stuck += TICK,
        }
    }
    let history = &mut trial.history;
    history.deadlocked = stuck >= trial.patience;
    if history.deadlocked {
        scheduler::leave();
    } else {
        join(first);
    }
    history.panic = lock(&shared.panic).take();
    for (call, Returned { start, end, answer }) in lock(&shared.returned).drain(..) {
        history.returned[call] = Some(Returned { start, end, answer });
    }
}

fn join(thread: JoinHandle<()>) {
    thread.join().expect("hypo cannot start the threads of a concurrent test");
}

fn progress(ended: &Receiver<()>, older: &[Thread]) -> Progress {
    if ended.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout) {
        return Progress::Done;
    }
    // Where the system does not tell what threads do, a call that takes long looks stuck.
    let own = Thread::current();
    let is_at_work = |thread: Thread| match thread.activity() {
        Activity::Blocked => false,
        _ => Some(thread) != own && !older.contains(&thread),
    };
    if Thread::all(None).into_iter().any(is_at_work) { Progress::Working } else { Progress::Stuck }
}

impl Shared {
    /// Makes the sequential start, starts the other threads, and is thread 1 itself.
    fn lead(self: Arc<Self>, lanes: Vec<Lane<Bound>>, round: u64) {
        let mut lanes = lanes.into_iter();
        let (true, Some(own)) =
            (lanes.next().is_some_and(|start| self.call_all(start)), lanes.next())
        else {
            return;
        };
        let start = |(lane, number)| {
            let shared = Arc::clone(&self);
            spawn_or_panic(Box::new(move || shared.race(lane, number, round)))
        };
        let others: Vec<_> = lanes.zip(2..).map(start).collect();
        scheduler::explore(true);
        self.race(own, 1, round);
        others.into_iter().for_each(join);
        scheduler::explore(false);
    }

    fn race(&self, lane: Lane<Bound>, number: usize, round: u64) {
        scheduler::name_thread(number);
        if !IS_SCHEDULED {
            // A race is a few nanoseconds wide, so the threads start together, give or take a
            // delay that differs from round to round.
            let delay = Rng::new(round << 8 | number as u64).below(1 << (round % 9));
            self.absent.fetch_sub(1, SeqCst);
            let mut spins = 0_u32;
            while self.absent.load(SeqCst) > 0 {
                spins += 1;
                if spins > 2_000 { thread::yield_now() } else { spin_loop() }
            }
            for step in 0..delay {
                black_box(step);
            }
        }
        self.call_all(lane);
    }

    /// Tells whether all the calls returned.
    fn call_all(&self, lane: Lane<Bound>) -> bool {
        for (nth, (call, job)) in lane.into_iter().enumerate() {
            if nth > 0 {
                scheduler::between_calls();
            }
            let start = self.clock.fetch_add(1, SeqCst);
            let result = catch_unwind(AssertUnwindSafe(job));
            let end = self.clock.fetch_add(1, SeqCst);
            match result {
                Ok(answer) => lock(&self.returned).push((call, Returned { start, end, answer })),
                Err(payload) => {
                    lock(&self.panic).get_or_insert(payload);
                    return false;
                }
            }
        }
        true
    }
}
