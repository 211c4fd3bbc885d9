//! Runs one stored example for the tool. The body may end the process, so it runs last.

use super::reply::Replies;
use crate::buffer::Buffer;
use crate::data::{Data, Shown};
use crate::exec::{Executor, Input, Local, Outcome, Verdict, Want};
use crate::property::{PinInput, Property, Shape};
use crate::report::{pin, values};
use crate::sections;
use crate::settings::Config;

const PREVIEW: Want = Want { show: true, ..Want::PREVIEW };
const TIMED: Want = Want { net_time: true, ..Want::RECORD };
/// An example misses its deadline only if this many runs all do.
const SLOW_RUNS: usize = 3;

pub(super) fn run(
    property: &Property,
    config: &Config,
    example: &mut dyn FnMut(&mut Data),
    stored: &Buffer,
    replies: &Replies,
) {
    let mut executor = Local::new(example, property.shape, None, config.max_steps);
    let tokens = sections::to_tokens(property, stored);
    let input = Input::replay(&tokens);
    let show = |executor: &mut Local, outcome: &Outcome, is_whole: bool| {
        let fits = !is_whole || sections::fits(property, stored, outcome);
        let replayed = sections::to_buffer(property, &outcome.record, outcome.reached_body);
        let buffer = if fits { stored } else { &replayed };
        replies.send("input", |reply| {
            reply.string("values", &values::text(property, &outcome.shown));
            reply.bool("is_whole", is_whole).bool("fits", fits);
            reply.string("pin", &pin::attribute(property, &outcome.shown, buffer));
            reply.string("buffer_pin", &pin::attribute(property, &Shown::default(), buffer));
        });
        if is_pinned(property, executor, buffer, &outcome.shown) {
            replies.send("pinned", |_| {});
        }
    };

    let is_plain = property.shape == Shape::Plain;
    let preview = executor.run(input, PREVIEW);
    show(&mut executor, &preview, is_plain);
    let outcome = executor.run(input, Want { show: !is_plain, ..TIMED });
    if !is_plain {
        show(&mut executor, &outcome, true);
    }

    let is_slow =
        |outcome: &Outcome| config.deadline.is_some_and(|limit| outcome.body_time > limit);
    let (verdict, text) = match &outcome.verdict {
        Verdict::Failed(fault) => ("failed", fault.to_string()),
        Verdict::Passed
            if is_slow(&outcome)
                && (1..SLOW_RUNS).all(|_| is_slow(&executor.run(input, TIMED))) =>
        {
            ("failed", format!("took {:.0?}, which is past its deadline", outcome.body_time))
        }
        Verdict::Passed => ("passed", String::new()),
        verdict => ("unusable", verdict.to_string()),
    };
    replies.send("verdict", |reply| _ = reply.string("verdict", verdict).string("text", &text));
}

/// Compares by value, so it makes no difference how an attribute is written.
fn is_pinned(property: &Property, executor: &mut Local, buffer: &Buffer, shown: &Shown) -> bool {
    let tokens = sections::to_tokens(property, buffer);
    let attribute = pin::attribute(property, shown, buffer);
    // A pin that has no literal gives the empty buffer, which is that of no example with arguments.
    let mut gives_same_values = |input| {
        pin::attribute(property, &executor.run(input, PREVIEW).shown, &Buffer::default())
            == attribute
    };
    property.pins.iter().enumerate().any(|(index, pin)| match pin.input {
        PinInput::Values { count } => (0..count).any(|item| {
            gives_same_values(Input { pinned: Some((index, item)), ..Input::replay(&[]) })
        }),
        PinInput::Buffer(text) => Buffer::from_text(text)
            .is_ok_and(|pinned| sections::to_tokens(property, &pinned) == tokens),
    })
}
