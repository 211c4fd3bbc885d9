//! Random values of a strategy, outside any test.

use super::apart;
use crate::draw::data::{Data, Input, Keep};
use crate::draw::stop::Stop;
use crate::sample::Plan;
use crate::util::rng::new_seed;

/// After this many rejections in a row, the strategy is taken to have no value.
const REJECTIONS: usize = 1_000;

/// Calls `value` until it has returned `count` times.
#[track_caller]
pub(super) fn draw(count: usize, value: &mut dyn FnMut(&mut Data)) {
    let mut plan = Plan { seed: new_seed(), index: 0 };
    let (mut made, mut rejected) = (0, 0);
    while made < count {
        plan.index += 1;
        let Err(stop) = apart::run(Input::random(plan), Keep::Verdict, value) else {
            (made, rejected) = (made + 1, 0);
            continue;
        };
        let (weight, reason) = match stop {
            Stop::Rejected(by, site) => (1, format!("was rejected by {by} at {site}")),
            // An example that is too large takes long to draw, so it counts as many rejections.
            Stop::TooLarge(limit) => (REJECTIONS / 10, format!("went past {limit}")),
            Stop::Invalid(error) => panic!("{error}"),
        };
        assert!(
            rejected < REJECTIONS,
            "Unsatisfiable: the strategy gives no value; the last try {reason}"
        );
        rejected += weight;
    }
}
