//! `init`, and the drivers that it gives to git.

use hypo_core::cli::database::{Database, TestKey};

use crate::support::{Output, Project, run};

const TESTS: &str = "
use hypo::prelude::*;
#[given] fn left(n: u32) { assert!(n < 4242); }
#[given] fn right(n: u32) { assert!(n < 77); }
";

fn git(project: &Project, arguments: &str) -> Output {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    run(project.command("git").args(identity).args(arguments.split(' '))).succeeds()
}

#[test]
fn two_branches_that_each_stored_a_failure_merge() {
    let project = Project::new("branches");
    project.write("tests/p.rs", TESTS);
    git(&project, "init -b trunk");
    project.hypo(&["init", "--commit"]).succeeds();
    project.hypo(&["init", "--commit"]).succeeds().says("nothing was changed");
    project.cargo(&["test", "--no-run"]).succeeds();
    git(&project, "add .");
    git(&project, "commit -m start");
    for test in ["left", "right"] {
        git(&project, &format!("switch -c {test} trunk"));
        project.cargo(&["test", test]).fails();
        git(&project, "add .");
        git(&project, "commit -m found");
    }
    git(&project, "merge left -m merged");
    git(&project, "diff trunk").says("+left (branches --test p)  n = 4242").says("n = 77");
    project.hypo(&["db", "show"]).says("2 stored examples");
}

#[test]
fn kept_inputs_merge_with_what_each_side_added_and_removed() {
    let project = Project::empty();
    let key = TestKey { package: "p".into(), target: "lib".into(), path: "parses".into() };
    let inputs = |letters: &str| letters.bytes().map(|byte| vec![byte]).collect::<Vec<_>>();
    let database = |name| Database::at(&project.path(name));
    for (name, letters) in [("base", "abc"), ("ours", "xab"), ("theirs", "yac")] {
        database(name).edit(|edit| edit.set_kept(&key, &inputs(letters))).unwrap();
    }
    project.hypo(&["db", "git-merge", "base", "ours", "theirs"]).succeeds();
    assert_eq!(database("ours").kept_of(&key).unwrap(), inputs("xya"));
    project.hypo(&["db", "git-diff", "ours"]).succeeds().says("parses (p --lib): 3 kept inputs");
}

#[test]
fn each_choice_replaces_the_last_and_keeps_the_users_lines() {
    let project = Project::new("choices");
    project
        .write(".gitignore", "target\r\n")
        .write("hypo.toml", "# mine\n[profile.ci]\nseed = 1\n");
    project.hypo(&["init", "--hybrid"]).succeeds().says("git finds no repository");
    assert_eq!(project.read("hypo.toml"), "# mine\n[profile.ci]\nseed = 1\ndatabase = \"off\"\n");
    project.hypo(&["init", "--ignore"]).succeeds();
    assert_eq!(project.read(".gitignore"), "target\r\n.hypo/\r\n");
    assert_eq!(project.read("hypo.toml"), "# mine\n[profile.ci]\nseed = 1\n");

    project.write("hypo.toml", "[profile").hypo(&["init", "--hybrid"]).fails().says("hypo.toml");
    assert_eq!(project.read(".gitignore"), "target\r\n.hypo/\r\n");
}
