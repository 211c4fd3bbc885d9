//! `race`.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::support::Project;

/// A project with tokio, and one file of `tests`.
fn project(name: &str, tests: &str) -> Project {
    let project = Project::new(name);
    let tokio = r#"tokio = { version = "1", features = ["macros", "rt", "sync"] }"#;
    project.append("Cargo.toml", tokio).write("tests/races.rs", tests);
    project
}

#[test]
#[ignore = "it builds hypo once more, optimised"]
fn races_are_found_located_and_replayed() {
    let project = project("raced", include_str!("race/wrong.rs"));
    project.write("hypo.toml", "[profile.default]\nreport_multiple_bugs = false");
    let race = |name: &str| project.hypo(&["race", "--exact", name, "--time", "1m"]).fails();
    race("counter")
        .says("thread 1: state.next() -> 0\n    thread 2: state.next() -> 0\nNo order of these")
        .says("was paused at tests/races.rs:")
        .says("1 concurrent test, 1 failed");
    race("counter").says("Replayed from the database.");
    race("pair").says("These calls deadlock").says("waits at tests/races.rs:");
    race("names").says("thread 2: state.claim().await -> true\nNo order of these");
    race("mixed").says("thread 2: state.next() -> 0\nNo order of these");
    race("early_unlock").says("was paused after the atomic operation at tests/races.rs:");
    race("event").says("state.wait() still waits").says("A wake-up was lost");
    race("first_time").says("Flaky").says("-> true").never_says("`cargo hypo race` controls");
    #[cfg(target_arch = "x86_64")]
    race("wide").says("thread 2: state.next() -> 0\nNo order of these");
    for (name, signal) in [("aborts", "abort"), ("segfaults", "SIGSEGV")] {
        let program = race(name).says(signal).says("state.enter() crashed or hung");
        let program = program.says("was paused at tests/races.rs:").stdout;
        assert_eq!(program.lines().filter(|line| line.starts_with("    thread")).count(), 2);
        race(name).says("Replayed from the database.");
    }
    race("is_left_out").says("there are no #[hypo::concurrent] tests");
}

#[test]
#[ignore = "it builds hypo once more, optimised"]
fn correct_types_pass_with_counts_and_ctrl_c_shows_them_too() {
    let project = project("unraced", include_str!("race/right.rs"));
    project
        .hypo(&["race", "--test", "races", "--time", "3s"])
        .succeeds()
        .says("actor (unraced --test races): no race found in ")
        .says(" schedules\n")
        .says("5 concurrent tests, 0 failed");

    let mut command = project.command("cargo-hypo");
    command.args(["hypo", "race", "marker", "--time", "1h"]).env("MARKER", project.path("began"));
    let search = command.stdout(Stdio::piped()).spawn().unwrap();
    while !project.path("began").exists() {
        sleep(Duration::from_millis(20));
    }
    Command::new("kill").args(["-INT", &search.id().to_string()]).status().unwrap();
    let output = search.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("interrupted after ") && text.contains(" schedule"), "{text}");
    assert_eq!(output.status.code(), Some(130));
}

#[test]
fn an_engine_of_another_release_is_refused() {
    let project = Project::empty();
    let package = |name: &str| format!("[package]\nname = {name:?}\nversion = \"0.1.0\"\n");
    let dependency = "[dev-dependencies]\nhypo-core = { path = \"old\" }\n[workspace]";
    project.write("Cargo.toml", package("behind") + dependency).write("src/lib.rs", "");
    project.write("old/Cargo.toml", package("hypo-core")).write("old/src/lib.rs", "");
    project.hypo(&["race"]).fails().says("run `cargo install cargo-hypo --version 0.1.0`");
}
