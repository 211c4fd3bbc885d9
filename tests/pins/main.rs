//! A buffer pin gives the values that it gave, whatever is edited, or else it is an error. And a
//! failure is easy to debug.
#![allow(unnameable_test_items, reason = "the tests call properties that must fail")]

mod debugging;
mod generated;
mod golden;
mod model;
mod refactors;
#[path = "../support/subjects.rs"]
mod subjects_guard;
#[allow(unused)]
#[path = "../engine/support.rs"]
mod support;
mod unstable;

use std::cell::Cell;

thread_local! {
    /// The buffer that the edited properties are pinned with.
    static PIN: Cell<&'static str> = const { Cell::new("") };
}

const DRIFT: &str = "Invalid setting: the buffer no longer fits the strategies of this test";

/// Sets [`PIN`] to the buffer on the line of `report` that has `label`. That may be a `Replay it:`
/// line, which has a buffer even where the values have literals.
fn pin_from(report: &str, label: &str) {
    let line = report.lines().find(|line| line.starts_with(label)).expect(report);
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let rest = line.split_once("HYPO_REPLAY=").or(line.split_once('"')).expect(report).1;
    let text = rest.trim_start_matches('\'').split(|c| !is_base64(c)).next().unwrap();
    PIN.set(text.to_owned().leak());
}
