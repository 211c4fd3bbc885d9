//! The smallest example for each coverage feature, and the best for each score of `target`.
//!
//! An example *owns* the features and scores for which it is the one kept. When it owns none it is
//! dropped, so the corpus is always minimised.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use super::CorpusFile;
use super::features::{self, Feature};
use crate::choice::SpanTree;
use crate::util::rng::Rng;

/// Scores with further labels are not followed.
pub(super) const MOST_LABELS: usize = 64;

/// Added to the cost of a rejected input. Mutating it may give valid ones, so it is kept until a
/// valid input has the same features.
pub(super) const REJECTED: u32 = 1 << 24;

/// Orders examples, the better first: by cost, then by name. Every worker agrees on the order, so
/// two of them never each delete an example in favour of the other's.
pub(super) type Rank = (u32, u64);

/// An example that is offered to the corpus.
pub(super) struct Candidate<'a> {
    pub(super) rank: Rank,
    pub(super) time: Duration,
    /// Whether it is far slower than most inputs.
    pub(super) is_slow: bool,
    pub(super) features: &'a [Feature],
    pub(super) scores: &'a [(String, f64)],
    /// Its buffer, unless that is on disk already.
    pub(super) unsaved: Option<Vec<u8>>,
}

struct Entry {
    example: Rc<SpanTree>,
    rank: Rank,
    time: Duration,
    /// How many features and scores it owns.
    owned: u32,
    /// Of the features that it won, the one that inputs had least often.
    rarest: Feature,
    unsaved: Option<Vec<u8>>,
}

struct Score {
    label: String,
    best: f64,
    owner: usize,
    /// An input must score more than this to be promising.
    threshold: f64,
}

pub(super) struct Corpus {
    /// For each feature, the cost under which an input is promising, or 0 for any; and
    /// how many inputs have had it. Zeroed pages that are never touched take no memory.
    seen: Vec<[u32; 2]>,
    /// For each feature, one more than its owner's index.
    owners: Vec<u32>,
    scores: Vec<Score>,
    entries: Vec<Option<Entry>>,
    live: Vec<usize>,
    free: Vec<usize>,
    /// The entries whose comparisons have not been worked on, the newest last.
    unsolved: Vec<usize>,
    /// Examples to delete once what replaces them is on disk.
    obsolete: Vec<u64>,
    edges: u64,
}

impl Corpus {
    pub(super) fn new(features: usize) -> Self {
        Self {
            seen: vec![[0; 2]; features],
            owners: vec![0; features],
            scores: Vec::new(),
            entries: Vec::new(),
            live: Vec::new(),
            free: Vec::new(),
            unsolved: Vec::new(),
            obsolete: Vec::new(),
            edges: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.live.len()
    }

    pub(super) fn edges(&self) -> u64 {
        self.edges
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.seen[feature as usize][0] != 0
    }

    pub(super) fn names(&self) -> impl Iterator<Item = u64> {
        self.entries.iter().flatten().map(|entry| entry.rank.1)
    }

    fn entry(&self, index: usize) -> &Entry {
        self.entries[index].as_ref().expect("only live entries are referred to")
    }

    /// Counts an input, and tells whether it may be worth keeping. If so, the next input with those
    /// features must be clearly cheaper: a replay is not worth one choice in a hundred, and a feature
    /// that does not repeat must not cost one each time.
    #[inline]
    pub(super) fn is_promising(
        &mut self,
        cost: u32,
        features: &[Feature],
        scores: &[(String, f64)],
    ) -> bool {
        let (mut promising, dearer) = (false, cost + (cost % REJECTED) / 8);
        for &feature in features {
            let [threshold, hits] = &mut self.seen[feature as usize];
            *hits = hits.saturating_add(1);
            if dearer <= threshold.wrapping_sub(1) {
                (*threshold, promising) = (cost, true);
            }
        }
        for (label, value) in scores {
            let has_room = self.scores.len() < MOST_LABELS;
            match self.scores.iter_mut().find(|score| score.label == *label) {
                Some(score) if *value > score.threshold => {
                    (score.threshold, promising) = (*value, true)
                }
                Some(_) => {}
                None => promising |= has_room,
            }
        }
        promising
    }

    /// Keeps the candidate if it is the best at anything. Tells whether it does something new.
    pub(super) fn offer(
        &mut self,
        candidate: Candidate<'_>,
        example: impl FnOnce() -> SpanTree,
    ) -> bool {
        let Candidate { rank, time, is_slow, features, scores, unsaved } = candidate;
        let index = self.free.last().copied().unwrap_or(self.entries.len());
        let (mut owned, mut is_new, mut rarest) = (0, false, (u32::MAX, 0));
        let mut losers = BTreeMap::<usize, u32>::new();
        for &feature in features {
            match (self.owners[feature as usize] as usize).checked_sub(1) {
                Some(owner) if owner == index || self.entry(owner).rank <= rank => continue,
                Some(owner) => *losers.entry(owner).or_default() += 1,
                None => {
                    let is_unowned = |edge| {
                        self.owners[edge as std::ops::Range<usize>].iter().all(|&owner| owner == 0)
                    };
                    self.edges +=
                        u64::from(features::of_same_edge(feature).is_some_and(is_unowned));
                    is_new = true;
                }
            }
            self.owners[feature as usize] = index as u32 + 1;
            let [threshold, hits] = &mut self.seen[feature as usize];
            (*threshold, owned, rarest) = (rank.0, owned + 1, rarest.min((*hits, feature)));
        }
        for (label, value) in scores {
            let won = Score { label: label.clone(), best: *value, owner: index, threshold: *value };
            match self.scores.iter().position(|score| score.label == *label) {
                Some(at) => {
                    let Score { best, owner, .. } = self.scores[at];
                    if *value < best || (*value == best && self.entry(owner).rank <= rank) {
                        continue;
                    }
                    is_new |= *value > best;
                    *losers.entry(owner).or_default() += 1;
                    self.scores[at] = won;
                }
                None if self.scores.len() < MOST_LABELS => {
                    is_new = true;
                    self.scores.push(won);
                }
                None => continue,
            }
            owned += 1;
        }
        if owned == 0 {
            if unsaved.is_none() && self.names().all(|name| name != rank.1) {
                self.obsolete.push(rank.1);
            }
            return false;
        }
        let is_fresh = is_new && unsaved.is_some();
        if self.free.pop().is_none() {
            self.entries.push(None);
        }
        self.entries[index] = Some(Entry {
            example: Rc::new(example()),
            rank,
            time,
            owned,
            rarest: rarest.1,
            unsaved,
        });
        self.live.push(index);
        let inherits =
            losers.into_iter().filter(|&(loser, lost)| self.take_from(loser, lost)).count() > 0;
        if (is_fresh || inherits) && !is_slow {
            self.unsolved.push(index);
        }
        is_new
    }

    /// Takes `lost` features from an entry, and drops it if it has none left. Tells whether it
    /// was dropped before its comparisons were solved.
    fn take_from(&mut self, index: usize, lost: u32) -> bool {
        let owns_nothing = |entry: &mut Entry| {
            entry.owned -= lost;
            entry.owned == 0
        };
        let Some(entry) = self.entries[index].take_if(owns_nothing) else { return false };
        if entry.unsaved.is_none() {
            self.obsolete.push(entry.rank.1);
        }
        self.free.push(index);
        self.live.retain(|&live| live != index);
        let waiting = self.unsolved.len();
        self.unsolved.retain(|&unsolved| unsolved != index);
        self.unsolved.len() < waiting
    }

    /// Has an example of the file deleted.
    pub(super) fn discard(&mut self, name: u64) {
        self.obsolete.push(name);
    }

    /// Brings the file up to date.
    pub(super) fn save(&mut self, file: &mut CorpusFile) -> io::Result<()> {
        let unsaved = self.entries.iter_mut().flatten().filter_map(|entry| entry.unsaved.take());
        let added: Vec<_> = unsaved.collect();
        let mut removed = std::mem::take(&mut self.obsolete);
        // An example whose features vary from run to run may have come back.
        removed.retain(|&name| self.names().all(|live| live != name));
        file.update(&added, &removed)
    }

    pub(super) fn any(&self, rng: &mut Rng) -> Option<Rc<SpanTree>> {
        Some(self.entry(*self.live.get(rng.index(self.len()))?).example.clone())
    }

    /// An example to build on for a `turn`. Half of the time it is a fast one. Otherwise it is one
    /// whose rarest feature has had little time, which each use adds to. One that takes several
    /// turns' time gets fewer turns.
    pub(super) fn pick(&self, rng: &mut Rng, turn: Duration) -> Option<Rc<SpanTree>> {
        let is_by_speed = rng.one_in(2);
        let tries = if is_by_speed { 2 << rng.below(5) } else { 1 << rng.below(4) };
        let drawn = (0..tries).filter_map(|_| self.live.get(rng.index(self.len())));
        let time = |entry: &&Entry| {
            let runs = if is_by_speed { 1 } else { self.seen[entry.rarest as usize][1].max(1) };
            entry.time.as_nanos() * u128::from(runs)
        };
        let entry = drawn.map(|&index| self.entry(index)).min_by_key(time)?;
        (entry.time.mul_f64(rng.unit()) <= turn).then(|| entry.example.clone())
    }

    pub(super) fn has_unsolved(&self) -> bool {
        !self.unsolved.is_empty()
    }

    /// The newest example whose comparisons have not been worked on.
    pub(super) fn take_unsolved(&mut self) -> Option<Rc<SpanTree>> {
        self.unsolved.pop().map(|index| self.entry(index).example.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers the example whose buffer is `bytes`, and whose cost is their number.
    fn offer(
        corpus: &mut Corpus,
        bytes: &[u8],
        features: &[Feature],
        score: f64,
        on_disk: bool,
    ) -> bool {
        let (rank, scores) =
            ((bytes.len() as u32, CorpusFile::name(bytes)), &[(String::new(), score)]);
        let unsaved = (!on_disk).then(|| bytes.to_vec());
        let (time, is_slow) = (Duration::ZERO, false);
        corpus
            .offer(Candidate { rank, time, is_slow, features, scores, unsaved }, SpanTree::default)
    }

    fn file() -> (tempfile::TempDir, CorpusFile) {
        let folder = tempfile::tempdir().unwrap();
        let file = CorpusFile::open(folder.path()).unwrap();
        (folder, file)
    }

    fn saved(file: &CorpusFile) -> Vec<Vec<u8>> {
        let mut examples: Vec<_> = file.examples().values().cloned().collect();
        examples.sort();
        examples
    }

    #[test]
    fn an_example_stays_only_while_it_is_the_best_at_something() {
        let ((_folder, mut file), mut corpus) = (file(), Corpus::new(8));
        assert!(offer(&mut corpus, b"long", &[1, 2, 2], 0.0, false));
        assert!(!offer(&mut corpus, b"a", &[1], 0.0, false));
        assert!(!offer(&mut corpus, b"longer", &[1, 2], 0.0, false));
        assert!(offer(&mut corpus, b"highest", &[1], 5.0, false));
        corpus.save(&mut file).unwrap();
        assert_eq!(saved(&file), [&b"a"[..], b"highest", b"long"]);

        assert!(!offer(&mut corpus, b"bc", &[2], 5.0, false));
        corpus.save(&mut file).unwrap();
        assert_eq!(saved(&file), [&b"a"[..], b"bc"]);
    }

    #[test]
    fn two_workers_agree_on_which_of_two_equals_to_keep() {
        let ((_folder, mut file), mut workers) = (file(), [Corpus::new(8), Corpus::new(8)]);
        for on_disk in [false, true] {
            for (corpus, bytes) in
                workers.iter_mut().zip(if on_disk { [b"y", b"x"] } else { [b"x", b"y"] })
            {
                offer(corpus, bytes, &[1], 0.0, on_disk);
                corpus.save(&mut file).unwrap();
            }
        }
        assert_eq!(saved(&file).len(), 1);
    }

    #[test]
    fn a_feature_is_promising_when_new_or_cheaper() {
        let mut corpus = Corpus::new(8);
        assert_eq!(
            [50, 50, 60, 49, 30].map(|cost| corpus.is_promising(cost, &[3], &[])),
            [true, false, false, false, true]
        );
    }
}
