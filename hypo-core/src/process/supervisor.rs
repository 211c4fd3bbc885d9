//! The first process of a test binary. It times the examples of the second, and outlives them.
//!
//! The process that runs the tests therefore needs no signal handler and no thread of hypo's, and
//! even `_exit` and `SIGKILL` are seen.

use std::sync::LazyLock;
use std::time::Duration;

use super::rescue::{self, Case};
use super::role::Role;
use super::slot::{MEMORY, Slot};
use super::watchdog::{Running, SLOW_TICK, Stopwatch, watch};
use crate::config::settings::variables_turn_off_supervision;
use crate::os::split::{self, Side};
use crate::os::{self, Child, SharedMemory, Termination, binary, signals};
use crate::util::{libtest, terminal};

/// An example that is this close to its timeout when another reaches it is a hang too.
const GRACE: Duration = Duration::from_millis(250);

/// After `SIGTERM`, an example that has run for this long may be a hang.
const STUCK: Duration = Duration::from_millis(500);

/// After `SIGTERM`, the report may take this long. nextest and others wait ten seconds.
const LAST_WORDS: Duration = Duration::from_secs(8);

/// Whether the property called `name` in `module` is a reason to have a supervisor.
pub(super) fn is_wanted(module: &str, name: &str) -> bool {
    static IS_ALLOWED: LazyLock<bool> =
        LazyLock::new(|| !libtest::has_flag("--list") && !variables_turn_off_supervision());
    // A test may start its own binary for a plain test, in order to kill it or to learn its id. It
    // must get the very process that runs that test.
    static FILTERS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        if binary::is_own_child() && !split::has_begun() { libtest::filters() } else { Vec::new() }
    });
    let picks =
        |filter: &&str| filter.contains(name) || format!("{module}::{name}").contains(filter);
    *IS_ALLOWED && (FILTERS.is_empty() || FILTERS.iter().any(picks))
}

/// Returns only in the process that is to run the tests.
pub(super) fn split() {
    match split::split() {
        Some(Side::Supervisor(tests, memory)) => os::die(supervise(tests, memory)),
        Some(Side::Tests(memory)) => _ = MEMORY.set(memory),
        None => {}
    }
}

/// Waits for the tests, has what ended them reported, and tells how this process is to end.
fn supervise(tests: Child, memory: SharedMemory) -> Termination {
    signals::collect();
    if let Role::Tool(_) = Role::current() {
        os::end_with_parent();
    }
    let mut relay = Relay::default();
    let (termination, stopwatches) = watch(&tests, SLOW_TICK, &mut |stopwatches| {
        let running: Vec<_> = Slot::all(memory).map(Slot::running).collect();
        relay.pass_on(&tests, &running, stopwatches);
        running
    });
    relay.pass_on(&tests, &[], &[]);
    let is_told = relay.is_told_to_end && termination == Termination::SIGTERM;
    let cases = cases(memory, termination, is_told, &stopwatches);
    if cases.is_empty() {
        tests.release();
        return termination;
    }
    drop(tests);
    report(cases, termination, is_told)
}

/// Passes signals on to a child.
#[derive(Default)]
struct Relay {
    is_told_to_end: bool,
    /// While `SIGTERM` is held back: the examples that were running when it came.
    held: Option<Vec<Option<Running>>>,
}

impl Relay {
    /// `SIGTERM` waits until each example that was running has either ended or looks stuck.
    fn pass_on(&mut self, child: &Child, running: &[Option<Running>], stopwatches: &[Stopwatch]) {
        while let Some(signal) = signals::take() {
            if Termination::Signal(signal) == Termination::SIGTERM {
                (self.is_told_to_end, self.held) = (true, Some(running.to_vec()));
            } else {
                child.signal(signal);
            }
        }
        let is_open = |(at, then): (usize, &Option<Running>)| {
            then.zip(running.get(at).copied().flatten()).is_some_and(|(then, now)| {
                then.id == now.id && age(stopwatches.get(at), Some(now)) < STUCK
            })
        };
        if self.held.take_if(|held| !held.iter().enumerate().any(is_open)).is_some() {
            child.signal(15);
        }
    }
}

fn age(stopwatch: Option<&Stopwatch>, example: Option<Running>) -> Duration {
    stopwatch.zip(example).map_or(Duration::ZERO, |(stopwatch, example)| stopwatch.age(example.id))
}

/// The properties that may have ended the process, or have something to say now that it has ended.
fn cases(
    memory: SharedMemory,
    termination: Termination,
    is_told: bool,
    stopwatches: &[Stopwatch],
) -> Vec<Case> {
    let mut cases = Vec::new();
    for (at, slot) in Slot::all(memory).enumerate() {
        let running = slot.running();
        let age = age(stopwatches.get(at), running);
        let Some(mut case) = slot.case(termination, age) else { continue };
        let is_case = if termination == Termination::Hang {
            let limit = running.and_then(|running| running.limit);
            case.is_certain = limit.is_some_and(|limit| age + GRACE.min(limit / 4) >= limit);
            case.is_certain
        } else if is_told {
            (case.was_told_to_end, case.is_certain) = (true, age >= STUCK);
            slot.catches() && (case.is_certain || !case.findings.is_empty())
        } else {
            slot.catches() && !signals::is_interruption(termination) && {
                case.is_certain = running.is_some() && libtest::runs_one_test();
                true
            }
        };
        cases.extend(is_case.then_some(case));
    }
    if cases.is_empty() && termination == Termination::Hang {
        terminal::warn(
            "an example ran past its `timeout`, and ended just as the tests were killed",
        );
    }
    cases
}

/// Has a rescue report `cases`, and tells how this process is to end.
fn report(mut cases: Vec<Case>, termination: Termination, is_told: bool) -> Termination {
    let tests: Vec<_> = cases.iter().map(|case| case.subject.names[0].as_str()).collect();
    let tests = tests.join(" or ");
    let last_words =
        is_told.then_some(Running { id: (0, 0), limit: Some(LAST_WORDS), thread: None });
    let mut relay = Relay::default();
    let rescued = rescue::start(&cases).map(|(rescue, channel)| {
        let (end, _) = watch(&rescue, SLOW_TICK, &mut |_| {
            relay.pass_on(&rescue, &[], &[]);
            vec![last_words]
        });
        relay.pass_on(&rescue, &[], &[]);
        (end, rescue::statuses(channel))
    });
    let statuses = match rescued {
        _ if is_told => return termination,
        Ok((end, _)) if signals::is_interruption(end) => return end,
        // Shrinking has outlasted the test runner's patience.
        Ok((Termination::SIGTERM, statuses)) if relay.is_told_to_end && statuses.is_empty() => {
            cases
                .iter_mut()
                .for_each(|case| (case.was_told_to_end, case.is_certain) = (true, true));
            return report(cases, Termination::SIGTERM, true);
        }
        Ok((_, statuses)) => statuses,
        Err(error) => {
            terminal::warn(format_args!("the test binary cannot be run again: {error}"));
            Vec::new()
        }
    };
    if statuses.is_empty() {
        terminal::warn(format_args!("the tests ended during {tests}, and its example is lost"));
    }
    match (statuses.into_iter().flatten().max(), termination) {
        (Some(status), _) => Termination::Exit(status),
        // The properties that were running have not passed.
        (None, Termination::Exit(0)) => Termination::Exit(101),
        (None, _) => termination,
    }
}
