//! Notices that a buffer has *drifted*: that it no longer gives the values for which it was made.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use crate::choice::buffer::Buffer;
use crate::config::settings::Config;
use crate::config::{Property, Shape};
use crate::draw::context;
use crate::exec::{Body, Executor, Input, Keep, Outcome, RunOptions};
use crate::output::comparison::{Misfit, compare};
use crate::output::sections;
use crate::process::isolate::Isolated;
use crate::util::clock::Instant;
use crate::util::platform::IS_SANDBOXED;

/// A value whose text has changed is drawn again up to this often, for up to this long. A list in
/// hash order may well come out the same way twice, but hardly twenty times.
const REDRAWS: (usize, Duration) = (20, Duration::from_secs(1));

/// How long to go on doubting that a changed text means a changed value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    /// Not at all: the example must not run again.
    None,
    /// Until the text has been the same in this process and in another.
    Usual,
    /// Until then, and until the clock has reached its next second. This is for a pin, since
    /// its drift fails the test.
    Patient,
}

/// Why `replay`, a run of `buffer` that was shown, is not the example that `buffer` was made for.
/// The reason is a clause that can follow "no longer fits the strategies: ".
pub(super) fn reason(
    (property, config): (&Property, &Config),
    executor: &mut dyn Executor,
    (buffer, replay): (&Buffer, &Outcome),
    doubt: Doubt,
) -> Option<String> {
    let comparison = compare(property, buffer, replay);
    let quoted = |names: &str| format!("`{}`", names.escape_debug()).replace(' ', "`, `");
    Some(match comparison.misfit {
        Some(Misfit::Branch(name)) => {
            format!("its rule or variant {} is gone, or cannot be taken there", quoted(name))
        }
        Some(Misfit::Field(name)) => {
            format!("it has a value for `{}`, which is gone", name.escape_debug())
        }
        Some(Misfit::Guess(names)) => {
            format!(
                "hypo cannot tell which fields or parameters took the place of {}",
                quoted(&names)
            )
        }
        Some(Misfit::Moved) => "a labelled draw now gets the value of another draw".to_owned(),
        Some(Misfit::Choice) => "a strategy no longer takes its choices as they are".to_owned(),
        None if has_changed((property, config), executor, buffer, comparison.changed, doubt) => {
            "the same choices now give other values".to_owned()
        }
        None => return None,
    })
}

/// Whether any of the `changed` texts is the same in every run. The others show something that no
/// choice decides, such as a process id, and say nothing about drift.
fn has_changed(
    (property, config): (&Property, &Config),
    executor: &mut dyn Executor,
    buffer: &Buffer,
    mut changed: Vec<((usize, usize), u32)>,
    doubt: Doubt,
) -> bool {
    if changed.is_empty() || doubt == Doubt::None {
        return false;
    }
    let (tokens, started) = (sections::to_tokens(property, buffer), Instant::now());
    let mut redraw = |executor: &mut dyn Executor| {
        let outcome = executor.run(Input::replay(&tokens), showing(property));
        let again = compare(property, buffer, &outcome);
        // A run that stopped short says nothing about the values that it did not reach.
        let is_whole = again.misfit.is_none() && !again.ended_early;
        let digests: HashMap<_, _> = again.changed.into_iter().collect();
        changed.retain(|(place, digest)| digests.get(place).map_or(!is_whole, |own| own == digest));
        !changed.is_empty()
    };
    let mut runs = (0..REDRAWS.0).take_while(|&done| done == 0 || started.elapsed() < REDRAWS.1);
    if !runs.all(|_| redraw(executor)) {
        return false;
    }
    if context::in_example() || IS_SANDBOXED {
        return true;
    }
    if let (Doubt::Patient, Ok(now)) = (doubt, SystemTime::UNIX_EPOCH.elapsed()) {
        std::thread::sleep(Duration::from_secs(1) - Duration::new(0, now.subsec_nanos()));
    }
    // If another test called this property, a child might answer with another property of that test.
    let path = property.identity.path();
    if std::thread::current().name().is_some_and(|name| name != path && name != "main") {
        return redraw(executor);
    }
    redraw(&mut Isolated::new(property, config))
}

/// The options of a run that shows all the values of an example, and does no more than that needs.
fn showing(property: &Property) -> RunOptions {
    let body = if property.shape == Shape::Plain { Body::Skip } else { Body::Run };
    RunOptions { keep: Keep::Text, body, ..RunOptions::RECORD }
}

/// A buffer for the example that `replay` gave, with today's names and digests.
pub(super) fn renewed(
    property: &Property,
    executor: &mut dyn Executor,
    replay: &Outcome,
) -> Buffer {
    // The digests of `replay` itself leave out the fields that its buffer did not know.
    let shown = executor.run(Input::replay(&replay.record.tokens), showing(property));
    sections::annotated(property, (&replay.record, replay.reached_body), &shown)
}
