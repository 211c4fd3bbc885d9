//! Learns which inputs meet a precondition, once `assume` or `filter` refuses many.
//!
//! Random inputs that pass a precondition by luck are nearly all trivial. So most inputs then come
//! from editing a valid one. The others stay random: very small, in a style that has passed, or free.

use super::limits::Limits;
use crate::choice::{Record, Token};
use crate::exec::{Outcome, Verdict};
use crate::phases::archive::Id;
use crate::phases::mutate::{GROWING, Mutator, REPAIRING};
use crate::phases::patterns::{ByPattern, LARGEST, Parent};
use crate::sample::Plan;
use crate::util::rng::Rng;

/// If this many random examples do not waste much, they are no longer recorded.
const TRIAL: u64 = 256;

/// After this many proposals the store of valid examples changes slowly, and few examples are worth the time to index.
const SETTLED: u64 = 100_000;

/// How many rejected examples are kept to take parts from, and the most choices in each.
const DONORS: usize = 32;
const LARGEST_DONOR: usize = 64;

pub(super) struct Learner {
    rng: Rng,
    mutator: Mutator,
    valid: ByPattern,
    limits: Limits,
    /// Small rejected examples. They have the branches that no valid example has had yet.
    donors: Vec<Parent>,
    /// The last edited example, if it was rejected.
    near_miss: Option<Parent>,
    random: RandomOutcomes,
    /// How many inputs it has proposed, and how many of them were valid.
    proposed: u64,
    proposed_valid: u64,
}

/// How an input was made.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Without the learner.
    Random,
    /// At random, but very small or in a style that has passed.
    Styled,
    /// To find a limit.
    Probe,
    Edited,
}

/// What came of the plain random examples.
#[derive(Default)]
struct RandomOutcomes {
    valid: u64,
    /// Those that were rejected, or in which a filter took a smaller value than it refused.
    refused: u64,
    /// Those that were recorded, the choices of the valid ones, and the choices thrown away.
    recorded: u64,
    kept: u64,
    wasted: u64,
}

impl Learner {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed.rotate_left(16)),
            mutator: Mutator::new(seed.rotate_left(32), None),
            valid: ByPattern::new(),
            limits: Limits::default(),
            donors: Vec::new(),
            near_miss: None,
            random: RandomOutcomes::default(),
            proposed: 0,
            proposed_valid: 0,
        }
    }

    /// Whether it wants the record of the next example.
    pub(super) fn wants_record(&mut self) -> bool {
        self.is_active() && (self.proposed < SETTLED || self.rng.one_in(8))
    }

    /// Whether a fifth of the random examples are refused. Other properties pay nothing.
    pub(super) fn is_active(&self) -> bool {
        let RandomOutcomes { valid, refused, recorded, .. } = self.random;
        refused >= 2 && 4 * refused >= valid && (recorded < TRIAL || self.is_wasteful())
    }

    /// Whether two thirds of what is drawn at random is thrown away. Counting choices, and not
    /// examples, tells `a < b`, which needs no help, from a tree that is valid only while it is tiny.
    fn is_wasteful(&self) -> bool {
        self.random.wasted > 2 * self.random.kept
    }

    /// How many plain random examples were valid.
    pub(super) fn valid_by_chance(&self) -> u64 {
        self.random.valid
    }

    /// Counts random examples that passed in a burst.
    pub(super) fn count_valid(&mut self, count: u64) {
        self.random.valid += count;
    }

    /// The next input, unless it should be the next plain random one.
    pub(super) fn propose(&mut self) -> Option<(Vec<Token>, Plan, Kind)> {
        // Where learning does not help, it soon falls back to one input in eight.
        let RandomOutcomes { valid, refused, .. } = self.random;
        let allowed = 500 + 64 * (valid + self.proposed_valid) + refused / 8;
        (self.is_active() && self.proposed < allowed).then_some(())?;
        let proposal = self.next_proposal()?;
        self.proposed += 1;
        Some(proposal)
    }

    fn next_proposal(&mut self) -> Option<(Vec<Token>, Plan, Kind)> {
        let small = Plan { seed: self.rng.next(), index: 0 }.small();
        if self.rng.one_in(2)
            && let Some(tokens) = self.limits.probe()
        {
            return Some((tokens, small, Kind::Probe));
        }
        self.is_wasteful().then_some(())?;
        let Some(parent) = self.valid.archive.pick_rare(3, &mut self.rng) else {
            return self.rng.one_in(2).then(|| (Vec::new(), small, Kind::Styled));
        };
        let same_style = self.valid.archive.get(parent).plan.variant(self.rng.next());
        match self.rng.below(16) {
            0 | 1 => None,
            2 => Some((Vec::new(), small, Kind::Styled)),
            3 => Some((Vec::new(), same_style, Kind::Styled)),
            // The plan draws whatever an edit leaves open.
            4..=6 => Some((self.edit(parent)?, same_style, Kind::Edited)),
            _ => Some((self.edit(parent)?, small, Kind::Edited)),
        }
    }

    fn edit(&mut self, parent: Id) -> Option<Vec<Token>> {
        let Self { rng, mutator, valid: ByPattern { archive, .. }, .. } = self;
        let donor = match self.donors.get(rng.index(self.donors.len())) {
            Some(rejected) if rng.one_in(3) => rejected,
            _ => archive.pick_rare(1, rng).map(|id| archive.get(id))?,
        };
        Some(match self.near_miss.take().filter(|_| rng.one_in(8)) {
            Some(miss) => mutator.mutate(miss.tree(), donor.tree(), REPAIRING, 1),
            None => {
                let count = 1 + usize::from(rng.one_in(4));
                mutator.mutate(archive.get(parent).tree(), donor.tree(), GROWING, count)
            }
        })
    }

    /// Takes an example that is known to be valid, but is not one of this run's.
    pub(super) fn start_from(&mut self, record: Record) {
        let plan = Plan { seed: self.rng.next(), index: 0 }.small();
        self.valid.add(record, plan, &mut self.rng);
    }

    /// Learns from an example of `plan`.
    pub(super) fn learn(&mut self, outcome: Outcome, plan: Plan, kind: Kind) {
        let is_valid = matches!(outcome.verdict, Verdict::Passed);
        let is_known = is_valid || matches!(outcome.verdict, Verdict::Rejected(..));
        let len = outcome.record.ranks.len();
        if is_known && kind == Kind::Random {
            self.random.add(is_valid, len, outcome.filtered);
        } else {
            self.proposed_valid += u64::from(is_valid);
        }
        let largest = if is_valid || kind == Kind::Edited { LARGEST } else { LARGEST_DONOR };
        let is_kept = is_known && len > 0 && len <= largest && self.is_active();
        if kind == Kind::Probe {
            self.limits.end_probe(is_valid && is_kept);
        }
        if !is_kept {
            return;
        }
        self.limits.learn(&outcome.record, is_valid);
        if is_valid {
            self.valid.add(outcome.record, plan, &mut self.rng);
        } else if kind == Kind::Edited {
            self.near_miss = Some(Parent::new(outcome.record, plan));
        } else {
            if self.donors.len() == DONORS {
                self.donors.swap_remove(self.rng.index(DONORS));
            }
            self.donors.push(Parent::new(outcome.record, plan));
        }
    }
}

impl RandomOutcomes {
    /// Counts an example that recorded `len` choices, or none.
    fn add(&mut self, is_valid: bool, len: usize, filtered: usize) {
        self.valid += u64::from(is_valid);
        self.refused += u64::from(!is_valid || filtered > 0);
        if len > 0 || filtered > 0 {
            let kept = if is_valid { len } else { 0 };
            self.kept += kept as u64;
            self.wasted += (len - kept + filtered) as u64;
            self.recorded += 1;
        }
    }
}
