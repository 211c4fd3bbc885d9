//! The schedules of one program. They are the same each time, so a stored program needs none.
//!
//! A *preemption* stops a thread that could go on. Most races need only one, so every schedule with
//! at most one comes first, then random ones with more, and last, if wanted, those with two. This is
//! iterative preemption bounding.
//!
//! A thread is stopped before an atomic operation, or after it. Stopping after one differs from
//! stopping before the next only if unsafe code uses plain memory in between. So those schedules have
//! a stage of their own, and do not crowd out the others.

use crate::util::rng::Rng;

/// The most schedules of each systematic stage.
const MOST_SYSTEMATIC: usize = 3_000;

/// There are as many random schedules as there were with one preemption, within these bounds.
const RANDOM: (usize, usize) = (20, 300);

#[derive(Clone, Copy, Default)]
enum SearchStage {
    #[default]
    OnePreemption,
    OneAfterAnAtomic,
    Random {
        left: usize,
    },
    TwoPreemptions,
}

struct Decision {
    choice: usize,
    options: usize,
    /// Whether any choice but 0 is a preemption.
    preempts: bool,
}

#[derive(Default)]
pub(crate) struct Schedules {
    stage: SearchStage,
    is_thorough: bool,
    /// The decisions of the current schedule. Those past `made` are planned.
    trail: Vec<Decision>,
    made: usize,
    /// The most decisions that any schedule had.
    longest: usize,
    /// The schedules of this stage so far.
    count: usize,
    /// How many schedules the random stage has.
    random: usize,
    /// Whether the program has used an atomic while the schedule could have stopped it.
    has_atomics: bool,
    rng: Rng,
}

impl Schedules {
    pub(crate) fn new(is_thorough: bool) -> Self {
        Self { is_thorough, ..Self::default() }
    }

    /// Whether the current schedule may have more than one preemption.
    pub(crate) fn is_deep(&self) -> bool {
        matches!(self.stage, SearchStage::Random { .. } | SearchStage::TwoPreemptions)
    }

    /// Whether the current schedule may stop a thread before an atomic, or else `after` one.
    #[cfg(all(target_os = "linux", any(feature = "fuzz", hypo_race)))]
    pub(super) fn may_stop(&mut self, after: bool) -> bool {
        self.has_atomics = true;
        let stops_after = match self.stage {
            SearchStage::OnePreemption | SearchStage::TwoPreemptions => false,
            SearchStage::OneAfterAnAtomic => true,
            SearchStage::Random { left } => left.is_multiple_of(4),
        };
        after == stops_after
    }

    /// Makes the current schedule begin again.
    pub(crate) fn rewind(&mut self) {
        self.made = 0;
        if let SearchStage::Random { left } = self.stage {
            self.rng = Rng::new(left as u64);
        }
    }

    /// Picks one of `options` threads. If this `preempts`, 0 is the one that is running.
    pub(crate) fn choose(&mut self, options: usize, preempts: bool) -> usize {
        if options < 2 {
            return 0;
        }
        if let SearchStage::Random { left } = self.stage {
            return match preempts {
                false => self.rng.index(options),
                true if self.rng.index(self.longest.max(8)) < 2 + left % 3 => {
                    1 + self.rng.index(options - 1)
                }
                true => 0,
            };
        }
        // Code with state of its own, such as an epoch collector, may not repeat an earlier run.
        let choice = self.trail.get(self.made).map_or(0, |planned| planned.choice.min(options - 1));
        self.made += 1;
        let decision = Decision { choice, options, preempts };
        match self.trail.get_mut(self.made - 1) {
            Some(planned) => *planned = decision,
            None => self.trail.push(decision),
        }
        choice
    }

    /// Goes on to the next schedule, if there is one.
    pub(crate) fn advance(&mut self) -> bool {
        self.trail.truncate(self.made);
        (self.longest, self.made, self.count) = (self.longest.max(self.made), 0, self.count + 1);
        let stage = self.stage;
        self.stage = match stage {
            SearchStage::OnePreemption if self.backtrack(1) => return true,
            SearchStage::OnePreemption if self.longest == 0 => return false,
            SearchStage::OnePreemption => {
                self.random = self.count.clamp(RANDOM.0, RANDOM.1);
                if self.has_atomics {
                    SearchStage::OneAfterAnAtomic
                } else {
                    SearchStage::Random { left: self.random }
                }
            }
            SearchStage::OneAfterAnAtomic if self.backtrack(1) => return true,
            SearchStage::OneAfterAnAtomic => SearchStage::Random { left: self.random },
            SearchStage::Random { left: left @ 2.. } => SearchStage::Random { left: left - 1 },
            SearchStage::Random { .. } if self.is_thorough => SearchStage::TwoPreemptions,
            SearchStage::Random { .. } => return false,
            SearchStage::TwoPreemptions => return self.backtrack(2),
        };
        self.trail.clear();
        self.count = 0;
        self.rewind();
        true
    }

    /// Plans the next choice at the last decision that has one, within `bound` preemptions.
    fn backtrack(&mut self, bound: usize) -> bool {
        let cost = |decision: &Decision| usize::from(decision.preempts && decision.choice > 0);
        let mut used: usize = self.trail.iter().map(cost).sum();
        while let Some(mut last) = self.trail.pop().filter(|_| self.count < MOST_SYSTEMATIC) {
            used -= cost(&last);
            last.choice += 1;
            if last.choice < last.options && used + cost(&last) <= bound {
                self.trail.push(last);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The orders in which two threads of three steps each run, while `goes_on`.
    fn interleavings(goes_on: fn(&Schedules) -> bool) -> BTreeSet<Vec<usize>> {
        let (mut schedules, mut seen) = (Schedules::new(true), BTreeSet::new());
        loop {
            let (mut left, mut order, mut running) =
                ([3, 3], Vec::new(), schedules.choose(2, false));
            while left != [0, 0] {
                order.push(running);
                left[running] -= 1;
                if left[running] == 0 || (left[1 - running] > 0 && schedules.choose(2, true) == 1) {
                    running = 1 - running;
                }
            }
            seen.insert(order);
            if !schedules.advance() || !goes_on(&schedules) {
                return seen;
            }
        }
    }

    #[test]
    fn every_schedule_with_few_preemptions_is_tried() {
        let switches =
            |order: &&Vec<usize>| order.windows(2).filter(|pair| pair[0] != pair[1]).count();
        let shallow = interleavings(|schedules| !schedules.is_deep());
        assert_eq!(
            (shallow.len(), shallow.iter().map(|order| switches(&order)).max()),
            (6, Some(2))
        );
        assert_eq!(interleavings(|_| true).iter().filter(|order| switches(order) <= 3).count(), 14);
    }
}
