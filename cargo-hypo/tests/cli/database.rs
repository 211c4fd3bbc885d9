//! `list` and `db`.

use std::fs;

use crate::support::Project;

const TESTS: &str = r#"
use hypo::prelude::*;

#[given]
#[example(n = 1)]
fn small(n: u32) {
    assert!(n < 4242 || std::env::var_os("FIXED").is_some());
}

#[given]
fn short(text: String) {
    assert!(text.is_empty());
}

#[test]
fn ordinary() {
    std::fs::write("ran", "").unwrap();
}
"#;

fn failed(name: &str) -> Project {
    let project = Project::new(name);
    project
        .write("tests/p.rs", TESTS)
        .cargo(&["test", "--test", "p", "--", "small", "short"])
        .fails();
    project
}

#[test]
fn list_and_show_run_no_ordinary_test() {
    let project = failed("listed");
    let list = project.hypo_in("src", &["list"]).succeeds().never_says("ordinary");
    list.says("small    1 pinned    1 stored").says("2 properties");
    let show = project.hypo(&["db", "show", "small"]).succeeds();
    show.says("UTC  still fails\n    n = 4242").never_says("text =");
    let fixed =
        project.command("cargo-hypo").args(["db", "show", "small"]).env("FIXED", "1").output();
    assert!(String::from_utf8(fixed.unwrap().stdout).unwrap().contains("UTC  passes"));
    project.hypo(&["list", "absent"]).fails().says("no property matches `absent`");
    assert!(!project.path("ran").exists());

    project.write("tests/p.rs", TESTS.replace("text: String", "text: Vec<bool>"));
    project
        .hypo(&["db", "show", "short"])
        .succeeds()
        .says("drifted: no longer fits the strategies");
    project.hypo(&["db", "rm", "--drifted"]).succeeds().says("No drifted examples");

    project.write(
        "tests/p.rs",
        TESTS.replacen("#[given]", "#[given(n = st::of(0..5000).map(|n| n / 2))]", 1),
    );
    project.hypo(&["db", "show", "small"]).says("passes, drifted").says("n = 2121");
    project.hypo(&["db", "rm", "--drifted"]).succeeds().says("Removed 1 example").says("small");
    project.hypo(&["db", "show"]).says("text = \"0\"").says("1 stored example");
}

#[test]
fn a_renamed_test_is_an_orphan_until_it_is_moved() {
    let project = failed("renamed");
    project.write(
        "tests/p.rs",
        TESTS.replace("fn small", "fn little").replace("fn short", "fn brief"),
    );
    for command in [&["list"][..], &["db", "show"]] {
        let output =
            project.hypo(command).succeeds().says("small (renamed --test p): 1 stored example");
        output.says("cargo hypo db mv small little\n").says("mv short brief\n").never_says(" or: ");
    }
    project.hypo(&["list", "little"]).succeeds().says("mv small little").never_says("brief");
    project.hypo(&["db", "rm", "--orphans"]).succeeds().says("2 examples").says("add --yes");
    project.hypo(&["db", "mv", "small", "little"]).succeeds().says("Moved 1 example");
    project.hypo(&["db", "rm", "--orphans", "--yes"]).succeeds().says("Removed 1 example");
    project.cargo(&["test", "little"]).fails().says("Replayed from the database");
    project.hypo(&["db", "rm", "little"]).succeeds();
    project.hypo(&["db", "show"]).succeeds().says("0 stored examples");
}

#[test]
fn shards_merge_once_and_a_bad_file_changes_nothing() {
    let project = Project::new("sharded");
    project.write("tests/p.rs", TESTS).write("bad.db", "version https://git-lfs");
    for test in ["small", "short"] {
        project.cargo(&["test", test]).fails();
        fs::rename(project.path(".hypo/examples.db"), project.path(&format!("{test}.db"))).unwrap();
    }
    project.hypo(&["db", "merge", "small.db", "bad.db"]).fails().says("bad.db");
    assert!(!project.path(".hypo/examples.db").exists());
    project.hypo(&["db", "merge", "small.db", "short.db", "small.db"]).succeeds();
    project.hypo(&["db", "show"]).says("n = 4242").says("text = \"0\"").says("2 stored examples");
}

#[test]
fn a_member_has_one_database_from_wherever_it_is_run() {
    let project = Project::workspace(&["stores", "bystander"]);
    project.write("stores/tests/p.rs", TESTS).cargo(&["test", "-p", "stores", "small"]).fails();
    let mut inside = project.command("cargo");
    inside.current_dir(project.path("stores")).args(["test", "small"]);
    crate::support::run(&mut inside).fails().says("Replayed from the database");
    project.hypo_in("bystander", &["db", "show", "-p", "stores"]).says("1 stored example");
    assert!(!project.path(".hypo").exists());
}
