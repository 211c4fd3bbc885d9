//! Picks the crashes and disk errors to try, since opening a real store takes milliseconds.
//!
//! Each attempt has a *signature*: the kind of its step, the kinds of the operations around it, and
//! what it loses. Attempts with a new signature come first and have time of their own, so a rare
//! path such as a compaction is crashed where it first appears. The least tried get the rest.

use std::collections::HashMap;
use std::time::Duration;

use super::disk::{FileLog, Loss, OperationKind};
use crate::os::intercept::files::processor_time;
use crate::util::clock::Instant;
use crate::util::rng::{Rng, chain};
use crate::util::sorting;
use crate::util::wire::wire_struct;

/// The time for all new programs together starts at this, and each program adds its share.
const FIRST_CREDIT: Duration = Duration::from_millis(500);
const SHARE: Duration = Duration::from_millis(15);

/// New signatures have a reserve of time beyond that. It starts at this, and each program adds
/// [`RESERVE_SHARE`] times as long as it ran, so that a slow store gets more.
const FIRST_RESERVE: Duration = Duration::from_millis(1500);
const RESERVE_SHARE: u32 = 2;

/// For the sake of stores that sleep, a budget also ends after this many times its length on the clock.
const CLOCK_FACTOR: u32 = 8;

/// The time for a program that is being shrunk, and for a pinned or stored one.
const SHRINKING_TIME: Duration = Duration::from_millis(100);
const KNOWN_TIME: Duration = Duration::from_secs(10);

/// In `#[init]` and this many steps after it, each file operation has a signature of its own.
const SHORT_PROGRAM: usize = 2;

pub(super) struct Priorities {
    /// How often each signature has been tried, in order of signature.
    tries: Vec<(u64, u32)>,
    /// The signatures that have failed. They are always tried, first and in this order, so that a
    /// program that can fail in two ways fails in the same way each time.
    suspects: Vec<u64>,
    /// The disk errors on which the store aborts and loses nothing. Each costs a new process.
    pub(super) harmless_aborts: Vec<u64>,
    /// Whether a program has failed with no crash. A replay is then a step of shrinking, as it is
    /// once there are suspects.
    pub(super) has_plain_failure: bool,
    /// The time that earlier programs have left unused.
    credit: Duration,
    reserve: Duration,
    /// The time that new programs have taken, with their crashes.
    pub(super) spent: Duration,
}

wire_struct! { Priorities { tries, suspects, harmless_aborts, has_plain_failure, credit, reserve, spent } }

impl Default for Priorities {
    fn default() -> Self {
        Self {
            tries: Vec::new(),
            suspects: Vec::new(),
            harmless_aborts: Vec::new(),
            has_plain_failure: false,
            credit: FIRST_CREDIT,
            reserve: FIRST_RESERVE,
            spent: Duration::ZERO,
        }
    }
}

/// An attempt and its signature.
pub(super) type Signed<T> = (T, u64);

impl Priorities {
    /// Puts `attempts` in the order in which to make them: suspects, and then the least tried. Those
    /// of a new kind go from the simplest up, since a hang cannot be simplified once it is found.
    pub(super) fn order<T>(
        &self,
        attempts: &mut Vec<Signed<T>>,
        complexity: &dyn Fn(&T) -> u8,
        rng: &mut Rng,
    ) {
        let mut shuffled: Vec<_> = attempts.drain(..).enumerate().collect();
        rng.shuffle(&mut shuffled);
        let mut earlier = HashMap::new();
        let rank = |(place, attempt): (usize, Signed<T>)| {
            let signature = attempt.1;
            let suspect = self.suspects.iter().position(|&suspect| suspect == signature);
            let tries = *earlier
                .entry(signature)
                .and_modify(|tries| *tries += 1)
                .or_insert_with(|| self.tries(signature));
            let simplicity = (tries == 0).then(|| (complexity(&attempt.0), place));
            ((suspect.unwrap_or(usize::MAX), tries, simplicity), attempt)
        };
        let mut ranked: Vec<_> = shuffled.into_iter().map(rank).collect();
        sorting::sort_by_key(&mut ranked, |(rank, _)| *rank);
        attempts.extend(ranked.into_iter().map(|(_, attempt)| attempt));
    }

    fn tries(&self, signature: u64) -> u32 {
        self.tries
            .binary_search_by_key(&signature, |entry| entry.0)
            .map_or(0, |at| self.tries[at].1)
    }

    /// Whether to make an attempt. If so, it is counted. Unless it `is_due`, it must be a suspect, or
    /// be new while `budget` has a reserve.
    pub(super) fn admit(&mut self, signature: u64, is_due: bool, budget: &TimeBudget) -> bool {
        let is_due = is_due || self.is_suspect(signature);
        match self.tries.binary_search_by_key(&signature, |entry| entry.0) {
            Err(at) if is_due || budget.has_reserve() => self.tries.insert(at, (signature, 1)),
            Ok(at) if is_due => self.tries[at].1 += 1,
            _ => return false,
        }
        true
    }

    pub(super) fn is_suspect(&self, signature: u64) -> bool {
        self.suspects.contains(&signature)
    }

    pub(super) fn suspect(&mut self, signature: u64) {
        if !self.is_suspect(signature) {
            self.suspects.push(signature);
        }
    }

    /// The time for a program that `took` so long. A new one must [`refund`](Self::refund) the rest.
    pub(super) fn budget(&self, is_new: bool, took: Duration) -> TimeBudget {
        let is_shrinking = self.has_plain_failure || !self.suspects.is_empty();
        let (time, reserve) = match (is_new, is_shrinking) {
            (true, _) => (self.credit + SHARE, self.reserve + took * RESERVE_SHARE),
            (false, false) => (KNOWN_TIME, Duration::ZERO),
            (false, true) => (SHRINKING_TIME, FIRST_RESERVE),
        };
        TimeBudget { reserve, ..TimeBudget::of(time) }
    }

    pub(super) fn refund(&mut self, budget: &TimeBudget) {
        let used = budget.used();
        self.credit = budget.time.saturating_sub(used);
        self.reserve = budget.reserve.saturating_sub(used.saturating_sub(budget.time));
    }
}

/// An amount of processor time, so that a busy machine tries as much as an idle one.
pub(super) struct TimeBudget {
    time: Duration,
    /// More time, for new signatures only.
    reserve: Duration,
    started: (Duration, Instant),
}

impl TimeBudget {
    pub(super) fn of(time: Duration) -> Self {
        Self { time, reserve: Duration::ZERO, started: (processor_time(), Instant::now()) }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.used() >= self.time
    }

    fn has_reserve(&self) -> bool {
        self.used() < self.time + self.reserve
    }

    pub(super) fn used(&self) -> Duration {
        let on_processor = processor_time().saturating_sub(self.started.0);
        on_processor.max(self.started.1.elapsed() / CLOCK_FACTOR)
    }
}

/// The signature of each operation of `log`. `steps` has the kind of each step, and `context` tells
/// a program from a recovery and from a run with an error.
pub(super) fn signatures(log: &FileLog, steps: &[u64], context: u64) -> Vec<Signature> {
    let kind =
        |at: usize| log.operations.get(at).map_or(u64::MAX, |operation| operation.kind as u64);
    let (mut step, mut start, mut syncs) = (0, 0, 0);
    let each = log.operations.iter().enumerate().map(|(at, operation)| {
        if operation.step != step {
            (step, start, syncs) = (operation.step, at, 0);
        }
        syncs += u64::from(operation.kind == OperationKind::Sync);
        let of_step = steps.get(step).copied().unwrap_or(u64::MAX);
        // A write within one page has at most two edits: the page and the length.
        let can_tear = u64::from(operation.edits.len() > 2);
        let before = if at == start { u64::MAX } else { kind(at - 1) };
        let after = if operation.kind == OperationKind::Return { u64::MAX } else { kind(at + 1) };
        let surroundings = [of_step, can_tear, syncs.min(4), before, kind(at), after]
            .into_iter()
            .fold(context, chain);
        Signature { surroundings, place: (step <= SHORT_PROGRAM).then_some((at - start) as u64) }
    });
    each.collect()
}

#[derive(Clone, Copy)]
pub(super) struct Signature {
    surroundings: u64,
    /// In a short program, the operation's place in its step.
    place: Option<u64>,
}

impl Signature {
    pub(super) fn of_crash(self, loss: Loss) -> u64 {
        let (loss, detail) = match loss {
            Loss::Nothing => (0, self.place.unwrap_or(u64::MAX)),
            Loss::Data => (1, 0),
            Loss::Pages => (2, 0),
            Loss::Names => (3, 0),
            Loss::Everything => (4, 0),
            Loss::EarlierWrites => (5, 0),
            Loss::Edit(age) => (6, age.min(3) as u64),
            Loss::Random(_) => (7, 0),
        };
        chain(chain(self.surroundings, loss), detail)
    }

    pub(super) fn of_error(self, is_short: bool) -> u64 {
        chain(chain(self.surroundings, 8), is_short.into())
    }
}
