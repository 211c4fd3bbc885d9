//! `#[hypo::concurrent]` under plain `cargo test`. cargo-hypo's tests have `cargo hypo race`.
//! `stuck` has the deadlocks of other `async` tests.

// The tests that are meant to fail live inside the tests that call them.
#![allow(unnameable_test_items)]

mod stuck;
#[path = "../support/subjects.rs"]
mod subjects;
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../engine/support.rs"]
mod support;
mod tasks;
mod threads;
mod tracked;
mod waiting;
