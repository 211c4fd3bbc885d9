//! The inputs that fuzzing kept, under plain `cargo test`.

use hypo::prelude::*;
use hypo_core::cli::Choice;
use hypo_core::cli::buffer::{Buffer, Section};
use hypo_core::cli::database::{Database, KEPT_BYTES, TestKey};

use crate::support::{Root, assert_has, run};

/// Whether `text` is one that the test process was told of, which no literal gives away.
fn starts_as_given(text: &str) -> bool {
    text.starts_with(&std::env::var("START").unwrap())
}

#[given(st::text().size(..30))]
#[ignore = "other tests run it"]
fn subject(text: String) {
    println!("ran {text:?}");
    event("ran");
    match std::env::var("MODE").unwrap_or_default().as_str() {
        "fails" => assert!(!starts_as_given(&text)),
        "near" => assert!(!starts_as_given(&text) || text.len() == 12),
        "assumes" => assume(starts_as_given(&text)),
        "reserves" => _ = std::hint::black_box(Vec::<u8>::with_capacity(text.len() << 23)),
        "aborts" if starts_as_given(&text) => std::process::abort(),
        "slow" if starts_as_given(&text) => {
            std::thread::sleep(std::time::Duration::from_millis(300))
        }
        _ => {}
    }
}

const START: &str = "q7#Zp0!mW2^k";

fn key() -> TestKey {
    let (package, target) = (env!("CARGO_PKG_NAME").into(), "test:storage".into());
    TestKey { package, target, path: "kept::subject".into() }
}

fn buffer(text: &str) -> Vec<u8> {
    let letters = text.chars().flat_map(|c| [Choice::Bool(true), Choice::Char(c)]);
    let choices = letters.chain([Choice::Bool(false)]).collect();
    Buffer { sections: vec![Section { name: "text".into(), choices }] }.to_bytes()
}

/// A package that keeps a good input, one that is too long for the strategy, and one that is damaged.
fn package() -> Root {
    let (root, inputs) = (Root::new(), [buffer(&"long".repeat(9)), vec![1, 9], buffer(START)]);
    Database::at(&root.database()).edit(|edit| edit.set_kept(&key(), &inputs)).unwrap();
    root
}

fn test(root: &Root, mode: &str, variables: &[(&str, &str)]) -> (bool, String) {
    let mut command = root.command("kept::subject");
    run(command.env("START", START).env("MODE", mode).envs(variables.iter().copied()))
}

#[test]
fn they_and_their_edits_run_on_top_of_the_examples_and_change_no_file() {
    let root = package();
    let file = std::fs::read(root.database()).unwrap();
    let runs = |variables: &[_]| {
        let (passed, output) = test(&root, "", variables);
        assert!(passed && !output.contains("longlong"), "{output}");
        output.matches("ran \"").count()
    };
    assert_eq!(runs(&[("HYPO_MAX_CORPUS_EXAMPLES", "0")]), 100);
    assert_eq!(runs(&[("HYPO_MAX_CORPUS_EXAMPLES", "50")]), 150);
    assert_eq!(runs(&[("HYPO_SEED", "1")]), 2100);
    assert_eq!(runs(&[("HYPO_SEED", "1"), ("HYPO_PHASES", "reuse")]), 1);
    assert_eq!(runs(&[("HYPO_PHASES", "generate")]), 100);
    let (_, output) = test(&root, "", &[("HYPO_STATISTICS", "1"), ("HYPO_SEED", "1")]);
    let lines =
        ["kept inputs: 1 passed", "edits of kept inputs: 1999 passed", "1 of 3 kept inputs no"];
    assert_has(&output, &lines);
    assert_has(&output, &["events of kept inputs and their edits:\n    100.0% ran"]);
    assert!(file == std::fs::read(root.database()).unwrap());
}

#[test]
fn one_that_fails_or_crashes_is_shrunk_and_stored() {
    for (mode, line) in
        [("fails", "Found by an input that fuzzing kept"), ("aborts", "crashed: abort")]
    {
        let root = package();
        let (passed, output) = test(&root, mode, &[("HYPO_SEED", "1")]);
        assert!(!passed);
        assert_has(&output, &[line, &format!("text = {START:?}"), "Saved in"]);
        assert_has(&test(&root, mode, &[]).1, &["Replayed from the database"]);
    }
}

#[test]
#[cfg(unix)]
fn the_replay_line_of_a_find_repeats_the_flags_of_a_sanitizer() {
    let flags =
        [("RUSTFLAGS", "-Zsanitizer=address --cfg 'a' -g"), ("RUSTUP_TOOLCHAIN", "nightly")];
    let (_, output) = test(&package(), "fails", &flags);
    let quoted = r"RUSTFLAGS='-Zsanitizer=address --cfg '\''a'\'' -g' ";
    assert_has(
        &output,
        &[quoted, "RUSTUP_TOOLCHAIN='nightly' ", "cargo test --target host-tuple -p"],
    );
    let (_, output) = test(&package(), "fails", &[("RUSTFLAGS", "-Dwarnings"), flags[1]]);
    assert!(output.contains(" cargo test -p") && !output.contains("RUSTUP"), "{output}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_buffer_replays_under_its_memory_limit_which_hypos_own_stacks_do_not_count_toward() {
    let mut limited = Buffer::from_bytes(&buffer(START)).unwrap();
    let choices = vec![Choice::Int(50_000_000)];
    limited.sections.push(Section { name: "..memory".into(), choices });
    let replay = [("HYPO_REPLAY", &*limited.to_replay(key().hash()))];
    let (passed, output) = test(&Root::new(), "", &replay);
    assert!(passed, "{output}");
    let (_, output) = test(&Root::new(), "reserves", &replay);
    assert_has(&output, &[START, "past the memory limit of 50 MB", "#[example_buffer("]);
}

#[test]
fn an_edit_finds_a_near_miss() {
    let (_, output) = test(&package(), "near", &[("HYPO_SEED", "1")]);
    assert_has(&output, &[&format!("text = \"{START}0\""), "seed 1"]);
}

#[test]
fn a_slow_one_is_no_failure_and_ends_the_edits() {
    let (passed, output) = test(&package(), "slow", &[]);
    assert!(passed && output.matches("ran \"").count() <= 101, "{output}");
}

#[test]
fn learning_starts_from_them_and_the_error_without_them_says_so() {
    let (passed, output) = test(&Root::new(), "assumes", &[]);
    assert!(!passed);
    assert_has(&output, &["Unsatisfiable:", "cargo hypo fuzz", "doc examples"]);
    let variables = [("HYPO_STATISTICS", "1"), ("HYPO_SEED", "1")];
    let (passed, output) = test(&package(), "assumes", &variables);
    assert!(passed && output.contains("  generate: 100 passed"), "{output}");
}

#[test]
fn a_test_keeps_a_bounded_number_of_bytes() {
    let root = Root::new();
    let (database, inputs) = (Database::at(&root.database()), (0..=255).map(|n| vec![n; 1000]));
    database.edit(|edit| edit.add_kept(&key(), &inputs.collect::<Vec<_>>())).unwrap();
    assert_eq!(database.kept_of(&key()).unwrap().len(), KEPT_BYTES / 1002);
}
