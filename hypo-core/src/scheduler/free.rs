//! Stands in for `controlled` in ordinary builds, where threads run freely.

use super::{Interruption, Pause, Schedules};

pub(crate) fn begin(_: Schedules, _is_shown: bool, _adopts_threads: bool) {}

pub(crate) fn end() -> Schedules {
    Schedules::default()
}

pub(crate) fn schedule_observer(_: bool) {}

pub(crate) fn run_others() -> Interruption {
    Interruption::Recalled
}

pub(crate) fn time_out() {}

pub(crate) fn explore(_: bool) {}

pub(crate) fn abandon(_: usize) {}

pub(crate) fn take_pauses() -> Vec<Pause> {
    Vec::new()
}

pub(crate) fn name_thread(_: usize) {}

pub(crate) fn recall_observer() {}

pub(crate) fn begin_call() {}

pub(crate) fn between_calls() {}

pub(crate) fn yield_now() {
    std::thread::yield_now();
}

pub(crate) fn choose(_: usize) -> usize {
    0
}
