//! Looks for the simplest example that fails in the same way.
//!
//! A pass edits the best example's tokens and offers the result to the `Shrinker`, which runs the
//! test only on what is new and simpler. Each pass's file says which properties need it.

mod arithmetic;
mod branches;
mod chars;
mod delete;
mod draft;
mod example;
mod flat;
mod floats;
mod gather;
mod indices;
mod integers;
mod join;
mod lengths;
mod pairs;
mod patterns;
mod search;
mod shrinker;
mod simplest;
mod sort;
mod subject;
mod together;
mod trees;
mod values;

use shrinker::Shrinker;
pub use subject::{Candidate, Subject, Trial, Tried};

use crate::choice::Record;

type Pass = fn(&mut Shrinker<'_>);

/// Run once, while most of the example is still noise.
const OPENING: &[Pass] = &[
    simplest::reset_all,
    trees::hoist,
    delete::hastily,
    lengths::lower_with_contents,
    join::join,
    simplest::rename,
    simplest::reset_blocks,
];

/// Run until none gains. A later tier is costlier, and runs only when the earlier ones are done.
const TIERS: &[&[Pass]] = &[
    &[
        trees::hoist,
        delete::carefully,
        lengths::lower_with_contents,
        indices::delete_and_renumber,
        simplest::empty_spans,
        branches::switch,
        join::join,
        gather::merge,
        flat::delete_windows,
    ],
    &[
        simplest::rename,
        simplest::reset_blocks,
        gather::pour,
        sort::sort,
        join::hand_over,
        together::equal,
        together::close,
        values::lower_each,
    ],
    &[
        gather::delete_and_raise,
        pairs::keep_sums,
        pairs::keep_differences,
        delete::together,
        trees::graft,
    ],
    &[pairs::trade, sort::rearrange, values::lower_each_thoroughly, together::equal_thoroughly],
];

/// The simplest failing example that can be reached from `start`, which fails.
pub fn shrink(start: Record, subject: &mut dyn Subject) -> Record {
    let mut s = Shrinker::new(start, subject);
    for pass in OPENING {
        if s.begin_pass() {
            pass(&mut s);
        }
    }
    let mut tier = 0;
    while let Some(passes) = TIERS.get(tier) {
        let gains = s.gains;
        for pass in *passes {
            if s.begin_pass() && (tier < 2 || s.gains == gains) {
                pass(&mut s);
            }
        }
        tier = if s.gains == gains || tier == 0 { tier + 1 } else { 0 };
    }
    s.into_best()
}
