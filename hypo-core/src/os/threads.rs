//! What Linux tells about threads. On other systems nothing is known, and every list is empty.

use std::time::Duration;

use platform::{is_blocked, is_futex, thread_id};

/// What a thread is doing. Each is busier than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    /// It waits, with no time limit, for a lock or for another thread.
    Blocked,
    /// It sleeps, or waits for input or output.
    Sleeping,
    /// It has a processor, or waits for one.
    Running,
}

/// A thread of this process or of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Thread {
    /// `None` is this process.
    pub(crate) process: Option<u32>,
    pub(crate) id: u32,
}

impl Thread {
    pub(crate) fn current() -> Option<Self> {
        Some(Self { process: None, id: thread_id()? })
    }

    /// The threads of `process`, or of this one.
    pub(crate) fn all(process: Option<u32>) -> Vec<Self> {
        let folder = thread_id().and_then(|_| std::fs::read_dir(tasks(process)).ok());
        let mut threads = Vec::new();
        let Some(folder) = folder else { return threads };
        for entry in folder {
            let id = entry.ok().and_then(|entry| entry.file_name().to_str()?.parse().ok());
            threads.extend_from_slice(id.map(|id| Self { process, id }).as_slice());
        }
        threads
    }

    /// The threads of this process that are not among the `older` ones.
    pub(crate) fn newer_than(older: &[Self]) -> Vec<Self> {
        let mut threads = Self::all(None);
        threads.retain(|thread| !older.contains(thread));
        threads
    }

    /// The threads of the processes that this thread started.
    pub(crate) fn children(self) -> Vec<Self> {
        let mut threads = Vec::new();
        for id in self.read("children").split_whitespace() {
            threads.append(&mut Self::all(Some(id.parse().unwrap_or(0))));
        }
        threads
    }

    /// How long it has had a processor, and how long it has waited for one.
    pub(crate) fn times(self) -> (Duration, Duration) {
        let line = self.read("schedstat");
        let mut times = line.split(' ').flat_map(str::parse).map(Duration::from_nanos);
        times.next().zip(times.next()).unwrap_or_default()
    }

    /// Whether a debugger is attached to it, or a signal has stopped it.
    pub(crate) fn is_held(self) -> bool {
        let status = self.read("status");
        status.contains("\nState:\tT")
            || status.contains("\nTracerPid:") && !status.contains("\nTracerPid:\t0\n")
    }

    pub(crate) fn activity(self) -> Activity {
        // The file has the number of the system call and its arguments, or the word "running".
        let of_call = |line: &str| {
            let mut words = line.split_whitespace();
            let Ok(call) = words.next()?.parse() else { return Some(Activity::Running) };
            let limit = u64::from_str_radix(words.nth(3)?.trim_start_matches("0x"), 16).ok()?;
            is_blocked(call, limit).then_some(Activity::Blocked)
        };
        of_call(&self.read("syscall")).unwrap_or(Activity::Sleeping)
    }

    /// Whether it waits for a lock or a condition, which only a thread of its process can provide.
    pub(crate) fn waits_for_a_thread(self) -> bool {
        self.read("syscall")
            .split(' ')
            .next()
            .and_then(|call| call.parse().ok())
            .is_some_and(is_futex)
    }

    /// Whether it is libtest's main thread or one of hypo's helpers, which never wake the tested code.
    pub(crate) fn is_of_the_harness(self) -> bool {
        self.id == std::process::id() || self.name().starts_with("hypo ")
    }

    pub(crate) fn name(self) -> String {
        self.read("comm").trim_end().to_owned()
    }

    /// One of its files in /proc, or nothing if it has ended.
    fn read(self, file: &str) -> String {
        let path = format!("{}/{}/{file}", tasks(self.process), self.id);
        String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
    }
}

fn tasks(process: Option<u32>) -> String {
    process.map_or("/proc/self/task".to_owned(), |id| format!("/proc/{id}/task"))
}

/// How long the calling thread has waited for a processor.
pub(crate) fn waited() -> Duration {
    Thread::current().map_or(Duration::ZERO, |thread| thread.times().1)
}

#[cfg(all(target_os = "linux", not(miri)))]
mod platform {
    use std::ffi::{c_int, c_long};

    pub(super) fn thread_id() -> Option<u32> {
        // SAFETY: this system call takes no argument and cannot fail.
        u32::try_from(unsafe { libc::syscall(libc::SYS_gettid) }).ok()
    }

    pub(super) fn is_futex(call: c_long) -> bool {
        call == libc::SYS_futex
    }

    /// Whether a system call, whose fourth argument is `limit`, waits for someone else to act.
    pub(super) fn is_blocked(call: c_long, limit: u64) -> bool {
        match call {
            libc::SYS_futex => limit == 0,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => limit as c_int == -1,
            libc::SYS_epoll_pwait => limit as c_int == -1,
            _ => call == libc::SYS_flock || call == libc::SYS_fcntl,
        }
    }
}

#[cfg(not(all(target_os = "linux", not(miri))))]
mod platform {
    pub(super) fn thread_id() -> Option<u32> {
        None
    }

    pub(super) fn is_futex(_: i64) -> bool {
        false
    }

    pub(super) fn is_blocked(_: i64, _: u64) -> bool {
        false
    }
}
