//! Picks the faults to try on an example: each single one, and then combinations.
//!
//! A combination extends a run that passed by one fault at a later point of that same run, so no
//! fault misses. Most take the very next point: bugs lie where code is still recovering.

use super::runs::{Base, Runs};
use crate::draw::faults::{Action, Aimed, Fault, FaultTrace, Point, Target};
use crate::util::rng::{Rng, chain};
use crate::util::seen::Seen;

/// The most single faults of one example.
const MAX_SINGLES: usize = 4_000;

/// A run keeps this many of the points after its last fault, and a few that lie further on.
const NEAR: usize = 16;
const FAR: usize = 8;

/// The most runs of one example that are kept to be extended.
const MAX_KEPT: usize = 4_000;

/// Each combination is the least tried kind among this many random ones.
const TOURNAMENT: usize = 6;

/// After this many repeats in a row, an example seems to have no combination left.
const PATIENCE: u32 = 200;

/// A run that passed.
struct Parent {
    faults: Vec<Aimed>,
    later: Vec<Point>,
    /// A hash of its faults' actions and places.
    kind: u64,
}

/// The search of one example.
pub(super) struct Explorer {
    pub(super) base: Base,
    /// The points that it reaches with no faults.
    pub(super) points: Vec<Point>,
    tried: Seen,
    /// The set of actions to try, and the most faults at once.
    limits: (u32, usize),
    /// The single faults that are left, the next one last. They are listed when first needed.
    singles: Option<Vec<Aimed>>,
    /// The runs with one fault, with two, and so on.
    parents: Vec<Vec<Parent>>,
    repeats: u32,
}

/// Shares `runs` among `explorers`: single faults for two thirds of them, and then combinations.
pub(super) fn search(explorers: &mut [Explorer], runs: &mut Runs<'_, '_>, rng: &mut Rng) {
    let (for_combinations, mut tries) = (runs.left / 3, vec![0; 4096]);
    let mut each =
        |reserve: u64, step: &mut dyn FnMut(&mut Explorer, &mut Runs<'_, '_>) -> bool| {
            let mut goes_on = true;
            while std::mem::take(&mut goes_on) {
                for explorer in &mut *explorers {
                    goes_on |= runs.left > reserve && !runs.is_done() && step(explorer, runs);
                }
            }
        };
    each(for_combinations, &mut |explorer, runs| explorer.single(runs, rng));
    each(0, &mut |explorer, runs| explorer.combine(runs, rng, &mut tries));
    each(0, &mut |explorer, runs| explorer.single(runs, rng));
}

pub(super) fn aimed_at(point: &Point, action: Action, bytes: u32) -> Aimed {
    let fault = Fault { action, bytes, target: Target::At(point.address.clone()) };
    Aimed { owner: point.owner, fault }
}

/// Whether `action` would change anything at `point`.
pub(super) fn bites(point: &Point, action: Action) -> bool {
    let least_bytes = match action {
        Action::Short => 2,
        Action::End => 1,
        _ => 0,
    };
    point.actions & action.bit() != 0 && point.bytes >= least_bytes
}

/// The `nth` length to which to cut a transfer of `len` bytes: inward from both ends in turn.
pub(super) fn cut(len: u32, nth: u32) -> Option<u32> {
    (nth + 1 < len).then(|| if nth.is_multiple_of(2) { 1 + nth / 2 } else { len - 1 - nth / 2 })
}

fn kind_of(earlier: u64, point: &Point, fault: &Fault, is_next: bool) -> u64 {
    let words = [point.address.operation as u64, fault.action as u64, is_next.into()];
    words.into_iter().fold(chain(earlier, point.place.into()), chain)
}

impl Explorer {
    /// Runs `base` with no faults, to learn its points.
    pub(super) fn new(base: Base, runs: &mut Runs<'_, '_>) -> Self {
        let points = runs.run(&base, &[]).unwrap_or_default().points;
        let (tried, singles, parents) = Default::default();
        Self { base, points, tried, limits: (u32::MAX, usize::MAX), singles, parents, repeats: 0 }
    }

    /// From now on, tries only this set of `actions`, and at most so many at once.
    pub(super) fn limit(&mut self, actions: u32, most_faults: usize) {
        (self.limits, self.singles, self.repeats) = ((actions, most_faults), None, 0);
    }

    /// Whether `faults` have not been tried. From now on they count as tried.
    pub(super) fn is_new(&mut self, faults: &[Aimed]) -> bool {
        self.tried.insert(Aimed::fingerprint(faults))
    }

    /// Runs `faults`, which are of `kind`. Gives the trace if they all happened and it passed.
    pub(super) fn run(
        &mut self,
        runs: &mut Runs<'_, '_>,
        faults: &[Aimed],
        kind: u64,
    ) -> Option<FaultTrace> {
        let trace = runs.run(&self.base, faults).filter(|it| it.happened.len() == faults.len())?;
        let later = trace.points.get(trace.happened.last()?.point + 1..).unwrap_or_default();
        if self.parents.len() < faults.len() {
            self.parents.resize_with(faults.len(), Vec::new);
        }
        let parents = &mut self.parents[faults.len() - 1];
        if !later.is_empty() && parents.len() < MAX_KEPT {
            let (near, far) = later.split_at(later.len().min(NEAR));
            let far = far.iter().rev().step_by(far.len() / FAR + 1).rev();
            let later = near.iter().chain(far).cloned().collect();
            parents.push(Parent { faults: faults.to_vec(), later, kind });
        }
        Some(trace)
    }

    fn actions(&self, point: &Point) -> Vec<Action> {
        let is_open = |&action: &Action| self.limits.0 & action.bit() != 0 && bites(point, action);
        Action::ALL.into_iter().filter(is_open).collect()
    }

    /// Every action at every point comes first, and then further lengths of the short transfers.
    /// The budget may not reach them all, so the points between the first and last few are shuffled.
    fn list_singles(&self, rng: &mut Rng) -> Vec<Aimed> {
        let mut points = Vec::from_iter(&self.points);
        if points.len() > 6 {
            points[3..].rotate_right(3);
            rng.shuffle(&mut points[6..]);
        }
        let mut singles = Vec::new();
        for point in &points {
            singles
                .extend(self.actions(point).into_iter().map(|action| aimed_at(point, action, 1)));
        }
        // Otherwise all the examples of a batch would try the same fault at the same time.
        let at_ends = points.iter().take(6).map(|point| self.actions(point).len()).sum();
        rng.shuffle(&mut singles[..at_ends]);
        points.retain(|point| self.actions(point).contains(&Action::Short));
        for nth in 1.. {
            points.retain(|point| cut(point.bytes, nth).is_some());
            if points.is_empty() || singles.len() >= MAX_SINGLES {
                break;
            }
            let short =
                |point: &&Point| Some(aimed_at(point, Action::Short, cut(point.bytes, nth)?));
            singles.extend(points.iter().filter_map(short));
        }
        singles.reverse();
        singles
    }

    /// Tries the next single fault, and tells whether there was one.
    fn single(&mut self, runs: &mut Runs<'_, '_>, rng: &mut Rng) -> bool {
        if self.singles.is_none() {
            self.singles = Some(self.list_singles(rng));
        }
        let Some(mut aimed) = self.singles.as_mut().and_then(Vec::pop) else { return false };
        let address = aimed.address().cloned();
        let point = self.points.iter().find(|point| Some(&point.address) == address.as_ref());
        let kind = point.map_or(0, |point| kind_of(0, point, &aimed.fault, false));
        let faults = [aimed];
        if self.is_new(&faults) {
            self.run(runs, &faults, kind);
        }
        true
    }

    /// Tries a combination, and tells whether any may be left. `tries` counts those of each kind.
    fn combine(&mut self, runs: &mut Runs<'_, '_>, rng: &mut Rng, tries: &mut [u32]) -> bool {
        let deepest = self.parents.len().min(self.limits.1 - 1);
        if deepest == 0 || self.repeats >= PATIENCE {
            return false;
        }
        let mut depth = 0;
        while depth + 1 < deepest && rng.one_in(2) {
            depth += 1;
        }
        let slot = |kind: u64| kind as usize % tries.len();
        let candidates = (0..TOURNAMENT).filter_map(|_| self.extension(depth, rng));
        let best = candidates.min_by_key(|&(_, _, kind)| tries[slot(kind)]);
        self.repeats += 1;
        if let Some((parent, aimed, kind)) = best {
            tries[slot(kind)] += 1;
            let faults = [&self.parents[depth][parent].faults[..], &[aimed]].concat();
            if self.is_new(&faults) {
                self.repeats = 0;
                self.run(runs, &faults, kind);
            }
        }
        true
    }

    /// A random parent of `depth`, a fault to add to it, and the kind of the two together.
    fn extension(&self, depth: usize, rng: &mut Rng) -> Option<(usize, Aimed, u64)> {
        let index = rng.index(self.parents[depth].len());
        let parent = self.parents[depth].get(index)?;
        let gap = if rng.one_in(2) { 0 } else { rng.index(parent.later.len()) };
        let mut open = parent.later[gap..].iter().map(|point| (point, self.actions(point)));
        let (point, actions) = open.find(|(_, actions)| !actions.is_empty())?;
        let action = rng.pick(&actions);
        let is_cut = action == Action::Short && rng.one_in(2);
        let bytes = if is_cut { 1 + rng.below(u64::from(point.bytes) - 1) as u32 } else { 1 };
        let aimed = aimed_at(point, action, bytes);
        let kind = kind_of(parent.kind, point, &aimed.fault, gap == 0);
        Some((index, aimed, kind))
    }
}
