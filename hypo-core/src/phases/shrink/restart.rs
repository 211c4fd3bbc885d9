//! Looks for other failing examples near the best one, and shrinks those.
//!
//! Under a precondition most edits of a tree are rejected, so the other passes can end where only
//! several changes at once would gain: a type and the term that has it, or a key and a colour.

use std::collections::HashSet;
use std::rc::Rc;

use super::shrinker::Shrinker;
use super::subject::{Candidate, Replayed, Subject, Tried};
use super::trees::Forest;
use crate::choice::{Record, SpanTree};
use crate::phases::mutate::{EXPLORING, Mutator};
use crate::sample::Plan;
use crate::util::rng::Rng;

/// The pass gives up after this many mutations, or this many runs that were not rejected.
const MUTATIONS: u64 = 3000;
const VALID_RUNS: u64 = 600;

/// Mutates failing examples, and runs `shrink` on each new one that fails.
pub(super) fn from_mutations(s: &mut Shrinker<'_>, shrink: fn(Record, &mut dyn Subject) -> Record) {
    let (best, gains, valid) = (s.best(), s.gains, s.runs - s.rejections);
    if s.rejections == 0 || Forest::of(s, &best).children.iter().all(Vec::is_empty) {
        return;
    }
    let (mut mutator, mut rng) = (Mutator::new(gains, None), Rng::new(!gains));
    let (mut seen, max_choices) = (HashSet::from([best.record.fingerprint()]), 2 * best.len());
    let mut parents = vec![best];
    for index in 1..=MUTATIONS {
        if s.gains > gains || s.runs - s.rejections > valid + VALID_RUNS || !s.count_try() {
            return;
        }
        let [parent, donor] = [(); 2].map(|()| &parents[rng.index(parents.len())]);
        let tokens = &mutator.mutate(parent, donor, EXPLORING, 1 + rng.index(3));
        let random = Some(Plan { seed: gains, index: index % 16 });
        let candidate = Candidate { tokens, random, strict: false, max_choices };
        let is_useless = |preview: Replayed| {
            preview.result == Tried::Discarded || !seen.insert(preview.record.fingerprint())
        };
        if s.preview(candidate).is_some_and(is_useless) {
            continue;
        }
        if let Replayed { record, result: Tried::Fails } = s.run(candidate) {
            let shrunk = SpanTree::new(shrink(record, s));
            if parents.iter().all(|parent| parent.record.compare(&shrunk.record).is_ne()) {
                parents.push(Rc::new(shrunk));
            }
        }
    }
}

/// The shrinking of a mutation uses the main shrinker as its test, so the main shrinker sees every
/// run, and keeps any failure that beats its own best.
impl Subject for Shrinker<'_> {
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        Shrinker::preview(self, candidate)
    }

    fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        Shrinker::run(self, candidate)
    }

    fn out_of_time(&mut self) -> bool {
        !self.count_try()
    }
}
