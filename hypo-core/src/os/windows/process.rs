//! Starting, connecting to and ending processes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::{CommandExt, ExitStatusExt};
use std::process::{ChildStderr, Command, ExitStatus};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    DUPLICATE_SAME_ACCESS, DuplicateHandle, HANDLE, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    CheckRemoteDebuggerPresent, IsDebuggerPresent,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, GetCurrentProcess, GetExitCodeProcess, INFINITE, TerminateProcess,
    WaitForSingleObject,
};

use super::job::Job;
use crate::os::split::Side;
use crate::os::{Channel, Child, Group, Termination};

pub(in crate::os) struct Process {
    inner: std::process::Child,
    job: Option<Job>,
    group: Group,
}

impl Process {
    pub(in crate::os) fn spawn(
        command: &mut Command,
        group: Group,
    ) -> io::Result<(Self, Option<ChildStderr>)> {
        if group == Group::Own {
            command.creation_flags(CREATE_NEW_PROCESS_GROUP);
        }
        let mut inner = command.spawn()?;
        let stderr = inner.stderr.take();
        Ok((Self { job: Job::of_child(inner.as_raw_handle()), inner, group }, stderr))
    }

    pub(in crate::os) fn id(&self) -> u32 {
        self.inner.id()
    }

    /// Its status, if it ends within `milliseconds`.
    fn wait(&self, milliseconds: u32) -> io::Result<Option<ExitStatus>> {
        let (handle, mut code) = (self.inner.as_raw_handle(), 0);
        // SAFETY: `code` outlives the call.
        unsafe {
            if WaitForSingleObject(handle, milliseconds) == WAIT_TIMEOUT {
                return Ok(None);
            }
            if GetExitCodeProcess(handle, &mut code) == 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(Some(ExitStatus::from_raw(code)))
    }

    pub(in crate::os) fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        let status = self.wait(0)?;
        if status.is_some() && self.group == Group::Own {
            self.job.iter().for_each(Job::kill);
        }
        Ok(status)
    }

    pub(in crate::os) fn kill(&self) -> io::Result<ExitStatus> {
        self.job.iter().for_each(Job::kill);
        // SAFETY: no memory is passed.
        unsafe { TerminateProcess(self.inner.as_raw_handle(), 1) };
        self.wait(INFINITE)?.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    pub(in crate::os) fn signal(&self, _: i32) {}

    pub(in crate::os) fn nap(&self, time: Duration) {
        // A wait for a process ends on the system's tick of 15.6 ms. std's sleep is finer.
        match time.as_millis() as u32 {
            ..16 => std::thread::sleep(time),
            milliseconds => _ = self.wait(milliseconds),
        }
    }

    pub(in crate::os) fn is_debugged(&self) -> bool {
        let mut is_debugged = 0;
        // SAFETY: the flag outlives the call.
        unsafe { CheckRemoteDebuggerPresent(self.inner.as_raw_handle(), &mut is_debugged) };
        is_debugged != 0
    }

    pub(in crate::os) fn release(&self) {
        self.job.iter().for_each(Job::release);
    }
}

/// A pipe goes one way. The second is copied into the child, which is told its number on the first.
pub(in crate::os) fn connect(group: Group, mut command: Command) -> io::Result<(Child, Channel)> {
    let ((stdin, mut writer), (reader, replies)) = (io::pipe()?, io::pipe()?);
    let child = Child::spawn_in(group, command.stdin(stdin))?;
    let (to, mut copy) = (child.process.inner.as_raw_handle(), std::ptr::null_mut());
    let (handle, access) = (replies.as_raw_handle(), DUPLICATE_SAME_ACCESS);
    // SAFETY: `copy` outlives the call, and the handles are open.
    if unsafe { DuplicateHandle(GetCurrentProcess(), handle, to, &mut copy, 0, 0, access) } == 0 {
        return Err(io::Error::last_os_error());
    }
    writer.write_all(&copy.addr().to_ne_bytes())?;
    let [reader, writer] = [OwnedHandle::from(reader), writer.into()].map(File::from);
    Ok((child, Channel { reader, writer }))
}

/// In a child: takes the channel to the parent. From then on, stdin is empty.
pub(crate) fn take_channel() -> io::Result<Channel> {
    let mut reader = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let mut number = [0; size_of::<usize>()];
    reader.read_exact(&mut number)?;
    // SAFETY: the name ends with a zero. The C runtime owns the standard handles and closes the old
    // one, and std asks for them anew at each use. The parent made the other handle for this call.
    unsafe {
        let nothing = libc::open(c"NUL".as_ptr(), libc::O_RDONLY);
        if nothing < 0
            || libc::dup2(nothing, 0) < 0
            || SetStdHandle(STD_INPUT_HANDLE, libc::get_osfhandle(0) as HANDLE) == 0
        {
            return Err(io::Error::last_os_error());
        }
        Ok(Channel {
            reader,
            writer: File::from_raw_handle(usize::from_ne_bytes(number) as HANDLE),
        })
    }
}

pub(in crate::os) fn fork() -> Option<Side> {
    None
}

/// Whether a debugger is attached to this process.
pub(in crate::os) fn is_debugged() -> bool {
    // SAFETY: it takes no argument.
    unsafe { IsDebuggerPresent() != 0 }
}

/// The child's job sees to it.
pub(crate) fn end_with_parent() {}

/// In a child: ends it, with no handler run.
pub(crate) fn quit() -> ! {
    super::die(Termination::Exit(1))
}
