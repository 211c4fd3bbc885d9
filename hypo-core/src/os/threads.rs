//! What Linux tells about threads. On other systems nothing is known, and every list is empty.

use std::time::Duration;

use platform::{is_blocked, is_epoll, is_futex, is_socket_pair, thread_id};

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

    /// Whether only a thread of its process can end its wait: for a lock, for a condition, or in an
    /// `async` runtime that listens to nothing outside.
    pub(crate) fn waits_for_a_thread(self) -> bool {
        let line = self.read("syscall");
        let mut words = line.split(' ');
        match (words.next().and_then(|call| call.parse().ok()), words.next()) {
            (Some(call), _) if is_futex(call) => true,
            (Some(call), Some(epoll)) if is_epoll(call) && self.process.is_none() => {
                let epoll = i32::from_str_radix(epoll.trim_start_matches("0x"), 16).unwrap_or(-1);
                // A runtime hears of a child's end by a signal, which it sends itself on a socket.
                listens_only_to_this_process(epoll)
                    && Self::all(None).iter().all(|thread| thread.read("children").is_empty())
            }
            _ => false,
        }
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

/// Whether each descriptor that `epoll` watches is an eventfd, a socket pair, or a timer that is not set.
fn listens_only_to_this_process(epoll: i32) -> bool {
    let info = |file: i32| std::fs::read_to_string(format!("/proc/self/fdinfo/{file}"));
    let is_internal = |file: i32| {
        let info = info(file).unwrap_or_default();
        info.contains("eventfd-count:") || info.contains("it_value: (0, 0)") || is_socket_pair(file)
    };
    let watched = |line: &str| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse().ok();
    info(epoll).is_ok_and(|info| info.lines().filter_map(watched).all(is_internal))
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

    pub(super) fn is_epoll(call: c_long) -> bool {
        #[cfg(target_arch = "x86_64")]
        if call == libc::SYS_epoll_wait {
            return true;
        }
        call == libc::SYS_epoll_pwait
    }

    /// Whether `file` is a Unix socket neither of whose ends has an address.
    pub(super) fn is_socket_pair(file: c_int) -> bool {
        [libc::getsockname, libc::getpeername].iter().all(|address_of| {
            let mut family: libc::sa_family_t = 0;
            let mut length = size_of_val(&family) as libc::socklen_t;
            // SAFETY: the call writes at most `length` bytes of the address, and then its whole length.
            let result = unsafe { address_of(file, (&raw mut family).cast(), &mut length) };
            result == 0
                && c_int::from(family) == libc::AF_UNIX
                && length as usize == size_of_val(&family)
        })
    }

    /// Whether a system call, whose fourth argument is `limit`, waits for someone else to act.
    pub(super) fn is_blocked(call: c_long, limit: u64) -> bool {
        match call {
            libc::SYS_futex => limit == 0,
            _ if is_epoll(call) => limit as c_int == -1,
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

    pub(super) fn is_epoll(_: i64) -> bool {
        false
    }

    pub(super) fn is_socket_pair(_: i32) -> bool {
        false
    }

    pub(super) fn is_blocked(_: i64, _: u64) -> bool {
        false
    }
}
