//! The search of faults: runs an example again with faults aimed at the points that it reaches.
//!
//! Generation calls it after each batch of examples. It tries each single fault at each point, as
//! SQLite's tests do, and then combinations. A property with no `Faults` never gets here.

mod aim;
mod explorer;
mod runs;
mod shrink;

use std::time::Duration;

use explorer::Explorer;
use runs::{Base, Runs};
pub(crate) use shrink::{FaultShrinker, is_simpler};

use super::search::Search;
use crate::choice::Token;
use crate::config::Shape;
use crate::config::settings::Phase;
use crate::draw::faults::{FaultTrace, with_faults};
use crate::exec::{Input, Outcome, RunOptions, SourceLocation, Verdict};
use crate::sample::Plan;
use crate::util::clock::Instant;
use crate::util::rng::{Rng, chain, mix};
use crate::util::seen::Seen;

/// The most runs that the search adds for each generated example.
const RUNS_PER_EXAMPLE: u64 = 20;

/// The search runs after this many examples, and then after each [`BATCH`].
const FIRST_BATCH: u64 = 20;
const BATCH: u64 = 100;

/// A batch searches one of its examples for each so many runs.
const RUNS_PER_INPUT: u64 = 64;

/// Slow bodies end the search of a batch after this long, or after as long as its examples took.
const BATCH_TIME: Duration = Duration::from_secs(5);

/// The most runs for a pinned or stored example: to move its own faults, and then to try others.
const RUNS_TO_MOVE: u64 = 300;
const RUNS_OF_KNOWN: u64 = 500;

/// The search during one generate phase.
#[derive(Default)]
pub(crate) struct FaultSearch {
    /// The examples of this batch that reached a point. The first `novel` had something new.
    waiting: Vec<(Vec<Token>, Option<Plan>)>,
    novel: usize,
    /// The kinds of point seen so far: by place, operation, and rough number and size.
    kinds: Seen,
    /// How many examples had been generated when this batch began, and when that was.
    batch_start: Option<(u64, Instant)>,
    /// The last batch's explorers, by the fingerprint of their example. A property with few
    /// arguments gives the same example again, and its search then goes on where it stopped.
    explorers: Vec<(u64, Explorer)>,
    /// Where each `Faults` value was drawn, and whether any from there has been used.
    owners: Vec<(SourceLocation, bool)>,
}

impl FaultSearch {
    /// Learns of a generated example that passed.
    pub(crate) fn observe(&mut self, input: Input<'_>, trace: &FaultTrace) {
        for (site, is_used) in &trace.owners {
            match self.owners.iter_mut().find(|(known, _)| known == site) {
                Some(known) => known.1 |= is_used,
                None => self.owners.push((site.clone(), *is_used)),
            }
        }
        if trace.points.is_empty() {
            return;
        }
        let mut is_novel = false;
        for point in &trace.points {
            let kind = chain(point.place.into(), point.address.operation as u64);
            let sizes = [point.address.source, point.address.nth, point.bytes];
            for (size, which) in sizes.into_iter().zip(0..) {
                is_novel |=
                    self.kinds.insert(chain(chain(kind, which), size.leading_zeros().into()));
            }
        }
        let at = if is_novel { self.novel } else { self.waiting.len() };
        self.waiting.insert(at, (input.tokens.to_vec(), input.random));
        self.novel += usize::from(is_novel);
        self.batch_start.get_or_insert_with(|| (0, Instant::now()));
    }

    /// Whether a batch is full, or `is_last`, and no failure is known yet.
    pub(crate) fn is_due(&self, search: &Search<'_>, is_last: bool) -> bool {
        let Some((start, _)) = self.batch_start else { return false };
        let due = if start == 0 { FIRST_BATCH } else { (start / BATCH + 1) * BATCH };
        (search.valid >= due || is_last) && !search.has_real_failure()
    }

    /// Searches the examples of this batch, until `until` at the latest.
    pub(crate) fn run(&mut self, search: &mut Search<'_>, until: Option<Instant>) {
        let Some((start, started)) = self.batch_start else { return };
        let end = Instant::now() + BATCH_TIME.max(started.elapsed());
        let until = until.map_or(end, |until| until.min(end));
        let budget = RUNS_PER_EXAMPLE * (search.valid - start).min(BATCH);
        let mut rng = Rng::new(mix(search.seed ^ start));
        let mut runs = Runs::new(search, Phase::Generate, budget, until);
        let (mut explorers, mut fingerprints) = (Vec::new(), Vec::new());
        for (tokens, random) in self.waiting.drain(..) {
            if runs.is_done() || explorers.len() as u64 > budget / RUNS_PER_INPUT {
                break;
            }
            let tokens = without_faults(&mut runs, Input { random, ..Input::replay(&tokens) });
            let fingerprint = fingerprint(&tokens);
            if !fingerprints.contains(&fingerprint) {
                fingerprints.push(fingerprint);
                explorers.push(match self.explorers.iter().position(|it| it.0 == fingerprint) {
                    Some(at) => self.explorers.swap_remove(at).1,
                    None => Explorer::new(Base::Record(tokens), &mut runs),
                });
            }
        }
        explorer::search(&mut explorers, &mut runs, &mut rng);
        runs.keep_found();
        self.explorers = fingerprints.into_iter().zip(explorers).collect();
        (self.novel, self.batch_start) = (0, Some((search.valid, Instant::now())));
    }

    /// A warning that names each `Faults` that could do nothing.
    pub(crate) fn warning(&self) -> Option<String> {
        let unused = self.owners.iter().filter(|(_, is_used)| !is_used);
        let places = String::from_iter(unused.map(|(site, _)| format!("\n  at {site}")));
        (!places.is_empty()).then(|| {
            format!(
                "has a `Faults` that never reached a point, so it injected nothing. Use what its \
                 `io` or `cancel` returns, and call `may_panic` inside `panicking`.{places}"
            )
        })
    }
}

/// The tokens of the example that `input` gives, with empty plans.
fn without_faults(runs: &mut Runs<'_, '_>, input: Input<'_>) -> Vec<Token> {
    let is_plain = runs.search.shape == Shape::Plain;
    runs.left = runs.left.saturating_sub(u64::from(!is_plain));
    let options = if is_plain { RunOptions::PREVIEW } else { RunOptions::RECORD };
    with_faults(&runs.search.executor.run(input, options).record.tokens, &[])
}

fn fingerprint(tokens: &[Token]) -> u64 {
    std::hash::BuildHasher::hash_one(&fnv::FnvBuildHasher::default(), tokens)
}

/// Searches the faults of a pinned or stored example that `passed` as it was written, since a change
/// to the code may have moved every point. Gives the runs that it made, if it made any.
///
/// Its own faults are moved to other points in any phase. Other faults belong to the generate phase.
fn search_again<'s, 'a>(
    search: &'s mut Search<'a>,
    phase: Phase,
    pinned: Option<(usize, usize)>,
    passed: &Outcome,
) -> Option<Runs<'s, 'a>> {
    let FaultTrace { owners, written, .. } = passed.remarks.faults.as_deref()?;
    if passed.verdict != Verdict::Passed || owners.is_empty() {
        return None;
    }
    let generates = search.config.phases.contains(&Phase::Generate);
    if written.is_empty() && !generates {
        return None;
    }
    let base = pinned.map_or_else(|| Base::Record(passed.record.tokens.clone()), Base::Pin);
    let mut runs = Runs::new(search, phase, RUNS_TO_MOVE, Instant::now() + BATCH_TIME);
    let (mut explorer, mut rng) = (Explorer::new(base, &mut runs), Rng::new(0));
    aim::move_faults(&mut explorer, &mut runs, written, None);
    if written.len() > 1 {
        let actions = written.iter().fold(0, |all, aimed| all | aimed.fault.action.bit());
        explorer.limit(actions, written.len());
        runs.left = RUNS_TO_MOVE;
        explorer::search(std::slice::from_mut(&mut explorer), &mut runs, &mut rng);
    }
    if generates {
        explorer.limit(u32::MAX, usize::MAX);
        runs.left = RUNS_OF_KNOWN;
        explorer::search(std::slice::from_mut(&mut explorer), &mut runs, &mut rng);
    }
    Some(runs)
}

/// The outcome to report of a pinned example: the one that it had `as_written`, unless a new search of
/// its faults finds a failure. Its values are at `pinned`, or else in its record.
pub(crate) fn search_pin(
    search: &mut Search<'_>,
    pinned: Option<(usize, usize)>,
    as_written: Outcome,
) -> Outcome {
    let runs = search_again(search, Phase::Explicit, pinned, &as_written);
    let Some((found, tokens)) = runs.and_then(|runs| runs.found) else { return as_written };
    let input = Input { pinned, ..Input::replay(&tokens) };
    let shown = search.run(Phase::Explicit, input, RunOptions::REPORT);
    if shown.verdict.failure().is_some() {
        shown
    } else {
        Outcome { verdict: found.verdict, ..shown }
    }
}

/// Searches the faults of a stored example that `passed` as it was written, and keeps a failure.
pub(crate) fn search_stored(search: &mut Search<'_>, passed: &Outcome) {
    if let Some(runs) = search_again(search, Phase::Reuse, None, passed) {
        runs.keep_found();
    }
}
