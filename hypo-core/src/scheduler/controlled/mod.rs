//! Lets one thread run at a time, and switches where a schedule says. For `cargo hypo race`.
//!
//! That build turns each atomic operation into a call of [`hooks`], and reroutes the system calls by
//! which threads start, sleep and wait. A thread is *scheduled* if it is the test's own, during a
//! run, or if a scheduled one started it. For all others the hooks change nothing.

mod hooks;
mod pauses;
mod spinning;
mod turns;

use std::cell::Cell;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use turns::Turns;

use super::{Interruption, Pause, Schedules};

/// The current run. Tests in one process take it in turn.
static RUN: Mutex<Option<Turns>> = Mutex::new(None);
static RUN_ENDED: Condvar = Condvar::new();

type Guard = MutexGuard<'static, Option<Turns>>;

/// A scheduled thread: its run, and its place among the threads of that run.
#[derive(Clone, Copy)]
struct Id {
    run: u64,
    index: usize,
}

thread_local! {
    static OWN: Cell<Option<Id>> = const { Cell::new(None) };
    /// Whether this thread is inside the scheduler, whose own locks must work as usual.
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with the lock, unless the scheduler itself is the caller.
fn inside<T>(work: impl FnOnce(Guard) -> Option<T>) -> Option<T> {
    if INSIDE.replace(true) {
        return None;
    }
    let result = work(RUN.lock().unwrap_or_else(PoisonError::into_inner));
    INSIDE.set(false);
    result
}

/// If the calling thread is scheduled: runs `work`, which may give the turn away, and waits for the
/// turn to come back. `after` then sees how things stand, unless the run has ended meanwhile.
fn scheduled<T, U>(
    work: impl FnOnce(&mut Turns, usize) -> T,
    after: impl FnOnce(&mut Turns, usize, T) -> U,
) -> Option<U> {
    let id = OWN.get()?;
    inside(|mut guard| {
        let Some(turns) = guard.as_mut().filter(|turns| turns.run == id.run) else {
            leave();
            return None;
        };
        let (result, seat) = (work(turns, id.index), turns.seat(id.index));
        loop {
            match guard.as_mut().filter(|turns| turns.run == id.run) {
                Some(turns) if turns.is_turn_of(id.index) => {
                    return Some(after(turns, id.index, result));
                }
                None if !seat.is_abandoned() => return None,
                _ => guard = seat.called.wait(guard).unwrap_or_else(PoisonError::into_inner),
            }
        }
    })
}

fn take_step(work: impl FnOnce(&mut Turns, usize)) -> Option<()> {
    scheduled(work, |_, _, ()| ())
}

/// The calling thread is no longer scheduled.
fn leave() {
    OWN.set(None);
}

/// Runs `work` on the current run, for an observer that has the turn.
fn with_turns<T>(work: impl FnOnce(&mut Turns) -> T) -> Option<T> {
    inside(|mut guard| guard.as_mut().map(work))
}

/// Starts a run, whose observer is the calling thread. If it `is_shown`, pauses are located. If it
/// `adopts_threads`, those that the tested code starts are scheduled too.
pub(crate) fn begin(schedules: Schedules, is_shown: bool, adopts_threads: bool) {
    hooks::install();
    inside(|guard| {
        let mut guard = RUN_ENDED
            .wait_while(guard, |run| run.is_some())
            .unwrap_or_else(PoisonError::into_inner);
        *guard = Some(Turns::new(schedules, is_shown, adopts_threads));
        Some(())
    });
    schedule_observer(true);
}

/// Ends the run. The threads that are left go on freely, unless they were abandoned.
pub(crate) fn end() -> Schedules {
    leave();
    let end = |mut guard: Guard| {
        RUN_ENDED.notify_one();
        guard.take().map(Turns::end)
    };
    inside(end).unwrap_or_default()
}

/// Whether the hooks apply to the observer, as they must while it starts or joins threads and while
/// it runs the tested code. Otherwise it keeps the turn, and sleeps by the real clock.
pub(crate) fn schedule_observer(is_scheduled: bool) {
    OWN.set(with_turns(|turns| Id { run: turns.run, index: 0 }).filter(|_| is_scheduled));
}

/// The observer gives the turn to the other threads, until they are interrupted.
pub(crate) fn run_others() -> Interruption {
    let run = |mut guard: Guard| {
        let turns = guard.as_mut()?;
        turns.observe();
        let seat = turns.seat(0);
        let is_early = |run: &mut Option<Turns>| run.as_ref().is_some_and(|run| !run.is_turn_of(0));
        let guard = seat.called.wait_while(guard, is_early).unwrap_or_else(PoisonError::into_inner);
        Some(guard.as_ref()?.interruption)
    };
    inside(run).unwrap_or(Interruption::Recalled)
}

/// The observer ends the wait that is the first to time out.
pub(crate) fn time_out() {
    with_turns(Turns::time_out);
}

/// Whether the schedule decides from now on. Otherwise each thread runs until it has to wait.
pub(crate) fn explore(explores: bool) {
    with_turns(|turns| turns.explores = explores);
}

/// The observer gives up on this thread of the program, which then stays where it is for ever.
pub(crate) fn abandon(number: usize) {
    with_turns(|turns| turns.abandon(number));
}

/// Where threads have been stopped since the last call, if the run is shown.
pub(crate) fn take_pauses() -> Vec<Pause> {
    let stops = with_turns(|turns| std::mem::take(&mut turns.stops)).unwrap_or_default();
    stops.iter().map(pauses::Unlocated::locate).collect()
}

/// The calling thread is this one of the program.
pub(crate) fn name_thread(number: usize) {
    take_step(|turns, own| turns.name(own, number));
}

/// The observer gets the turn as soon as the calling thread waits.
pub(crate) fn recall_observer() {
    take_step(|turns, _| turns.is_observer_wanted = true);
}

/// The calling thread is about to run a call of the program.
pub(crate) fn begin_call() {
    take_step(Turns::begin_call);
}

/// The calling thread has ended one call, and has another to make.
pub(crate) fn between_calls() {
    take_step(|turns, own| turns.before_atomic(own, 0));
}

/// The calling thread lets another go on.
pub(crate) fn yield_now() {
    if take_step(|turns, own| turns.give_way(own, true)).is_none() {
        std::thread::yield_now();
    }
}

/// The schedule picks one of `options` for the calling thread. Any but 0 counts as a preemption.
pub(crate) fn choose(options: usize) -> usize {
    scheduled(|turns, _| turns.choose(options), |_, _, choice| choice).unwrap_or(0)
}
