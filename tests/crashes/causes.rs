//! However an example ends, the shrunk input is reported with the cause, and stored.

use crate::support::{Root, assert_has, run};

#[track_caller]
fn is_reported(subject: &str, parts: &[&str]) {
    let root = Root::new();
    let command = || {
        let mut command = root.command(&format!("subjects::{subject}"));
        command.arg("--exact");
        command
    };
    let (passed, first) = run(&mut command());
    assert!(!passed && !first.contains("distinct failures"), "{first}");
    assert_has(&first, parts);
    assert_has(&first, &["Pin it:", "Saved in .hypo/examples.db.", "other tests did not finish"]);

    let (passed, second) = run(&mut command());
    assert!(!passed && !second.contains("did not finish"), "{second}");
    assert_has(&second, parts);
    assert_has(
        &second,
        &["Replayed from the database.", "test result: FAILED. 0 passed; 1 failed"],
    );
}

macro_rules! causes {
    ($($subject:ident: $cause:literal;)*) => {$(
        #[test]
        fn $subject() {
            is_reported(stringify!($subject), &["n = 1000,", "_padding = [],", $cause]);
        }
    )*};
}

causes! {
    overflows: "crashed: stack overflow";
    aborts: "crashed: abort";
    exits_well: "called process::exit with status 0";
    exits_badly: "called process::exit with status 3";
    allocates: "crashed: memory allocation of";
    segfaults: "crashed: segfault";
    panics_twice: "the assertion fails";
    hangs: "a hang, still running at the timeout of 700ms";
    sleeps: "a hang";
    thread_overflows: "crashed: stack overflow";
}

#[cfg(all(target_os = "linux", target_env = "gnu", debug_assertions))]
causes! {
    corrupts: "since the heap is corrupt\nfree(): double free";
}

#[cfg(unix)]
causes! {
    exits_at_once: "called process::exit with status 0";
    makes_a_bad_call: "SIGSYS";
    is_killed: "SIGKILL";
}

#[test]
fn a_hang_that_grows_with_a_number_loses_all_else() {
    let (passed, output) = run(&mut Root::new().command("subjects::takes_as_long_as_it_is_told"));
    assert!(!passed, "{output}");
    assert_has(&output, &["a hang", "padding = [0, 0, 0],"]);
    let n = output.split("n = ").nth(1).and_then(|rest| rest.split(',').next()).unwrap();
    assert!(n.parse::<u32>().unwrap() >= 1900, "{output}");
}

#[test]
fn what_the_body_drew_is_known() {
    is_reported("draws", &["Draw 1: 1000", "#[example_buffer("]);
}

#[test]
fn a_machine_gives_its_shortest_program() {
    let program = "let mut state = Tower::default();\n    state.build();\n    state.build();\n";
    is_reported("tower", &[program, "stack overflow"]);
}

#[test]
fn a_pin_that_crashes_gives_its_line_and_is_not_stored() {
    let root = Root::new();
    let (passed, output) = run(&mut root.command("subjects::pinned"));
    assert!(!passed && !root.database().exists(), "{output}");
    assert_has(
        &output,
        &["Falsifying explicit example", "n = 1234", "Pinned at tests", "subjects.rs:"],
    );
}
