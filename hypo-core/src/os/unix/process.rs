//! Starting, connecting to and ending processes.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::{ChildStderr, Command, ExitStatus};
use std::sync::Once;
use std::time::Duration;

use crate::os::split::Side;
use crate::os::{Channel, Child, Group, Termination};

/// A child that has not been waited for.
pub(in crate::os) struct Process {
    id: libc::pid_t,
    group: Group,
}

impl Process {
    pub(in crate::os) fn spawn(
        command: &mut Command,
        group: Group,
    ) -> io::Result<(Self, Option<ChildStderr>)> {
        if group == Group::Own {
            command.process_group(0);
        }
        command.spawn().map(|child| (Self { id: child.id() as libc::pid_t, group }, child.stderr))
    }

    pub(in crate::os) fn id(&self) -> u32 {
        self.id as u32
    }

    pub(in crate::os) fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        Ok(self.reap(libc::WNOHANG)?.inspect(|_| self.kill_group()))
    }

    pub(in crate::os) fn kill(&self) -> io::Result<ExitStatus> {
        self.kill_group();
        self.signal(libc::SIGKILL);
        self.reap(0)?.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn kill_group(&self) {
        if self.group == Group::Own {
            // SAFETY: no memory is passed. No new process gets the id while the group has a member.
            unsafe { libc::kill(-self.id, libc::SIGKILL) };
        }
    }

    fn reap(&self, flags: i32) -> io::Result<Option<ExitStatus>> {
        let mut status = 0;
        loop {
            // SAFETY: `status` outlives the call.
            match unsafe { libc::waitpid(self.id, &mut status, flags) } {
                0 => return Ok(None),
                1.. => return Ok(Some(ExitStatus::from_raw(status))),
                _ if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
                _ => return Err(io::Error::last_os_error()),
            }
        }
    }

    pub(in crate::os) fn signal(&self, number: i32) {
        // SAFETY: no memory is passed. Until it is waited for, the id is the child's.
        unsafe { libc::kill(self.id, number) };
    }

    /// Unlike std's sleep, this returns when a signal is handled.
    pub(in crate::os) fn nap(&self, time: Duration) {
        // SAFETY: no memory is passed.
        unsafe { libc::usleep(time.as_micros() as libc::useconds_t) };
    }

    pub(in crate::os) fn is_debugged(&self) -> bool {
        false
    }

    pub(in crate::os) fn release(&self) {}
}

pub(in crate::os) fn connect(group: Group, mut command: Command) -> io::Result<(Child, Channel)> {
    let (ours, theirs) = UnixStream::pair()?;
    let child = Child::spawn_in(group, command.stdin(OwnedFd::from(theirs)))?;
    Ok((child, channel(ours.into())?))
}

fn channel(socket: OwnedFd) -> io::Result<Channel> {
    Ok(Channel { reader: socket.try_clone()?.into(), writer: socket.into() })
}

/// In a child: takes the channel to the parent. From then on, stdin is empty.
pub(crate) fn take_channel() -> io::Result<Channel> {
    let (socket, nothing) = (io::stdin().as_fd().try_clone_to_owned()?, File::open("/dev/null")?);
    // SAFETY: descriptor 0 stays open, so what std holds of it stays valid.
    if unsafe { libc::dup2(nothing.as_raw_fd(), 0) } < 0 {
        return Err(io::Error::last_os_error());
    }
    channel(socket)
}

/// Splits the process, unless a library has started a thread, which a fork would lack.
#[cfg(target_os = "linux")]
pub(in crate::os) fn fork() -> Option<Side> {
    if crate::os::threads::Thread::all(None).len() > 1 {
        return None;
    }
    let (memory, supervisor) = (super::SharedMemory::anonymous()?, std::process::id());
    // SAFETY: the process has one thread, so the copy holds no lock that it cannot release.
    match unsafe { libc::fork() } {
        0 => {
            // SAFETY: no memory is passed. The kernel kills this process when its parent dies.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
            if parent_id() != supervisor {
                quit();
            }
            Some(Side::Tests(memory))
        }
        id @ 1.. => {
            Some(Side::Supervisor(Child::adopt(Process { id, group: Group::Shared }), memory))
        }
        _ => None,
    }
}

/// The system libraries of macOS do not work in a fork.
#[cfg(not(target_os = "linux"))]
pub(in crate::os) fn fork() -> Option<Side> {
    None
}

/// Whether a debugger or a tracer is attached to this process.
#[cfg(not(target_os = "macos"))]
pub(in crate::os) fn is_debugged() -> bool {
    crate::os::threads::Thread::current().is_some_and(|thread| thread.is_held())
}

/// Whether a debugger is attached to this process.
#[cfg(target_os = "macos")]
pub(in crate::os) fn is_debugged() -> bool {
    /// From `sys/proc_info.h`.
    const PROC_FLAG_TRACED: u32 = 2;
    // SAFETY: zeroes are valid for these numbers, and the size is that of `info`.
    unsafe {
        let mut info: libc::proc_bsdinfo = std::mem::zeroed();
        let (place, size) = ((&raw mut info).cast(), size_of_val(&info) as i32);
        libc::proc_pidinfo(libc::getpid(), libc::PROC_PIDTBSDINFO, 0, place, size);
        info.pbi_flags & PROC_FLAG_TRACED != 0
    }
}

/// In a child: [`quit`]s soon after the parent has gone.
pub(crate) fn end_with_parent() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let parent = parent_id();
        let watch: Box<dyn FnOnce() + Send> = Box::new(move || {
            while parent_id() == parent {
                std::thread::sleep(Duration::from_millis(200));
            }
            quit()
        });
        // Without the thread, the child still ends when it finds its channel closed.
        let _ = std::thread::Builder::new().name("hypo parent".to_owned()).spawn(watch);
    });
}

/// In a child: ends it and its own process group, with no handler run.
pub(crate) fn quit() -> ! {
    // SAFETY: no memory is passed. Only a group that this process leads can have its id.
    unsafe {
        libc::kill(-libc::getpid(), libc::SIGKILL);
        libc::_exit(1)
    }
}

/// Makes a crash of this process leave no core dump.
pub(crate) fn crash_quietly() {
    // Linux pipes a core to its collector under any limit but 1, which is also too small for a file.
    for bytes in [libc::rlim_t::from(cfg!(target_os = "linux")), 0] {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: `limit` outlives the call.
        if unsafe { libc::setrlimit(libc::RLIMIT_CORE, &limit) } == 0 {
            break;
        }
    }
}

pub(crate) fn termination(status: ExitStatus) -> Termination {
    status.signal().map_or(Termination::Exit(status.code().unwrap_or(1)), Termination::Signal)
}
