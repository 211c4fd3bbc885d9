//! Stored failures that come and go.

use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use hypo::prelude::*;
use hypo_core::cli::database::Database;

use crate::support::{Root, assert_has, run};

#[given]
#[ignore = "other tests run it"]
fn seldom_fails(xs: Vec<u32>) {
    assert!(!(xs.iter().any(|&x| x > 100) && RandomState::new().hash_one(0).is_multiple_of(5)));
}

#[given]
#[ignore = "other tests run it"]
fn poisons_a_lock(n: u32) {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = LOCK.lock().unwrap();
    assert!(n < 1000);
}

fn rows(root: &Root) -> Vec<String> {
    Database::at(&root.database()).rows().unwrap().into_iter().map(|row| row.shown).collect()
}

#[test]
fn one_row_is_kept_and_repeated_until_it_fails() {
    let root = Root::new();
    for _ in 0..4 {
        run(root
            .command("flaky::seldom_fails")
            .env("HYPO_PHASES", "generate,shrink")
            .env("HYPO_MAX_EXAMPLES", "1000"));
    }
    assert!(rows(&root).len() <= 2, "{:?}", rows(&root));
    let replay = || run(root.command("flaky::seldom_fails").env("HYPO_PHASES", "reuse"));
    let failures: Vec<_> = (0..10).map(|_| replay()).filter(|(passed, _)| !passed).collect();
    assert!(failures.len() >= 9);
    assert_has(&failures[0].1, &["Flaky:", "Replayed from the database."]);
}

#[test]
fn no_innocent_input_is_stored_when_state_outlives_a_failure() {
    let root = Root::new();
    for _ in 0..2 {
        assert_has(&run(&mut root.command("flaky::poisons_a_lock")).1, &["Flaky: state outlived"]);
        let [row] = &rows(&root)[..] else { panic!("{:?}", rows(&root)) };
        assert!(row["n = ".len()..].parse::<u32>().unwrap() >= 1000);
    }
}

#[test]
fn a_misspelt_profile_is_a_warning() {
    for (name, meant) in [("CI", "ci"), ("defualt", "default")] {
        let root = Root::new();
        root.write(
            "hypo.toml",
            format!("[profile.{name}]\n[profile.nightly]\n[profile.ci-long]\n"),
        );
        let (_, output) = run(&mut root.command("flaky::poisons_a_lock"));
        assert_has(&output, &[&format!("`{name}` is ignored"), &format!("did you mean `{meant}`")]);
        assert_eq!(output.matches("hypo: warning:").count(), 1, "{output}");
    }
}
