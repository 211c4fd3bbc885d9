//! Shrinks a failure to the fewest and mildest faults, and keeps them aimed while its arguments shrink.

use super::aim::{move_faults, shift};
use super::explorer::{self, Explorer, aimed_at, bites, cut};
use super::runs::{Base, Runs};
use crate::choice::Record;
use crate::config::settings::Phase;
use crate::draw::faults::{Action, Aimed, Operation, Point, faults_in, has_plans, severity};
use crate::exec::{Outcome, Verdict};
use crate::phases::search::Search;
use crate::util::clock::Instant;
use crate::util::rng::Rng;

/// The most runs for deleting faults, and for seeking fewer ones anew.
const RUNS_TO_DELETE: u64 = 2_000;
const RUNS_TO_SEEK: u64 = 600;

/// So many of a finding's faults are made milder, each with up to so many lengths of a short transfer.
const MOST_TO_SOFTEN: usize = 8;
const LENGTHS: u32 = 32;

/// Whether `one` is a simpler failure than `other`: by its faults, and then in shortlex order.
pub(crate) fn is_simpler(one: &Record, other: &Record) -> bool {
    let faults = |record: &Record| severity(&faults_in(&record.tokens));
    faults(one).cmp(&faults(other)).then_with(|| one.compare(other)).is_lt()
}

/// The shrinking of one finding that has a `Faults` value.
pub(crate) struct FaultShrinker {
    index: usize,
    /// How many runs a candidate must pass in order to count as passing.
    attempts: u64,
    until: Instant,
    /// The points that the finding reaches with no faults, and the fingerprint that it had then.
    points: Option<(u64, Vec<Point>)>,
}

impl FaultShrinker {
    /// For the finding at `index`, if it has a `Faults` value.
    pub(crate) fn new(
        search: &Search<'_>,
        index: usize,
        attempts: u64,
        until: Instant,
    ) -> Option<Self> {
        let tokens = &search.findings[index].record.tokens;
        has_plans(tokens).then_some(Self { index, attempts, until, points: None })
    }

    fn faults(&self, search: &Search<'_>) -> Vec<Aimed> {
        faults_in(&search.findings[self.index].record.tokens)
    }

    /// Gives `work` so many runs on variations of the finding, and gives the one that failed like it.
    fn seek(
        &self,
        search: &mut Search<'_>,
        budget: u64,
        work: &mut dyn FnMut(&mut Runs<'_, '_>, Base),
    ) -> Option<Outcome> {
        let finding = &search.findings[self.index];
        let (base, wanted) = (Base::Record(finding.record.tokens.clone()), finding.failure.clone());
        let mut runs = Runs::new(search, Phase::Shrink, budget, self.until);
        runs.wanted = Some((wanted, self.attempts));
        work(&mut runs, base);
        let Runs { found, made, .. } = runs;
        search.findings[self.index].shrink_runs += made;
        found.map(|(outcome, _)| outcome)
    }

    /// Makes a failure the finding, even if it takes more choices.
    fn adopt(&self, search: &mut Search<'_>, outcome: Option<Outcome>) -> bool {
        let Some(Outcome { record, verdict: Verdict::Failed(failure), .. }) = outcome else {
            return false;
        };
        let finding = &mut search.findings[self.index];
        (finding.record, finding.failure) = (record, failure);
        search.listener.failure(self.index, &search.findings[self.index]);
        true
    }

    fn run(&self, search: &mut Search<'_>, faults: &[Aimed]) -> Option<Outcome> {
        self.seek(search, 1, &mut |runs, base| _ = runs.run(&base, faults))
    }

    fn accepts(&self, search: &mut Search<'_>, faults: &[Aimed]) -> bool {
        let outcome = self.run(search, faults);
        self.adopt(search, outcome)
    }

    /// Simplifies the faults, with the arguments as they are.
    pub(crate) fn simplify(&self, search: &mut Search<'_>) {
        let faults = self.faults(search);
        if faults.is_empty() || self.accepts(search, &[]) {
            return;
        }
        // This aims the scattered faults, drops those that missed, and puts the rest in order. A run
        // that crashes leaves no trace.
        let trace = self.run(search, &faults).and_then(|failed| failed.remarks.faults);
        let happened =
            Vec::from_iter(trace.unwrap_or_default().happened.into_iter().map(|it| it.aimed));
        if !happened.is_empty() && happened != faults {
            self.accepts(search, &happened);
        }
        self.delete(search);
        while self.seek_fewer(search) {}
        for at in 0..self.faults(search).len().min(MOST_TO_SOFTEN) {
            self.soften(search, at);
        }
    }

    /// Deletes blocks of faults, from large to small, as in delta debugging.
    fn delete(&self, search: &mut Search<'_>) {
        let (mut faults, mut tries) = (self.faults(search), 0);
        let mut size = faults.len().next_power_of_two();
        while size > 1 && tries < RUNS_TO_DELETE {
            size /= 2;
            let mut end = faults.len();
            while end > 0 && faults.len() > 1 && tries < RUNS_TO_DELETE {
                let start = end.saturating_sub(size);
                let candidates = without(&faults, start, end);
                tries += candidates.len() as u64;
                if candidates.iter().any(|candidate| self.accepts(search, candidate)) {
                    faults = self.faults(search);
                }
                end = start.min(faults.len());
            }
        }
    }

    /// Searches the finding's points anew, for fewer faults or for one that is milder.
    fn seek_fewer(&self, search: &mut Search<'_>) -> bool {
        let (actions, most) = match severity(&self.faults(search)) {
            (true, ..) => (u32::MAX, usize::MAX),
            (false, 0, _) | (false, 1, 0) => return false,
            (false, 1, harshness) => (Action::ALL[harshness].bit() - 1, 1),
            (false, count, _) => (u32::MAX, count - 1),
        };
        let found = self.seek(search, RUNS_TO_SEEK, &mut |runs, base| {
            let mut explorer = Explorer::new(base, runs);
            explorer.limit(actions, most);
            explorer::search(&mut [explorer], runs, &mut Rng::new(0));
        });
        self.adopt(search, found)
    }

    /// Tries the milder actions at the point of the fault `at`, and keeps the other faults.
    fn soften(&self, search: &mut Search<'_>, at: usize) {
        let mut faults = self.faults(search);
        let Some(address) = faults.get_mut(at).and_then(Aimed::address).cloned() else { return };
        let (owner, milder) = (faults[at].owner, &Action::ALL[..faults[at].fault.action as usize]);
        if faults.len() == 1 || milder.is_empty() {
            return;
        }
        let found = self.seek(search, u64::MAX, &mut |runs, base| {
            let points = runs.run(&base, &faults[..at]).unwrap_or_default().points;
            let is_own = |point: &&Point| point.owner == owner && point.address == address;
            let Some(point) = points.iter().find(is_own) else { return };
            for &action in milder.iter().filter(|&&action| bites(point, action)) {
                let lengths = if action == Action::Short { LENGTHS } else { 1 };
                for nth in 0..lengths.min(point.bytes.saturating_sub(1).max(1)) {
                    faults[at] = aimed_at(point, action, cut(point.bytes, nth).unwrap_or(1));
                    runs.run(&base, &faults);
                }
            }
        });
        self.adopt(search, found);
    }

    /// What the shrinker is to make of a candidate's `outcome`.
    ///
    /// If the candidate passed with the finding's faults, its other arguments may have moved their
    /// points. The outcome is then that of the same faults at other points, if any fails.
    pub(crate) fn review(&mut self, search: &mut Search<'_>, mut outcome: Outcome) -> Outcome {
        let (own, known) = (faults_in(&outcome.record.tokens), self.faults(search));
        let is_same = own.iter().map(|it| &it.fault).eq(known.iter().map(|it| &it.fault));
        let finding = &search.findings[self.index];
        if outcome.verdict.failure().is_some_and(|own| own.is_same_bug(&finding.failure)) {
            // Faults stay in the order in which they happen.
            let is_shuffled = own.len() == known.len() && own.iter().all(|it| known.contains(it));
            if severity(&own) > severity(&known) || is_shuffled && !is_same {
                outcome.verdict = Verdict::Passed;
            }
            return outcome;
        }
        let is_aimed = !own.is_empty() && !severity(&own).0;
        if outcome.verdict != Verdict::Passed || !is_same || !is_aimed || !outcome.reached_body {
            return outcome;
        }
        let fingerprint = finding.record.fingerprint();
        if self.points.as_ref().is_none_or(|(known, _)| *known != fingerprint) {
            let mut points = Vec::new();
            self.seek(search, 1, &mut |runs, base| points = Explorer::new(base, runs).points);
            self.points = Some((fingerprint, points));
        }
        let budget = match outcome.record.ranks.len() {
            ..=64 => 24,
            65..=2_000 => 8,
            _ => 3,
        };
        let old = self.points.as_ref().map(|(_, points)| &points[..]);
        let found = self.seek(search, budget * own.len().min(3) as u64, &mut |runs, _| {
            let mut explorer = Explorer::new(Base::Record(outcome.record.tokens.clone()), runs);
            move_faults(&mut explorer, runs, &own, old);
        });
        found.unwrap_or(outcome)
    }
}

/// The ways to leave out the faults from `start` to `end`.
///
/// A fault usually makes the code try again, so without it the later points have lower numbers. Without
/// a short transfer, the next one must be longer in order to end at the same byte. Without a `Pending`,
/// the future that is cancelled next has one poll fewer.
fn without(faults: &[Aimed], start: usize, end: usize) -> Vec<Vec<Aimed>> {
    let plain = [&faults[..start], &faults[end..]].concat();
    let (mut renumbered, mut merged) = (plain.clone(), plain.clone());
    for mut gone in faults[start..end].iter().rev().cloned() {
        let Some(from) = gone.address().cloned() else { continue };
        let (sources, operations) = match from.operation {
            Operation::Poll | Operation::Wait | Operation::Use => (-1, 0),
            _ => (0, -1),
        };
        shift(&mut renumbered[start..], &from, sources, operations);
        shift(&mut merged[start..], &from, sources, operations);
        let is_next = |it: &&mut Aimed| it.fault.action == Action::Short;
        if let Some(next) = merged[start..].iter_mut().find(is_next)
            && gone.fault.action == Action::Short
        {
            next.fault.bytes = next.fault.bytes.saturating_add(gone.fault.bytes);
        }
    }
    let pendings =
        faults[start..end].iter().filter(|it| it.fault.action == Action::Pending).count();
    let mut sooner = renumbered.clone();
    let cancel = sooner[start..].iter_mut().find(|it| it.fault.action == Action::Cancel);
    if let Some(address) = cancel.and_then(Aimed::address) {
        address.nth = address.nth.saturating_sub(pendings as u32);
    }
    let mut ways = vec![plain, merged, renumbered, sooner];
    ways.dedup();
    ways
}
