//! Examples that the user gave: pins, `#[reproduce_failure]` and `HYPO_REPLAY`.

use super::session::{Failed, LAST_RUN};
use crate::buffer::Buffer;
use crate::exec::{Input, Outcome, Verdict, Want};
use crate::property::{Pin, PinInput, Property};
use crate::search::Search;
use crate::settings::Phase;
use crate::{report, sections, terminal};

/// Runs the pinned examples, top to bottom, up to the first failure.
pub(super) fn run_pins(property: &Property, search: &mut Search<'_>) -> Result<(), Failed> {
    for (index, pin) in property.pins.iter().enumerate() {
        match pin.input {
            PinInput::Values { count } => {
                for item in 0..count {
                    let input = Input { pinned: Some((index, item)), ..Input::replay(&[]) };
                    let outcome = search.run(Phase::Explicit, input, LAST_RUN);
                    let which =
                        if count > 1 { format!(" (item {})", item + 1) } else { String::new() };
                    judge(property, pin, &which, &outcome)?;
                }
            }
            PinInput::Buffer(text) => {
                let outcome = run_buffer(property, search, pin, text, LAST_RUN)?;
                judge(property, pin, "", &outcome)?;
            }
        }
    }
    Ok(())
}

fn judge(property: &Property, pin: &Pin, which: &str, outcome: &Outcome) -> Result<(), Failed> {
    let place = format!("{}:{}{which}", pin.file, pin.line);
    let example = || report::example(property, outcome, &[]);
    Err(match (&outcome.verdict, pin.should_panic) {
        (Verdict::Passed, false) => return Ok(()),
        (Verdict::Failed(fault), true) if !fault.is_slow() => return Ok(()),
        (Verdict::Failed(fault), _) => {
            let site = (property.identity.file, property.identity.line);
            let failure = report::falsified("Falsifying explicit example", &example(), fault, site);
            Failed {
                report: format!("{failure}\n\nPinned at {place}."),
                backtrace: fault.backtrace.clone(),
                output: outcome.output.clone(),
                falsified: !fault.is_slow(),
            }
        }
        (Verdict::Passed, true) => Failed::error(format!(
            "Invalid setting: this example is marked `should_panic`, but it passed: {}\n  at \
             {place}\nIf its bug is fixed, remove `should_panic`.",
            example()
        )),
        (Verdict::Invalid(error), _) => Failed::error(error.clone()),
        (verdict, _) => Failed::error(format!(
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
    want: Want,
) -> Result<Outcome, Failed> {
    let unusable = |cause: &str| {
        Failed::error(format!(
            "Invalid setting: the buffer {cause}\n  at {}:{}\nCopy it again from a report of this \
             test, or remove the attribute.",
            pin.file, pin.line
        ))
    };
    let buffer =
        Buffer::from_text(text).map_err(|error| unusable(&format!("cannot be read: {error}")))?;
    let tokens = sections::to_tokens(property, &buffer);
    let outcome = search.run(Phase::Explicit, Input::replay(&tokens), want);
    if sections::fits(property, &buffer, &outcome) {
        Ok(outcome)
    } else {
        Err(unusable("no longer fits the strategies of this test"))
    }
}

/// Runs the one example that `HYPO_REPLAY` or `#[reproduce_failure]` asks for, if either does.
pub(super) fn replay_alone(property: &Property, search: &mut Search<'_>) -> Result<bool, Failed> {
    if let Some(buffer) = requested(property)? {
        let tokens = sections::to_tokens(property, &buffer);
        let outcome = search.attempt(Phase::Explicit, Input::replay(&tokens));
        let name = property.identity.path();
        if !sections::fits(property, &buffer, &outcome) {
            terminal::warn(format_args!("HYPO_REPLAY no longer fits the strategies of {name}"));
        }
        return match outcome.verdict {
            Verdict::Failed(_) | Verdict::Passed => Ok(true),
            Verdict::Invalid(error) => Err(Failed::error(error)),
            verdict => Err(Failed::error(format!(
                "Unsatisfiable: the example in HYPO_REPLAY {verdict}\nUnset the variable to \
                 test {name}."
            ))),
        };
    }
    let Some(pin @ Pin { input: PinInput::Buffer(text), file, line, .. }) = &property.reproduce
    else {
        return Ok(false);
    };
    let outcome = run_buffer(property, search, pin, text, Want::RECORD)?;
    if search.keep(Phase::Explicit, &outcome).is_none() {
        return Err(Failed::error(format!(
            "Invalid setting: #[reproduce_failure] did not reproduce a failure; its example {}\n  \
             at {file}:{line}\nIf the bug is fixed, remove the attribute, or keep the example with \
             #[example_buffer].",
            outcome.verdict
        )));
    }
    Ok(true)
}

/// The buffer in `HYPO_REPLAY`, if it is this test's.
fn requested(property: &Property) -> Result<Option<Buffer>, Failed> {
    let Some(text) = std::env::var_os("HYPO_REPLAY").filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let (test, buffer) = Buffer::from_replay(text.to_string_lossy().trim()).map_err(|error| {
        Failed::error(format!(
            "Invalid setting: HYPO_REPLAY cannot be read: {error}\nCopy it whole from the \
             `Replay it:` line of a report, or unset it."
        ))
    })?;
    Ok((test == property.identity.key().hash()).then_some(buffer))
}
