//! Limits how deeply a recursive type nests.

use crate::draw::data::Data;
use crate::draw::stop::{Rejector, Site, Stop};
use crate::sample::Growth;

/// Draws `value`, where at most `most` values of this `label` may nest. `value` is told whether it
/// is at the deepest level allowed. Going deeper rejects the example, and blames `site`.
pub fn limit_depth<T>(
    data: &mut Data,
    (label, most, site): (&'static str, usize, Site),
    value: impl FnOnce(&mut Data, bool) -> T,
) -> T {
    let open = &mut data.nesting.limited;
    let outer = open.len();
    let depth = 1 + open.iter().rfind(|(other, _)| *other == label).map_or(0, |&(_, depth)| depth);
    if depth > most {
        Stop::Rejected(Rejector::Filter, site).raise();
    }
    open.push((label, depth));
    let value = value(data, depth == most);
    data.nesting.limited.truncate(outer);
    value
}

/// Draws `value`. If `is_ending`, random draws end its recursion as soon as they can.
pub fn ending<T>(data: &mut Data, is_ending: bool, value: impl FnOnce(&mut Data) -> T) -> T {
    let outer = data.sampler.growth;
    if is_ending {
        data.sampler.growth = Growth::Ending;
    }
    let value = value(data);
    data.sampler.growth = outer;
    value
}
