//! Runs one stored example for the tool. The body may end the process, so it runs last.

use super::reply::Replies;
use crate::choice::buffer::Buffer;
use crate::config::settings::Config;
use crate::config::{PinInput, Property, Shape};
use crate::draw::data::{Data, Shown};
use crate::exec::deadline::Deadline;
use crate::exec::{Executor, Input, Keep, Local, Outcome, RunOptions, Timing, Verdict, repeat};
use crate::output::report::{pin, values};
use crate::output::sections;

const PREVIEW: RunOptions = RunOptions { keep: Keep::Text, ..RunOptions::PREVIEW };

pub(super) fn run(
    property: &Property,
    config: &Config,
    example: &mut dyn FnMut(&mut Data),
    stored: &Buffer,
    replies: &Replies,
) {
    let mut executor = Local::configured(example, property.shape, config, None);
    let tokens = sections::to_tokens(property, stored);
    let input = Input::replay(&tokens);
    let show = |executor: &mut Local, outcome: &Outcome, is_whole: bool| {
        let fits = !is_whole || sections::fits(property, stored, outcome);
        let replayed = sections::to_buffer(property, &outcome.record, outcome.reached_body);
        let named = sections::with_names(property, stored, &outcome.record);
        let buffer = if fits { &named } else { &replayed };
        replies.send("input", |reply| {
            reply.string("values", &values::text(property, &outcome.shown));
            reply.bool("is_whole", is_whole).bool("fits", fits);
            reply.string("buffer", &buffer.to_text());
            reply.string("comment", &pin::comment(property, &outcome.shown));
            reply.string("pin", &pin::attribute(property, &outcome.shown, buffer));
            reply.string("buffer_pin", &pin::attribute(property, &Shown::default(), buffer));
        });
        if is_pinned(property, executor, buffer, outcome) {
            replies.send("pinned", |_| {});
        }
    };

    let is_plain = property.shape == Shape::Plain;
    let preview = executor.run(input, PREVIEW);
    show(&mut executor, &preview, is_plain);
    let keep = if is_plain { Keep::Choices } else { Keep::Text };
    let mut outcome = repeat(
        &mut executor,
        input,
        RunOptions { keep, ..RunOptions::RECORD },
        config.attempts,
        sections::Repeats::wanted(stored),
    );
    if !is_plain {
        show(&mut executor, &outcome, true);
    }

    if let Some(stated) = config.deadline {
        Deadline::new(stated).enforce(&mut executor, input, Timing::Plain, &mut outcome);
    }
    let (verdict, text) = match &outcome.verdict {
        Verdict::Failed(failure) => ("failed", failure.to_string()),
        Verdict::Passed => ("passed", String::new()),
        verdict => ("unusable", verdict.to_string()),
    };
    replies.send("verdict", |reply| _ = reply.string("verdict", verdict).string("text", &text));
}

/// Compares by value, so it makes no difference how an attribute is written.
fn is_pinned(property: &Property, executor: &mut Local, buffer: &Buffer, replay: &Outcome) -> bool {
    let tokens = sections::to_tokens(property, buffer);
    let attribute = pin::attribute(property, &replay.shown, buffer);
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
            let named = sections::with_names(property, &pinned, &replay.record);
            sections::to_tokens(property, &named) == tokens
        }),
    })
}
