//! Coverage features: an edge that ran a number of times, a comparison that came out equal, or the
//! label of an `event`.

use super::CorpusFile;
use super::coverage::{Comparisons, Counters, Site};
use crate::util::rng::mix;

/// An index into the table of all features.
pub(super) type Feature = u32;

/// Events share this many features, so that labels made from values cannot swell the corpus.
const EVENTS: u32 = 1 << 10;
const COMPARES: u32 = 1 << 18;
const FIRST_EDGE: u32 = EVENTS + COMPARES;

/// An edge has a feature for each of these ranges of counts: 1, 2, 3, 4-7, 8-15, 16-31, 32-127, more.
const RANGES: u32 = 8;

/// How many features there are.
pub(super) fn count(counters: &Counters) -> usize {
    FIRST_EDGE as usize + counters.len() * RANGES as usize
}

/// The features of the edge that `feature` belongs to, if any.
pub(super) fn of_same_edge(feature: u64) -> Option<std::ops::Range<u64>> {
    let first = Feature::try_from(feature).ok().filter(|&own| own >= FIRST_EDGE)? / RANGES * RANGES;
    Some(first.into()..(first + RANGES).into())
}

/// Whether `feature` is about a comparison, and so is seen only in a traced run.
pub(super) fn is_compare(feature: Feature) -> bool {
    (EVENTS..FIRST_EDGE).contains(&feature)
}

/// A hash of how many edges ran how often. Unlike the features themselves, it stays the same when
/// code that the example does not run is changed.
pub(super) fn behaviour(features: &[Feature], is_valid: bool) -> u32 {
    let edges = features.iter().filter(|&&feature| feature >= FIRST_EDGE);
    let ranges = edges.map(|feature| mix((feature % RANGES).into()) as u32);
    ranges.fold(1 + u32::from(is_valid), u32::wrapping_add)
}

/// The feature that the first `streak` comparisons of a site are equal, or for 0 that any one is.
pub(super) fn equality(site: Site, streak: u8) -> Feature {
    EVENTS + mix(u64::from(site) << 8 | u64::from(streak)) as u32 % COMPARES
}

pub(super) fn add_edges(counters: &mut Counters, features: &mut Vec<Feature>) {
    const RANGE_OF: [u8; 256] = {
        let (mut table, mut count) = ([7; 256], 1_usize);
        while count < 128 {
            table[count] = match count {
                1..=3 => count as u8 - 1,
                4..=31 => count.ilog2() as u8 + 1,
                _ => 6,
            };
            count += 1;
        }
        table
    };
    counters.drain(|edge, count| {
        features.push(FIRST_EDGE + edge as u32 * RANGES + u32::from(RANGE_OF[usize::from(count)]));
    });
}

/// An optimiser joins conditions, so a comparison may come out equal and yet run no new edge.
pub(super) fn add_compares(trace: &Comparisons, features: &mut Vec<Feature>) {
    for &site in &trace.sites {
        let counts = trace.counts(site);
        if counts.any_equal {
            features.extend((0..=counts.streak).map(|streak| equality(site, streak)));
        }
    }
}

pub(super) fn add_events(events: &[String], features: &mut Vec<Feature>) {
    features
        .extend(events.iter().map(|label| mix(CorpusFile::name(label.as_bytes())) as u32 % EVENTS));
}
