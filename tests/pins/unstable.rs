//! A pin whose `Debug` text is not decided by its choices never becomes an error for that reason.
#![allow(dead_code, reason = "the fields are only printed")]

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::UNIX_EPOCH;

use hypo::prelude::*;

use crate::support::{assert_has, child};
use crate::{DRIFT, PIN, pin_from};

static NEXT_ID: AtomicU32 = AtomicU32::new(0);

fn pin() -> &'static str {
    std::env::var("PIN").unwrap_or_default().leak()
}

/// Runs the pin if there is one, and else fails. `OFFSET` changes the one stable value.
fn subject(data: &mut Data) {
    let offset = u8::from(std::env::var_os("OFFSET").is_some());
    let pair = || st::hash_sets(st::any::<u8>()).size(2);
    data.draw(st::any::<HashMap<u8, u8>>().filter(|map| map.len() > 1));
    data.draw(pair().map(|set: HashSet<u8>| Vec::from_iter(set)));
    data.draw(st::any::<u8>().map(|n| &raw const *Box::leak(Box::new(n))));
    data.draw(st::any::<u8>().map(|n| (n, NEXT_ID.fetch_add(1, Relaxed))));
    data.draw(st::any::<u8>().map(|n| (n, std::process::id())));
    data.draw(st::any::<u8>().map(|n| (n, UNIX_EPOCH.elapsed().unwrap().as_secs())));
    data.draw(st::of(0..9).map(|n| n + offset));
    assert!(!pin().is_empty());
}

#[given]
#[settings(database = None, phases = [Phase::Generate])]
#[ignore = "the test below runs it"]
fn child_searches(data: &mut Data) {
    subject(data);
}

#[given]
#[settings(database = None, phases = [Phase::Explicit])]
#[example_buffer(pin())]
#[ignore = "the test below runs it"]
fn child_is_pinned(data: &mut Data) {
    subject(data);
}

#[test]
fn only_text_that_is_the_same_in_two_processes_counts() {
    pin_from(&child("child_searches", &[]).1, "Pin it:");
    for _ in 0..2 {
        let (passed, output) = child("child_is_pinned", &[("PIN", PIN.get())]);
        assert!(passed, "{output}");
    }
    let (_, output) = child("child_is_pinned", &[("PIN", PIN.get()), ("OFFSET", "1")]);
    assert_has(&output, &[DRIFT, "other values"]);
}
