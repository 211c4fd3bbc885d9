//! hypo's own processes, and what it takes to outlive a crash or a hang.
//!
//! ```text
//! supervisor     the process that cargo started. It only waits, and reads the `slot`s.
//! ├ tests        runs libtest as usual. Each property keeps its running input in a slot.
//! │ └ worker     runs one property's examples, when they may crash or must be alone (`isolate`)
//! └ rescue       started if the tests die. It reports each property that was running,
//!   └ worker     through a worker.
//! ```
//!
//! Every parent notices a hang in the same way, through the `watchdog`.

pub(crate) mod death;
pub(crate) mod isolate;
pub(crate) mod record;
pub(crate) mod rescue;
pub(crate) mod role;
pub(crate) mod slot;
mod supervisor;
pub(crate) mod watchdog;

use std::sync::{Mutex, Once, OnceLock, PoisonError};

use role::Role;

use crate::os::{self, Channel, binary};
use crate::util::libtest;

/// Runs before `main`, once for each property of a test binary. In a supervisor it does not return.
pub fn before_main(module: &str, name: &str) {
    static HAS_ARGUMENTS: OnceLock<bool> = OnceLock::new();
    static SPLIT: Once = Once::new();
    let start = || {
        libtest::IS_HARNESS.store(true, std::sync::atomic::Ordering::Relaxed);
        binary::remember();
        !binary::arguments().is_empty()
    };
    // Some systems tell the arguments only to `main`.
    if SPLIT.is_completed() || !*HAS_ARGUMENTS.get_or_init(start) {
        return;
    }
    match Role::current() {
        Role::Test | Role::Tool(_) if supervisor::is_wanted(module, name) => {
            SPLIT.call_once(supervisor::split);
        }
        Role::Worker(_) | Role::Rescue => SPLIT.call_once(|| drop(parent())),
        _ => {}
    }
}

/// In a worker or a rescue: the channel to the parent, for whoever takes it first.
fn parent() -> std::sync::MutexGuard<'static, Option<Channel>> {
    static PARENT: OnceLock<Mutex<Option<Channel>>> = OnceLock::new();
    let connect = || {
        os::end_with_parent();
        Mutex::new(os::take_channel().ok())
    };
    PARENT.get_or_init(connect).lock().unwrap_or_else(PoisonError::into_inner)
}
