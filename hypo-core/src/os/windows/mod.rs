//! Windows, where job objects do the work of process groups, and exceptions that of signals.

mod job;
mod memory;
mod process;
pub(crate) mod signals;

pub(crate) use job::limit_memory;
pub(crate) use memory::SharedMemory;
pub(super) use process::{Process, connect, fork, is_debugged};
pub(crate) use process::{end_with_parent, quit, take_channel};
pub(crate) use signals::{crash_quietly, die, name_overflows, signal_name, termination};
