use hypo::prelude::*;

use crate::support::{assert_has, between, report};

fn merge_without_the_tail_of_b(a: &[i32], b: &[i32]) -> Vec<i32> {
    let (mut merged, mut b) = (Vec::new(), b.iter().peekable());
    for x in a {
        merged.extend(std::iter::from_fn(|| b.next_if(|y| *y < x)));
        merged.push(*x);
    }
    merged
}

#[test]
fn the_report_has_its_fixed_lines() {
    #[given]
    #[settings(database = None)]
    fn merges(mut a: Vec<i32>, mut b: Vec<i32>) {
        a.sort();
        b.sort();
        let mut all = [a.clone(), b.clone()].concat();
        all.sort();
        assert_eq!(merge_without_the_tail_of_b(&a, &b), all);
    }
    let line = line!() - 2;
    let (set, unset) = if cfg!(windows) { ("$env:", "; $env:HYPO_REPLAY=$null") } else { ("", "") };
    for _ in 0..20 {
        let report = report(merges);
        let start = format!(
            "Falsifying example: merges(\n    a = [],\n    b = [0],\n)\npanicked at {}:{line}:9:\n\
             assertion `left == right` failed\n  left: []\n right: [0]\n\n\
             Pin it:    #[example(a = vec![], b = vec![0])]\nReplay it: {set}HYPO_REPLAY=",
            file!()
        );
        assert!(report.starts_with(&start), "{report}");
        let features = between(&report, " cargo test -p hypo-test ", "--test engine");
        assert_eq!(features.contains("uuid"), cfg!(feature = "uuid"), "{report}");
        assert!(!features.contains("regex"), "a default feature is asked for:\n{report}");
        assert_has(
            &report,
            &[&format!("--test engine reports::merges -- --exact{unset}\nFound after ")],
        );
    }
}

#[test]
fn an_argument_that_makes_no_difference_is_marked() {
    #[given(fixed = st::just(1))]
    #[settings(database = None)]
    fn small(free: String, n: u8, fixed: u8) {
        assert!(n < 10, "{free} {fixed}");
    }
    let arguments = "free = \"\", // or any other generated value\n    n = 10,\n    fixed = 1,\n)";
    assert_has(&report(small), &[arguments]);
}

#[test]
fn draws_and_notes_are_those_of_the_final_example() {
    #[given]
    #[settings(database = None)]
    fn draws(data: &mut Data) {
        let n: u8 = data.draw(1..=100);
        data.draw_silent(0..5);
        let text = data.draw(st::text().size(1..));
        note!("doubled: {}", n * 2);
        assert!(n < 7, "{text}");
    }
    let report = report(draws);
    assert_has(
        &report,
        &["draws()\nDraw 1: 7\nDraw 2: \"0\"\ndoubled: 14\n", "#[example_buffer(\""],
    );
    assert_eq!(report.matches("doubled").count(), 1);
}

#[test]
fn an_err_fails_and_is_shown() {
    #[given]
    #[settings(database = None)]
    fn fits(n: u32) -> Result<(), std::num::TryFromIntError> {
        u8::try_from(n).map(drop)
    }
    assert_has(&report(fits), &["n = 256,", "returned Err(TryFromIntError("]);
}

#[test]
fn a_panic_in_a_strategy_is_shrunk_too() {
    #[given(st::integers::<u8>().map(|n| n.checked_add(200).expect("overflow")))]
    #[settings(database = None)]
    fn never_runs(_n: u8) {}
    assert_has(&report(never_runs), &["_n = <not drawn>,", "overflow", "#[example_buffer(\""]);
}

#[test]
fn a_caught_panic_does_not_pass_for_the_failure() {
    #[given]
    #[settings(database = None)]
    fn rethrows(n: u8) {
        assert!(std::panic::catch_unwind(|| panic!("handled")).is_err());
        if n > 3 {
            std::panic::resume_unwind(Box::new("passed on"));
        }
    }
    let report = report(rethrows);
    assert_has(&report, &["n = 4,", "passed on"]);
    assert_has(between(&report, "handled", "passed on"), &["absorbed", "Then it panicked:"]);
}

#[test]
fn properties_nest() {
    #[given]
    #[settings(database = None, deadline = None)]
    fn outer(limit: u8) {
        note!("outer note");
        let settings = Settings::default().max_examples(256);
        let inner = hypo::find(&settings, st::any::<u8>(), |&n| {
            note!("inner note");
            assume(n != 1);
            n >= limit
        });
        assume(limit != 1);
        assert!(inner.unwrap() < 9);
    }
    let report = report(outer);
    assert_has(&report, &["limit = 9,", "outer note"]);
    assert!(!report.contains("inner note"));
}
