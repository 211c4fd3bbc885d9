//! Properties that crash from `n = 1000` on, and tests that stand beside them.

use std::hint::black_box;
use std::io::Write;
use std::process;
use std::time::Duration;

use hypo::prelude::*;

fn descend(depth: u64) -> u64 {
    if black_box(true) { descend(depth + 1) + black_box(1) } else { depth }
}

#[allow(unsafe_code)]
pub fn write_nowhere() {
    // SAFETY: this is unsound on purpose, to cause the segfault that is being tested.
    unsafe { std::ptr::without_provenance_mut::<u8>(black_box(8)).write_volatile(1) }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn exit_at_once() {
    // SAFETY: no memory is passed.
    unsafe { libc::_exit(0) }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn raise(signal: i32) {
    // SAFETY: no memory is passed.
    unsafe { libc::raise(signal) };
}

struct PanicsOnDrop;

impl Drop for PanicsOnDrop {
    fn drop(&mut self) {
        panic!("the guard panics too");
    }
}

fn panic_twice() {
    let _guard = PanicsOnDrop;
    panic!("the assertion fails");
}

fn spin() {
    while black_box(true) {}
}

macro_rules! crashing {
    ($($(#[$only:meta])? $name:ident: $crash:expr;)*) => {$(
        $(#[$only])?
        #[given]
        #[settings(timeout = Duration::from_millis(700))]
        #[ignore = "other tests run it"]
        fn $name(n: u32, _padding: Vec<u8>) {
            if n >= 1000 {
                $crash;
            }
        }
    )*};
}

crashing! {
    overflows: descend(0);
    aborts: process::abort();
    exits_well: process::exit(0);
    exits_badly: process::exit(3);
    #[cfg(unix)] exits_at_once: exit_at_once();
    #[cfg(unix)] makes_a_bad_call: raise(libc::SIGSYS);
    #[cfg(unix)] is_killed: raise(libc::SIGKILL);
    allocates: black_box(&Vec::<u8>::with_capacity(isize::MAX as usize));
    segfaults: write_nowhere();
    panics_twice: panic_twice();
    hangs: spin();
    sleeps: std::thread::park_timeout(Duration::from_secs(3600));
    thread_overflows: std::thread::spawn(|| descend(0)).join().unwrap();
    thread_panics: std::thread::spawn(|| panic!("said by the thread")).join().unwrap();
}

/// Under the short timeout that shrinking uses, this shrinks to an input that is slow but does not
/// hang.
#[given(padding = st::vecs(st::integers()).size(0..=20))]
#[settings(timeout = Duration::from_secs(2), max_shrink_time = Duration::from_secs(2), seed = 1)]
#[ignore = "other tests run it"]
fn takes_as_long_as_it_is_told(n: u32, padding: Vec<u8>) {
    if n > 50 && padding.len() > 2 {
        std::thread::sleep(Duration::from_millis(n.into()));
    }
}

#[given]
#[ignore = "other tests run it"]
fn draws(data: &mut Data) {
    if data.draw(st::integers::<u32>()) >= 1000 {
        process::abort();
    }
}

#[given]
#[example(n = 1234)]
#[ignore = "other tests run it"]
fn pinned(n: u32) {
    if n == 1234 {
        process::abort();
    }
}

#[given]
#[ignore = "other tests run it"]
fn prints(n: u32) {
    println!("printed for {n}.");
    assert!(n < 1000);
}

#[derive(Default)]
struct Tower(u32);

#[state_machine]
#[ignore = "other tests run it"]
impl Tower {
    #[rule]
    fn rest(&mut self, _seconds: u8) {}

    #[rule]
    fn build(&mut self) {
        self.0 += 1;
        if self.0 == 2 {
            descend(0);
        }
    }
}

/// Signals its first failure to the parent, and then never finishes another example.
#[given]
#[ignore = "other tests run it"]
fn stalls(n: u32) {
    static FAILURES: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    let has_failed = FAILURES.load(std::sync::atomic::Ordering::SeqCst) > 0;
    if has_failed && std::env::var_os("STALL").is_some() {
        println!("stalled");
        std::thread::sleep(Duration::from_secs(3600));
    }
    if n >= 1000 {
        FAILURES.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        panic!("too large");
    }
}

/// With one thread, libtest runs these in the order of their names.
mod among_others {
    use super::*;

    fn log(name: &str) {
        let mut file = std::fs::File::options().create(true).append(true).open("log").unwrap();
        writeln!(file, "{name}").unwrap();
    }

    #[test]
    #[ignore = "other tests run it"]
    fn a_before() {
        log("before");
    }

    crashing! {
        b_crashes: process::abort();
    }

    #[test]
    #[ignore = "other tests run it"]
    fn c_after() {
        log("after");
    }
}

mod blameless {
    use super::*;

    #[given]
    #[ignore = "other tests run it"]
    fn a_holds(_n: u32) {
        std::thread::sleep(Duration::from_millis(3));
    }

    #[test]
    #[ignore = "other tests run it"]
    fn b_aborts_by_itself() {
        std::thread::sleep(Duration::from_millis(50));
        process::abort();
    }
}

/// One kind of bug, which shows in three ways.
#[cfg(all(target_os = "linux", target_env = "gnu", debug_assertions))]
#[given]
#[ignore = "other tests run it"]
#[allow(unsafe_code)]
fn corrupts(n: u32, _padding: Vec<u8>) {
    // SAFETY: these are unsound on purpose.
    match n.checked_sub(1000).map(|above| above % 3) {
        Some(0) => unsafe {
            let block = black_box(libc::malloc(8));
            libc::free(block);
            libc::free(black_box(block));
        },
        Some(1) => _ = unsafe { [0].get_unchecked(black_box(1)) },
        Some(_) => write_nowhere(),
        None => {}
    }
}
