//! Starting from what users have: values, serde types, schemas and grammars.

#[allow(dead_code)]
#[path = "../strategies/recorded.rs"]
mod recorded;
#[allow(dead_code)]
#[path = "../strategies/support.rs"]
mod support;

#[cfg(feature = "abnf")]
mod abnf;
#[cfg(feature = "serde")]
mod from_serde;
mod integrations;
#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(feature = "json-schema")]
mod json_schema_parts;
mod near;
mod pins;
mod round_trips;
mod shrink;

use std::fmt::Debug;

use hypo::IntoStrategy;
use hypo::prelude::*;

#[allow(dead_code)]
const GOLDEN: recorded::Golden = recorded::Golden(include_str!("golden.txt"));

/// What `strategy` makes of the choices that it finds for `value`.
#[track_caller]
fn redrawn<S: IntoStrategy>(strategy: S, value: S::Value) -> Result<S::Value, hypo::ShrinkError> {
    hypo::shrink(&support::seeded(0).phases([]), strategy, value, |_| true)
}

/// Asserts that the values of `strategy` come back from their choices, as `show` sees them.
#[track_caller]
fn round_trips_as<S: IntoStrategy, K: PartialEq + Debug>(strategy: S, show: fn(&S::Value) -> K) {
    let strategy = st::of(strategy);
    let settings = support::seeded(0).max_examples(60).phases([hypo::Phase::Generate]);
    let result = hypo::check(&settings, &strategy, |value| {
        assert_eq!(show(&value), show(&redrawn(&strategy, value).unwrap()));
    });
    if let Err(failure) = result {
        panic!("{:?}: {}", show(failure.value()), failure.message());
    }
}

/// Values are compared as text, in which a NaN equals itself and `-0.0` is not `0.0`.
#[track_caller]
fn round_trips<S: IntoStrategy<Value: Debug>>(strategy: S) {
    round_trips_as(strategy, |value| format!("{value:?}"));
}

/// Asserts that `value` is refused with an error that holds `cause` and names one of the caller's lines.
#[track_caller]
fn has_no_choices<S: IntoStrategy<Value: Debug>>(strategy: S, value: S::Value, cause: &str) {
    let caller = std::panic::Location::caller();
    let error = redrawn(strategy, value).unwrap_err().to_string();
    assert!(error.starts_with("Cannot shrink: ") && error.contains(cause), "{error}");
    let lines = caller.line() - 4..caller.line() + 3;
    let names = |line| error.contains(&format!("at {}:{line}:", caller.file()));
    assert!(lines.into_iter().any(names), "{error}");
}
