//! Goes on with a test that was running when its process crashed, exited or hung.
//!
//! The supervisor knows which examples were running, but not which thread ended the process. So an
//! example is blamed only once it has been seen to fail in a worker, where it is alone.

use std::time::Duration;

use super::failure::TestFailure;
use super::session::Session;
use super::{terminated, verdict};
use crate::config::settings::{Config, Phase};
use crate::config::{Property, Shape};
use crate::exec::{
    Body, ExampleFailure, Executor, Input, Local, Outcome, RunOptions, Timing, Verdict, repeat,
};
use crate::os::Termination;
use crate::output::report::pin;
use crate::output::{observe, report, sections};
use crate::phases::generate::generate;
use crate::phases::kept::KeptInputs;
use crate::phases::search::{Flaky, Search};
use crate::process::death;
use crate::process::isolate::Isolated;
use crate::process::rescue::{self, Case};
use crate::run::protocol;
use crate::util::terminal;

/// A suspect's replay gets several times this, or its own age, to crash.
const SUSPECT_TIME: Duration = Duration::from_millis(500);

/// How often a suspect is replayed, in case it crashes only now and then.
const SUSPECT_RUNS: u64 = 20;

/// How long the search is run again, in case an earlier example had a part in the crash.
const SEARCH_TIME: Duration = Duration::from_secs(10);

/// What an example may allocate after `SIGKILL`, which may have come for lack of memory.
const MEMORY_AFTER_KILL: u64 = 2 << 30;

/// Prints the verdict past libtest, whose output goes nowhere now, and settles the exit status.
pub(super) fn run(property: &Property, config: &Config, local: &mut Local<'_>, case: &Case) {
    let (path, config) =
        (property.identity.path(), &Config { seed: Some(case.seed), ..config.clone() });
    observe::run_start(case.subject.run_start);
    if case.was_told_to_end {
        let failed = terminated::report(property, config, local, case);
        return failed.iter().for_each(|failed| print_failure(property, failed));
    }
    let Some(result) = conclude(property, config, local, case) else { return rescue::settle(None) };
    // nextest gives each test a process of its own.
    let is_alone = std::env::var_os("NEXTEST_TEST_NAME").is_some_and(|name| name == *path);
    let what = if case.termination == Termination::Hang { "hang" } else { "crash" };
    let ended = "ended the test binary, so other tests did not finish";
    let failed = match verdict::judge(property, result) {
        Ok(expected) if is_alone => {
            let text = expected.unwrap_or_default().text();
            terminal::print(&format!("\ntest {path} ... ok\n\n{text}\n\n"));
            return rescue::settle(Some(0));
        }
        Ok(expected) => {
            let mut failed = expected.unwrap_or_default();
            failed.report += &format!(
                "\nThe {what} was expected, but it {ended}.\nGive this test #[settings(isolate = \
                 true)]."
            );
            failed
        }
        Err(failed) if is_alone => failed,
        Err(mut failed) => {
            failed.report += &format!("\nThe {what} {ended}.");
            failed
        }
    };
    print_failure(property, &failed);
    rescue::settle(Some(101));
}

fn print_failure(property: &Property, failed: &TestFailure) {
    protocol::tell_failure(property, &failed.short_report());
    let mut lines = failed.annotations(&property.identity);
    lines.push(failed.final_text(&property.identity));
    let path = property.identity.path();
    terminal::print(&format!("\ntest {path} ... FAILED\n\n{}\n\n", lines.join("\n")));
}

fn crashes(outcome: &Outcome) -> bool {
    outcome.verdict.failure().is_some_and(|failure| failure.is_fatal() && !failure.is_hang())
}

/// The verdict on `property`, or `None` if nothing shows that it is what ended the process.
fn conclude(
    property: &Property,
    config: &Config,
    local: &mut Local<'_>,
    case: &Case,
) -> Option<Result<(), TestFailure>> {
    let is_hang = case.termination == Termination::Hang;
    let failure = death::failure(case.termination, config.timeout, "", &[]);
    let mut worker = Isolated::new(property, config);
    worker.slowest =
        if is_hang { case.slowest } else { case.age.max(case.slowest).max(SUSPECT_TIME) };
    (worker.has_hung, worker.awaits_threads) = (true, !is_hang);
    worker.memory_limit = (case.termination == Termination::Signal(9)).then_some(MEMORY_AFTER_KILL);
    let options = RunOptions { timing: Timing::Short, ..RunOptions::REPORT };
    let mut replay = worker.run(case.input(), options);
    if let Some(error) = worker.broken() {
        let outcome = without_body(property, local, case.input(), failure.clone());
        if !case.is_certain {
            return unexplained(property, case, &outcome, &failure);
        }
        let mut failed = unshrunk(property, config, case, outcome);
        failed.report += &format!("\nThe example could not be shrunk.\n{error}");
        return Some(Err(failed));
    }

    let mut doubt = String::new();
    if !is_hang && !crashes(&replay) {
        match search_again(property, config, case, &mut worker, options) {
            Some(culprit) if crashes(&culprit) => replay = culprit,
            // A panic hook of another test may have made an exit of this failure.
            _ if replay.verdict.failure().is_some_and(|failure| !failure.is_hang()) => {}
            None if !case.is_certain && !repeats(&mut worker, case, options) => {
                return unexplained(property, case, &replay, &failure);
            }
            _ => {
                let example = report::example(property, &replay, &[]);
                doubt = format!("\nThe process first ended while this was running: {example}");
            }
        }
        worker.restart();
    }
    (worker.slowest, worker.has_hung) = (case.slowest, is_hang);
    let mut session = Session::new(property, config, &mut worker);
    if case.phase == Phase::Explicit {
        if replay.verdict.failure().is_none() {
            let example = format!("Input: {}\n", report::example(property, &replay, &[]));
            let site = (property.identity.file, property.identity.line);
            let error = report::flaky(&example, &failure, &Flaky::new(replay.verdict), site);
            return Some(Err(TestFailure::error(error)));
        }
        let result = session.search();
        return Some(session.conclude(result));
    }
    let first = report::example(property, &replay, &[]);
    restore(&mut session, case, replay, failure);
    Some(session.conclude(Ok(())).map_err(|mut failed| {
        if !failed.report.contains(&first) {
            failed.report += &doubt;
        }
        failed
    }))
}

/// Whether the input of `case` crashes in one of several runs.
fn repeats(worker: &mut Isolated, case: &Case, options: RunOptions) -> bool {
    crashes(&repeat(worker, case.input(), options, 1, SUSPECT_RUNS))
}

/// Makes the examples up to that of `case` again, alone. If one of them ends its worker, this gives
/// the outcome of that example in a new worker, with no other before it.
fn search_again(
    property: &Property,
    config: &Config,
    case: &Case,
    worker: &mut Isolated,
    options: RunOptions,
) -> Option<Outcome> {
    (case.phase != Phase::Explicit && config.phases.contains(&Phase::Generate)).then_some(())?;
    let config = &Config {
        // After a failure, the search went on for as long again.
        max_examples: config.max_examples.min(2 * case.valid + 1),
        max_time: None,
        time_limit: Some(SEARCH_TIME),
        deadline: None,
        report_multiple_bugs: true,
        ..config.clone()
    };
    worker.restart();
    let site = (property.identity.file, property.identity.line);
    let search: &mut Search<'_> =
        &mut Search::new(worker, config, property.shape, case.seed, site, ());
    let _ = generate(search, &KeptInputs::default());
    let is_crash = |failure: &ExampleFailure| failure.is_fatal() && !failure.is_hang();
    let crash = search.findings.iter().find(|finding| is_crash(&finding.failure))?.record.clone();
    worker.restart();
    Some(worker.run(Input::replay(&crash.tokens), options))
}

/// Shows the example that was running, without blaming it: it may have been another test's crash.
fn unexplained(
    property: &Property,
    case: &Case,
    replay: &Outcome,
    failure: &ExampleFailure,
) -> Option<Result<(), TestFailure>> {
    let buffer = sections::to_buffer(property, &replay.record, replay.reached_body);
    terminal::warn(format_args!(
        "the test binary {failure}\n{} did not finish. It has not done so with no other test beside \
         it, so the cause may be elsewhere. Its last example was {}\n{}",
        case.subject.names[0],
        report::example(property, replay, &[]),
        pin::line(property, &replay.shown, &buffer)
    ));
    None
}

/// Gives `session` the findings of the last process, and that of the example that ended it.
fn restore(session: &mut Session<'_>, case: &Case, mut replay: Outcome, failure: ExampleFailure) {
    // This ties the findings to the rows that were written for them.
    session.reuse_in_rescue(failure.is_hang().then(|| case.input().tokens));
    let search = session.trials();
    for known in &case.findings {
        let outcome = search.run(known.phase, Input::replay(&known.tokens), RunOptions::RECORD);
        if let Some(index) = search.keep(known.phase, &outcome) {
            let finding = &mut search.findings[index];
            (finding.phase, finding.found_after) = (known.phase, known.found_after);
        }
    }
    search.valid = case.found_after();
    let (known, has_passed) = (search.findings.len(), replay.verdict.failure().is_none());
    let replayed =
        has_passed.then(|| std::mem::replace(&mut replay.verdict, Verdict::Failed(failure)));
    if search.keep(case.phase, &replay) == Some(known) {
        search.findings[known].flaky = replayed.map(Flaky::new);
    }
}

/// When no worker can be started: draws the arguments here, and takes the body's failure as known.
pub(super) fn without_body(
    property: &Property,
    local: &mut Local<'_>,
    input: Input<'_>,
    failure: ExampleFailure,
) -> Outcome {
    let outcome = local.run(input, RunOptions { body: Body::Skip, ..RunOptions::REPORT });
    // What a body drew is lost, so the input is not the whole example.
    let reached_body = outcome.reached_body && property.shape == Shape::Plain;
    Outcome { verdict: Verdict::Failed(failure), reached_body, ..outcome }
}

/// Reports and stores a failed example as it is, with no further run.
pub(super) fn unshrunk(
    property: &Property,
    config: &Config,
    case: &Case,
    outcome: Outcome,
) -> TestFailure {
    struct Known(Outcome);

    impl Executor for Known {
        fn run(&mut self, _: Input<'_>, _: RunOptions) -> Outcome {
            self.0.clone()
        }
    }

    let (config, mut executor) = (&Config { phases: Vec::new(), ..config.clone() }, Known(outcome));
    let mut session = Session::new(property, config, &mut executor);
    let search = session.trials();
    search.valid = case.found_after();
    search.attempt(case.phase, case.input());
    session.conclude(Ok(())).err().unwrap_or_default()
}
