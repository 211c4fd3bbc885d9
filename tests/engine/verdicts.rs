use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::sleep;
use std::time::Duration;

use hypo::prelude::*;

use crate::support::{assert_has, between, log, report};

/// The error of `property` starts with `word`, and points to the line `back` lines above the call.
#[track_caller]
fn assert_error(property: fn(), word: &str, back: u32) -> String {
    let (error, call) = (report(property), std::panic::Location::caller());
    assert!(error.starts_with(word), "{error}");
    assert_has(&error, &[&format!("at {}:{}", call.file(), call.line() - back)]);
    error
}

#[test]
fn nothing_valid_is_unsatisfiable() {
    #[given]
    fn assumes(_n: u64) {
        assume(false);
    }
    assert_error(assumes, "Unsatisfiable:", 2);
    #[given]
    fn assumes_in_a_small_domain(_flag: bool) {
        assume(false);
    }
    assert_error(assumes_in_a_small_domain, "Unsatisfiable:", 2);
    #[given(st::integers::<u64>().filter(|_| false))]
    fn filters(_n: u64) {}
    assert_error(filters, "Unsatisfiable:", 2);
}

#[test]
fn too_much_filtering_names_the_line_that_rejects_most() {
    #[given]
    fn picky(a: u64, b: u64) {
        assume(a % 5 != 1);
        assume(a == 0 && b == 0);
    }
    let error = assert_error(picky, "Health check:", 2);
    assert_has(&error, &["`assume`", "HealthCheck::FilterTooMuch"]);
}

#[test]
fn a_suppressed_health_check_keeps_going() {
    log!(RAN: u64);
    static CALLS: AtomicU32 = AtomicU32::new(0);
    #[given]
    #[settings(suppress_health_check = [HealthCheck::FilterTooMuch])]
    fn picky(n: u64) {
        assume(CALLS.fetch_add(1, Relaxed).is_multiple_of(50));
        RAN.with_borrow_mut(|ran| ran.push(n));
    }
    picky();
    assert_eq!(RAN.take().len(), 100);
}

#[test]
fn steady_light_rejection_passes_a_long_run() {
    log!(RAN: u64);
    #[given]
    #[settings(max_examples = 20_000)]
    fn tolerant(n: u64) {
        assume(n % 10 != 3);
        RAN.with_borrow_mut(|ran| ran.push(n));
    }
    tolerant();
    assert_eq!(RAN.take().len(), 20_000);
}

#[test]
fn misused_strategies_are_errors_at_their_line() {
    #[given]
    fn empty(n: u8, data: &mut Data) {
        data.draw(0..n);
    }
    assert_has(&assert_error(empty, "Invalid strategy:", 2), &["0..0"]);
    #[given(st::hash_sets(st::booleans()).size(3))]
    fn crowded(_set: std::collections::HashSet<bool>) {}
    assert_has(&assert_error(crowded, "Invalid strategy:", 2), &["distinct"]);
    #[given]
    fn unscored(_n: u8) {
        target(f64::NAN);
    }
    assert_has(&assert_error(unscored, "Invalid strategy:", 2), &["NaN"]);
}

#[test]
fn oversized_examples_name_the_limit() {
    #[given(st::vecs(st::vecs(st::just(())).size(2000)).size(2000))]
    #[settings(suppress_health_check = [HealthCheck::TooSlow])]
    fn huge(_grid: Vec<Vec<()>>) {}
    let error = report(huge);
    assert!(error.starts_with("Health check:"), "{error}");
    assert_has(&error, &["2097152 choices", "HealthCheck::DataTooLarge"]);
}

#[test]
fn slow_generation_fails_a_health_check() {
    fn slowly(n: u64) -> u64 {
        sleep(Duration::from_millis(400));
        n
    }
    #[given(st::integers().map(slowly))]
    #[settings(suppress_health_check = [])]
    fn slow(_n: u64) {}
    let error = report(slow);
    assert!(error.starts_with("Health check: generation is too slow"), "{error}");
}

#[test]
fn a_usage_error_does_not_meet_should_panic() {
    #[given]
    #[should_panic]
    fn untested(_n: u8) {
        assume(false);
    }
    #[given]
    #[should_panic]
    fn holds(_n: u8) {}
    #[given]
    #[should_panic(expected = "one thing")]
    fn otherwise(_n: u8) {
        panic!("another");
    }
    assert!(report(untested).starts_with("Unsatisfiable:"));
    assert_has(&report(holds), &["did not panic as expected"]);
    assert_has(&report(otherwise), &["another", "did not contain"]);
}

#[test]
fn a_failure_that_does_not_repeat_is_flaky() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    #[given]
    #[settings(database = None)]
    fn once(_n: u64) {
        assert_ne!(CALLS.fetch_add(1, Relaxed), 30, "the thirtieth");
    }
    #[given]
    #[settings(database = None)]
    fn once_drawing(data: &mut Data) {
        data.draw(st::any::<u64>());
        assert_ne!(CALLS.fetch_add(1, Relaxed), 30, "the thirtieth");
    }
    for (property, input) in [(once as fn(), "_n = "), (once_drawing, "Draw 1: ")] {
        CALLS.store(0, Relaxed);
        let error = report(property);
        assert!(error.starts_with("Flaky:"), "{error}");
        assert_has(&error, &[input, "the thirtieth", "On replay it passed"]);
    }
}

#[test]
fn a_slow_example_is_shrunk() {
    #[given(0..1000)]
    #[settings(database = None, deadline = Duration::from_millis(20), report_multiple_bugs = false)]
    fn slow(n: u32) {
        if n >= 3 {
            sleep(Duration::from_millis(50));
        }
    }
    let error = report(slow);
    assert!(error.starts_with("Deadline exceeded:"), "{error}");
    assert_has(&error, &["deadline of 20ms", "#[example(n = 3)]"]);
}

#[test]
fn one_slow_run_fails_nothing() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    #[given]
    #[settings(deadline = Duration::from_millis(20))]
    fn hiccups(_n: u64) {
        if [0, 50].contains(&CALLS.fetch_add(1, Relaxed)) {
            sleep(Duration::from_millis(50));
        }
    }
    hiccups();
    assert!(CALLS.load(Relaxed) > 100);
}

#[test]
fn distinct_failures_are_reported_apart() {
    fn body(x: i32) {
        assert!(x < 1000, "large");
        assert!(x < 1, "positive");
    }
    #[given]
    #[settings(database = None)]
    fn both(x: i32) {
        body(x);
    }
    #[given]
    #[settings(database = None, report_multiple_bugs = false)]
    fn first(x: i32) {
        body(x);
    }
    let both = report(both);
    assert_has(between(&both, "x = 1,", "Pin it"), &["positive"]);
    assert_has(between(&both, "x = 1000,", "Pin it"), &["large"]);
    assert_eq!(report(first).matches("Falsifying example").count(), 1);
}
