//! The store of interesting examples, from which new ones are made by editing.
//!
//! This is the archive of MAP-Elites. A *feature* is a number for anything that the caller wants
//! more of: a pattern of choices behind `assume`, a milestone of a state machine, a label of `target`
//! or an edge of the fuzzed code. Each feature has a *niche*, which the best example with that
//! feature owns. An example that owns no niche is dropped, so the store is always minimised.

#![cfg_attr(
    not(all(unix, any(feature = "fuzz", hypo_instrumented))),
    allow(dead_code, reason = "a part serves only the fuzzer")
)]

use crate::util::rng::{Rng, mix};

/// Identifies an example for as long as it is in the store.
pub(crate) type Id = usize;

/// What decides which niches an example takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Claim<'a> {
    pub(crate) features: &'a [u64],
    /// Further features, each with a score. A higher score beats a lower cost.
    pub(crate) scores: &'a [(u64, f64)],
    /// The claim takes a niche if its cost is below the owner's plus `slack`.
    pub(crate) cost: u64,
    pub(crate) slack: u64,
    /// How much of the store's capacity the example takes.
    pub(crate) size: usize,
}

/// What came of offering a [`Claim`].
pub(crate) struct Admission<T> {
    /// `None` if it took no niche.
    pub(crate) id: Option<Id>,
    /// Whether it had a new feature, or raised a score.
    pub(crate) is_progress: bool,
    /// The examples that lost their last niche to it.
    pub(crate) evicted: Vec<(Id, T)>,
}

pub(crate) struct Niche {
    pub(crate) feature: u64,
    pub(crate) owner: Id,
    pub(crate) score: f64,
    pub(crate) cost: u64,
    /// How many candidates have had the feature with this score.
    pub(crate) hits: u64,
    /// How often the caller has built on the niche since its score last rose.
    pub(crate) picks: u64,
}

struct Archived<T> {
    /// `None` in a place that is free.
    example: Option<T>,
    size: usize,
    niches: usize,
}

pub(crate) struct Archive<T> {
    /// In the order in which their features were first seen.
    pub(crate) niches: Vec<Niche>,
    /// An open-addressing table of one more than each niche's index, since `HashMap` is slow in
    /// the debug profile.
    table: Box<[u32]>,
    entries: Vec<Archived<T>>,
    free: Vec<Id>,
    /// What is left of the capacity.
    room: usize,
}

impl<T> Archive<T> {
    /// The sizes of its examples will add up to at most `capacity`.
    pub(crate) fn new(capacity: usize) -> Self {
        let (niches, entries, free) = (Vec::new(), Vec::new(), Vec::new());
        Self { niches, table: Box::default(), entries, free, room: capacity }
    }

    /// The number of examples.
    pub(crate) fn len(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    pub(crate) fn get(&self, id: Id) -> &T {
        self.entries[id].example.as_ref().expect("the example is in the store")
    }

    pub(crate) fn get_mut(&mut self, id: Id) -> &mut T {
        self.entries[id].example.as_mut().expect("the example is in the store")
    }

    pub(crate) fn examples_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|entry| entry.example.as_mut())
    }

    /// One of the examples, each as likely as the next.
    pub(crate) fn any(&self, rng: &mut Rng) -> Option<&T> {
        (self.len() > 0).then_some(())?;
        loop {
            if let Some(example) = &self.entries[rng.index(self.entries.len())].example {
                return Some(example);
            }
        }
    }

    /// The owner of one of `tries` random niches: the one that is rarest, least used and cheapest.
    pub(crate) fn pick_rare(&mut self, tries: usize, rng: &mut Rng) -> Option<Id> {
        let niches = &mut self.niches[..];
        let (mut best, mut least) = (None, u64::MAX);
        for _ in 0..tries.min(niches.len()) {
            let index = rng.index(niches.len());
            let Niche { hits, picks, cost, .. } = niches[index];
            if (hits + picks) * (cost + 4) < least {
                (best, least) = (Some(index), (hits + picks) * (cost + 4));
            }
        }
        niches[best?].picks += 1;
        Some(niches[best?].owner)
    }

    /// The index of the niche of `feature`.
    pub(crate) fn find(&self, feature: u64) -> Option<usize> {
        (!self.table.is_empty()).then_some(())?;
        (self.table[self.place(feature)] as usize).checked_sub(1)
    }

    /// Where `feature` is in the table, or the empty place where it belongs.
    #[inline(always)]
    fn place(&self, feature: u64) -> usize {
        let (table, niches): (&[u32], &[Niche]) = (&self.table, &self.niches);
        let mask = table.len() - 1;
        let mut at = mix(feature) as usize & mask;
        while table[at] != 0 && niches[table[at] as usize - 1].feature != feature {
            at = (at + 1) & mask;
        }
        at
    }

    /// Counts the claim's features, and stores its `example` if it takes any niche.
    pub(crate) fn offer(&mut self, claim: Claim<'_>, example: impl FnOnce() -> T) -> Admission<T> {
        let Claim { features, scores, cost, slack, size } = claim;
        let count = features.len() + scores.len();
        self.reserve(count);
        let id = self.free.last().copied().unwrap_or(self.entries.len());
        let (mut won, mut is_progress, mut evicted) = (0, false, Vec::new());
        let mut nth = 0;
        while nth < count {
            let (feature, score) = if nth < features.len() {
                (features[nth], 0.0)
            } else {
                scores[nth - features.len()]
            };
            nth += 1;
            let (place, has_room) = (self.place(feature), size <= self.room);
            let new = Niche { feature, owner: id, score, cost, hits: 1, picks: 0 };
            if self.table[place] == 0 {
                if has_room {
                    self.niches.push(new);
                    self.table[place] = self.niches.len() as u32;
                    (won, is_progress) = (won + 1, true);
                }
                continue;
            }
            let niche = &mut self.niches[self.table[place] as usize - 1];
            let (loser, is_higher) = (niche.owner, score > niche.score);
            if loser == id || score < niche.score {
                continue;
            }
            niche.hits += 1;
            if !is_higher && cost >= niche.cost.saturating_add(slack) {
                continue;
            }
            let entry = &mut self.entries[loser];
            if !(has_room || entry.niches == 1 && size <= entry.size) {
                continue;
            }
            *niche =
                if is_higher { new } else { Niche { hits: niche.hits, picks: niche.picks, ..new } };
            (won, is_progress) = (won + 1, is_progress || is_higher);
            entry.niches -= 1;
            if entry.niches == 0 {
                self.room += entry.size;
                evicted.extend(entry.example.take().map(|example| (loser, example)));
            }
        }
        if won > 0 {
            let entry = Archived { example: Some(example()), size, niches: won };
            match self.free.pop() {
                Some(id) => self.entries[id] = entry,
                None => self.entries.push(entry),
            }
            self.free.extend(evicted.iter().map(|&(id, _)| id));
            self.room -= size;
        }
        Admission { id: (won > 0).then_some(id), is_progress, evicted }
    }

    /// Makes sure that the table is at most half full after `more` new features.
    fn reserve(&mut self, more: usize) {
        let needed = 2 * (self.niches.len() + more);
        if needed > self.table.len() {
            self.table = vec![0; (2 * needed).next_power_of_two()].into();
            for index in 0..self.niches.len() {
                self.table[self.place(self.niches[index].feature)] = index as u32 + 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored<T: Copy + Ord>(archive: &Archive<T>) -> Vec<T> {
        let mut all: Vec<T> = archive.entries.iter().filter_map(|entry| entry.example).collect();
        all.sort();
        all
    }

    #[test]
    fn an_example_stays_only_while_it_is_the_best_at_something() {
        let mut archive = Archive::new(0);
        let mut offer = |name: &'static str, features: &[u64], score| {
            let (scores, cost) = (&[(9, score)], name.len() as u64);
            let claim = Claim { features, scores, cost, ..Claim::default() };
            (archive.offer(claim, || name).is_progress, stored(&archive))
        };
        assert_eq!(offer("long", &[1, 2, 2], 0.0), (true, vec!["long"]));
        assert_eq!(offer("a", &[1], 0.0), (false, vec!["a", "long"]));
        assert_eq!(offer("longer", &[1, 2], 0.0), (false, vec!["a", "long"]));
        assert_eq!(offer("highest", &[1], 5.0), (true, vec!["a", "highest", "long"]));
        assert_eq!(offer("bc", &[2], 5.0), (false, vec!["a", "bc"]));
    }

    #[test]
    fn it_never_holds_more_than_its_capacity() {
        let (mut archive, mut rng) = (Archive::new(50_000), Rng::new(1));
        for _ in 0..1000 {
            let (features, size) = (&[rng.next(), rng.below(20), rng.below(200)], rng.index(400));
            let (cost, slack) = (size as u64, rng.below(50));
            archive.offer(Claim { features, scores: &[], cost, slack, size }, || size);
        }
        let held: usize = stored(&archive).iter().sum();
        assert_eq!(held + archive.room, 50_000);
        assert!(held > 25_000, "{held}");
        assert!(archive.niches.iter().all(|niche| *archive.get(niche.owner) as u64 == niche.cost));
    }
}
