//! `#[hypo::durable]`. The model of the disk has its own tests in hypo-core.

#![cfg(all(feature = "durable", target_os = "linux"))]
// The tests that are meant to fail live inside the tests that call them.
#![allow(unnameable_test_items, unsafe_code)]

mod calls;
mod disk_errors;
mod machines;
mod promises;
mod refusals;
mod reopening;
mod reports;
mod stores;
#[path = "../support/subjects.rs"]
mod subjects_guard;
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../engine/support.rs"]
mod support;
