//! `SIGTERM`, which nextest sends at `terminate-after`.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use hypo::prelude::*;
use hypo_core::cli::database::Database;

use crate::support::{Root, assert_has, run};

/// Asks for the signal, by a file that holds `text`.
fn ask(text: impl ToString) {
    if !std::fs::exists("asked").unwrap() {
        let draft = format!("asking-{}", std::process::id());
        std::fs::write(&draft, text.to_string()).unwrap();
        std::fs::rename(draft, "asked").unwrap();
    }
}

fn hang(n: u32) {
    if n >= 1000 && n % 7 == 3 {
        // Earlier examples in other jobs get time to end.
        sleep(Duration::from_millis(if std::env::var_os("HYPO_JOBS").is_some() { 500 } else { 0 }));
        ask(n);
        sleep(Duration::from_secs(3600));
    }
}

#[given]
#[settings(max_examples = 100_000)]
#[ignore = "other tests run it"]
fn hangs(n: u32) {
    // Quicker examples would not go to other jobs.
    sleep(Duration::from_micros(if std::env::var_os("HYPO_JOBS").is_some() { 2000 } else { 0 }));
    hang(n);
}

#[given]
#[settings(max_examples = 100_000)]
#[ignore = "other tests run it"]
fn draws_and_hangs(data: &mut Data) {
    hang(data.draw(st::integers()));
}

#[given]
#[example(n = 1004)]
#[ignore = "other tests run it"]
fn pin_hangs(n: u32) {
    hang(n);
}

#[given]
#[settings(max_time = Duration::from_secs(3600), deadline = None)]
#[ignore = "other tests run it"]
fn holds(_n: u64) {
    ask("");
}

#[given]
#[settings(deadline = None)]
#[ignore = "other tests run it"]
fn shrinks_slowly(n: u128) {
    static FAILURES: std::sync::Mutex<u32> = std::sync::Mutex::new(0);
    if n > 1 << 100 {
        let failures = &mut *FAILURES.lock().unwrap_or_else(|lock| lock.into_inner());
        *failures += 1;
        if *failures > 1 {
            ask("");
            sleep(Duration::from_millis(100));
        }
        panic!("too large");
    }
}

/// Sends the signal once the subject asks. Gives the text that it asked with, and what it printed.
fn terminate(root: &Root, subject: &str, variables: &[(&str, &str)]) -> (String, String) {
    let mut command = root.command(&format!("terminated::{subject}"));
    command.envs(variables.iter().copied()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    while !root.path("asked").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        sleep(Duration::from_millis(5));
    }
    assert!(run(Command::new("sh").args(["-c", &format!("kill {}", child.id())])).0);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(15), "{output:?}");
    let asked = std::fs::read_to_string(root.path("asked")).unwrap();
    std::fs::remove_file(root.path("asked")).unwrap();
    (asked, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_hang_is_printed_and_stored() {
    for variable in [("HYPO_ISOLATE", "false"), ("HYPO_ISOLATE", "true"), ("HYPO_JOBS", "2")] {
        let root = Root::new();
        let (asker, output) = terminate(&root, "hangs", &[variable]);
        assert_has(&output, &["n = ", "a hang", "SIGTERM", "Saved in .hypo"]);
        let n = output.split_once("n = ").unwrap().1.split_once(',').unwrap().0;
        // Two jobs may both hang, and then either may have asked.
        assert!(n == asker || variable.0 == "HYPO_JOBS", "{asker}: {output}");

        let (again, output) = terminate(&root, "hangs", &[variable]);
        assert_eq!(again, n);
        assert_has(&output, &[&format!("n = {n},"), "Replayed from the database."]);
        assert_eq!(Database::at(&root.database()).rows().unwrap().len(), 1);
    }
}

#[test]
fn what_a_hung_body_drew_is_known() {
    let (n, output) = terminate(&Root::new(), "draws_and_hangs", &[]);
    assert_has(&output, &[&format!("Draw 1: {n}\n"), "Saved in .hypo"]);
}

#[test]
fn a_hung_pin_is_named() {
    let root = Root::new();
    assert_has(&terminate(&root, "pin_hangs", &[]).1, &["explicit example", "n = 1004,"]);
    assert!(!root.database().exists());
}

#[test]
fn a_failure_that_is_being_shrunk_is_printed() {
    let output = terminate(&Root::new(), "shrinks_slowly", &[]).1;
    assert_has(&output, &["Falsifying example", "too large", "SIGTERM"]);
}

#[test]
fn a_property_that_holds_just_ends() {
    for isolate in ["false", "true"] {
        let root = Root::new();
        assert_eq!(terminate(&root, "holds", &[("HYPO_ISOLATE", isolate)]).1, "");
        assert!(!root.database().exists());
    }
}
