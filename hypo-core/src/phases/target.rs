//! The target phase: hill climbing on the scores given to `target`.
//!
//! Its examples alternate with the random ones and come on top of them. So a `target` never costs a
//! bug that the same seed finds without it.

use std::rc::Rc;

use crate::choice::{Record, SpanTree, Token};
use crate::phases::archive::{Archive, Claim};
use crate::phases::mutate::{CLIMBING, Mutator, extrapolate};
use crate::sample::Plan;

/// Climbing starts from the best of this many random examples.
const HEAD_START: u64 = 10;

/// A score that grows with size would otherwise double the example until it is too slow to run.
const LARGEST: usize = 1 << 14;

/// The score of a label whose climb starts again from the next example.
const RESTART: f64 = f64::NEG_INFINITY;

/// One climber for each label. They take turns.
pub(crate) struct Climbers {
    climbers: Vec<Climber>,
    /// The examples to improve on. A climber's index is its feature.
    best: Archive<Rc<SpanTree>>,
    mutator: Mutator,
    seed: u64,
    turn: u64,
    /// How many of the proposals were valid and new.
    climbed: u64,
    /// Whose proposal is being run.
    pub(super) proposer: Option<usize>,
}

struct Climber {
    label: String,
    /// The best example before the present one, if the last proposal raised the score.
    previous: Option<Rc<SpanTree>>,
}

impl Climbers {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            climbers: Vec::new(),
            best: Archive::new(0),
            mutator: Mutator::new(seed, None),
            seed,
            turn: 0,
            climbed: 0,
            proposer: None,
        }
    }

    pub(crate) fn has_scores(&self) -> bool {
        !self.climbers.is_empty()
    }

    /// The next example to try, after `done` examples. One turn in `period` is left to other kinds.
    pub(crate) fn propose(&mut self, done: u64, period: u64) -> Option<(Vec<Token>, Plan)> {
        // Other examples may be repeats, which are not counted, so taking turns is not enough.
        if !self.has_scores() || done < HEAD_START || self.climbed >= done / 2 {
            return None;
        }
        self.turn += 1;
        if self.turn.is_multiple_of(period) {
            return None;
        }
        let index = (self.turn / period) as usize % self.climbers.len();
        let niche = self.niche(index)?;
        let best = &Rc::clone(self.best.get(self.best.niches[niche].owner));
        let previous = self.climbers[index].previous.take();
        let onward = previous.and_then(|previous| extrapolate(&previous, best));
        let tokens = onward.unwrap_or_else(|| self.mutator.mutate(best, best, CLIMBING, 1));
        // An example with no free choice has no neighbours.
        (tokens != best.record.tokens).then_some(())?;
        let niche = &mut self.best.niches[niche];
        niche.picks += 1;
        if niche.picks > 200 + 30 * best.len() as u64 {
            // This is the top of the hill.
            niche.score = RESTART;
            return None;
        }
        self.proposer = Some(index);
        Some((tokens, Plan { seed: !self.seed, index: self.turn }))
    }

    /// The index of the niche of the climber at `index`, if it has an example to improve on.
    fn niche(&self, index: usize) -> Option<usize> {
        self.best.find(index as u64).filter(|&niche| self.best.niches[niche].score != RESTART)
    }

    /// Takes the scores of the example that just ran.
    pub(crate) fn learn(&mut self, scores: &[(String, f64)], record: Option<&Record>) {
        let proposer = self.proposer.take();
        self.climbed += u64::from(proposer.is_some() && !scores.is_empty());
        for (label, score) in scores {
            let known = self.climbers.iter().position(|climber| climber.label == *label);
            let index = known.unwrap_or(self.climbers.len());
            if known.is_none() {
                self.climbers.push(Climber { label: label.clone(), previous: None });
            }
            let Some(record) = record.filter(|record| record.ranks.len() <= LARGEST) else {
                continue;
            };
            // Drifting along a plateau helps, as long as the example does not bloat.
            let cost = record.ranks.len().max(64) as u64;
            let scores = &[(index as u64, *score)];
            let claim = Claim { scores, cost, slack: 1, ..Claim::default() };
            let admission = self.best.offer(claim, || Rc::new(SpanTree::new(record.clone())));
            if let Some((_, old)) = admission.evicted.into_iter().next() {
                let has_climbed = admission.is_progress && proposer == Some(index);
                self.climbers[index].previous = has_climbed.then_some(old);
            }
        }
    }
}
