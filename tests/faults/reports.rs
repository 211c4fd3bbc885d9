//! What a user reads: reports, statistics and warnings, also of machines and from child processes.

use std::io::Write;

use hypo::prelude::*;
use hypo::{Faults, Tracked};

use crate::root::{Root, assert_has, run};

fn output(subject: &str, variables: &[(&str, &str)]) -> String {
    run(Root::new().command(subject).env("HYPO_SEED", "1").envs(variables.iter().copied())).1
}

#[given]
#[ignore = "other tests run it"]
fn retry_subject(faults: Faults) {
    let worker = faults.clone();
    let has_lost = std::thread::spawn(move || worker.fails("cache")).join().unwrap();
    let mut log = faults.failing_io(Vec::new());
    assert!(!has_lost || log.write(b"1234567").is_ok_and(|len| len != 4));
}

#[given]
#[ignore = "other tests run it"]
fn crash_subject(data: Vec<u8>, faults: Faults) {
    if faults.io(Vec::new()).write(&data).is_ok_and(|len| len + 1 < data.len()) {
        std::process::abort();
    }
}

#[test]
fn the_report_lists_the_faults_in_order_with_their_places() {
    for variables in [&[][..], &[("HYPO_ISOLATE", "1")], &[("HYPO_JOBS", "2")]] {
        let report = output("retry_subject", variables).replace('\\', "/");
        let faults = Vec::from_iter(report.lines().filter(|line| line.starts_with("Fault at")));
        let expected = [
            "Fault at tests/faults/reports.rs:18:54: call 1 of `fails(\"cache\")` gave true",
            "Fault at tests/faults/reports.rs:19:26: write 1 took 4 of 7 bytes",
        ];
        assert_eq!(faults, expected, "{report}");
        assert_has(&report, &["hypo::Faults::plan(\"'cache' call 1: fail; write 1: short 4\")"]);
    }
}

#[test]
fn a_crash_shrinks_to_its_fault_too() {
    let report = output("crash_subject", &[]);
    assert_has(&report, &["data = [0, 0, 0]", "\"write 1: short 1\"", "write 1 took 1 of 3 bytes"]);
}

#[given]
#[ignore = "other tests run it"]
fn panics_subject(len: u8, faults: Faults) {
    let mut items = Vec::from_iter((0..len % 8).map(|n| faults.tracked(n)));
    let mut copy = faults.panicking(|| items.clone()).unwrap_or_default();
    faults.panicking(|| crate::drops::clear(&mut items));
    faults.panicking(|| crate::drops::clear(&mut copy));
    assert!(items.iter().all(|item| **item < 8));
}

#[test]
fn one_bug_behind_several_panics_is_one_report() {
    let report = output("panics_subject", &[]);
    assert_eq!(report.matches("Falsifying example").count(), 1, "{report}");
    assert_has(&report, &["len = 1,", "the `drop` of a tracked value panicked"]);
}

struct Stack(Vec<Tracked<u8>>);

#[state_machine]
#[ignore = "other tests run it"]
impl Stack {
    #[init]
    fn new() -> Self {
        Self(Vec::new())
    }

    #[rule]
    fn push(&mut self, faults: Faults) {
        self.0.push(faults.tracked(0));
    }

    #[rule]
    fn clear(&mut self, faults: Faults) {
        faults.panicking(|| crate::drops::clear(&mut self.0));
    }
}

struct Account(Faults, u32);

#[state_machine]
#[ignore = "other tests run it"]
impl Account {
    #[init]
    fn open(faults: Faults) -> Self {
        Self(faults, 0)
    }

    #[rule]
    fn read(&self, key: u8) {
        assume(key != 1);
        self.0.fails("db");
    }

    #[rule]
    fn pay(&mut self) {
        self.1 += 1;
        assert!(!self.0.fails("db") || self.1 != 2);
    }
}

#[test]
fn a_machine_takes_faults_in_a_rule_or_in_its_init() {
    let report = output("reports::stack", &[]);
    let push = "    state.push(hypo::Faults::plan(\"\"));\n";
    let clear = "    state.clear(hypo::Faults::plan(\"closure 1 point 1: panic\"));\n";
    assert_has(&report, &[&format!("new();\n{push}{clear}Fault at"), "dropped twice"]);
    let program =
        "open(hypo::Faults::plan(\"'db' call 2: fail\"));\n    state.pay();\n    state.pay();\n";
    assert_has(&output("reports::account", &[]), &[program]);
}

#[given]
#[ignore = "other tests run it"]
fn idle_subject(used: Faults, idle: Faults) {
    used.io(Vec::new()).write_all(b"ab").unwrap();
    idle.may_panic();
}

#[test]
fn statistics_count_faults_and_an_idle_value_is_a_warning() {
    let text = output("idle_subject", &[("HYPO_STATISTICS", "1")]);
    assert_has(
        &text,
        &["faults that happened:\n", "\n    interrupted: ", "\n    short: ", "1 passed"],
    );
    let warning = text.split_once("has a `Faults` that never reached a point").unwrap().1;
    assert_eq!(warning.matches("\n  at tests").count(), 1, "{text}");
}
