//! Linux, macOS and other Unix systems.

mod memory;
mod process;
pub(crate) mod signals;

#[cfg(any(feature = "fuzz", hypo_instrumented))]
pub(crate) use memory::Mapping;
#[allow(unused_imports, reason = "not every architecture can switch stacks")]
pub(super) use memory::beyond_memory_limit;
pub(crate) use memory::{SharedMemory, limit_memory};
pub(super) use process::{Process, connect, fork, is_debugged};
pub(crate) use process::{crash_quietly, end_with_parent, quit, take_channel, termination};
pub(crate) use signals::{die, name_overflows, signal_name};
