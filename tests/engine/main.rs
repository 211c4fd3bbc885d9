//! The phases, verdicts and reports, seen through `#[given]`.

// The properties that are meant to fail live inside the tests that call them.
#![allow(unnameable_test_items)]

mod ci;
mod cover;
mod deadline;
mod domains;
mod errors;
mod expected;
mod explain;
mod explicit;
mod flaky;
mod jobs;
mod large;
mod output;
mod phases;
mod plain;
mod reports;
#[allow(dead_code)]
#[path = "../storage/support.rs"]
mod root;
mod support;
mod targeting;
mod threads;
mod verdicts;
