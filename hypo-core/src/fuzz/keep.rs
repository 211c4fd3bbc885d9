//! Picks the inputs that plain `cargo test` runs: a small set that reaches all that fuzzing reached.
//!
//! This is a greedy set cover. Only generated inputs take part, since the database is committed.

use std::collections::HashSet;
use std::time::Duration;

use super::evaluator::{Evaluator, Halt, SharingExecutor};
use super::features::{self, Feature};
use super::{Field, Task};
use crate::choice::buffer::Buffer;
use crate::config::Property;
use crate::config::settings::Config;
use crate::exec::Verdict;
use crate::output::database::{KEPT_BYTES, Store, kept_size};
use crate::output::report::counted;

/// Half of a default run's `max_corpus_examples` is left for edits.
const MOST_INPUTS: usize = 1000;

/// No input takes more than this share of the bytes.
const LARGEST: usize = KEPT_BYTES / 8;

/// An input is too slow to keep if it takes this long, and this many times as long as the median.
const SLOW: (Duration, u32) = (Duration::from_millis(1), 100);

/// The corpus is replayed for at most this long, smallest first. The next command goes on from there.
const TIME: Duration = Duration::from_secs(2);

/// An input, and what it does in this build.
struct Measured {
    buffer: Vec<u8>,
    /// Empty unless it fits the strategies and passes.
    features: HashSet<Feature>,
    time: Duration,
}

/// What a feature counts as in each round of the cover, from the most important round on.
const ROUNDS: [fn(Feature) -> Option<u64>; 3] = [
    // Each edge and each event.
    |feature| {
        let edge = features::of_same_edge(feature.into()).map(|edge| edge.start);
        (!features::is_compare(feature)).then_some(edge.unwrap_or(feature.into()))
    },
    // Each edge with each rough count of how often it ran.
    |feature| (!features::is_compare(feature)).then_some(feature.into()),
    |feature| Some(feature.into()),
];

/// Does [`Task::Keep`] or [`Task::Prune`], and gives a summary if the database has changed.
pub(crate) fn run(
    property: &Property,
    config: &Config,
    executor: &mut SharingExecutor<'_>,
) -> Result<String, Halt> {
    let (state, prunes) = (executor.state, executor.state.task() == Task::Prune);
    let mut evaluator = Evaluator::new(property, executor, 0)?;
    evaluator.warm_up()?;
    if prunes {
        evaluator.load()?;
    }
    let Some(file) = config.database.as_ref().filter(|_| state.get(Field::UsesPrivate) == 0) else {
        return Ok(String::new());
    };
    let store = Store::new(file, property.identity.key());
    let mut old = Vec::new();
    for buffer in store.kept() {
        // Code that iterates over a `HashMap` takes other edges in each run. An old input counts for
        // all that it ever reaches, and a new one for what it always does.
        let mut input = measure(&mut evaluator, buffer)?;
        input.features.extend(measure(&mut evaluator, input.buffer.clone())?.features);
        old.push(input);
    }
    let new = if prunes { Vec::new() } else { measure_corpus(&mut evaluator, &old)? };
    let chosen = if prunes { cover(&[], &old).concat() } else { extend(&old, &new) };
    let inputs: Vec<_> = chosen.iter().map(|input| input.buffer.clone()).collect();
    let is_same = inputs.len() == old.len() && (prunes || new_count(&inputs, &old) == 0);
    if is_same || !store.set_kept(&inputs) {
        return Ok(String::new());
    }
    let kept = counted(inputs.len() as u64, "input");
    Ok(if prunes { kept } else { format!("{kept} ({} new)", new_count(&inputs, &old)) })
}

fn new_count(inputs: &[Vec<u8>], old: &[Measured]) -> usize {
    let old: HashSet<_> = old.iter().map(|input| &input.buffer).collect();
    inputs.iter().filter(|input| !old.contains(input)).count()
}

fn measure(evaluator: &mut Evaluator<'_, '_>, bytes: Vec<u8>) -> Result<Measured, Halt> {
    let mut features = HashSet::new();
    if let Ok(buffer) = Buffer::from_bytes(&bytes) {
        evaluator.pace.tick();
        let (outcome, _, fits) = evaluator.replay(&buffer)?;
        if fits && outcome.verdict == Verdict::Passed {
            features.extend(&evaluator.features);
        }
    }
    Ok(Measured { buffer: bytes, features, time: evaluator.time })
}

/// The generated inputs of the corpus that reach something which `old` does not, smallest first.
fn measure_corpus(
    evaluator: &mut Evaluator<'_, '_>,
    old: &[Measured],
) -> Result<Vec<Measured>, Halt> {
    let known: HashSet<_> = old.iter().map(|input| &input.buffer).collect();
    let reached: HashSet<_> = old.iter().flat_map(|input| &input.features).copied().collect();
    let mut buffers: Vec<_> = (evaluator.file.examples().values())
        .filter(|entry| entry.provenance.is_generated && entry.buffer.len() <= LARGEST)
        .filter(|entry| !known.contains(&entry.buffer))
        .map(|entry| (entry.buffer.len(), entry.buffer.clone()))
        .collect();
    buffers.sort();
    let (mut new, until) = (Vec::new(), evaluator.pace.now + TIME);
    let mut times: Vec<_> = old.iter().map(|input| input.time).collect();
    for (_, buffer) in buffers {
        if evaluator.pace.now > until {
            break;
        }
        let mut input = measure(evaluator, buffer)?;
        for _ in 0..2 {
            if !input.features.is_subset(&reached) {
                let again = measure(evaluator, input.buffer.clone())?;
                input.features.retain(|feature| again.features.contains(feature));
                input.time = input.time.min(again.time);
            }
        }
        times.push(input.time);
        new.extend((!input.features.is_subset(&reached)).then_some(input));
    }
    times.sort();
    let slow = times.get(times.len() / 2).map_or(SLOW.0, |median| SLOW.0.max(*median * SLOW.1));
    new.retain(|input| input.time < slow);
    Ok(new)
}

/// For each round, the `candidates` that add to `base` and to the candidates taken before them.
fn cover<'a>(base: &[Measured], candidates: &'a [Measured]) -> [Vec<&'a Measured>; 3] {
    let mut taken: Vec<&Measured> = Vec::new();
    ROUNDS.map(|round| {
        let (mut reached, start) =
            (reach(base.iter().chain(taken.iter().copied()), round), taken.len());
        for candidate in candidates {
            let before = reached.len();
            reached.extend(candidate.features.iter().copied().filter_map(round));
            taken.extend((reached.len() > before).then_some(candidate));
        }
        taken[start..].to_vec()
    })
}

fn reach<'a>(
    inputs: impl Iterator<Item = &'a Measured>,
    round: fn(Feature) -> Option<u64>,
) -> HashSet<u64> {
    inputs.flat_map(|input| &input.features).copied().filter_map(round).collect()
}

/// The inputs to keep from now on, which are `old` itself unless more edges are reached, or reached
/// more often.
///
/// An old input may reach code that this build does not see. So it makes room only for a new edge,
/// unless it no longer fits or passes.
fn extend<'a>(old: &'a [Measured], new: &'a [Measured]) -> Vec<&'a Measured> {
    let [edges, counts, compares] = cover(old, new);
    let (usable, unusable): (Vec<_>, Vec<_>) = old.iter().partition(|old| !old.features.is_empty());
    let (mut chosen, mut bytes) = (Vec::new(), 0);
    for input in [edges, usable, counts, compares, unusable].concat() {
        if chosen.len() < MOST_INPUTS && bytes + kept_size(&input.buffer) <= KEPT_BYTES {
            bytes += kept_size(&input.buffer);
            chosen.push(input);
        }
    }
    let worth = |inputs: &[&Measured]| {
        [ROUNDS[0], ROUNDS[1]].map(|round| reach(inputs.iter().copied(), round).len())
    };
    let old: Vec<_> = old.iter().collect();
    if worth(&chosen) > worth(&old) { chosen } else { old }
}
