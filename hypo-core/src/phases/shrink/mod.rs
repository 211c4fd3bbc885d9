//! Shrinking: looks for the simplest example that fails in the same way. "Simpler" is the shortlex
//! order on choices: fewer choices first, then lower ranks from the left.
//!
//! A *pass* edits the tokens of the best example so far, and offers each result, a *candidate*, to
//! the `Shrinker`, which runs the test only on candidates that are new and simpler. A *gain* is a
//! candidate that became the best example. Each pass says which properties need it, and has a test
//! of its own: in `tests.rs`, or beside the tests of bridges or of machines.

mod arithmetic;
mod binders;
mod branches;
mod chars;
mod copies;
mod delete;
mod floats;
mod foreign;
mod groups;
mod indices;
mod integers;
mod lengths;
mod lists;
mod lookahead;
mod members;
mod order;
mod pairs;
mod patterns;
mod rename;
mod reset;
mod restart;
mod search;
mod shrinker;
mod sort;
mod subject;
mod totals;
mod trees;
mod unmarked;
mod values;

use order::PassOrder;
use shrinker::{ShrinkState, Shrinker};
pub(crate) use subject::{Candidate, Replayed, Subject, Tried};

use crate::choice::Record;

type Pass = fn(&mut Shrinker<'_>);

/// The passes that run once at the start, while most of the example is still irrelevant.
const OPENING: &[Pass] = &[
    reset::all_values,
    lists::merge,
    delete::blocks,
    indices::delete_and_renumber,
    lengths::lower_with_contents,
    rename::large_values,
    trees::replace_by_child,
    reset::most_values,
    totals::move_to_last,
    native_copies_as_one,
];

/// The passes of [`prune`].
const PRUNING: &[Pass] =
    &[trees::replace_by_child, delete::blocks, reset::each_value, delete::each_element];

/// The few passes that [`restart_nearby`] can afford for each failing example that it finds.
const RESTARTING: &[Pass] = &[trees::replace_by_child, binders::remove, delete::each_element];

/// The passes that run until none of them gains. A later tier is costlier, and runs only when the
/// earlier tiers have nothing more to gain.
const TIERS: &[&[Pass]] = &[
    &[
        trees::replace_by_child,
        delete::each_element,
        lengths::lower_with_contents,
        indices::delete_and_renumber,
        copies::delete_in_step,
        branches::switch,
        lists::merge,
        totals::delete_and_add,
        foreign::delete_numbers,
    ],
    &[
        rename::large_values,
        reset::most_values,
        totals::move_to_last,
        sort::siblings,
        lists::move_to_next,
        groups::lower,
        values::lower_each,
        foreign::simplify,
    ],
    &[
        binders::remove,
        members::merge,
        totals::delete_and_raise,
        pairs::move_amount,
        rename::small_values,
        pairs::keep_sum_or_difference,
        copies_as_one,
        delete::pairs_and_runs,
        trees::rearrange,
    ],
    &[pairs::keep_other_relations, branches::switch_and_refill, groups::lower_thoroughly],
    &[restart_nearby],
];

/// The simplest failing example that can be reached from `start`, which fails.
pub(crate) fn shrink(start: Record, subject: &mut dyn Subject) -> Record {
    run_passes(start, subject, OPENING, TIERS)
}

/// A cheap form of [`shrink`], for failures such as hangs whose every run is slow. Each value is
/// deleted, reset to its simplest or left as it is, and never bisected.
pub(crate) fn prune(start: Record, subject: &mut dyn Subject) -> Record {
    run_passes(start, subject, PRUNING, &[])
}

/// Runs `opening` once, and then `tiers` until none gains.
fn run_passes(
    start: Record,
    subject: &mut dyn Subject,
    opening: &[Pass],
    tiers: &[&[Pass]],
) -> Record {
    let (mut state, mut order) = (ShrinkState::new(start), PassOrder::new(opening, tiers));
    while let Some(pass) = order.next(&mut state) {
        if subject.lookahead().is_some() && !state.is_large() {
            state = lookahead::run(pass, state, &order, subject);
        } else {
            let mut s = state.with(&mut *subject as &mut dyn Subject);
            pass(&mut s);
            state = s.with(());
        }
    }
    drop(order);
    state.into_best()
}

/// Shrinks equal compound values together. Needed by a string key that is written and then read,
/// and by `a == b` on lists.
///
/// This runs the passes recursively. A value that occurs twice is at most half of the example, so
/// the recursion is shallow.
fn copies_as_one(s: &mut Shrinker<'_>) {
    copies::as_one(s, |start, copies| _ = run_passes(start, copies, OPENING, &TIERS[..3]));
}

/// As [`copies_as_one`], unless the example has a value of proptest or quickcheck. Their steps cannot
/// be undone, so each copy must first have its turn alone.
fn native_copies_as_one(s: &mut Shrinker<'_>) {
    if s.best().record.foreign().is_empty() {
        copies_as_one(s);
    }
}

/// Shrinks failing mutations of the best example. Needed by a tree or a term that must meet a
/// precondition, such as being balanced or well typed.
fn restart_nearby(s: &mut Shrinker<'_>) {
    restart::from_mutations(s, |start, test| run_passes(start, test, RESTARTING, &[]));
}

#[cfg(test)]
mod tests;
