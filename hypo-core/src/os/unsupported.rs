//! WebAssembly and Miri, where no process can be started.

use std::io;
use std::process::{ChildStderr, Command, ExitStatus};
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use super::split::Side;
use super::{Channel, Child, Group, Termination};

pub(super) enum Process {}

impl Process {
    pub(super) fn spawn(_: &mut Command, _: Group) -> io::Result<(Self, Option<ChildStderr>)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn id(&self) -> u32 {
        match *self {}
    }

    pub(super) fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        match *self {}
    }

    pub(super) fn kill(&self) -> io::Result<ExitStatus> {
        match *self {}
    }

    pub(super) fn signal(&self, _: i32) {}

    pub(super) fn nap(&self, _: Duration) {}

    pub(super) fn is_debugged(&self) -> bool {
        false
    }

    pub(super) fn release(&self) {}
}

#[derive(Clone, Copy)]
pub(crate) struct SharedMemory;

impl SharedMemory {
    pub(super) fn inheritable() -> Option<(Self, usize)> {
        None
    }

    pub(super) fn inherit(_: usize) -> Option<Self> {
        None
    }

    pub(crate) fn words(self, _: usize, _: usize) -> Option<&'static [AtomicU64]> {
        None
    }
}

pub(crate) mod signals {
    pub(crate) fn collect() {}

    pub(crate) fn take() -> Option<i32> {
        None
    }

    pub(crate) fn is_interruption(_: super::Termination) -> bool {
        false
    }
}

pub(super) fn connect(_: Group, _: Command) -> io::Result<(Child, Channel)> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn take_channel() -> io::Result<Channel> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn fork() -> Option<Side> {
    None
}

pub(super) fn is_debugged() -> bool {
    false
}

pub(crate) fn end_with_parent() {}

pub(crate) fn crash_quietly() {}

pub(crate) fn name_overflows() {}

pub(crate) fn limit_memory<T>(_: u64, work: impl FnOnce() -> T) -> T {
    work()
}

pub(crate) fn quit() -> ! {
    std::process::abort()
}

pub(crate) fn die(_: Termination) -> ! {
    std::process::abort()
}

pub(crate) fn termination(status: ExitStatus) -> Termination {
    Termination::Exit(status.code().unwrap_or(1))
}

pub(crate) fn signal_name(_: i32) -> Option<&'static str> {
    None
}
