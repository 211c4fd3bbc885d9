//! Signal handlers that the program has of its own work as they would without hypo.
#![cfg(unix)]
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::hint::black_box;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use hypo::prelude::*;

use crate::support::{Root, assert_has, run};

/// Larger than any system's `jmp_buf`.
static mut PLACE: [u128; 64] = [0; 64];
static IS_GUARDED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    // There `longjmp` goes only with `setjmp`.
    #[cfg_attr(target_os = "macos", link_name = "setjmp")]
    fn _setjmp(place: *mut [u128; 64]) -> c_int;
    fn longjmp(place: *mut [u128; 64], value: c_int) -> !;
}

/// As a runtime that traps faults does: jumps out of guarded code, and gives up on all else.
extern "C" fn on_fault(signal: c_int) {
    // SAFETY: `guarded` is still running, and the frames in between have nothing to drop.
    unsafe {
        if IS_GUARDED.swap(false, SeqCst) {
            longjmp(&raw mut PLACE, 1);
        }
        libc::signal(signal, libc::SIG_DFL);
    }
}

fn install(signal: c_int, handler: extern "C" fn(c_int)) -> usize {
    // SAFETY: zeroes are a valid action, and the handler has the form that the flags say.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        (new.sa_sigaction, new.sa_flags) = (handler as usize, libc::SA_NODEFER | libc::SA_ONSTACK);
        libc::sigaction(signal, &new, &mut old);
        old.sa_sigaction
    }
}

fn trap_faults() {
    install(libc::SIGSEGV, on_fault);
    install(libc::SIGBUS, on_fault);
}

/// Whether `work` faults.
#[inline(never)]
fn guarded(work: fn()) -> bool {
    // SAFETY: no local is used after the second return.
    if unsafe { _setjmp(&raw mut PLACE) } != 0 {
        return true;
    }
    IS_GUARDED.store(true, SeqCst);
    work();
    false
}

fn fault() {
    // SAFETY: this is unsound on purpose, to cause the segfault that is being tested.
    unsafe { null_mut::<u8>().wrapping_add(black_box(8)).write_volatile(1) }
}

fn overflow() {
    if black_box(true) {
        overflow();
        black_box(());
    }
}

#[given]
#[settings(max_examples = 5, deadline = None)]
#[ignore = "other tests run it"]
fn traps(#[fixture(trap_faults())] _handlers: &(), _n: u32) {
    assert!(guarded(fault) && guarded(overflow) && guarded(fault));
}

#[given]
#[ignore = "other tests run it"]
fn traps_or_crashes(#[fixture(trap_faults())] _handlers: &(), n: u32) {
    assert!(guarded(fault));
    if n >= 1000 {
        fault();
    }
}

/// As tokio's does, this handler calls the one that was there before.
#[given]
#[settings(max_examples = 2, deadline = None)]
#[ignore = "other tests run it"]
fn handles_sigterm(_n: u32) {
    static BEFORE: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn on_sigterm(signal: c_int) {
        // SAFETY: it is the address of a plain handler, or null for the default action.
        let before: Option<extern "C" fn(c_int)> =
            unsafe { std::mem::transmute(BEFORE.load(SeqCst)) };
        before.inspect(|before| before(signal));
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| BEFORE.store(install(libc::SIGTERM, on_sigterm), SeqCst));
    // SAFETY: no memory is passed.
    unsafe { libc::raise(libc::SIGTERM) };
    std::thread::sleep(std::time::Duration::from_millis(100));
}

fn subject(name: &str, isolate: &str) -> (bool, String) {
    let (root, name) = (Root::new(), format!("earlier_handlers::{name}"));
    run(root.command(&name).arg("--exact").env("HYPO_ISOLATE", isolate))
}

#[test]
fn a_handler_may_leave_by_longjmp_again_and_again() {
    for isolate in ["false", "true"] {
        assert_has(&subject("traps", isolate).1, &["1 passed"]);
    }
}

#[test]
fn a_fault_that_it_gives_up_on_is_reported() {
    assert_has(&subject("traps_or_crashes", "false").1, &["n = 1000,", "segmentation fault"]);
}

#[test]
fn a_program_that_handles_sigterm_goes_on() {
    assert_has(&subject("handles_sigterm", "false").1, &["1 passed"]);
}
