//! What hypo's other processes must not change, and that they do not outlive the first.

use std::fs::File;
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use hypo::prelude::*;

use crate::support::{Root, assert_has, run};

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| condition() || (sleep(Duration::from_millis(10)), false).1)
}

/// The lock is free once the process that runs this has ended.
#[given]
#[ignore = "other tests run it"]
fn keeps_a_lock(_n: u8) {
    let lock = File::create("lock").unwrap();
    lock.lock().unwrap();
    File::create("locked").unwrap();
    sleep(Duration::from_secs(50));
}

/// Kills the test binary once `keeps_a_lock` runs, in whatever process.
fn leaves_no_process(subject: &str, isolate: bool) {
    let root = Root::new();
    let mut command = root.command(subject);
    command.env("HYPO_ISOLATE", isolate.to_string()).stdout(Stdio::null());
    let mut tests = command.spawn().unwrap();
    assert!(eventually(|| root.path("locked").exists()));
    let lock = File::open(root.path("lock")).unwrap();
    assert!(lock.try_lock().is_err());
    tests.kill().unwrap();
    tests.wait().unwrap();
    assert!(eventually(|| lock.try_lock().is_ok()));
}

#[test]
fn examples_end_with_the_test_binary() {
    leaves_no_process("parents::keeps_a_lock", false);
    leaves_no_process("parents::keeps_a_lock", true);
}

#[given]
#[ignore = "another test runs it"]
fn starts_a_program(_n: u8) {
    let mut program = Command::new(std::env::current_exe().unwrap());
    program.args(["--ignored", "parents::keeps_a_lock"]).env_remove("HYPO_ISOLATE");
    program.status().unwrap();
}

#[test]
fn so_do_the_programs_that_they_start() {
    leaves_no_process("parents::starts_a_program", true);
}

static EXAMPLES: AtomicU32 = AtomicU32::new(0);

/// No replay in a new process gets as far.
#[given]
#[ignore = "another test runs it"]
fn crashes_once(n: u64) {
    if EXAMPLES.fetch_add(1, SeqCst) == 70 && File::create_new("crashed").is_ok() {
        std::fs::write("crashed", format!("n = {n},")).unwrap();
        match std::env::var("CRASH").unwrap().as_str() {
            "segfault" => crate::subjects::write_nowhere(),
            "process::exit" => process::exit(0),
            _ => process::abort(),
        }
    }
}

#[test]
fn a_crash_that_does_not_come_again_keeps_its_input() {
    for (crash, threads) in [("segfault", "2"), ("process::exit", "2"), ("abort", "1")] {
        let root = Root::new();
        let mut command = root.command("parents::crashes_once");
        let (passed, output) = run(command.args(["--test-threads", threads]).env("CRASH", crash));
        assert!(!passed, "{output}");
        let input = std::fs::read_to_string(root.path("crashed")).unwrap();
        assert_has(&output, &["Flaky", crash, &input]);
    }
}

#[given]
#[ignore = "another test runs it"]
fn sees_its_command(_n: u8) {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    assert_eq!(arguments, ["parents::sees_its_command", "--ignored", "--nocapture", "a \"b\\"]);
    assert!(!std::env::vars_os().any(|(name, _)| name.to_string_lossy().starts_with("HYPO_")));
}

#[test]
fn arguments_and_variables_are_as_they_were_given() {
    let (passed, output) = run(Root::new().command("parents::sees_its_command").arg("a \"b\\"));
    assert!(passed && output.contains("1 passed"), "{output}");
}
