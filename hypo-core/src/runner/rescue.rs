//! Goes on with a test whose example crashed, exited or hung, in the process that took its place.

use std::time::Duration;

use super::guard::Situation;
use super::session::{Failed, LAST_RUN, Session};
use super::verdict;
use crate::crash::{self, Case, Fate, libtest};
use crate::exec::{Burst, BurstEnd, Executor, Fault, Input, Local, Outcome, Verdict, Want};
use crate::isolate::{Isolated, death};
use crate::property::{Property, Shape};
use crate::settings::{Config, Phase};
use crate::{protocol, report, terminal};

/// A suspect's replay gets several times this, or its own age, to crash.
const SUSPECT_TIME: Duration = Duration::from_millis(500);

/// Whether this process was started by hypo, as a worker or for a rescue.
pub(super) fn is_helper() -> bool {
    crash::rescue().is_some() || libtest::role(libtest::WORKER).is_some()
}

/// The example of `property` that was running when the last process ended.
pub(super) fn case(property: &Property) -> Option<(&'static Case, Situation)> {
    let mut cases = crash::rescue()?.iter();
    let path = property.identity.path();
    cases.find_map(|case| Some((case, Situation::read(&case.evidence).filter(|s| s.path == path)?)))
}

/// Prints the verdict past libtest, whose output goes nowhere now, and settles the exit status.
pub(super) fn run(
    property: &Property,
    config: &Config,
    local: &mut Local<'_>,
    (case, situation): (&Case, Situation),
) {
    let Some(result) = conclude(property, config, local, case, &situation) else { return };
    let verdict = verdict::judge(property, result);
    let path = property.identity.path();
    // nextest gives each test a process of its own.
    let is_alone = std::env::var_os("NEXTEST_TEST_NAME").is_some_and(|name| name == *path);
    let what = if case.fate == Fate::Hang { "hang" } else { "crash" };
    let ended = "ended the test binary, so other tests did not finish";
    let (status, failed) = match verdict {
        Ok(expected) if is_alone => (0, expected.unwrap_or_else(|| Failed::error(String::new()))),
        Ok(expected) => {
            let mut failed = expected.unwrap_or_else(|| Failed::error(String::new()));
            failed.report += &format!(
                "\nThe {what} was expected, but it {ended}.\nGive this test #[settings(isolate = \
                 true)]."
            );
            (101, failed)
        }
        Err(failed) if is_alone => (101, failed),
        Err(mut failed) => {
            failed.report += &format!("\nThe {what} {ended}.");
            (101, failed)
        }
    };
    if status != 0 {
        protocol::tell_failure(property, &failed.report);
    }
    let word = if status == 0 { "ok" } else { "FAILED" };
    terminal::print(&format!("\ntest {path} ... {word}\n\n{}\n\n", failed.text()));
    crash::end_rescue(status);
}

/// The verdict on `property`, or `None` if its example turns out not to be what crashed.
fn conclude(
    property: &Property,
    config: &Config,
    local: &mut Local<'_>,
    case: &Case,
    situation: &Situation,
) -> Option<Result<(), Failed>> {
    let config = &Config { seed: Some(situation.seed), ..config.clone() };
    let input = situation.input.input();
    let mut worker = Isolated::new(property, config);
    (worker.slowest, worker.has_hung) = (situation.slowest, case.fate == Fate::Hang);
    if !case.certain {
        (worker.slowest, worker.has_hung) = (case.age.max(SUSPECT_TIME), true);
    }
    let replay = worker.run(input, Want { hasty: true, ..LAST_RUN });
    if !case.certain {
        replay.verdict.fault().filter(|fault| fault.is_fatal() && !fault.is_hang())?;
        (worker.slowest, worker.has_hung) = (situation.slowest, false);
    }
    let fault = death::fault(case.fate, config.timeout, "", &[]);
    if let Some(error) = worker.broken() {
        let mut stranded = Stranded { local, fault, shape: property.shape };
        let mut failed = unshrunk(property, config, &mut stranded, situation);
        failed.report += &format!("\nThe example could not be shrunk.\n{error}");
        return Some(Err(failed));
    }
    let mut session = Session::new(property, config, &mut worker);
    if situation.phase == Some(Phase::Explicit) {
        if replay.verdict.fault().is_none() {
            let example = format!("Input: {}\n", report::example(property, &replay, &[]));
            let site = (property.identity.file, property.identity.line);
            let error = report::flaky(&example, &fault, &replay.verdict, site);
            return Some(Err(Failed::error(error)));
        }
        let result = session.search();
        return Some(session.conclude(result));
    }
    restore(&mut session, situation, replay, fault);
    Some(session.conclude(Ok(())))
}

/// Gives `session` the findings of the last process, and that of the example that ended it.
fn restore(session: &mut Session<'_>, situation: &Situation, mut replay: Outcome, fault: Fault) {
    // This ties the findings to the rows that were written for them.
    session.reuse_in_rescue();
    let search = session.trials();
    for known in &situation.known {
        let outcome = search.run(known.phase, Input::replay(&known.tokens), Want::RECORD);
        if let Some(index) = search.keep(known.phase, &outcome) {
            let finding = &mut search.findings[index];
            (finding.phase, finding.found_after) = (known.phase, known.found_after);
        }
    }
    let phase = situation.phase.unwrap_or(Phase::Generate);
    search.valid = situation.valid + u64::from(phase == Phase::Generate);
    let known = search.findings.len();
    let replayed = replay
        .verdict
        .fault()
        .is_none()
        .then(|| std::mem::replace(&mut replay.verdict, Verdict::Failed(fault)));
    if search.keep(phase, &replay) == Some(known) {
        search.findings[known].flaky = replayed;
    }
}

/// Reports and stores the example as it is.
fn unshrunk(
    property: &Property,
    config: &Config,
    stranded: &mut Stranded<'_, '_>,
    situation: &Situation,
) -> Failed {
    let config = &Config { phases: Vec::new(), ..config.clone() };
    let mut session = Session::new(property, config, stranded);
    let search = session.trials();
    search.valid = situation.valid + 1;
    search.attempt(situation.phase.unwrap_or(Phase::Generate), situation.input.input());
    session.conclude(Ok(())).err().unwrap_or_else(|| Failed::error(String::new()))
}

/// When no worker can be started: draws the arguments here, and takes the body's fault as known.
struct Stranded<'l, 'a> {
    local: &'l mut Local<'a>,
    fault: Fault,
    shape: Shape,
}

impl Executor for Stranded<'_, '_> {
    fn run(&mut self, input: Input<'_>, want: Want) -> Outcome {
        let outcome = self.local.run(input, Want { body: false, ..want });
        // What a body drew is lost, so the input is not the whole example.
        let reached_body = outcome.reached_body && self.shape == Shape::Plain;
        Outcome { verdict: Verdict::Failed(self.fault.clone()), reached_body, ..outcome }
    }

    fn burst(&mut self, burst: Burst) -> BurstEnd {
        let last = self.run(Input::random(burst.first), Want::default());
        BurstEnd { last: Some(Box::new(last)), ..Default::default() }
    }
}
