//! Runs one stored example for the tool. The body may end the process, so it runs last.

use super::reply::Replies;
use crate::choice::buffer::Buffer;
use crate::config::settings::Config;
use crate::config::{PinInput, Property, Shape};
use crate::draw::data::{Data, Shown};
use crate::exec::deadline::Deadline;
use crate::exec::{Executor, Input, Keep, Local, Outcome, RunOptions, Timing, Verdict, repeat};
use crate::output::comparison::compare;
use crate::output::report::{pin, values};
use crate::output::sections;
use crate::process::isolate::Isolated;
use crate::run::drift::{self, Doubt};

const PREVIEW: RunOptions = RunOptions { keep: Keep::Text, ..RunOptions::PREVIEW };

pub(super) fn run(
    property: &Property,
    config: &Config,
    example: &mut dyn FnMut(&mut Data),
    stored: &Buffer,
    replies: &Replies,
) {
    let executor: &mut dyn Executor = match property.shape {
        Shape::Durable => &mut Isolated::new(property, config),
        _ => &mut Local::configured(example, property.shape, config, None),
    };
    let tokens = sections::to_tokens(property, stored);
    let input = Input::replay(&tokens);
    let show = |executor: &mut dyn Executor, outcome: &Outcome, is_whole: bool| {
        let test = (property, config);
        let drift = is_whole
            .then(|| drift::reason(test, executor, (stored, outcome), Doubt::Patient))
            .flatten();
        let has_all = is_whole && !compare(property, stored, outcome).ended_early;
        let is_outdated = drift.is_some() || has_all && !stored.has_annotations();
        let renewed = is_outdated.then(|| drift::renewed(property, executor, outcome));
        let buffer = renewed.as_ref().unwrap_or(stored);
        replies.send("input", |reply| {
            reply.string("values", &values::text(property, &outcome.shown));
            reply.bool("is_whole", is_whole).string("drift", drift.as_deref().unwrap_or_default());
            if has_all || stored.has_annotations() {
                reply
                    .string("buffer", &sections::with_repeats_of(stored, buffer.clone()).to_text());
            }
            reply.string("comment", &pin::comment(property, &outcome.shown));
            reply.string("pin", &pin::attribute(property, &outcome.shown, buffer));
            reply.string("buffer_pin", &pin::attribute(property, &Shown::default(), buffer));
            let attempts = sections::Repeats::wanted(stored);
            if attempts > config.attempts {
                reply.number("attempts", attempts as f64);
            }
        });
        if is_pinned(property, executor, [stored, buffer], outcome) {
            replies.send("pinned", |_| {});
        }
    };

    let is_plain = property.shape == Shape::Plain;
    let preview = executor.run(input, PREVIEW);
    show(executor, &preview, is_plain);
    let keep = if is_plain { Keep::Choices } else { Keep::Text };
    let (options, wanted) =
        (RunOptions { keep, ..RunOptions::RECORD }, sections::Repeats::wanted(stored));
    let mut run = || repeat(executor, input, options, config.attempts, wanted);
    let mut outcome = match sections::memory_limit(stored) {
        Some(bytes) => crate::os::limit_memory(bytes, run),
        None => run(),
    };
    if !is_plain {
        show(executor, &outcome, true);
    }

    if let Some(stated) = config.deadline {
        Deadline::new(stated).enforce(executor, input, Timing::Plain, &mut outcome);
    }
    let (verdict, text) = match &outcome.verdict {
        Verdict::Failed(failure) => ("failed", failure.to_string()),
        Verdict::Passed => ("passed", String::new()),
        verdict => ("unusable", verdict.to_string()),
    };
    replies.send("verdict", |reply| _ = reply.string("verdict", verdict).string("text", &text));
}

/// Compares by value, so it makes no difference how an attribute is written.
fn is_pinned(
    property: &Property,
    executor: &mut dyn Executor,
    buffers: [&Buffer; 2],
    replay: &Outcome,
) -> bool {
    let attribute = pin::attribute(property, &replay.shown, buffers[1]);
    // A pin that has no literal gives the empty buffer, which is that of no example with arguments.
    let mut gives_same_values = |input| {
        pin::attribute(property, &executor.run(input, PREVIEW).shown, &Buffer::default())
            == attribute
    };
    property.pins.iter().enumerate().any(|(index, pin)| match pin.input {
        PinInput::Values { count } => (0..count).any(|item| {
            gives_same_values(Input { pinned: Some((index, item)), ..Input::replay(&[]) })
        }),
        PinInput::Buffer(text) => Buffer::from_text(text).is_ok_and(|pinned| {
            // A pin that lacks the example's last steps or a new field would fit too.
            let is_whole =
                buffers.map(sections::choice_count).contains(&sections::choice_count(&pinned));
            let tokens = |buffer| sections::to_tokens(property, buffer);
            let comparison = compare(property, &pinned, replay);
            let is_drawn = property.shape == Shape::Plain || replay.verdict != Verdict::Skipped;
            tokens(&pinned) == tokens(buffers[0])
                || is_whole && is_drawn && comparison.misfit.is_none() && !comparison.ended_early
        }),
    })
}
