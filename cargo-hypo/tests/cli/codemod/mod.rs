//! `codemod`. Each construct that it knows has a case in `tests/codemod`: `NAME.before.rs` becomes
//! `NAME.after.rs`, and the command prints `NAME.stdout`. Renew those with `CODEMOD=overwrite`.

mod diff;

use std::fs;
use std::path::{Path, PathBuf};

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
    fn stays(n in 0..9) { prop_assert!(Err::<(), _>(\"no\").map_err(TestCaseError::reject).is_err() && n < 9); }

    #[test]
    fn goes(n in 0..9) { prop_assert!(n < 9); }
}
";

/// Only the compiler can tell that the string is a strategy, and that the error is proptest's.
const GATED: &str = "#![cfg(feature = \"extra\")]
use proptest::prelude::*;

proptest! {
    #[test]
    fn is_bridged(word in { let pattern = \"a?\"; pattern }) { prop_assert!(word.len() < 2); }

    #[test]
    fn stays(_n in 0..9) { let error: Option<TestCaseError> = None; let _ = error.clone(); }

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

fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/codemod")
}

/// Copies every case into the project's folder `tests`, and gives their names.
fn with_cases(project: &Project) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(cases()).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if file.ends_with(".before.rs") || file.ends_with(".proptest-regressions") {
            let text = fs::read(cases().join(&file)).unwrap();
            project.write(&format!("tests/{}", file.replace(".before", "")), text);
        }
        names.extend(file.strip_suffix(".before.rs").map(str::to_owned));
    }
    names
}

fn expect(file: &str, actual: &str) {
    if std::env::var_os("CODEMOD").is_some_and(|value| value == "overwrite") {
        fs::write(cases().join(file), actual).unwrap();
    }
    let expected = fs::read_to_string(cases().join(file)).unwrap();
    let diff = similar::TextDiff::from_lines(&*expected, actual);
    assert!(expected == actual, "{}", diff.unified_diff().header(file, "now"));
}

#[test]
fn each_construct_has_its_counterpart() {
    let project = Project::empty();
    for name in with_cases(&project) {
        let output = project.hypo_in("tests", &["codemod", &format!("{name}.rs")]).succeeds();
        expect(&format!("{name}.after.rs"), &project.read(&format!("tests/{name}.rs")));
        expect(&format!("{name}.stdout"), &output.stdout);
        project.hypo_in("tests", &["codemod", "--check", &format!("{name}.rs")]).succeeds();
    }
}

#[test]
fn line_ends_make_no_difference_and_are_kept() {
    let project = Project::empty();
    let crlf = |text: String| text.replace('\n', "\r\n");
    let names = with_cases(&project);
    for entry in fs::read_dir(project.path("tests")).unwrap() {
        let file = entry.unwrap().path();
        fs::write(&file, crlf(fs::read_to_string(&file).unwrap())).unwrap();
    }
    for name in names {
        let expected = |end| fs::read_to_string(cases().join(format!("{name}.{end}"))).unwrap();
        let output = project.hypo_in("tests", &["codemod", &format!("{name}.rs")]).succeeds();
        let (expected, printed) = (crlf(expected("after.rs")), expected("stdout"));
        let actual = project.read(&format!("tests/{name}.rs"));
        let diff = similar::TextDiff::from_lines(&expected, &actual).unified_diff().to_string();
        assert!(diff.is_empty(), "{name}:\n{}", diff.replace('\r', "<CR>"));
        assert_eq!(output.stdout, printed);
    }
}

/// The cases assert what the old libraries guaranteed of their inputs.
#[test]
fn the_counterparts_compile_and_keep_their_domains() {
    let project = Project::new("counterparts");
    project.append(
        "Cargo.toml",
        r#"proptest = { version = "1", default-features = false, features = ["std", "attr-macro"] }
proptest-derive = "0.9"
quickcheck = { version = "1", default-features = false }
quickcheck_macros = "1"
test-strategy = "0.4"
tokio = { version = "1", features = ["macros", "rt-multi-thread"] }
"#,
    );
    let names = with_cases(&project);
    project.hypo(&["codemod"]).succeeds().never_says("warning:").never_says("would not compile");
    assert!(project.read("Cargo.toml").contains(r#"features = ["proptest", "quickcheck"]"#));
    for name in names.iter().filter(|name| *name != "regressions") {
        let expected = fs::read_to_string(cases().join(format!("{name}.after.rs"))).unwrap();
        assert_eq!(project.read(&format!("tests/{name}.rs")), expected);
    }
    // With the compiler at hand, pins may name types. One that does not compile is left out.
    let pinned = project.read("tests/regressions.rs");
    assert!(pinned.contains(r#"#[example(step = Step::Say { text: "!".into() })]"#), "{pinned}");
    assert!(
        pinned.contains(r#"#[example((-f64::INFINITY, '\''), vec![Some("a\"b"), None], "#),
        "{pinned}"
    );
    assert!(!pinned.contains("Shout"), "{pinned}");
    let mut test = project.command("cargo");
    crate::support::run(test.args(["test", "--tests"]).env("HYPO_SEED", "1"))
        .succeeds()
        .never_says("warning");
}

#[test]
fn an_early_quickcheck_keeps_its_small_numbers() {
    let source = "struct Own<T>(T);
impl<T: quickcheck::Arbitrary> quickcheck::Arbitrary for Own<T> {
    fn arbitrary<G: quickcheck::Gen>(g: &mut G) -> Self { Own(T::arbitrary(g)) }
}
quickcheck::quickcheck! { fn f(n: i8, x: f32, own: Own<u8>) -> bool { true } }
";
    for (version, own) in [
        ("0.9", "bridged `f`: it calls `st::from_quickcheck09`"),
        ("0.8", "changed `f`: `Own<u8>` has hypo's values"),
    ] {
        let project = Project::new("early");
        project.append("Cargo.toml", &format!("quickcheck = \"{version}\"\n"));
        project.write("tests/q.rs", source).hypo(&["codemod", "--no-verify"]).succeeds().says(own);
        let text = project.read("tests/q.rs");
        assert!(
            text.contains("n = st::of(-100..100i8)")
                && text.contains("x = st::of(-100.0..100.0f32)"),
            "{text}"
        );
    }
}

#[test]
fn hypo_may_have_another_name_and_the_edition_may_be_2015() {
    let project = project("renamed");
    let manifest = project.read("Cargo.toml").replace("2024", "2015");
    project
        .write("Cargo.toml", manifest.replace("hypo-test = {", "pbt = { package = \"hypo-test\","));
    let source = "#[macro_use]\nextern crate proptest;\n
proptest! {
    #[test]
    fn f(n in 0..9, _time: ::std::time::Duration) { prop_assert!(n < 9, \"{n}\"); }
}
";
    project.write("tests/p.rs", source).hypo(&["codemod", "--no-verify"]).succeeds();
    assert!(project.read("tests/p.rs").contains("extern crate pbt;\nuse pbt::{given, st};"));
    assert!(project.read("tests/p.rs").contains(r#"assert!(n < 9, "{}", format_args!("{n}"))"#));
    assert!(project.read("Cargo.toml").contains(r#"features = ["proptest"]"#));
}

#[test]
fn a_module_a_crate_and_a_function_of_one_name_are_told_apart() {
    let source = "mod proptest {}
::proptest::proptest! { #[test] fn f(n in ::proptest::option::of(0..9_u8)) {} }
extern crate quickcheck;
use quickcheck::quickcheck;
#[test] fn g() { fn holds(n: u8) -> bool { n < 9 } quickcheck(holds as fn(u8) -> bool); }";
    let project = Project::empty();
    let output = project.write("p.rs", source).hypo(&["codemod", "p.rs"]).succeeds();
    output.says("2 properties converted, 0 left\n");
    assert!(project.read("p.rs").contains("st::options(0..9_u8)"));
}

#[test]
fn properties_in_unknown_forms_are_counted_as_left() {
    let source = "prop_state_machine! {
    #[test]
    fn stack(sequential 1..20 => Stack);
}

#[cfg_attr(test, quickcheck_macros::quickcheck)]
fn conditional(n: u8) -> bool { n < 9 }
";
    let project = Project::empty();
    let output = project.write("p.rs", source).hypo(&["codemod", "p.rs"]).succeeds();
    output.says("rewritten by hand").says("0 properties converted, 2 left");
    assert_eq!(project.read("p.rs"), source);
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
    for part in ["// This comment stays.", "// So does this one.", "max_examples = 60"] {
        assert!(p.contains(part) && !p.contains("prop_"), "{p}");
    }
    assert!(!q.contains("quickcheck") && !q.replace("\r\n", "").contains('\n'), "{q}");
    project.cargo(&["test", "--test", "p"]).succeeds().says("1 passed").never_says("warning");
    project.cargo(&["test", "--test", "q"]).fails().says("n = 9,").says("1 passed; 1 failed");
    project.hypo(&["codemod", "--check"]).succeeds();
    let profile = project.read("hypo.toml");
    for line in ["max_examples = 768", r#"["too_slow", "filter_too_much"]"#, "deadline = \"off\""] {
        assert!(profile.contains(line) && !p.contains("HealthCheck"), "{profile}{p}");
    }
}

#[test]
fn what_cannot_be_converted_is_listed_and_keeps_working() {
    let project = project("halfway");
    let output = project.write("tests/p.rs", UNCONVERTIBLE).hypo(&["codemod"]).succeeds();
    let line =
        project.read("tests/p.rs").lines().position(|line| line.contains("TestCaseError::reject"));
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
        .says("bridged `is_bridged`")
        .says("2 properties converted, 1 left; 1 with a bridge")
        .says("not checked with `--features=broken`");
    project.cargo(&["test", "--test", "p", "--features=extra"]).succeeds().says("3 passed");
}

#[test]
fn a_file_that_does_not_parse_is_named_and_left_alone() {
    let project = project("misparsed");
    let broken = format!("{PROPTEST}fn");
    project.write("tests/p.rs", &broken).hypo(&["codemod"]).fails().says("does not parse");
    assert_eq!(project.read("tests/p.rs"), broken);
}
