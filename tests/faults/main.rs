//! `hypo::Faults`.

mod drops;
mod futures;
mod pins;
#[allow(dead_code)]
#[path = "../strategies/recorded.rs"]
mod recorded;
mod reports;
#[allow(dead_code)]
#[path = "../storage/support.rs"]
mod root;
mod search;
mod streams;

use std::fmt::Debug;

use hypo::prelude::*;
use hypo::{Faults, IntoStrategy};

fn seeded(seed: u64) -> Settings {
    Settings::default().seed(seed).source_literals(false).deadline(None)
}

/// The simplest failure of `test`, on which three seeds must agree: its value and its message.
#[track_caller]
fn simplest<S>(strategy: S, test: impl Fn(S::Value, Faults)) -> (String, String)
where
    S: IntoStrategy<Value: Debug> + 'static,
{
    let both = (st::of(strategy), st::any::<Faults>());
    let mut found = [0, 1, 2].map(|seed| {
        let result = hypo::check(&seeded(seed), &both, |(value, faults)| test(value, faults));
        let failure = result.expect_err("the test passed");
        (format!("{:?}", failure.value()), failure.message().to_owned())
    });
    assert!(found.iter().all(|one| one.0 == found[0].0), "the seeds disagree: {found:?}");
    std::mem::take(&mut found[0])
}

/// The text of the simplest plan under which `test` fails.
#[track_caller]
fn fewest(test: impl Fn(Faults)) -> String {
    let (value, _) = simplest(st::just(()), |(), faults| test(faults));
    value.split('"').nth(1).unwrap().to_owned()
}

/// Asserts that `test` passes, on bytes and any faults.
#[track_caller]
fn holds(test: impl Fn(Vec<u8>, Faults)) {
    let both = st::any::<(Vec<u8>, Faults)>();
    if let Err(failure) = hypo::check(&seeded(0).max_examples(40), both, |(a, b)| test(a, b)) {
        panic!("{failure}");
    }
}
