//! What a body, and the threads that it starts, can say about an example.

use std::fmt::Display;
use std::panic::Location;
use std::sync::OnceLock;

use super::context::{State, listening, remark};
use super::faults::FaultTrace;
use super::rules::{Milestone, RuleCount};
use super::stop::{Rejector, Site, SourceLocation, Stop, invalid, warn_once};
use crate::os::threads::Thread;
use crate::util::libtest;

/// What an example said.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    /// From `note!`, when the example is shown.
    pub(crate) notes: Vec<String>,
    /// From `event`, when events are wanted.
    pub(crate) events: Vec<String>,
    /// From `target`: the best score for each label.
    pub(crate) scores: Vec<(String, f64)>,
    /// From `cover`, one for each label.
    pub(crate) covers: Vec<Cover>,
    /// From a state machine: one for each rule that may run.
    pub(crate) rules: Vec<RuleCount>,
    /// From a state machine too.
    pub(crate) milestones: Vec<Milestone>,
    /// From the panic hook, in order. An outcome has only those that a passing example absorbed.
    pub(crate) panics: Vec<Panic>,
    /// Whether a concurrent test's calls overlapped on free threads, or a durable test changed a file.
    pub(crate) was_exercised: Option<bool>,
    /// From its `Faults` values, if it has any.
    pub(crate) faults: Option<Box<FaultTrace>>,
    /// Whether its verdict rests on time or on stray threads, so that another test may be the cause.
    pub(crate) needs_solitude: bool,
    /// Whether it has left threads behind that cannot be ended, so that its process is to be replaced.
    pub(crate) spoils_process: bool,
    /// From a durable test with default settings: whether it has used up its processor time.
    pub(crate) is_out_of_time: bool,
}

crate::util::wire::wire_struct! {
    Remarks { notes, events, scores, covers, rules, milestones, panics, was_exercised, faults, needs_solitude, spoils_process, is_out_of_time }
}

impl Remarks {
    /// Whether generation has nothing to learn from them.
    pub(crate) fn are_silent(&self) -> bool {
        self.scores.is_empty()
            && self.covers.is_empty()
            && self.was_exercised.is_none()
            && self.faults.is_none()
    }
}

/// A share of examples that must meet a condition, and whether this one did.
#[derive(Clone, Debug)]
pub(crate) struct Cover {
    pub(crate) label: String,
    pub(crate) percent: f64,
    pub(crate) location: SourceLocation,
    pub(crate) is_met: bool,
}

/// One panic during an example.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Panic {
    /// Unknown if hypo's panic hook did not see it.
    pub(crate) location: Option<SourceLocation>,
    pub(crate) message: String,
    /// In the run that is reported, if the environment asks for it.
    pub(crate) backtrace: Option<String>,
    pub(crate) thread: PanicThread,
    /// Its thread, if that is not known to work for the example.
    pub(crate) stray: Option<Stray>,
}

impl Panic {
    /// Its stray thread, where the system tells of threads.
    pub(crate) fn stray_thread(&self) -> Option<Thread> {
        Some(Thread { process: None, id: self.stray.as_ref()?.id? })
    }
}

/// A thread that hypo did not start, and that is not a body's own.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stray {
    /// Empty if it has none.
    pub(crate) name: String,
    pub(crate) id: Option<u32>,
}

/// The thread on which a [`Panic`] began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PanicThread {
    /// The one that runs the body.
    Own,
    /// Another that works for the example.
    Other,
    /// One that may be working for any test.
    Unknown,
}

/// Discards the current example unless `condition` holds.
///
/// It unwinds out of the body, so a `Mutex` that is locked at that moment is poisoned. When it rejects
/// many examples, generation builds on the valid ones. If that does not help, a health check fails.
#[track_caller]
#[inline]
pub fn assume(condition: bool) {
    if !condition {
        assert!(remark(|_| {}), "`assume` failed while no example of a property was running");
        Stop::Rejected(Rejector::Assume, Location::caller()).raise();
    }
}

/// Counts `label` in the statistics and observations of the current example.
pub fn event(label: impl Display) {
    if listening().is_some_and(|listening| listening.events) {
        let label = label.to_string();
        remark(|example| {
            if !example.remarks.events.contains(&label) {
                example.remarks.events.push(label);
            }
        });
    }
}

/// Fails the test unless at least `percent` of its generated examples meet `condition`.
///
/// This keeps a property from passing without reaching its point. An example that does not get as
/// far as this call counts as a miss. One that meets the condition also counts `label` as an
/// [`event`]. When the share is in doubt, hypo runs up to 100,000 more examples.
#[track_caller]
pub fn cover(percent: f64, condition: bool, label: impl Display) {
    let site = Location::caller();
    if !(0.0..=100.0).contains(&percent) {
        invalid(site, format_args!("`cover` was given {percent}%; give it a number from 0 to 100"));
    }
    let label = label.to_string();
    if condition {
        event(&label);
    }
    count(site, "cover", |example| {
        match example.remarks.covers.iter_mut().find(|known| known.label == label) {
            Some(known) => {
                (known.percent, known.is_met) =
                    (known.percent.max(percent), known.is_met || condition)
            }
            None => example.remarks.covers.push(Cover {
                label,
                percent,
                location: site.into(),
                is_met: condition,
            }),
        }
    });
}

/// Steers generation toward examples with a higher `score`, which must not be NaN.
///
/// Those examples come on top of the random ones, so up to twice `max_examples` run.
#[track_caller]
pub fn target(score: f64) {
    target_labelled("", score);
}

/// As [`target`], for one of several scores that are raised separately.
#[track_caller]
pub fn target_labelled(label: impl AsRef<str>, score: f64) {
    if score.is_nan() {
        invalid(Location::caller(), "the score given to `target` is NaN; give it a number");
    }
    let label = label.as_ref();
    count(Location::caller(), "target", |example| {
        match example.remarks.scores.iter_mut().find(|(known, _)| known == label) {
            Some((_, best)) => *best = best.max(score),
            None => example.remarks.scores.push((label.to_owned(), score)),
        }
    });
}

/// As [`remark`], for a call of `function` on which a verdict may rest.
fn count(site: Site, function: &str, add: impl FnOnce(&mut State)) {
    // A plain test may well share a function with a property.
    if !remark(add) && !std::thread::current().name().is_some_and(libtest::is_path) {
        warn_once(
            site,
            format_args!(
                "`{function}` was called on a thread while no example was running, so it counts for none"
            ),
        );
    }
}

/// Whether a note would be shown, so that `note!` formats nothing otherwise.
pub fn noting() -> bool {
    listening().is_some_and(|listening| listening.notes)
}

/// Adds a line to the report of the current example.
pub fn note(text: String) {
    if noting() {
        if let Some(relay) = NOTE_RELAY.get() {
            relay(&text);
        }
        remark(|example| example.remarks.notes.push(text));
    }
}

/// As [`note`], unless the example has that note already.
pub fn note_once(text: String) {
    let mut is_new = false;
    remark(|example| is_new = !example.remarks.notes.contains(&text));
    if is_new {
        note(text);
    }
}

static NOTE_RELAY: OnceLock<fn(&str)> = OnceLock::new();

/// Passes each note to `relay` as it is made, in case the example ends the process.
pub(crate) fn relay_notes(relay: fn(&str)) {
    NOTE_RELAY.get_or_init(|| relay);
}
