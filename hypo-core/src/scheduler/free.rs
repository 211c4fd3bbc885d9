//! Stands in for the scheduler in ordinary builds, where threads run freely.

use std::thread::JoinHandle;
use std::time::Duration;

use super::{Progress, Schedules};

pub(crate) fn begin(_: Schedules, _: bool) {}

pub(crate) fn end() -> (Schedules, Vec<String>) {
    Default::default()
}

pub(crate) fn wait_for(_: &JoinHandle<()>, _: Duration) -> Progress {
    Progress::Done
}

pub(crate) fn leave() {}

pub(crate) fn explore(_: bool) {}

pub(crate) fn name_thread(_: usize) {}

pub(crate) fn between_calls() {}
