//! Moves faults that once made an example fail to where their points may be now.
//!
//! Points move when the arguments shrink, and when the tested code changes. A point is most likely
//! as far from the start as it was, or as far from the end.

use super::explorer::{Explorer, aimed_at, bites};
use super::runs::Runs;
use crate::draw::faults::{Action, Address, Aimed, Operation, Point};

/// How far a fault is moved at most, in points or in bytes.
const REACH: i64 = 1_000;

/// Only this many faults are placed one after another, since each takes a run.
const MAX_CHAIN: usize = 4;

/// Tries `faults` at other points, nearest first. `old` are the points of the example that they
/// made fail, in a run with no faults, if those are known.
pub(super) fn move_faults(
    explorer: &mut Explorer,
    runs: &mut Runs<'_, '_>,
    faults: &[Aimed],
    old: Option<&[Point]>,
) {
    let Some(mut first) = faults.first().cloned() else { return };
    let (action, bytes) = (first.fault.action, first.fault.bytes);
    let Some(address) = first.address().cloned() else { return };
    explorer.is_new(faults);
    let alike = |points: &[Point]| {
        let is_alike = |point: &&Point| point.address.operation == address.operation;
        Vec::from_iter(points.iter().filter(is_alike).cloned())
    };
    let points = alike(&explorer.points);
    let old = old.map_or_else(|| points.clone(), alike);
    let total = |points: &[Point]| points.iter().map(|point| i64::from(point.bytes)).sum::<i64>();
    let index = old.iter().position(|point| point.address == address).unwrap_or(old.len());
    let offset = total(&old[..index]) + i64::from(bytes);
    let indices = [0, points.len() as i64 - old.len() as i64].map(|moved| index as i64 + moved);
    let offsets = [0, total(&points) - total(&old)].map(|moved| offset + moved);
    let furthest = (points.len().max(old.len()) as i64).max(total(&points).max(offset));
    for distance in 0..=furthest.min(REACH) {
        for (anchor, sign) in [(1, -1), (0, -1), (1, 1), (0, 1)] {
            let by_offset = (action == Action::Short).then_some(offsets[anchor] + sign * distance);
            let by_index = points.get((indices[anchor] + sign * distance) as usize);
            let places = [by_offset.and_then(|at| inside(&points, at)), by_index.zip(Some(bytes))];
            for (point, bytes) in places.into_iter().flatten().filter(|it| bites(it.0, action)) {
                let bytes = bytes.min(point.bytes.saturating_sub(1)).max(1);
                follow(explorer, runs, faults, aimed_at(point, action, bytes));
            }
        }
        if distance == 1 {
            move_later_ones(explorer, runs, faults);
        }
        if runs.is_done() {
            return;
        }
    }
}

/// The transfer inside which the byte `offset` lies, and how many of its bytes come before that.
fn inside(points: &[Point], mut offset: i64) -> Option<(&Point, u32)> {
    let point = points.iter().find(|point| {
        offset -= i64::from(point.bytes);
        offset < 0
    })?;
    let before = offset + i64::from(point.bytes);
    (before > 0).then_some((point, before as u32))
}

/// Whether one counter numbers the sources of both operations.
fn shares_sources(one: Operation, other: Operation) -> bool {
    let is_of_future = |operation| matches!(operation, Operation::Poll | Operation::Wait);
    one == other || is_of_future(one) && is_of_future(other)
}

/// Moves `faults` as the point `from` moves by so many `sources` and `operations`.
pub(super) fn shift(faults: &mut [Aimed], from: &Address, sources: i32, operations: i32) {
    for address in faults.iter_mut().filter_map(Aimed::address) {
        if (address.operation, address.source, &address.label)
            == (from.operation, from.source, &from.label)
        {
            address.nth = address.nth.saturating_add_signed(operations);
        }
        if shares_sources(address.operation, from.operation) && address.source >= from.source {
            address.source = address.source.saturating_add_signed(sources);
        }
    }
}

fn run_if_new(explorer: &mut Explorer, runs: &mut Runs<'_, '_>, faults: &[Aimed]) {
    if !runs.is_done() && explorer.is_new(faults) {
        explorer.run(runs, faults, 0);
    }
}

/// Tries `first` in the place of the first fault: with the others moved as far as it, and with each
/// of them at the next point that allows it.
fn follow(explorer: &mut Explorer, runs: &mut Runs<'_, '_>, faults: &[Aimed], mut first: Aimed) {
    let mut moved = faults.to_vec();
    if let (Some(from), Some(to)) = (moved[0].address().cloned(), first.address()) {
        let difference = |from: u32, to: u32| to.wrapping_sub(from) as i32;
        shift(&mut moved, &from, difference(from.source, to.source), difference(from.nth, to.nth));
    }
    moved[0] = first;
    run_if_new(explorer, runs, &moved);
    if faults.len() == 1 || faults.len() > MAX_CHAIN || !explorer.is_new(&moved[..1]) {
        return;
    }
    for placed in 1..moved.len() {
        let Some(trace) = explorer.run(runs, &moved[..placed], 0) else { return };
        let (action, bytes) = (moved[placed].fault.action, moved[placed].fault.bytes);
        let operation = moved[placed].address().map(|address| address.operation);
        let allows =
            |point: &&Point| Some(point.address.operation) == operation && bites(point, action);
        let mut later = trace.points.iter().skip(trace.happened[placed - 1].point + 1);
        let Some(point) = later.find(allows) else { return };
        moved[placed] = aimed_at(point, action, bytes);
    }
    run_if_new(explorer, runs, &moved);
}

/// Tries the faults with a few more or fewer points between two of them.
fn move_later_ones(explorer: &mut Explorer, runs: &mut Runs<'_, '_>, faults: &[Aimed]) {
    for (sources, operations) in [(0, -1), (-1, 0), (0, 1), (1, 0), (0, -2), (0, 2)] {
        for from in 1..faults.len().min(MAX_CHAIN) {
            let mut moved = faults.to_vec();
            if let Some(address) = moved[from].address().cloned() {
                shift(&mut moved[from..], &address, sources, operations);
                run_if_new(explorer, runs, &moved);
            }
        }
    }
}
