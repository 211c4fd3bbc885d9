//! Signals, in a supervisor and in a worker. The process that runs the tests gets no handler.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use crate::os::Termination;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// What people and test runners send to a test binary.
const RELAYED: [c_int; 7] = {
    use libc::*;
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM]
};

/// A bit for each signal that is yet to be passed on.
static PENDING: AtomicU32 = AtomicU32::new(0);

/// Sets the action for `signal`, if `new` is not null, and gives the one before.
fn replace(signal: c_int, new: *const libc::sigaction) -> libc::sigaction {
    // SAFETY: zeroes are a valid action, and each caller's `new` is null or a valid one.
    unsafe {
        let mut old = zeroed();
        libc::sigaction(signal, new, &mut old);
        old
    }
}

fn handle(signal: c_int, handler: Handler) -> libc::sigaction {
    // SAFETY: zeroes are a valid action.
    let mut new: libc::sigaction = unsafe { zeroed() };
    new.sa_sigaction = handler as usize;
    new.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
    replace(signal, &new)
}

/// In a supervisor: keeps the signals that are meant for the tests, for [`take`]. The end of a child
/// then cuts a nap short too.
pub(crate) fn collect() {
    extern "C" fn keep(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // A terminal, which has no process id, signals the child too.
        // SAFETY: the kernel gives a valid `info` to a handler with `SA_SIGINFO`.
        if signal != libc::SIGCHLD && unsafe { (*info).si_pid() } != 0 || signal == libc::SIGTERM {
            PENDING.fetch_or(1 << signal, SeqCst);
        }
    }
    for signal in RELAYED {
        if replace(signal, null()).sa_sigaction != libc::SIG_IGN {
            handle(signal, keep);
        }
    }
    handle(libc::SIGCHLD, keep);
    // SAFETY: no memory is passed. std does the same, but only in `main`.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// A signal that has come since [`collect`], and has not been taken yet.
pub(crate) fn take() -> Option<i32> {
    let signal = Some(PENDING.load(SeqCst).trailing_zeros()).filter(|&signal| signal < 32)?;
    PENDING.fetch_and(!(1 << signal), SeqCst);
    Some(signal as i32)
}

/// Whether a process ended because a person or a terminal told it to.
pub(crate) fn is_interruption(termination: Termination) -> bool {
    matches!(termination, Termination::Signal(libc::SIGHUP | libc::SIGINT | libc::SIGQUIT))
}

/// Ends this process as `termination` says, with no handler run and no core dump.
pub(crate) fn die(termination: Termination) -> ! {
    let signal = match termination {
        // SAFETY: it takes no memory, and may be called at any time.
        Termination::Exit(status) => unsafe { libc::_exit(status) },
        Termination::Hang => die(Termination::Exit(101)),
        Termination::Overflow => libc::SIGABRT,
        Termination::Signal(signal) => signal,
    };
    super::crash_quietly();
    // SAFETY: it sets the default action, and `signals` is made valid before it is used.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        let mut signals = zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, null_mut());
        libc::raise(signal);
        libc::_exit(128 + signal)
    }
}

pub(crate) fn signal_name(number: i32) -> Option<&'static str> {
    Some(match number {
        libc::SIGABRT => "SIGABRT",
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGBUS => "SIGBUS",
        libc::SIGILL => "SIGILL",
        libc::SIGFPE => "SIGFPE",
        libc::SIGTRAP => "SIGTRAP",
        libc::SIGSYS => "SIGSYS",
        libc::SIGKILL => "SIGKILL",
        libc::SIGTERM => "SIGTERM",
        _ => return None,
    })
}

static NAMES_OVERFLOWS: AtomicBool = AtomicBool::new(false);

/// The address of the page below the stack that hypo has switched to.
static GUARD: AtomicUsize = AtomicUsize::new(0);

/// In a worker: announces an overflow of a stack that hypo made, as std does for those of threads.
pub(crate) fn name_overflows() {
    NAMES_OVERFLOWS.store(true, SeqCst);
}

/// While it lives, a fault in a stack's guard page is announced, if [`name_overflows`] asked for that.
#[allow(dead_code, reason = "some processors have no stack to switch to")]
pub(in crate::os) struct GuardPage {
    outer: usize,
    actions: [libc::sigaction; 2],
}

#[allow(dead_code, reason = "as above")]
impl GuardPage {
    const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];

    pub(in crate::os) fn at(address: usize) -> Option<Self> {
        extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
            let text = b"\nthe thread has overflowed its stack\n";
            // SAFETY: the kernel gives a valid `info`, and the length is that of `text`.
            unsafe {
                if (*info).si_addr().addr().abs_diff(GUARD.load(SeqCst)) < 1 << 16 {
                    libc::write(2, text.as_ptr().cast(), text.len());
                    die(Termination::Overflow);
                }
            }
            die(Termination::Signal(signal));
        }
        NAMES_OVERFLOWS.load(SeqCst).then(|| Self {
            outer: GUARD.swap(address, SeqCst),
            actions: Self::SIGNALS.map(|signal| handle(signal, on_fault)),
        })
    }
}

impl Drop for GuardPage {
    fn drop(&mut self) {
        GUARD.store(self.outer, SeqCst);
        for (signal, action) in Self::SIGNALS.into_iter().zip(&self.actions) {
            replace(signal, action);
        }
    }
}
