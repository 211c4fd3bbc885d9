//! The members of a state machine's bundles: which exist, and which of them a step takes.
//!
//! A bundle numbers its members as they are produced. A producer records the number of its member,
//! and a step that takes the member records that number too. In an input, the numbers are only
//! names: they are matched with each other, and recorded afresh. So any step can be deleted from an
//! example without renumbering the rest, and the steps that took its member then find nothing.

use super::Branches;
use super::data::{Data, Source};
use crate::choice::{Choice, Constraint, IntRange, Label};

#[derive(Clone, Copy)]
struct Member {
    bundle: usize,
    number: usize,
    /// The number that its producer had in the input.
    name: i128,
}

/// For each parameter of a rule that is a member: those that it may take, as bundle and number.
pub(super) type Candidates = [Vec<(usize, usize)>];

/// Whether each parameter can get a member of its own, other than those that are `taken`.
pub(super) fn can_fill(candidates: &Candidates, taken: &mut Vec<(usize, usize)>) -> bool {
    let Some((passing, later)) = candidates.split_first() else { return true };
    // The later parameters cannot need more members than there are of them.
    let free = passing.iter().filter(|member| !taken.contains(member)).take(candidates.len());
    free.copied().collect::<Vec<_>>().into_iter().any(|member| {
        taken.push(member);
        let fits = can_fill(later, taken);
        taken.pop();
        fits
    })
}

#[derive(Default)]
pub(super) struct Members {
    /// In the order of their production.
    live: Vec<Member>,
    /// For each bundle, how many members it has ever had.
    produced: Vec<usize>,
    /// The members that the current step takes, as bundle and number.
    pub(super) taken: Vec<(usize, usize)>,
    /// For each bundle that the current step may add to: the name of its next member.
    next_names: Vec<i128>,
}

impl Members {
    pub(super) fn new(bundles: usize) -> Self {
        Self { produced: vec![0; bundles], next_names: vec![0; bundles], ..Self::default() }
    }

    pub(super) fn count(&self, bundle: usize) -> usize {
        self.live.iter().filter(|member| member.bundle == bundle).count()
    }

    /// The members of `bundle` whose numbers pass `test`, as bundle and number.
    pub(super) fn passing(
        &self,
        bundle: usize,
        mut test: impl FnMut(usize) -> bool,
    ) -> Vec<(usize, usize)> {
        let passing = self.live.iter().filter(|one| one.bundle == bundle && test(one.number));
        passing.map(|member| (bundle, member.number)).collect()
    }

    /// Picks a member of `bundle` that the step has not taken yet, of which there must be one. False
    /// if the input names a member that is not there.
    ///
    /// If the rule has conditions, `candidates` lists the members that pass for this parameter and
    /// for each later one. The pick then leaves a member for each of those.
    pub(super) fn take(&mut self, data: &mut Data, bundle: usize, candidates: &Candidates) -> bool {
        let is_free = |member: &&Member| {
            let own = (member.bundle, member.number);
            member.bundle == bundle
                && !self.taken.contains(&own)
                && candidates.split_first().is_none_or(|(passing, later)| {
                    passing.contains(&own)
                        && can_fill(later, &mut [&self.taken[..], &[own]].concat())
                })
        };
        let free: Vec<_> = self.live.iter().filter(is_free).collect();
        let source = if data.is_fast() {
            Source::Random
        } else {
            data.open(Label::member(bundle));
            data.source()
        };
        let member = match source {
            Source::Random => Some(free[data.sampler.member(bundle, free.len())]),
            Source::Given(Choice::Int(name)) => free.iter().copied().rfind(|one| one.name == name),
            Source::Rank(rank) => Some(free[rank as usize % free.len()]),
            _ => Some(free[data.missing_rank(0) as usize]),
        };
        if let Some(&Member { number, .. }) = member {
            let mut weights = vec![0; self.produced[bundle]];
            free.iter().for_each(|member| weights[member.number] = 1);
            Branches { label: "", count: weights.len(), weights: Some(&weights), exit: 0 }
                .record(data, number, "");
            self.taken.push((bundle, number));
        }
        if !data.is_fast() {
            data.close();
        }
        member.is_some()
    }

    /// Records the number that the step's first product will have in `bundle`. Any others follow it.
    pub(super) fn expect(&mut self, data: &mut Data, bundle: usize) {
        let number = self.produced[bundle];
        let own = number as i128;
        let name = match if data.is_fast() { Source::Random } else { data.source() } {
            Source::Given(Choice::Int(name)) => name,
            Source::Rank(_) | Source::Random => own,
            _ => own + i128::from(data.missing_rank(0)),
        };
        data.tally(number as u64);
        if data.is_recording() {
            let only = IntRange { lo: own, hi: own, origin: own };
            data.push(Choice::Int(own), Constraint::Int(only), 0);
        }
        self.next_names[bundle] = name;
    }

    /// The step has produced a member of a `bundle` that was expected.
    pub(super) fn produce(&mut self, bundle: usize) {
        let (number, name) = (self.produced[bundle], self.next_names[bundle]);
        self.live.push(Member { bundle, number, name });
        (self.produced[bundle], self.next_names[bundle]) = (number + 1, name.wrapping_add(1));
    }

    pub(super) fn remove(&mut self, (bundle, number): (usize, usize)) {
        self.live.retain(|member| (member.bundle, member.number) != (bundle, number));
    }

    /// Removes the newest member of the bundles that are `wanted`.
    pub(super) fn pop(&mut self, wanted: &dyn Fn(usize) -> bool) -> Option<(usize, usize)> {
        let newest = self.live.iter().rposition(|member| wanted(member.bundle))?;
        let Member { bundle, number, .. } = self.live.remove(newest);
        Some((bundle, number))
    }
}
