//! What the runtime of `cargo hypo race` calls. `race_runtime.rs` in cargo-hypo declares the same
//! struct. A hook that gives [`PASS`] leaves the call to the system.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_long, c_void};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::time::Duration;

use libc::{pthread_attr_t, pthread_t, timespec};

use super::turns::Wait;
use super::{Id, OWN, inside, leave, scheduled, take_step};

const PASS: c_long = c_long::MIN;

type Start = extern "C" fn(*mut c_void) -> *mut c_void;

#[repr(C)]
struct Hooks {
    before_atomic: extern "C" fn(usize),
    after_atomic: extern "C" fn(bool),
    give_way: extern "C" fn() -> c_long,
    futex: unsafe extern "C" fn(*const AtomicU32, c_int, u32, *const timespec) -> c_long,
    sleep: unsafe extern "C" fn(libc::clockid_t, c_int, *const timespec) -> c_long,
    adjust_clock: unsafe extern "C" fn(libc::clockid_t, *mut timespec),
    create:
        unsafe extern "C" fn(*mut pthread_t, *const pthread_attr_t, Start, *mut c_void) -> c_long,
    join: extern "C" fn(pthread_t),
}

/// The two declarations of `Hooks` are sure to agree only within one release.
#[cfg(hypo_race)]
const _: () = assert!(
    matches!(option_env!("HYPO_INTERNAL_RELEASE"), Some(tool) if tool.as_bytes().eq_ignore_ascii_case(env!("CARGO_PKG_VERSION").as_bytes())),
    concat!(
        "`cargo hypo race` needs the cargo-hypo of the same release as hypo-test: run `cargo install cargo-hypo --version ",
        env!("CARGO_PKG_VERSION"),
        "`"
    )
);

// SAFETY: the build that sets this cfg also links the runtime, which defines the symbol so.
#[cfg(hypo_race)]
unsafe extern "C" {
    #[link_name = "hypo_race_hooks"]
    safe static INSTALLED: AtomicPtr<Hooks>;
}

/// Nothing calls the hooks of a build that is not instrumented.
#[cfg(not(hypo_race))]
static INSTALLED: AtomicPtr<Hooks> = AtomicPtr::new(std::ptr::null_mut());

pub(super) fn install() {
    static HOOKS: Hooks =
        Hooks { before_atomic, after_atomic, give_way, futex, sleep, adjust_clock, create, join };
    INSTALLED.store((&raw const HOOKS).cast_mut(), SeqCst);
}

extern "C" fn before_atomic(address: usize) {
    take_step(|turns, own| turns.before_atomic(own, address));
}

extern "C" fn after_atomic(has_changed: bool) {
    take_step(|turns, own| turns.after_atomic(own, has_changed));
}

extern "C" fn give_way() -> c_long {
    take_step(|turns, own| turns.give_way(own, true)).map_or(PASS, |()| 0)
}

fn duration(time: &timespec) -> Duration {
    Duration::new(time.tv_sec.max(0) as u64, time.tv_nsec as u32)
}

/// How long it is until `time`, which is `absolute` on a `clock` that runs ahead by `skipped`.
fn remaining(time: &timespec, absolute: Option<libc::clockid_t>, skipped: Duration) -> Duration {
    let Some(clock) = absolute else { return duration(time) };
    let mut now = timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` outlives the call.
    unsafe { libc::clock_gettime(clock, &mut now) };
    // Whole milliseconds, so that the real time which has passed does not reorder equal waits.
    let left = duration(time).saturating_sub(duration(&now) + skipped);
    Duration::from_millis(left.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(u64::MAX))
}

fn fail(error: c_int) -> c_long {
    // SAFETY: it points to the calling thread's `errno`.
    unsafe { *libc::__errno_location() = error };
    -1
}

/// # Safety
///
/// The arguments are those of a `futex` system call.
unsafe extern "C" fn futex(
    word: *const AtomicU32,
    operation: c_int,
    value: u32,
    time: *const timespec,
) -> c_long {
    let wait = Wait::Futex(word.addr());
    let is_realtime = operation & libc::FUTEX_CLOCK_REALTIME != 0;
    match operation & libc::FUTEX_CMD_MASK {
        libc::FUTEX_WAKE | libc::FUTEX_WAKE_BITSET => {
            let woken = inside(|mut guard| {
                let woken = guard.as_mut()?.wake(wait, value as usize) as u32;
                // SAFETY: this is the caller's own call, for the threads that are not scheduled.
                let rest = || unsafe {
                    libc::syscall(libc::SYS_futex, word, operation, value - woken, 0, 0, u32::MAX)
                };
                Some(c_long::from(woken) + if woken < value { rest().max(0) } else { 0 })
            });
            woken.unwrap_or(PASS)
        }
        command @ (libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET) => {
            let clock = if is_realtime { libc::CLOCK_REALTIME } else { libc::CLOCK_MONOTONIC };
            let absolute = (command == libc::FUTEX_WAIT_BITSET).then_some(clock);
            // SAFETY: for these commands the word is valid, and the time is valid or null.
            let (word, time) = unsafe { (&*word, time.as_ref()) };
            let begin = |turns: &mut super::Turns, own| {
                let waits = word.load(SeqCst) == value;
                if waits {
                    turns.wait(
                        own,
                        wait,
                        time.map(|time| remaining(time, absolute, turns.skipped)),
                    );
                }
                waits
            };
            match scheduled(begin, |turns, own, waited| (waited, turns.timed_out(own))) {
                Some((false, _)) => fail(libc::EAGAIN),
                Some((true, true)) => fail(libc::ETIMEDOUT),
                Some((true, false)) => 0,
                None => PASS,
            }
        }
        _ => PASS,
    }
}

/// # Safety
///
/// The arguments are those of `clock_nanosleep`.
unsafe extern "C" fn sleep(clock: libc::clockid_t, flags: c_int, time: *const timespec) -> c_long {
    // SAFETY: by the caller's promise.
    let (time, absolute) = (unsafe { &*time }, (flags & libc::TIMER_ABSTIME != 0).then_some(clock));
    let slept = take_step(|turns, own| {
        turns.wait(own, Wait::Sleep, Some(remaining(time, absolute, turns.skipped)))
    });
    slept.map_or(PASS, |()| 0)
}

/// # Safety
///
/// `clock_gettime` has just filled `time`.
unsafe extern "C" fn adjust_clock(clock: libc::clockid_t, time: *mut timespec) {
    if [libc::CLOCK_MONOTONIC, libc::CLOCK_REALTIME].contains(&clock)
        && let Some(skipped) = scheduled(|_, _| (), |turns, _, ()| turns.read_clock())
    {
        // SAFETY: by the caller's promise.
        let time = unsafe { &mut *time };
        let ahead = duration(time).saturating_add(skipped);
        *time = timespec {
            tv_sec: ahead.as_secs().try_into().unwrap_or(i64::MAX),
            tv_nsec: ahead.subsec_nanos().into(),
        };
    }
}

/// Ends a scheduled thread. Its destructor is registered first and so runs last, which keeps those
/// of the thread's other locals under the schedule.
struct ThreadExit;

impl Drop for ThreadExit {
    fn drop(&mut self) {
        let Some(id) = OWN.get() else { return };
        leave();
        inside(|mut guard| {
            guard.as_mut().filter(|turns| turns.run == id.run).map(|turns| turns.exit(id.index))
        });
    }
}

thread_local! {
    static EXIT: ThreadExit = const { ThreadExit };
}

extern "C" fn start_scheduled(boxed: *mut c_void) -> *mut c_void {
    // SAFETY: `create` made this box for this thread alone.
    let (id, start, argument) = *unsafe { Box::from_raw(boxed.cast::<(Id, Start, *mut c_void)>()) };
    EXIT.with(|_| OWN.set(Some(id)));
    take_step(|_, _| ());
    start(argument)
}

/// # Safety
///
/// The arguments are those of `pthread_create`.
unsafe extern "C" fn create(
    handle: *mut pthread_t,
    attributes: *const pthread_attr_t,
    start: Start,
    argument: *mut c_void,
) -> c_long {
    let begin = |turns: &mut super::Turns, own| {
        if own != 0 && !turns.adopts_threads {
            return PASS;
        }
        let id = Id { run: turns.run, index: turns.next_index() };
        let boxed = Box::into_raw(Box::new((id, start, argument)));
        // SAFETY: the caller's own call, with a start that passes its argument on. The new thread
        // cannot look for its place before it is added, since the lock is held.
        unsafe {
            let error = libc::pthread_create(handle, attributes, start_scheduled, boxed.cast());
            if error == 0 {
                turns.add(*handle)
            } else {
                drop(Box::from_raw(boxed))
            }
            c_long::from(error)
        }
    };
    scheduled(begin, |_, _, result| result).unwrap_or(PASS)
}

extern "C" fn join(handle: pthread_t) {
    take_step(|turns, own| {
        if let Some(other) = turns.unfinished(handle) {
            turns.wait(own, Wait::Thread(other), None);
        }
    });
}
