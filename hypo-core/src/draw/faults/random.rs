//! The plans of random examples. Unlike their stored form, these chances may change freely.
//!
//! A random plan cannot know which points the body will reach, so its faults are scattered. Each kind is
//! left out of some plans (swarm testing), so that a harsh kind does not always end the run before the
//! mild ones matter.

use super::plan::Action::{self, *};
use super::plan::{Fault, Target};
use crate::draw::data::Data;
use crate::draw::unrecorded;

/// For each entry that a plan may have: the actions of which it takes one, its chance in 16, and the
/// values of its `one_in`. Where two entries hit a point, the first one counts.
const ENTRIES: [(&[Action], usize, &[u32]); 8] = [
    (&[Panic], 14, &[1, 2, 4, 8, 16]),
    // Each of these ends the use of a stream, so a second would only hide the first.
    (&[End, End, Error, Error, LastingError], 13, &[1, 2, 3, 4, 8, 16, 64]),
    (&[Fail], 12, &[2, 2, 4, 16]),
    (&[Cancel], 13, &[2, 3, 4, 8]),
    (&[Interrupted], 11, &[2, 2, 3, 8]),
    (&[Pending], 12, &[2, 2, 3, 8]),
    (&[Short], 6, &[2, 3, 8]),
    (&[Short], 13, &[1, 1, 1, 2]),
];

/// The longest short transfers of a plan.
const LONGEST: [usize; 8] = [1, 1, 1, 3, 3, 8, 16, 256];

/// The first examples of a run have small arguments, and so few points. They get every mild kind, as
/// densely as it comes.
const DENSE_EXAMPLES: u64 = 8;

pub(super) fn plan(data: &mut Data) -> Vec<Fault> {
    let is_early = data.sampler.plan.up_to(0).index < DENSE_EXAMPLES;
    let mut below = |count: usize| (unrecorded(data) >> 32) as usize % count;
    let mut plan = Vec::new();
    if !is_early && below(16) == 0 {
        return plan;
    }
    for (actions, chance, rarities) in ENTRIES {
        let action = actions[below(actions.len())];
        let is_dense = is_early && !action.is_failure();
        if is_dense || below(16) < chance {
            let one_in = rarities[if is_dense { 0 } else { below(rarities.len()) }];
            let seed = if one_in == 1 { 0 } else { below(1_000) as u32 };
            let is_long = action == Short && !is_dense;
            let longest = if is_long { LONGEST[below(LONGEST.len())] } else { 1 };
            let bytes = 1 + below(longest) as u32;
            plan.push(Fault { action, bytes, target: Target::Scattered { one_in, seed } });
        }
    }
    plan
}
