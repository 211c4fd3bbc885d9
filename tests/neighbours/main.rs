//! A property gives the same verdict whatever else is in its process, and changes nothing there.
#![cfg(all(any(target_os = "linux", target_os = "macos", windows), feature = "database"))]
#![allow(
    unnameable_test_items,
    reason = "a property that must fail lives in the test that calls it"
)]

mod hooks;
mod pools;
mod servers;
mod soak;
#[allow(dead_code)]
#[path = "../storage/support.rs"]
mod support;
mod time;
mod unchanged;

use support::{Root, run};

/// Runs the subjects that match `filter`, in the order of their names if there is one thread.
fn suite(filter: &str, threads: u32) -> (bool, String) {
    run(Root::new().command(filter).arg(format!("--test-threads={threads}")))
}

/// Requires that all `count` subjects which match `filter` pass.
#[track_caller]
fn all_pass(filter: &str, threads: u32, count: u32) {
    let (passed, output) = suite(filter, threads);
    assert!(passed && output.contains(&format!("ok. {count} passed")), "{output}");
}
