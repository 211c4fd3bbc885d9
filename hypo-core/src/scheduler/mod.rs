//! Decides which thread of a concurrent test runs next.
//!
//! ```text
//! schedules    lists the schedules of one program
//! controlled   under `cargo hypo race`, lets one thread run at a time, as a schedule says
//! free         has the same functions in all other builds, where threads run freely
//! ```
//!
//! The test's own thread is the *observer*. It starts the program's threads, lets them run, and
//! gets the turn back when there is something to decide.

#[cfg_attr(not(all(target_os = "linux", any(feature = "fuzz", hypo_race))), path = "free.rs")]
mod controlled;
mod schedules;

use std::time::Duration;

pub(crate) use controlled::*;
pub(crate) use schedules::Schedules;

/// Whether this build is that of `cargo hypo race`.
pub(crate) const IS_SCHEDULED: bool = cfg!(hypo_race);

/// Why the observer has the turn again.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(all(target_os = "linux", feature = "fuzz")), allow(dead_code))]
pub(crate) enum Interruption {
    /// A thread has called [`recall_observer`].
    Recalled,
    /// No thread can go on. If some wait with a time limit, the first ends after this long.
    Stuck { timeout: Option<Duration> },
    /// The threads have taken many steps, and no call has begun or ended.
    Spinning,
    /// In a run that is shown, this thread of the program is about to go on, and might crash. It is
    /// 0 for a thread that the tested code started.
    Resuming(usize),
}

/// A place at which a thread was stopped.
pub(crate) struct Pause {
    /// Its number in the program, or 0 if the tested code started it.
    pub(crate) thread: usize,
    /// The rest of a sentence about the thread, such as "was paused at src/lib.rs:3:5".
    pub(crate) what: String,
}
