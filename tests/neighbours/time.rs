//! Verdicts that rest on time.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::thread::sleep;
use std::time::Duration;

use hypo::prelude::*;

use crate::pools::on_pool;
use crate::support::assert_has;
use crate::{all_pass, suite};

mod busy_pool {
    use super::*;

    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    static IS_BUSY: AtomicBool = AtomicBool::new(false);

    fn await_neighbour() {
        on_pool(|| HAS_BEGUN.store(true, SeqCst));
        // A worker has no neighbour.
        while !IS_BUSY.load(SeqCst) && !std::env::args().any(|word| word.starts_with("hypo ")) {
            sleep(Duration::from_millis(1));
        }
    }

    #[given]
    #[settings(deadline = Duration::from_millis(40), max_examples = 3)]
    #[ignore = "another test runs it"]
    fn waits_without_limit(#[fixture(await_neighbour())] _pool: (), _n: u32) {
        on_pool(|| sleep(Duration::from_millis(2)));
    }

    #[given]
    #[settings(deadline = Duration::from_millis(40), max_examples = 3)]
    #[ignore = "another test runs it"]
    fn waits_with_a_limit(#[fixture(await_neighbour())] _pool: (), _n: u32) {
        let (done, wait) = channel();
        rayon::spawn(move || done.send(()).unwrap());
        wait.recv_timeout(Duration::from_secs(50)).unwrap();
    }

    #[test]
    #[ignore = "another test runs it"]
    fn keeps_it_busy() {
        while !HAS_BEGUN.load(SeqCst) {
            sleep(Duration::from_millis(1));
        }
        for _ in 0..15 {
            rayon::broadcast(|_| {
                IS_BUSY.store(true, SeqCst);
                sleep(Duration::from_millis(100));
            });
        }
    }
}

#[test]
fn a_pool_that_a_neighbour_keeps_busy_misses_no_deadline() {
    all_pass("time::busy_pool", 3, 3);
}

#[given(n = 0..12)]
#[settings(deadline = Duration::from_millis(5))]
#[ignore = "another test runs it"]
fn is_slow_and_wrong(flag: bool, n: u8) {
    sleep(Duration::from_millis(50));
    assert!(!flag || n < 10, "the real bug");
}

#[test]
fn a_real_failure_leads_a_missed_deadline_also_when_that_is_stored() {
    let root = crate::Root::new();
    let subject = || root.command("time::is_slow_and_wrong");
    let (_, output) = crate::run(subject().env("HYPO_MAX_EXAMPLES", "1"));
    assert!(output.contains("Deadline exceeded:") && !output.contains("the real bug"), "{output}");

    let (_, output) = crate::run(subject().env("HYPO_REPORT_MULTIPLE_BUGS", "false"));
    assert!(!output.contains("Deadline exceeded:") && output.contains("the real bug"), "{output}");
    let (_, output) = suite("time::is_slow_and_wrong", 1);
    assert_has(output.split_once("Deadline exceeded:").unwrap().0, &["the real bug"]);
}

#[given]
#[settings(max_examples = u64::MAX, time_limit = Duration::from_millis(1))]
#[ignore = "another test runs it"]
fn has_no_time_for_its_cover(_n: u64) {
    hypo::cover(1.0, false, "never met");
    sleep(Duration::from_millis(1));
}

#[test]
fn a_time_limit_names_the_cover_that_it_left_in_doubt() {
    assert_has(&suite("time::has_no_time", 1).1, &["`time_limit` of 1ms", "\"never met\""]);
}

/// As a simulator does, this replaces the clock for the whole binary.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod simulated {
    use std::cell::Cell;

    use super::*;

    thread_local! {
        static SECONDS_AHEAD: Cell<libc::time_t> = const { Cell::new(0) };
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> i32 {
        // SAFETY: the caller gives a place for the time.
        unsafe {
            let result = libc::syscall(libc::SYS_clock_gettime, clock, time);
            (*time).tv_sec += SECONDS_AHEAD.get();
            result as i32
        }
    }

    #[given]
    #[should_panic(expected = "n = 1000,")]
    fn hours_of_it_stop_no_shrinking(n: u64) {
        let started = std::time::Instant::now();
        SECONDS_AHEAD.set(SECONDS_AHEAD.get() + 3600);
        assert!(started.elapsed().as_secs() < 3600 || n < 1000);
    }
}
