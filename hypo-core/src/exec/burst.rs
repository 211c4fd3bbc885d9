//! A *burst* is many random examples in one run, with no record and no clock between them.
//!
//! It ends at the first example that does more than pass, and the run's outcome is that example's.
//! A cheap example costs a tenth as much in a burst as on its own. To the rest of the engine, a burst
//! is a run with [`RunOptions::burst`](super::RunOptions::burst) above 0.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::Input;
use crate::choice::MAX_CHOICES;
use crate::draw::data::{Data, Ending};
use crate::sample::Plan;

/// The examples of a burst before its last.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passes {
    /// Those that passed and said nothing.
    pub(crate) passed: u64,
    /// The repeats.
    pub(crate) skipped: u64,
}

impl Passes {
    /// The input of the last example of the burst that began with `first`.
    pub(crate) fn last(self, first: Input<'_>) -> Input<'_> {
        let later = |plan: Plan| Plan { index: plan.index + self.passed + self.skipped, ..plan };
        Input { random: first.random.map(later), ..first }
    }
}

/// Which example is running in this process, for another process to read.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    /// Odd while examples run.
    pub(crate) epoch: &'static AtomicU64,
    /// How many examples of the burst are done.
    pub(crate) done: &'static AtomicU64,
    /// How many of those were repeats.
    pub(crate) skipped: &'static AtomicU64,
}

/// The hot loop: runs the example of `plan`, and up to `more` after it.
pub(super) fn run(
    (example, data): (&mut dyn FnMut(&mut Data), &mut Data),
    (mut plan, more): (Plan, u64),
    (cursor, remarked): (Option<Cursor>, &AtomicBool),
    passes: &mut Passes,
) {
    let first = plan.index;
    loop {
        data.restart(MAX_CHOICES);
        data.sampler.start(plan);
        example(data);
        match data.stage.ending {
            _ if plan.index - first == more || remarked.load(Relaxed) => return,
            Ending::Passed => passes.passed += 1,
            Ending::Skipped => {
                data.stage.ending = Ending::Passed;
                passes.skipped += 1;
                if let Some(cursor) = &cursor {
                    cursor.skipped.store(passes.skipped, Relaxed);
                }
            }
            _ => return,
        }
        plan.index += 1;
        if let Some(cursor) = &cursor {
            cursor.done.store(plan.index - first, Relaxed);
        }
    }
}
