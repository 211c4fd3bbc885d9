//! What a failure offers for debugging: its output, one run of it, and what a broken strategy drew.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hypo::prelude::*;

use crate::support::{assert_has, between, child};

const MARK: &str = "---- hypo: the output of the falsifying example, if any, starts here ----";

#[given]
#[settings(database = None)]
#[ignore = "the tests below run it"]
fn child_prints(n: u32, other: u8) {
    println!("out {n} {other}.");
    eprintln!("err {n} {other}.");
    assert!(n < 1000);
}

#[test]
fn the_output_of_the_reported_example_comes_last_and_is_marked_off() {
    for variables in [&[][..], &[("HYPO_JOBS", "2")], &[("HYPO_ISOLATE", "true")]] {
        let (_, output) = child("child_prints", variables);
        let last = between(&output, MARK, "Falsifying example");
        assert_has(last, &["out 1000 0.", "err 1000 0."]);
        assert_eq!((last.matches("out ").count(), last.matches("err ").count()), (1, 1), "{last}");
    }
}

#[test]
fn the_replay_line_runs_one_test_once() {
    let (_, output) = child("child_prints", &[]);
    assert_has(between(&output, "Replay it:", "\n"), &["debugging::child_prints -- --exact"]);
    crate::pin_from(&output, "Replay it:");
    let (passed, output) = child("child_prints", &[("HYPO_REPLAY", crate::PIN.get())]);
    assert!(!passed);
    assert_eq!(output.lines().filter(|line| line.starts_with("out ")).count(), 1, "{output}");
}

#[track_caller]
fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    *catch_unwind(AssertUnwindSafe(work)).err().expect("a panic").downcast().unwrap()
}

#[test]
fn a_strategy_that_panics_under_check_shows_its_draws_and_a_seed() {
    let halves = || st::of((st::vecs(0..9).size(2), 0..999)).map(|(_, n)| assert!(n < 500, "big"));
    let text = panic_of(|| hypo::check(&Settings::default(), halves(), drop));
    assert_has(&text, &["the strategy panicked", "big", "Drawn so far: [0, 0], 500\n"]);
    let seed: u64 = between(&text, ".seed(", ")").parse().unwrap();
    let settings = Settings::default().seed(seed);
    assert_eq!(panic_of(|| hypo::check(&settings, halves(), drop)), text);

    let composite = st::from_fn(|data| 1 / data.draw_labelled("divisor", 0..9));
    let text = panic_of(|| hypo::find(&settings, composite, |_| false));
    assert_has(&text, &["the strategy panicked", "\ndivisor: 0\n", &format!("seed {seed}")]);
    let text = panic_of(|| hypo::find(&settings, 'a'..='z', |&c| c > 'b' && panic!()));
    assert_has(&text, &["the predicate panicked", "Drawn so far: 'c'\n"]);
}
