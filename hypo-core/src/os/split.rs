//! Makes two processes of a test binary before `main`: a supervisor, and a child that runs the tests.

use std::process::Command;

use super::{Child, Group, SharedMemory, binary, platform};

/// Tells a child that was started anew where the shared memory is. An argument would be a filter to
/// libtest.
const VARIABLE: &str = "HYPO_INTERNAL_SUPERVISOR";

/// Which of the two processes this is, and the memory that they share.
pub(crate) enum Side {
    Supervisor(Child, SharedMemory),
    Tests(SharedMemory),
}

/// `None` if this process must run its tests by itself.
///
/// Call it once, before `main`. On Linux the child is a fork, which is quick, and which Valgrind and
/// emulators follow. Elsewhere the binary is started again, and comes here once more.
pub(crate) fn split() -> Option<Side> {
    if let Some(number) = std::env::var_os(VARIABLE) {
        // SAFETY: before `main`, no thread of the program reads the environment.
        unsafe { std::env::remove_var(VARIABLE) };
        super::end_with_parent();
        return SharedMemory::inherit(number.to_str()?.parse().ok()?).map(Side::Tests);
    }
    // A debugger stays with the first process, where no breakpoint would be hit.
    if platform::is_debugged() {
        return None;
    }
    if let Some(side) = platform::fork() {
        return Some(side);
    }
    let (memory, number) = SharedMemory::inheritable()?;
    let mut command = Command::new(binary::path().ok()?);
    command.args(binary::arguments().get(1..)?).env(VARIABLE, number.to_string());
    Some(Side::Supervisor(Child::spawn_in(Group::Shared, &mut command).ok()?, memory))
}

/// Whether a supervisor has started this process, which has yet to call [`split`].
pub(crate) fn has_begun() -> bool {
    std::env::var_os(VARIABLE).is_some()
}
