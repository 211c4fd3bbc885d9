//! Lets one thread run at a time, and switches where a schedule says. For `cargo hypo race`.
//!
//! That build turns each atomic operation into a call of [`hooks`], and reroutes the system calls by
//! which threads start, sleep and wait. A thread is *scheduled* if it is the test's own, during a
//! run, or if a scheduled one started it. For all others the hooks change nothing.

mod hooks;
mod pauses;
mod turns;

use std::cell::Cell;
use std::os::unix::thread::JoinHandleExt;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use turns::{Turns, Wait};

use super::{Progress, Schedules};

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

/// Starts a run, whose first thread is the calling one. If it `is_shown`, pauses are located.
pub(crate) fn begin(schedules: Schedules, is_shown: bool) {
    hooks::install();
    inside(|guard| {
        let mut guard = RUN_ENDED
            .wait_while(guard, |run| run.is_some())
            .unwrap_or_else(PoisonError::into_inner);
        let turns = guard.insert(Turns::new(schedules, is_shown));
        OWN.set(Some(Id { run: turns.run, index: 0 }));
        Some(())
    });
}

/// Ends the run, and tells where its threads were paused.
pub(crate) fn end() -> (Schedules, Vec<String>) {
    leave();
    let turns = inside(|mut guard| {
        RUN_ENDED.notify_one();
        guard.take().map(Turns::end)
    });
    let (schedules, pauses) = turns.unwrap_or_default();
    (schedules, pauses.iter().map(pauses::Pause::sentence).collect())
}

/// The calling thread is no longer scheduled.
pub(crate) fn leave() {
    OWN.set(None);
}

/// The test's own thread lets the others run until `thread` ends, or for `time` of the real clock.
pub(crate) fn wait_for(thread: &JoinHandle<()>, time: Duration) -> Progress {
    let progress = inside(|mut guard| {
        let turns = guard.as_mut()?;
        if turns.is_turn_of(0) {
            turns.wait(0, Wait::Thread(turns.unfinished(thread.as_pthread_t())?), None);
        }
        let (seat, is_early) = (turns.seat(0), |run: &mut Option<Turns>| {
            run.as_ref().is_some_and(|turns| !turns.is_turn_of(0))
        });
        let waited = seat.called.wait_timeout_while(guard, time, is_early);
        Some(waited.unwrap_or_else(PoisonError::into_inner).0.as_ref()?.progress())
    });
    progress.unwrap_or(Progress::Done)
}

/// Whether the schedule decides from now on. Otherwise each thread runs until it has to wait.
pub(crate) fn explore(explores: bool) {
    take_step(|turns, _| turns.explore(explores));
}

/// The calling thread is this one of the program.
pub(crate) fn name_thread(number: usize) {
    take_step(|turns, own| turns.name(own, number));
}

pub(crate) fn between_calls() {
    take_step(|turns, own| turns.step(own, 0));
}
