//! A child process, and a channel to it.

use std::fs::File;
use std::io;
use std::process::{ChildStderr, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::platform::{self, Process};

/// Whether a child is in the process group of its parent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Group {
    /// It gets Ctrl-C from the terminal, and the programs that it started outlive it.
    Shared,
    /// It does not get Ctrl-C, and the programs that it started are killed when it ends.
    Own,
}

/// One end of a connection between a parent and its child.
///
/// The child gets it as its stdin, and [takes it](super::take_channel) before any of the user's
/// code runs. So nothing that the tested code prints or starts can reach it.
pub(crate) struct Channel {
    pub(crate) reader: File,
    pub(crate) writer: File,
}

/// A child process. Dropping it kills it.
pub struct Child {
    pub(super) process: Process,
    /// Once it has been waited for, its id may be another process's.
    status: Mutex<Option<ExitStatus>>,
    stderr: Option<ChildStderr>,
}

impl Child {
    /// Starts `command` in a process group of its own. Ctrl-C does not reach it, so it must notice
    /// when its parent is gone.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::spawn_in(Group::Own, command)
    }

    pub(super) fn spawn_in(group: Group, command: &mut Command) -> io::Result<Self> {
        let (process, stderr) = Process::spawn(command, group)?;
        Ok(Self { process, status: Mutex::new(None), stderr })
    }

    /// Starts a `command` that will take its end of the channel.
    pub(crate) fn connect(group: Group, command: Command) -> io::Result<(Self, Channel)> {
        platform::connect(group, command)
    }

    #[cfg(all(target_os = "linux", not(miri)))]
    pub(super) fn adopt(process: Process) -> Self {
        Self { process, status: Mutex::new(None), stderr: None }
    }

    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }

    /// Takes its stderr, if that is piped.
    pub fn stderr(&mut self) -> Option<ChildStderr> {
        self.stderr.take()
    }

    fn status(&self) -> MutexGuard<'_, Option<ExitStatus>> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its status, if it has ended. What is left of its own process group is then killed.
    pub fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        let mut status = self.status();
        if status.is_none() {
            *status = self.process.try_wait()?;
        }
        Ok(*status)
    }

    /// Kills it and its own process group. A child that is dying already keeps its own status.
    pub fn kill(&self) -> io::Result<ExitStatus> {
        let mut status = self.status();
        match *status {
            Some(status) => Ok(status),
            None => Ok(*status.insert(self.process.kill()?)),
        }
    }

    /// Passes a signal on to it, unless it has ended.
    pub(crate) fn signal(&self, number: i32) {
        if self.status().is_none() {
            self.process.signal(number);
        }
    }

    /// Sleeps for `time`. The end of the child or a signal may cut that short.
    pub(crate) fn nap(&self, time: Duration) {
        self.process.nap(time);
    }

    /// Whether Windows says that a debugger is attached. Linux tells that of each thread.
    pub(crate) fn is_debugged(&self) -> bool {
        self.process.is_debugged()
    }

    /// Lets the programs that it started outlive this process, which on Windows they would not.
    pub(crate) fn release(&self) {
        self.process.release();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}
