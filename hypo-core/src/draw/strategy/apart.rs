//! Runs a strategy on a separate `Data`, so that its draws are no part of the running example.

use std::panic::resume_unwind;

use super::{IntoStrategy, NoChoices};
use crate::choice::{Record, Token};
use crate::draw::context::{Handle, Listening, in_example};
use crate::draw::data::{Body, Data, Input, Keep};
use crate::draw::example::argument_at;
use crate::draw::stop::{Site, Stop};
use crate::sample::{Plan, Sampler};

/// Runs `value` on `input` with a `Data` of its own. Gives the result and that `Data`.
#[track_caller]
pub(super) fn run<T>(
    input: Input<'_>,
    keep: Keep,
    value: &mut dyn FnMut(&mut Data) -> T,
) -> Result<(T, Data), Stop> {
    let mut data = Data::new(Sampler::new(None), 0);
    data.begin(input, Body::Run, keep, None);
    let mut made = None;
    let context = Handle::default();
    let ended =
        context.end(context.begin(Listening::default(), &mut || made = Some(value(&mut data))));
    match (ended.stop, ended.result) {
        (Some(stop), _) => Err(stop),
        (None, Ok(())) => Ok((made.expect("it returned"), data)),
        (None, Err(payload)) => resume_unwind(payload),
    }
}

/// Replays `tokens` through `strategy`, as one argument, and gives the value and the record. It is
/// an error unless the strategy takes every token unchanged.
pub(super) fn exactly<S: IntoStrategy>(
    strategy: &S,
    tokens: &[Token],
    site: Site,
) -> Result<(S::Value, Record), NoChoices> {
    let input = Input { strict: true, max_choices: tokens.len(), ..Input::replay(tokens) };
    match run(input, Keep::Choices, &mut |data| argument_at(data, site, strategy)) {
        Ok((value, data)) if data.tape.exact && data.tape.is_spent() => Ok((value, data.record)),
        Err(Stop::Invalid(error)) => pass_on(error),
        _ => Err(NoChoices::Outside(site)),
    }
}

/// The first value that `attempt` gives: on the simplest draws, then on `tries` random ones, which
/// are the same on every run. With it, a strategy can check that it has a value at all.
pub fn search<T>(tries: usize, mut attempt: impl FnMut(&mut Data) -> Option<T>) -> Option<T> {
    let random = (0..tries as u64).map(|index| Input::random(Plan { seed: 1, index }));
    let mut inputs = [Input::replay(&[])].into_iter().chain(random);
    inputs.find_map(|input| match run(input, Keep::Verdict, &mut attempt) {
        Ok((value, _)) => value,
        Err(Stop::Invalid(error)) => pass_on(error),
        Err(_) => None,
    })
}

/// Passes on the error of a strategy that was misused.
fn pass_on(error: String) -> ! {
    if in_example() { Stop::Invalid(error).raise() } else { panic!("{error}") }
}
