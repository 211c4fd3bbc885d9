//! Reports and stores what a property was at when `SIGTERM` came. There is no time to shrink it.

use std::time::Duration;

use super::failure::TestFailure;
use super::rescue::{unshrunk, without_body};
use crate::config::Property;
use crate::config::settings::{Config, Phase};
use crate::exec::{
    Body, Cause, ExampleFailure, Executor, Input, Local, RunOptions, Timing, Verdict,
};
use crate::output::report;
use crate::process::isolate::Isolated;
use crate::process::rescue::Case;

/// How long the example runs again, to show what it draws.
const SHORTEST_REPLAY: Duration = Duration::from_millis(400);
const LONGEST_REPLAY: Duration = Duration::from_secs(2);

/// The example that was stuck, or else the failure that was being shrunk, if there is either.
pub(super) fn report(
    property: &Property,
    config: &Config,
    local: &mut Local<'_>,
    case: &Case,
) -> Option<TestFailure> {
    let mut input = match case.is_certain {
        true => case.input(),
        false => Input::replay(&case.findings.first()?.tokens),
    };
    let timeout = Some((case.slowest * 4).clamp(SHORTEST_REPLAY, LONGEST_REPLAY));
    let config = &Config { timeout, ..config.clone() };
    let mut worker = Isolated::new(property, config);
    // Only the process that has died knew how far its worker's burst had got.
    if case.is_certain && case.burst > 0 {
        // This leaves the scan for literals out of the first example's time.
        worker.run(input, RunOptions { body: Body::Skip, ..RunOptions::TRIAL });
        let last = worker.run(input, RunOptions { burst: case.burst, ..RunOptions::default() });
        last.verdict.failure()?;
        input = last.passes.last(input);
    }
    let hang = ExampleFailure::new(
        Cause::Hang,
        format!("timed out: it may be a hang, still running after {:.1?} or more", case.age),
    );
    let mut outcome = worker.run(input, RunOptions { timing: Timing::Short, ..RunOptions::REPORT });
    match outcome.verdict.failure() {
        Some(failure) if !failure.is_hang() => {}
        // It ends this time, and had run no longer than others.
        None if !case.is_certain || case.age < case.slowest * 2 => return None,
        _ if worker.broken().is_some() => outcome = without_body(property, local, input, hang),
        _ => outcome.verdict = Verdict::Failed(hang),
    }
    let mut failed = match outcome.verdict.failure() {
        Some(failure) if case.phase == Phase::Explicit => {
            let example = report::example(property, &outcome, &[]);
            TestFailure::error(format!("Falsifying explicit example: {example}\n{failure}"))
        }
        _ => unshrunk(property, config, case, outcome),
    };
    failed.report += "\nThe test was told to end (SIGTERM). For hypo to shrink a failure, the time \
                      limit outside must be above `max_shrink_time` plus twice `timeout`.";
    Some(failed)
}
