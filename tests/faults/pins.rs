//! The stored forms of a plan, and the new search of a pinned or stored example.

use std::io::Read;

use hypo::prelude::*;
use hypo::{Faults, Literal};

use crate::recorded::Golden;
use crate::root::{Root, assert_has, run};
use crate::seeded;

/// What a fixed series of operations sees under `faults`.
fn effects(faults: &Faults) -> String {
    let mut seen = String::new();
    for _ in 0..2 {
        let mut reader = faults.failing_io(&[0; 99][..]);
        for _ in 0..4 {
            seen += &format!("{:?} ", reader.read(&mut [0; 9]).map_err(|error| error.kind()));
        }
    }
    let calls = ["db", "db", "a;b'%3B: é", "db"].map(|label| u8::from(faults.fails(label)));
    let panics = [(); 2].map(|()| faults.panicking(|| (0..3).for_each(|_| faults.may_panic())));
    format!("{seen}{calls:?} {panics:?}")
}

#[test]
fn golden_plans_keep_their_text_and_their_effects() {
    for line in include_str!("golden-plans.txt").lines() {
        let (text, expected) = line.split_once('\t').unwrap();
        let faults = Faults::plan(text);
        assert_eq!(faults.literal().unwrap(), format!("hypo::Faults::plan({text:?})"));
        assert_eq!(effects(&faults), expected, "{text}");
    }
}

#[test]
fn golden_buffers_keep_their_plans() {
    Golden(include_str!("golden.txt")).check("faults", st::any::<Faults>());
}

#[test]
fn any_plan_comes_back_from_its_text_and_from_its_choices() {
    let golden = include_str!("golden-plans.txt").lines().map(|line| line.split('\t').next());
    let golden = golden.flatten().map(Faults::plan);
    for faults in golden.chain(st::any::<Faults>().samples(50)) {
        let text = format!("{faults:?}");
        let again = Faults::plan(text.split('"').nth(1).unwrap());
        let redrawn = hypo::shrink(&seeded(0).phases([]), st::any::<Faults>(), again, |_| true);
        assert_eq!(format!("{:?}", redrawn.unwrap()), text);
    }
}

#[test]
fn text_that_is_no_plan_is_refused() {
    for text in ["read 0: error", "read 1: panic", "read 1", "read 1: short", "call 1: fail"] {
        let payload = std::panic::catch_unwind(|| Faults::plan(text)).unwrap_err();
        let error = payload.downcast::<String>().unwrap();
        assert_has(&error, &[&format!("cannot read `{text}`"), "at tests"]);
    }
}

/// Takes a short read of its body for the whole. `EXTRA_READS` come before that.
fn parse(data: &[u8], faults: &Faults) {
    let extra: usize = std::env::var("EXTRA_READS").map_or(0, |count| count.parse().unwrap());
    let message = [&[9; 3].repeat(extra + 1), data].concat();
    let mut reader = faults.io(&message[..]);
    (0..=extra).for_each(|_| reader.read_exact(&mut [0; 3]).unwrap());
    if let Ok(len) = reader.read(&mut vec![0; data.len()]) {
        assert!(len == data.len() || std::env::var_os("FIXED").is_some(), "the body is cut");
    }
}

#[given]
#[example(data = vec![0, 0], faults = hypo::Faults::plan("read 2: short 1"))]
#[ignore = "other tests run it"]
fn pinned_subject(data: Vec<u8>, faults: Faults) {
    parse(&data, &faults);
}

#[given]
#[examples([(vec![0], Faults::plan("")), (vec![0, 0], Faults::plan("read 2: short 1"))])]
#[ignore = "other tests run it"]
fn listed_subject(data: Vec<u8>, faults: Faults) {
    parse(&data, &faults);
}

#[given]
#[ignore = "other tests run it"]
fn stored_subject(data: Vec<u8>, faults: Faults) {
    parse(&data, &faults);
}

#[test]
fn a_pin_finds_its_bug_after_reads_were_added() {
    for (subject, isolate) in [("pinned", "0"), ("pinned", "1"), ("listed", "0")] {
        let pins = |variable, value| {
            let (root, subject) = (Root::new(), format!("{subject}_subject"));
            let settings = [("HYPO_PHASES", "explicit"), ("HYPO_ISOLATE", isolate)];
            run(root.command(&subject).envs(settings).env(variable, value))
        };
        let (_, report) = pins("EXTRA_READS", "0");
        assert!(report.contains("read 2 gave 1 of 2 bytes") && !report.contains("new search"));
        let (_, report) = pins("EXTRA_READS", "5");
        let found = "A new search of its faults found hypo::Faults::plan(\"read 7: short 1\")";
        assert_has(&report, &["Falsifying explicit example", found, "read 7 gave 1 of 2 bytes"]);
        assert!(pins("FIXED", "1").0);
    }
}

#[test]
fn so_does_a_stored_example() {
    let root = Root::new();
    let pin = r#"#[example(data = vec![0, 0], faults = hypo::Faults::plan("read 2: short 1"))]"#;
    assert_has(&run(&mut root.command("stored_subject")).1, &[pin, "Saved in"]);
    let settings = [("HYPO_PHASES", "reuse"), ("EXTRA_READS", "2")];
    let (_, report) = run(root.command("stored_subject").envs(settings));
    assert_has(&report, &["read 4 gave 1 of 2 bytes", "Replayed from the database"]);
}
