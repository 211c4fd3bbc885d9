//! Intercepts the system calls that change files, with a seccomp filter and its listener.
//!
//! A filtered thread waits in such a call until the listener answers. The listener is a thread of
//! the same process, so it can make the call itself, with the same arguments, and see the result.
//! It must never need a lock that a waiting thread may hold. That is why nothing that an allocator
//! calls is intercepted, and why the listener never prints.

mod calls;
pub(crate) mod files;

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::{Arc, mpsc};

pub(crate) use calls::{FileCall, Offset};
use libc::{c_long, sock_filter};

use super::spawn::spawn;

// From linux/seccomp.h and linux/audit.h. Older releases of the `libc` crate lack them.
const SET_MODE_FILTER: c_long = 1;
const FLAG_SPEC_ALLOW: c_long = 1 << 2;
const FLAG_NEW_LISTENER: c_long = 1 << 3;
const FLAG_WAIT_KILLABLE_RECV: c_long = 1 << 5;
const RET_USER_NOTIF: u32 = 0x7fc0_0000;
const RET_ALLOW: u32 = 0x7fff_0000;
const IOCTL_RECEIVE: c_long = 0xc050_2100;
const IOCTL_SEND: c_long = 0xc018_2101;
const IOCTL_SET_FLAGS: c_long = 0x4008_2104;
const SYNC_WAKE_UP: c_long = 1;
const RESPONSE_CONTINUE: u32 = 1;
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

/// `struct seccomp_notif`.
#[repr(C)]
#[derive(Default)]
struct Notification {
    id: u64,
    thread: u32,
    flags: u32,
    number: i32,
    architecture: u32,
    instruction: u64,
    arguments: [u64; 6],
}

/// `struct seccomp_notif_resp`.
#[repr(C)]
struct Response {
    id: u64,
    value: i64,
    error: i32,
    flags: u32,
}

/// Which uses of a system call are intercepted.
#[derive(Clone, Copy)]
enum When {
    Always,
    /// The argument at this index has one of these bits.
    HasBits(u32, i32),
    /// The argument at this index has this value.
    Is(u32, u32),
}

/// An error that a call can be made to give.
#[derive(Clone, Copy)]
#[repr(i32)]
pub(crate) enum CallError {
    DiskFull = libc::ENOSPC,
    InputOutput = libc::EIO,
    Unsupported = libc::ENOSYS,
}

/// The listener's end of the filter.
struct Notifier {
    notifications: OwnedFd,
    /// `/proc/self/mem`, through which a bad pointer gives an error instead of a crash.
    memory: File,
}

/// A system call whose thread is waiting. Unless it is answered, the thread makes the call as usual
/// when this is dropped.
pub(crate) struct Intercepted {
    notifier: Arc<Notifier>,
    notification: Notification,
    /// False for a subprocess, which inherits the filter but has other memory and descriptors.
    is_own_process: bool,
    answer: Option<Result<u64, i32>>,
}

/// From now on, gives `handle` each call that may change a file, from this thread and from all that
/// it starts. That cannot be undone, so only a child process of hypo's may call this.
pub(crate) fn start(handle: fn(Intercepted)) -> io::Result<()> {
    let memory = File::open("/proc/self/mem")?;
    let (sender, receiver) = mpsc::channel();
    // The listener starts first, so that it does not inherit the filter.
    let listener = Box::new(move || _ = receiver.recv().map(|notifier| listen(notifier, handle)));
    spawn(std::thread::Builder::new().name("hypo file listener".to_owned()), listener)?;
    let notifier = Arc::new(Notifier { notifications: install_filter()?, memory });
    sender.send(notifier).map_err(|_| io::ErrorKind::BrokenPipe.into())
}

fn filter() -> Vec<sock_filter> {
    let instruction = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let load = |offset| instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0);
    let skip_unless = |test, value, count| instruction(libc::BPF_JMP | test, value, count);
    let give = |verdict| instruction(libc::BPF_RET, verdict, 0);
    // The offsets are those of `struct seccomp_data`.
    let (number, architecture, argument) = (load(0), load(4), |index| load(16 + 8 * index));
    let is_native = sock_filter { jt: 1, ..skip_unless(libc::BPF_JEQ, ARCHITECTURE, 0) };
    let mut program = vec![architecture, is_native, give(RET_ALLOW)];
    for &(call, when) in calls::INTERCEPTED {
        let test = match when {
            When::Always => vec![],
            When::HasBits(at, bits) => {
                vec![argument(at), skip_unless(libc::BPF_JSET, bits as u32, 1)]
            }
            When::Is(at, value) => vec![argument(at), skip_unless(libc::BPF_JEQ, value, 1)],
        };
        program.extend([number, skip_unless(libc::BPF_JEQ, call as u32, test.len() as u8 + 1)]);
        program.extend(test);
        program.push(give(RET_USER_NOTIF));
    }
    program.push(give(RET_ALLOW));
    program
}

fn install_filter() -> io::Result<OwnedFd> {
    let mut filter = filter();
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: this takes no pointer. Without it, only a privileged process may install a filter.
    checked(unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64) }.into())?;
    // SAFETY: `program` and its instructions outlive the call, which copies them.
    let install = |flags: c_long| {
        checked(unsafe { libc::syscall(libc::SYS_seccomp, SET_MODE_FILTER, flags, &program) })
    };
    let flags = FLAG_NEW_LISTENER | FLAG_SPEC_ALLOW;
    // Since Linux 5.19, a signal cannot restart a call that the listener has begun to make.
    let descriptor = install(flags | FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(flags))?;
    // SAFETY: this takes no pointer. Since Linux 6.6 it hands the processor straight from the
    // waiting thread to the listener and back. An older kernel refuses it, and is only slower.
    unsafe { libc::syscall(libc::SYS_ioctl, descriptor, IOCTL_SET_FLAGS, SYNC_WAKE_UP) };
    // SAFETY: the descriptor is new, so nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}

fn checked(result: c_long) -> io::Result<u64> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result as u64) }
}

fn listen(notifier: Arc<Notifier>, handle: fn(Intercepted)) {
    let (descriptor, process) = (notifier.notifications.as_raw_fd(), std::process::id());
    loop {
        let mut notification = Notification::default();
        // SAFETY: `notification` is zeroed, and has the layout that the kernel writes.
        let received =
            unsafe { libc::syscall(libc::SYS_ioctl, descriptor, IOCTL_RECEIVE, &mut notification) };
        match checked(received).map_err(|error| error.raw_os_error()) {
            Ok(_) => {}
            // A signal interrupted the listener, or the waiting thread.
            Err(Some(libc::EINTR)) => continue,
            Err(Some(libc::ENOENT)) if !files::has_hung_up(descriptor) => continue,
            Err(_) => return,
        }
        // SAFETY: signal 0 is never sent. It only asks whether the thread is in this process.
        let is_own_process =
            unsafe { libc::syscall(libc::SYS_tgkill, process, notification.thread, 0) } == 0;
        handle(Intercepted {
            notifier: Arc::clone(&notifier),
            notification,
            is_own_process,
            answer: None,
        });
    }
}

impl Intercepted {
    pub(crate) fn is_own_process(&self) -> bool {
        self.is_own_process
    }

    /// Makes the call on the waiting thread's behalf. Gives its result, unless it failed.
    pub(crate) fn perform(&mut self) -> Option<u64> {
        assert!(self.is_own_process, "another process's arguments mean nothing here");
        let (number, [a, b, c, d, e, f]) = (self.notification.number, self.notification.arguments);
        // SAFETY: a thread with the same memory and descriptors asked for this call, and waits
        // for its answer. `shorten` and `truncate_instead` only make it read less memory.
        let result = checked(unsafe { libc::syscall(number.into(), a, b, c, d, e, f) });
        let result = result.map_err(|error| error.raw_os_error().unwrap_or(libc::EIO));
        self.answer.insert(result).ok()
    }

    /// Answers that the call succeeded, without making it.
    pub(crate) fn skip(&mut self) {
        self.answer = Some(Ok(0));
    }

    /// Answers with `error`, without making the call.
    pub(crate) fn fail(&mut self, error: CallError) {
        self.answer = Some(Err(error as i32));
    }
}

impl Drop for Intercepted {
    fn drop(&mut self) {
        let (value, error, flags) = match self.answer {
            None => (0, 0, RESPONSE_CONTINUE),
            Some(Ok(value)) => (value as i64, 0, 0),
            Some(Err(number)) => (0, -number, 0),
        };
        let response = Response { id: self.notification.id, value, error, flags };
        let descriptor = self.notifier.notifications.as_raw_fd();
        // SAFETY: `response` has the layout that the kernel reads. This fails if the thread has
        // been killed meanwhile, and then nobody waits for an answer.
        unsafe { libc::syscall(libc::SYS_ioctl, descriptor, IOCTL_SEND, &response) };
    }
}
