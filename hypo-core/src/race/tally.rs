//! Counts the executions of a program and the threads that they leave behind, and passes that on.

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::execution::{Manner, Trace};
use super::search::Rules;
use crate::draw::context;
use crate::scheduler::IS_SCHEDULED;

/// Names a file to which each example under `cargo hypo race` adds a line: its number of schedules,
/// and then the word `failed` if it did.
pub const SCHEDULES_VARIABLE: &str = "HYPO_INTERNAL_SCHEDULES";

/// Once its executions have left this many threads behind, a program gets no more schedules, and a
/// process is replaced.
const MOST_LEFT: usize = 256;

/// A thread that spins slows all later executions, so it counts as this many.
const WEIGHT_OF_A_SPINNER: usize = MOST_LEFT / 2;

/// What all tests have left in this process.
static LEFT: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
pub(super) struct Tally {
    schedules: u64,
    left: usize,
    /// A deadlock may hold a `static` lock for ever.
    has_deadlocked: bool,
    /// Whether two calls overlapped, if any could have on free threads.
    overlapped: Option<bool>,
}

impl Tally {
    pub(super) fn count(
        &mut self,
        Trace { plan, history, remains, .. }: &Trace,
        manner: Manner<'_>,
    ) {
        self.left += remains.threads * if remains.are_busy { WEIGHT_OF_A_SPINNER } else { 1 };
        self.has_deadlocked |= history.is_deadlocked && remains.threads > 0;
        if manner.order.is_some() {
            return;
        }
        self.schedules += 1;
        if manner.on_threads && !IS_SCHEDULED && plan.is_concurrent() {
            let overlaps = |call| history.overlaps_another(call);
            *self.overlapped.get_or_insert(false) |= (0..history.calls.len()).any(overlaps);
        }
    }

    /// A process that is far past the limit is one that cannot be replaced.
    pub(super) fn has_left_enough(&self) -> bool {
        self.left >= MOST_LEFT || self.left > 0 && LEFT.load(Relaxed) >= 2 * MOST_LEFT
    }
}

/// Tells the engine, and `cargo hypo race`, about the example that has just been run.
pub(super) fn add(tally: &Tally, rules: &Rules, has_failed: bool) {
    let left = LEFT.fetch_add(tally.left, Relaxed) + tally.left;
    // Only where the test is alone can hypo see at once that no thread will wake a call.
    let needs_a_child = rules.any(|rule| rule.is_blocking) && !context::is_alone();
    context::remark(|example| {
        example.remarks.was_exercised = tally.overlapped;
        example.remarks.spoils_process |=
            needs_a_child || tally.has_deadlocked || tally.left > 0 && left >= MOST_LEFT;
    });
    if let Some(path) = IS_SCHEDULED.then(|| std::env::var_os(SCHEDULES_VARIABLE)).flatten() {
        // The counts only inform, so they never fail a test.
        let line = format!("{}{}\n", tally.schedules, if has_failed { " failed" } else { "" });
        let _ = OpenOptions::new()
            .append(true)
            .open(path)
            .and_then(|mut file| file.write_all(line.as_bytes()));
    }
}
