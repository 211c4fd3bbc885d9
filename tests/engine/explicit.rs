use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hypo::prelude::*;

use crate::support::{assert_has, log, report};

#[test]
fn pins_run_first_in_order_and_the_first_failure_ends_the_test() {
    log!(RAN: u8);
    #[given]
    #[example(3)]
    #[examples([4, 5])]
    #[example(n = 200)]
    #[example(n = 6)]
    fn small(n: u8) {
        RAN.with_borrow_mut(|ran| ran.push(n));
        assert!(n < 100);
    }
    let place = format!("{}:{}", file!(), line!() - 6);
    let report = report(small);
    assert!(report.starts_with("Falsifying explicit example: small(\n    n = 200,\n)"), "{report}");
    assert_has(&report, &[&place]);
    assert_eq!(RAN.take(), [3, 4, 5, 200]);
}

#[test]
fn a_pin_that_tests_nothing_is_an_error() {
    #[given]
    #[example(n = 1)]
    fn rejected(n: u8) {
        assume(n != 1);
    }
    #[given]
    #[example(_n = 1, should_panic)]
    fn passes(_n: u8) {}
    assert_has(&report(rejected), &["Unsatisfiable:", "pins nothing", "n = 1,"]);
    assert_has(&report(passes), &["`should_panic`, but it passed"]);
}

#[test]
fn a_buffer_must_fit_but_may_go_on_after_the_fix() {
    static FIXED: AtomicBool = AtomicBool::new(false);
    fn body(n: u8, data: &mut Data) {
        let m: u8 = data.draw(0..100);
        assert!(n < 5 || m < 7 || FIXED.load(Relaxed));
        data.draw(st::text());
    }
    #[given]
    #[settings(database = None)]
    fn searched(n: u8, data: &mut Data) {
        body(n, data);
    }
    #[given]
    #[example_buffer("AQIBbgEMAAEOKB8")]
    fn pinned(n: u8, data: &mut Data) {
        body(n, data);
    }
    #[given]
    #[reproduce_failure("AQIBbgEMAAEOKB8")]
    fn reproduced(n: u8, data: &mut Data) {
        body(n, data);
    }
    #[given(n = 0..3)]
    #[example_buffer("AQIBbgEMAAEOKB8")]
    fn narrowed(n: u8, data: &mut Data) {
        body(n, data);
    }
    #[given]
    #[example_buffer("AQIBbgEMAAEOKB8")]
    fn retyped(_n: String, _data: &mut Data) {}
    #[given]
    #[example_buffer("not a buffer")]
    fn garbled(_n: u8) {}

    assert_has(&report(searched), &["#[example_buffer(\"AwACAW4CDBzJkkoAAg4cq9sFFXs\")]"]);
    assert_has(&report(pinned), &["Falsifying explicit example", "n = 5,", "Draw 1: 7"]);
    assert_has(&report(reproduced), &["Falsifying example", "n = 5,", "Draw 1: 7"]);
    assert_has(&report(narrowed), &["no longer fits"]);
    assert_has(&report(retyped), &["no longer fits"]);
    assert_has(&report(garbled), &["cannot be read"]);
    FIXED.store(true, Relaxed);
    pinned();
    assert_has(&report(reproduced), &["did not reproduce"]);
}
