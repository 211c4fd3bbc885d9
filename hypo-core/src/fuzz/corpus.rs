//! A worker's corpus: the smallest example for each feature of coverage, and the best for each score
//! of `target`.
//!
//! In memory it is always minimised. The file holds more: an example that adds nothing here may reach
//! code that this build does not see, so only an [`OnDisk::Removable`] one is deleted there.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use super::features::{self, Feature};
use super::{CorpusEntry, CorpusFile};
use crate::choice::SpanTree;
use crate::phases::archive::{Archive, Claim, Id};
use crate::util::rng::Rng;
use crate::util::terminal;

/// Scores with further labels are not followed.
pub(super) const MOST_LABELS: usize = 64;

/// Added to the cost of a rejected input. Mutating it may give valid ones, so it is kept until a
/// valid input has the same features.
pub(super) const REJECTED: u32 = 1 << 24;

/// A file that has this many examples takes no more until it is pruned.
const MOST_ON_DISK: usize = 50_000;

/// How an example stands to the file.
pub(super) enum OnDisk {
    /// It is to be written there.
    NotYet(CorpusEntry),
    /// It is there, and is deleted once it adds nothing.
    Removable,
    /// Whatever is there stays.
    Lasting,
}

/// An example that is offered to the corpus.
pub(super) struct Offer<'a> {
    pub(super) name: u64,
    pub(super) cost: u32,
    pub(super) time: Duration,
    /// Whether it is far slower than most inputs.
    pub(super) is_slow: bool,
    pub(super) features: &'a [Feature],
    pub(super) scores: &'a [(String, f64)],
    pub(super) on_disk: OnDisk,
}

struct Resident {
    example: Rc<SpanTree>,
    name: u64,
    time: Duration,
    /// Of the features that it won, the one that inputs had least often.
    rarest: Feature,
    on_disk: OnDisk,
}

pub(super) struct Corpus {
    archive: Archive<Resident>,
    /// For each feature, the cost under which an input is promising, or 0 for any; and
    /// how many inputs have had it. Zeroed pages that are never touched take no memory.
    seen: Vec<[u32; 2]>,
    /// Each label of `target`, with the score above which an input is promising.
    labels: Vec<(String, f64)>,
    /// The entries whose comparisons have not been worked on, the newest last.
    unsolved: Vec<Id>,
    /// Examples to delete once what replaces them is on disk.
    obsolete: Vec<u64>,
    edges: u64,
    is_file_full: bool,
}

impl Corpus {
    pub(super) fn new(features: usize) -> Self {
        Self {
            archive: Archive::new(0),
            seen: vec![[0; 2]; features],
            labels: Vec::new(),
            unsolved: Vec::new(),
            obsolete: Vec::new(),
            edges: 0,
            is_file_full: false,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.archive.len()
    }

    pub(super) fn edges(&self) -> u64 {
        self.edges
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.seen[feature as usize][0] != 0
    }

    /// The index of a label of `target`, unless there are too many.
    fn label(&mut self, label: &str) -> Option<usize> {
        let known = self.labels.iter().position(|(known, _)| known == label);
        known.or_else(|| {
            (self.labels.len() < MOST_LABELS).then_some(())?;
            self.labels.push((label.to_owned(), f64::NEG_INFINITY));
            Some(self.labels.len() - 1)
        })
    }

    /// Counts an input, and tells whether it may be worth keeping. If so, the next input with those
    /// features must be clearly cheaper: a replay is not worth one choice in a hundred, and a feature
    /// that does not repeat must not cost a replay each time.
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
        for (label, score) in scores {
            if let Some(index) = self.label(label).filter(|&index| *score > self.labels[index].1) {
                (self.labels[index].1, promising) = (*score, true);
            }
        }
        promising
    }

    /// Keeps the example if it is the best at anything. Tells whether it does something new.
    pub(super) fn offer(&mut self, offer: Offer<'_>, example: impl FnOnce() -> SpanTree) -> bool {
        let Offer { name, cost, time, is_slow, features, scores, on_disk } = offer;
        let is_unsaved = matches!(on_disk, OnDisk::NotYet(_));
        let is_removable = matches!(on_disk, OnDisk::Removable);
        let mut scored = Vec::new();
        for (label, score) in scores {
            scored.extend(self.label(label).map(|index| (!(index as u64), *score)));
        }
        let known = self.archive.niches.len();
        let claim = Claim {
            features: &features.iter().map(|&feature| feature.into()).collect::<Vec<_>>(),
            scores: &scored,
            // The name breaks ties. Every worker then agrees on the order, so that two of them never
            // each delete an example in favour of the other's.
            cost: u64::from(cost) << 32 | name >> 32,
            ..Claim::default()
        };
        let entry = || Resident { example: Rc::new(example()), name, time, rarest: 0, on_disk };
        let admission = self.archive.offer(claim, entry);
        let Some(id) = admission.id else {
            self.obsolete.extend(is_removable.then_some(name));
            return false;
        };
        let (mut rarest, archive) = ((u32::MAX, 0), &mut self.archive);
        for &feature in features {
            if archive.find(feature.into()).is_some_and(|niche| archive.niches[niche].owner == id) {
                let [threshold, hits] = &mut self.seen[feature as usize];
                (*threshold, rarest) = (cost, rarest.min((*hits, feature)));
            }
        }
        archive.get_mut(id).rarest = rarest.1;
        for (index, niche) in archive.niches.iter().enumerate().skip(known) {
            let is_earlier = |other| archive.find(other).is_some_and(|other| other < index);
            let edge = features::of_same_edge(niche.feature);
            self.edges += u64::from(edge.is_some_and(|mut edge| !edge.any(is_earlier)));
        }
        // An example inherits the place of one that it evicts before the solver got to that.
        let waiting = self.unsolved.len();
        for (loser, entry) in admission.evicted {
            self.obsolete.extend(matches!(entry.on_disk, OnDisk::Removable).then_some(entry.name));
            self.unsolved.retain(|&unsolved| unsolved != loser);
        }
        if (admission.is_progress && is_unsaved || self.unsolved.len() < waiting) && !is_slow {
            self.unsolved.push(id);
        }
        admission.is_progress
    }

    /// Has an example of the file deleted.
    pub(super) fn discard(&mut self, name: u64) {
        self.obsolete.push(name);
    }

    /// Brings the file up to date, and gives the names of the examples that it has added.
    pub(super) fn save(&mut self, file: &mut CorpusFile) -> io::Result<Vec<u64>> {
        let (mut added, mut names) = (Vec::new(), Vec::new());
        let mut removed = std::mem::take(&mut self.obsolete);
        for entry in self.archive.examples_mut() {
            // An example whose features vary from run to run may have come back.
            removed.retain(|&name| name != entry.name);
            if !matches!(entry.on_disk, OnDisk::NotYet(_)) {
                continue;
            }
            // Another run may have found the same example, and have a use for it.
            let is_own = !file.examples().contains_key(&entry.name);
            let saved = if is_own { OnDisk::Removable } else { OnDisk::Lasting };
            if let OnDisk::NotYet(unsaved) = std::mem::replace(&mut entry.on_disk, saved) {
                added.push(unsaved);
                names.push(entry.name);
            }
        }
        if !self.is_file_full && file.examples().len() + added.len() > MOST_ON_DISK {
            self.is_file_full = true;
            terminal::warn(format_args!(
                "a corpus has {MOST_ON_DISK} inputs and takes no more; run `cargo hypo corpus prune`"
            ));
        }
        if !self.is_file_full {
            file.update(&added, &removed)?;
        }
        Ok(names)
    }

    pub(super) fn any(&self, rng: &mut Rng) -> Option<Rc<SpanTree>> {
        self.archive.any(rng).map(|entry| entry.example.clone())
    }

    /// An example to build on for a `turn`. Half of the time it is a fast one. Otherwise it is one
    /// whose rarest feature has had little time, which each use adds to. One that takes several
    /// turns' time gets fewer turns.
    pub(super) fn pick(&self, rng: &mut Rng, turn: Duration) -> Option<Rc<SpanTree>> {
        let is_by_speed = rng.one_in(2);
        let tries = if is_by_speed { 2 << rng.below(5) } else { 1 << rng.below(4) };
        let time = |entry: &&Resident| {
            let runs = if is_by_speed { 1 } else { self.seen[entry.rarest as usize][1].max(1) };
            entry.time.as_nanos() * u128::from(runs)
        };
        let entry = (0..tries).filter_map(|_| self.archive.any(rng)).min_by_key(time)?;
        (entry.time.mul_f64(rng.unit()) <= turn).then(|| entry.example.clone())
    }

    pub(super) fn has_unsolved(&self) -> bool {
        !self.unsolved.is_empty()
    }

    /// The newest example whose comparisons have not been worked on.
    pub(super) fn take_unsolved(&mut self) -> Option<Rc<SpanTree>> {
        self.unsolved.pop().map(|id| self.archive.get(id).example.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers the example whose buffer is `bytes`, and whose cost is their number.
    fn offer(corpus: &mut Corpus, bytes: &[u8], features: &[Feature], on_disk: Option<OnDisk>) {
        let (name, cost, time) = (CorpusFile::name(bytes), bytes.len() as u32, Duration::ZERO);
        let on_disk =
            on_disk.unwrap_or(OnDisk::NotYet(CorpusEntry::of_unknown_origin(bytes.into())));
        let offer = Offer { name, cost, time, is_slow: false, features, scores: &[], on_disk };
        corpus.offer(offer, SpanTree::default);
    }

    fn file() -> (tempfile::TempDir, CorpusFile) {
        let folder = tempfile::tempdir().unwrap();
        let file = CorpusFile::open(folder.path()).unwrap();
        (folder, file)
    }

    fn saved(corpus: &mut Corpus, file: &mut CorpusFile) -> Vec<Vec<u8>> {
        corpus.save(file).unwrap();
        let mut examples: Vec<_> = file.examples().values().map(|e| e.buffer.clone()).collect();
        examples.sort();
        examples
    }

    #[test]
    fn a_worker_replaces_its_own_examples_but_no_lasting_one() {
        let ((_folder, mut file), mut corpus) = (file(), Corpus::new(8));
        file.update(&[CorpusEntry::of_unknown_origin(b"lasting".into())], &[]).unwrap();
        offer(&mut corpus, b"lasting", &[1], Some(OnDisk::Lasting));
        offer(&mut corpus, b"long", &[1, 2, 2], None);
        assert_eq!(saved(&mut corpus, &mut file), [&b"lasting"[..], b"long"]);
        offer(&mut corpus, b"a", &[1, 2], None);
        assert_eq!(saved(&mut corpus, &mut file), [&b"a"[..], b"lasting"]);
    }

    #[test]
    fn two_workers_agree_on_which_of_two_equals_to_keep() {
        let ((_folder, mut file), [mut one, mut other]) = (file(), [8, 8].map(Corpus::new));
        offer(&mut one, b"x", &[1], None);
        offer(&mut other, b"y", &[1], None);
        saved(&mut one, &mut file);
        saved(&mut other, &mut file);
        offer(&mut one, b"y", &[1], Some(OnDisk::Removable));
        offer(&mut other, b"x", &[1], Some(OnDisk::Removable));
        saved(&mut one, &mut file);
        assert_eq!(saved(&mut other, &mut file).len(), 1);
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
