//! `codemod`.

use crate::support::Project;

const PROPTEST: &str = r#"use proptest::prelude::*;

prop_compose! {
    /// A list and an index into it.
    fn indexed(most: usize)(xs in prop::collection::vec(any::<i8>(), 1..most))
        (i in 0..xs.len(), xs in Just(xs)) -> (Vec<i8>, usize) { (xs, i) }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(20))]

    // This comment stays.
    #[test]
    fn picks((xs, i) in indexed(5), n in prop_oneof![Just(1_u8), 2..9_u8], word in "[a-z]{2}") {
        prop_assume!(n != 2);
        prop_assert!(i < xs.len(), "index {}", i); // So does this one.
        prop_assert_eq!(word.len(), 2);
    }
}
"#;

const QUICKCHECK: &str = "use quickcheck::{TestResult, quickcheck};

quickcheck! {
    fn reverses(xs: Vec<u8>) -> bool {
        xs.iter().rev().rev().eq(&xs)
    }

    fn is_wrong(n: u8) -> TestResult {
        if n == 0 {
            return TestResult::discard();
        }
        TestResult::from_bool(n < 9)
    }
}
";

const UNCONVERTIBLE: &str = "use proptest::prelude::*;

proptest! {
    #[test]
    fn stays(n in (0..9).prop_perturb(|n, _| n)) { prop_assert!(n < 9); }

    #[test]
    fn goes(n in 0..9) { prop_assert!(n < 9); }
}
";

/// Only the compiler can tell that hypo has no strategy for the type.
const GATED: &str = "#![cfg(feature = \"extra\")]
use proptest::prelude::*;

proptest! {
    #[test]
    fn stays(sink in any::<std::io::Sink>()) { prop_assert_eq!(size_of_val(&sink), 0); }

    #[test]
    fn goes(n in 0..9) { prop_assert!(n < 9); }
}
";

fn project(name: &str) -> Project {
    let project = Project::new(name);
    let proptest =
        "proptest = { version = \"1\", default-features = false, features = [\"std\"] }\n";
    project.append("Cargo.toml", proptest);
    project.append("Cargo.toml", "quickcheck = { version = \"1\", default-features = false }\n");
    project
}

#[test]
fn converted_tests_keep_their_comments_and_verdicts() {
    let project = project("migrated");
    project.write("tests/p.rs", PROPTEST).write("tests/q.rs", QUICKCHECK.replace('\n', "\r\n"));
    project
        .hypo(&["codemod", "--check"])
        .fails()
        .says("+#[composite]")
        .says("2 files would change");
    assert_eq!(project.read("tests/p.rs"), PROPTEST);

    project.hypo(&["codemod"]).succeeds().says("3 properties converted, 0 left");
    let (p, q) = (project.read("tests/p.rs"), project.read("tests/q.rs"));
    for part in ["// This comment stays.", "// So does this one.", "max_examples = 20"] {
        assert!(p.contains(part) && !p.contains("prop_"), "{p}");
    }
    assert!(!q.contains("quickcheck") && !q.replace("\r\n", "").contains('\n'), "{q}");
    project.cargo(&["test", "--test", "p"]).succeeds().says("1 passed").never_says("warning");
    project.cargo(&["test", "--test", "q"]).fails().says("n = 9,").says("1 passed; 1 failed");
    project.hypo(&["codemod", "--check"]).succeeds();
    assert!(project.read("hypo.toml").ends_with("deadline = \"off\"\n"));
}

#[test]
fn what_cannot_be_converted_is_listed_and_keeps_working() {
    let project = project("halfway");
    let output = project.write("tests/p.rs", UNCONVERTIBLE).hypo(&["codemod"]).succeeds();
    let line = project.read("tests/p.rs").lines().position(|line| line.contains("prop_perturb"));
    output
        .says(&format!("tests/p.rs:{}: left `stays`", line.unwrap() + 1))
        .says("1 property converted");
    project.cargo(&["test", "--test", "p"]).succeeds().says("2 passed");
}

#[test]
fn tests_behind_a_feature_keep_working_even_if_another_feature_is_broken() {
    let project = project("gated");
    project.append("Cargo.toml", "[features]\nextra = []\nbroken = []\n");
    project.write("src/lib.rs", "#[cfg(feature = \"broken\")]\ncompile_error!(\"needs nightly\");");
    project
        .write("tests/p.rs", GATED)
        .hypo(&["codemod"])
        .succeeds()
        .says("left `stays`: converted, it would not compile")
        .says("1 property converted")
        .says("not checked with `--features=broken`");
    project.cargo(&["test", "--test", "p", "--features=extra"]).succeeds().says("2 passed");
}

#[test]
fn a_file_that_does_not_parse_is_named_and_left_alone() {
    let project = project("misparsed");
    let broken = format!("{PROPTEST}fn");
    project.write("tests/p.rs", &broken).hypo(&["codemod"]).fails().says("does not parse");
    assert_eq!(project.read("tests/p.rs"), broken);
}
