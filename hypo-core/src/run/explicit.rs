//! Examples that the user gave: pins, `#[reproduce_failure]` and `HYPO_REPLAY`.

use super::drift::{self, Doubt};
use super::failure::{Bug, TestFailure};
use super::verdict;
use crate::choice::buffer::Buffer;
use crate::config::settings::Phase;
use crate::config::{Pin, PinInput, Property};
use crate::exec::{ExampleFailure, Input, Outcome, RunOptions, Verdict};
use crate::output::{report, sections};
use crate::phases::faults;
use crate::phases::search::Search;
use crate::util::terminal;

/// A pin and its item, and how it failed.
pub(super) type FailedPin = ((usize, usize), ExampleFailure);

/// Runs the pinned examples, top to bottom, up to the first failure. If its pin asks to be
/// shrunk, that goes in `to_shrink`.
pub(super) fn run_pins(
    property: &Property,
    search: &mut Search<'_>,
    to_shrink: &mut Option<FailedPin>,
) -> Result<(), TestFailure> {
    for (index, pin) in property.pins.iter().enumerate() {
        match pin.input {
            PinInput::Values { count } => {
                for item in 0..count {
                    let input = Input { pinned: Some((index, item)), ..Input::replay(&[]) };
                    let outcome = search.run(Phase::Explicit, input, RunOptions::REPORT);
                    let which =
                        if count > 1 { format!(" (item {})", item + 1) } else { String::new() };
                    let failure = outcome.verdict.failure().filter(|_| pin.shrink);
                    *to_shrink = failure.map(|failure| ((index, item), failure.clone()));
                    judge(
                        property,
                        pin,
                        &which,
                        &faults::search_pin(search, input.pinned, outcome),
                    )?;
                }
            }
            PinInput::Buffer(text) => {
                let outcome = run_buffer(property, search, pin, text)?;
                judge(property, pin, "", &faults::search_pin(search, None, outcome))?;
            }
        }
    }
    Ok(())
}

fn judge(
    property: &Property,
    pin: &Pin,
    which: &str,
    outcome: &Outcome,
) -> Result<(), TestFailure> {
    let place = format!("{}:{}{which}", pin.file, pin.line);
    let example = || report::example(property, outcome, &[]);
    let before_body = Bug::before_body(outcome);
    Err(match (&outcome.verdict, pin.should_panic) {
        (Verdict::Passed, false) => return Ok(()),
        (Verdict::Failed(failure), true) if !failure.is_slow() && before_body.is_none() => {
            return Ok(());
        }
        (Verdict::Failed(failure), _) => {
            let site = (property.identity.file, property.identity.line);
            let text = report::falsified("Falsifying explicit example", &example(), failure, site);
            let mut text = format!("{text}\n\nPinned at {place}.");
            if let Some(culprit) = before_body.filter(|_| pin.should_panic) {
                text += &format!("\n{}", verdict::not_the_body(culprit));
            }
            let mut failed = TestFailure {
                backtrace: failure.backtrace.clone(),
                output: outcome.output.clone(),
                ..TestFailure::default()
            };
            failed.add(Bug::new(text, failure, outcome, !failure.is_slow()));
            failed
        }
        (Verdict::Passed, true) => TestFailure::error(format!(
            "Invalid setting: this example is marked `should_panic`, but it passed: {}\n  at \
             {place}\nIf its bug is fixed, remove `should_panic`.",
            example()
        )),
        (Verdict::Invalid(error), _) => TestFailure::error(error.clone()),
        (verdict, _) => TestFailure::error(format!(
            "Unsatisfiable: this example pins nothing, since it {verdict}: {}\n  at {place}\n\
             Give it valid values, or remove it.",
            example()
        )),
    })
}

/// Runs the buffer of an attribute, which must still fit the strategies.
fn run_buffer(
    property: &Property,
    search: &mut Search<'_>,
    pin: &Pin,
    text: &str,
) -> Result<Outcome, TestFailure> {
    let place = format!("{}:{}", pin.file, pin.line);
    let buffer = Buffer::from_text(text).map_err(|error| {
        TestFailure::error(format!(
            "Invalid setting: the buffer cannot be read: {error}\n  at {place}\nCopy it again from a \
             report of this test, or remove the attribute."
        ))
    })?;
    let outcome = replay(property, search, &buffer);
    let test = (property, search.config);
    let Some(reason) = drift::reason(test, search.executor, (&buffer, &outcome), Doubt::Patient)
    else {
        return Ok(outcome);
    };
    let mut error = format!(
        "Invalid setting: the buffer no longer fits the strategies of this test: {reason}\n  at \
         {place}\nIt now gives: {}\nTo renew it, remove the attribute, run the test with the bug \
         present, and pin what it reports.",
        report::example(property, &outcome, &[])
    );
    if let Verdict::Passed | Verdict::Failed(_) = outcome.verdict {
        let renewed = drift::renewed(property, search.executor, &outcome);
        let line = report::pin::line(property, &outcome.shown, &renewed);
        let result = if outcome.verdict == Verdict::Passed { "passes" } else { "fails" };
        error += &format!(
            "\nThe example above {result}. If it still tests what the pin is for, use this instead:\n\
             Renew it:  {line}"
        );
    }
    Err(TestFailure::error(error))
}

/// Runs `buffer` so that the outcome can be reported as it is.
fn replay(property: &Property, search: &mut Search<'_>, buffer: &Buffer) -> Outcome {
    let (tokens, wanted) =
        (sections::to_tokens(property, buffer), sections::Repeats::wanted(buffer));
    let options = RunOptions { memory_limit: sections::memory_limit(buffer), ..RunOptions::REPORT };
    search.run_repeatedly(Phase::Explicit, Input::replay(&tokens), options, wanted)
}

/// Runs the one example that `HYPO_REPLAY` or `#[reproduce_failure]` asks for, if either does. It
/// runs once, so that a breakpoint is hit once, and the report is made from that run.
pub(super) fn replay_alone(
    property: &Property,
    search: &mut Search<'_>,
) -> Result<Option<Outcome>, TestFailure> {
    if let Some(buffer) = requested(property)? {
        let outcome = replay(property, search, &buffer);
        search.keep(Phase::Explicit, &outcome);
        let name = property.identity.path();
        let doubt = if outcome.verdict == Verdict::Passed { Doubt::Usual } else { Doubt::None };
        let test = (property, search.config);
        if let Some(reason) = drift::reason(test, search.executor, (&buffer, &outcome), doubt) {
            terminal::warn(format_args!(
                "HYPO_REPLAY no longer fits the strategies of {name}: {reason}"
            ));
        }
        return match outcome.verdict {
            Verdict::Failed(_) | Verdict::Passed => Ok(Some(outcome)),
            Verdict::Invalid(error) => Err(TestFailure::error(error)),
            verdict => Err(TestFailure::error(format!(
                "Unsatisfiable: the example in HYPO_REPLAY {verdict}\nUnset the variable to \
                 test {name}."
            ))),
        };
    }
    let Some(pin @ Pin { input: PinInput::Buffer(text), file, line, .. }) = &property.reproduce
    else {
        return Ok(None);
    };
    let outcome = run_buffer(property, search, pin, text)?;
    if search.keep(Phase::Explicit, &outcome).is_none() {
        return Err(TestFailure::error(format!(
            "Invalid setting: #[reproduce_failure] did not reproduce a failure; its example {}\n  \
             at {file}:{line}\nIf the bug is fixed, remove the attribute, or keep the example with \
             #[example_buffer].",
            outcome.verdict
        )));
    }
    Ok(Some(outcome))
}

/// The buffer in `HYPO_REPLAY`, if it is this test's.
fn requested(property: &Property) -> Result<Option<Buffer>, TestFailure> {
    let Some(text) = std::env::var_os("HYPO_REPLAY").filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let (test, buffer) = Buffer::from_replay(text.to_string_lossy().trim()).map_err(|error| {
        TestFailure::error(format!(
            "Invalid setting: HYPO_REPLAY cannot be read: {error}\nCopy it whole from the \
             `Replay it:` line of a report, or unset it."
        ))
    })?;
    Ok((test == property.identity.key().hash()).then_some(buffer))
}
