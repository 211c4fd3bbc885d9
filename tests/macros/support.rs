//! Runs a property as a plain function, to look at how it ends.
//!
//! `#[given]` adds no `#[test]` beside an attribute whose name ends in `::test`, and the compiler
//! ignores all of `#[rust_analyzer::..]`. So `#[rust_analyzer::test]` makes a property that runs
//! only when it is called.

use hypo::{Settings, Strategy};

/// The report of a test that must fail.
#[track_caller]
pub fn report(test: fn()) -> String {
    let payload = std::panic::catch_unwind(test).expect_err("the test passed");
    *payload.downcast().expect("a report is a `String`")
}

/// The first `count` values that a seeded search tries.
pub fn values<S: Strategy>(strategy: S, count: u64) -> Vec<S::Value> {
    let mut values = Vec::new();
    let settings = Settings::default().seed(1).max_examples(count).deadline(None);
    assert!(hypo::check(&settings, strategy, |value| values.push(value)).is_ok());
    values
}

/// The simplest value that meets `condition`.
#[track_caller]
pub fn simplest<S: Strategy>(strategy: S, condition: impl FnMut(&S::Value) -> bool) -> S::Value {
    let settings = Settings::default().seed(1).max_examples(2000);
    hypo::find(&settings, strategy, condition).expect("no value meets the condition")
}
