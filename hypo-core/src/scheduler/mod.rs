//! Decides which thread of a concurrent test runs next.
//!
//! ```text
//! schedules    lists the schedules of one program
//! controlled   under `cargo hypo race`, lets one thread run at a time, as a schedule says
//! free         has the same functions in all other builds, where threads run freely
//! ```

#[cfg_attr(not(all(target_os = "linux", any(feature = "fuzz", hypo_race))), path = "free.rs")]
mod controlled;
mod schedules;

pub(crate) use controlled::{begin, between_calls, end, explore, leave, name_thread, wait_for};
pub(crate) use schedules::Schedules;

/// Whether this build is that of `cargo hypo race`.
pub(crate) const IS_SCHEDULED: bool = cfg!(hypo_race);

/// How the threads of a run are getting on.
#[derive(PartialEq)]
pub(crate) enum Progress {
    Done,
    Working,
    /// None of them can go on.
    Stuck,
}
