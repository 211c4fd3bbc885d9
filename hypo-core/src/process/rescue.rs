//! What a supervisor tells a rescue of the properties that were running, and what it hears back.

use std::io::{self, BufReader, Write};
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Duration;

use super::isolate::SavedInput;
use super::role::{RESCUE, Role};
use crate::choice::Token;
use crate::config::settings::Phase;
use crate::exec::Input;
use crate::os::{Channel, Child, Group, Termination};
use crate::util::libtest;
use crate::util::wire::{Wire, wire_enum, wire_struct};

/// Which property a slot or a case is of.
pub(crate) struct PropertyId {
    /// The filters that pick its test. The first is the property's path.
    pub(crate) names: Vec<String>,
    /// The start of the run that its observations are of.
    pub(crate) run_start: Option<Duration>,
}

/// Where a property stood when its process ended.
pub(crate) struct Case {
    pub(crate) subject: PropertyId,
    pub(crate) termination: Termination,
    /// Whether that was a `SIGTERM` from outside, as at a test runner's time limit.
    pub(crate) was_told_to_end: bool,
    /// Whether no other test can have ended the process. After `SIGTERM`, whether `input` was stuck.
    pub(crate) is_certain: bool,
    /// Roughly how long `input` had run.
    pub(crate) age: Duration,
    pub(crate) seed: u64,
    pub(crate) phase: Phase,
    /// The valid examples generated before `input`.
    pub(crate) valid: u64,
    /// The time of the slowest example that ended.
    pub(crate) slowest: Duration,
    pub(crate) findings: Vec<EarlierFailure>,
    /// The input that was running, or had run last.
    pub(crate) input: Option<SavedInput>,
    /// How many examples after `input` a worker had been given. It may have been at any of them.
    pub(crate) burst: u64,
}

impl Case {
    /// Its input, or the simplest one if the process ended just as that was being kept.
    pub(crate) fn input(&self) -> Input<'_> {
        self.input.as_ref().map_or(Input::replay(&[]), SavedInput::input)
    }

    /// How many valid examples had been generated, with that of the input.
    pub(crate) fn found_after(&self) -> u64 {
        self.valid + u64::from(self.phase == Phase::Generate)
    }
}

/// A failure that had been found.
pub(crate) struct EarlierFailure {
    pub(crate) tokens: Vec<Token>,
    pub(crate) phase: Phase,
    pub(crate) found_after: u64,
}

wire_struct! {
    PropertyId { names, run_start }
    Case {
        subject, termination, was_told_to_end, is_certain, age, seed, phase, valid, slowest,
        findings, input, burst
    }
    EarlierFailure { tokens, phase, found_after }
}
wire_enum! {
    Phase { 0 Explicit, 1 Reuse, 2 Generate, 3 Target, 4 Shrink, 5 Explain }
    Termination { 0 Overflow, 1 Signal(number), 2 Exit(status), 3 Hang }
}

/// In a supervisor: starts a rescue for `cases`.
#[allow(clippy::ptr_arg, reason = "only a vector can be sent")]
pub(super) fn start(cases: &Vec<Case>) -> io::Result<(Child, Channel)> {
    let names: Vec<_> = cases.iter().flat_map(|case| case.subject.names.clone()).collect();
    let mut command = libtest::command(&names, RESCUE)?;
    // A second "running 1 test" would confuse people and programs alike.
    command.stdout(Stdio::null());
    let (child, mut channel) = Child::connect(Group::Shared, command)?;
    let mut bytes = Vec::new();
    cases.put(&mut bytes)?;
    // A rescue that reaches no property reads none of them, and its silence says so.
    let _ = channel.writer.write_all(&bytes);
    Ok((child, channel))
}

/// In a supervisor: what a rescue that has ended gave to [`settle`], once for each case.
pub(super) fn statuses(channel: Channel) -> Vec<Option<i32>> {
    let mut reader = BufReader::new(channel.reader);
    std::iter::from_fn(|| Wire::get(&mut reader).ok()).collect()
}

/// The case of the property at `path`, if this process is a rescue and has one.
pub(crate) fn case(path: &str) -> Option<&'static Case> {
    static CASES: OnceLock<Option<Vec<Case>>> = OnceLock::new();
    let read = || {
        (Role::current() == Role::Rescue).then_some(())?;
        Wire::get(&mut BufReader::new(&super::parent().as_ref()?.reader)).ok()
    };
    CASES.get_or_init(read).iter().flatten().find(|case| case.subject.names[0] == path)
}

/// A case has been looked into. If its property ended the process, that is to exit with `status`.
pub(crate) fn settle(status: Option<i32>) {
    if let Some(channel) = super::parent().as_mut() {
        // Only a supervisor that has died cannot be told.
        let _ = status.put(&mut channel.writer);
    }
}
