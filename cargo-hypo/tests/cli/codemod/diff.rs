//! The codemod's diff is one to merge: tidy, with shared settings, and with no public item changed.

use super::{QUICKCHECK, project};

#[test]
fn a_profile_that_is_there_is_kept_and_each_test_says_what_it_lacks() {
    let project = project("profiled");
    let profile = "[profile.default]\nmax_examples = 500\nsuppress_health_check = ['too_slow']\n";
    project.write("hypo.toml", profile).write("tests/q.rs", QUICKCHECK).write("tests/p.rs", TIDY);
    project.hypo(&["codemod", "--no-verify"]).succeeds();
    let (p, q) = (project.read("tests/p.rs"), project.read("tests/q.rs"));
    assert!(p.contains("#[settings(max_examples = 768, deadline = None)]"), "{p}");
    assert!(q.contains("#[settings(deadline = None)]") && q.contains("FilterTooMuch"), "{q}");
    assert_eq!(project.read("hypo.toml"), profile);
}

#[test]
fn the_tests_that_hypo_has_already_keep_their_settings() {
    let project = project("mixed");
    project.write("tests/own.rs", "#[hypo::given]\nfn own(_n: u8) {}\n").write("tests/p.rs", TIDY);
    project.hypo(&["codemod", "--no-verify"]).succeeds().never_says("hypo.toml");
    assert!(project.read("tests/p.rs").contains("max_examples = 768"));
}

const TIDY: &str = "use proptest::num::{u64, usize};
use proptest::{collection, prop_assert, proptest};
use std::collections::HashMap;

#[derive(PartialEq)]
struct Opaque(u64);

mod own {
    use ::proptest::strategy::Strategy;
    pub fn pairs<S: Strategy + Clone>(one: S) -> impl Strategy<Value = (S::Value, S::Value)> { (one.clone(), one) }
}

#[test]
fn plain() { assert!(u64::MAX > usize::MIN as u64); }

proptest! {
    #[test]
    fn typed(a: u64, b in usize::ANY) { prop_assert!(a.min(u64::MAX) == a); let _: usize = b; }

    #[test]
    fn lent(ref m in collection::hash_map(u64::ANY, u64::ANY, 0..3), ref mut s in \"a?\") {
        s.clear();
        prop_assert!(HashMap::len(m) != 3);
    }

    #[test]
    fn generic(ref pair in own::pairs(0..9_u8)) { prop_assert!(pair.0 < 9); }

    #[test]
    fn opaque(mut a: u64, mut b: u64) { b &= a; prop_assert!(Opaque(a & b) == Opaque(b)); }
}

quickcheck::quickcheck! {
    fn both(a: u8, b: u8) -> quickcheck::TestResult {
        if a == 0 || !(b > 0 || a > 9) { return quickcheck::TestResult::discard(); }
        quickcheck::TestResult::from_bool(a | b == b | a && a > 0)
    }

    fn asserts(n: u8) -> quickcheck::TestResult {
        assert!(n.checked_add(0).is_some());
        // Nothing is left to check.
        quickcheck::TestResult::from_bool(true)
    }
}
";

#[test]
fn the_result_is_what_a_maintainer_would_write() {
    let project = project("tidied");
    let output = project.write("tests/p.rs", TIDY).hypo(&["codemod"]).succeeds();
    output.says("6 properties converted, 0 left\n").never_says("left `").never_says("bridged");
    let text = project.read("tests/p.rs");
    for part in [
        "#[given]\nfn typed(a: u64, b: usize) { assert_eq!(a.min(u64::MAX), a);",
        "fn lent(m: &HashMap<u64, u64>, s: &mut String)",
        "assert_ne!(HashMap::len(m), 3);",
        "fn opaque(a: u64, mut b: u64) { b &= a; assert!(Opaque(a & b) == Opaque(b)); }",
        "fn generic(pair: &(u8, u8))",
        "assume(a != 0 && (b > 0 || a > 9));\n    assert_eq!(a | b, b | a);\n    assert!(a > 0);",
        "// Nothing is left to check.\n}",
    ] {
        assert!(text.contains(part) && !text.contains("proptest"), "no {part} in {text}");
    }
    project.cargo(&["test", "--test", "p"]).succeeds().says("7 passed").never_says("warning");
}

/// What a library offers to other crates, beside tests that are converted.
const OFFERED: &str = "/// For other crates' tests.
pub use quickcheck;
pub use proptest::prelude::*;
pub extern crate proptest as pt;

pub fn config() -> ProptestConfig { ProptestConfig::with_cases(5) }
pub fn list<T: Arbitrary>() -> impl Strategy<Value = Vec<T>> { any::<Vec<T>>() }
pub fn check_laws() { proptest!(|(n: u8)| prop_assert!(n / 2 < 128)); }

#[macro_export]
macro_rules! laws { () => { proptest::proptest! { #[test] fn law(_n: u8) {} } } }

";

const OWN_TESTS: &str = "#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, proptest_derive::Arbitrary)]
    struct Unit;

    laws!();
    proptest! {
        #[test]
        fn own(_unit: Unit, n in (0..9_u8).prop_map(|n| n + 1)) { prop_assert!(n > 0); }
    }
}
";

#[test]
fn a_public_item_is_never_removed_or_changed() {
    let project = project("offering");
    let manifest = project.read("Cargo.toml");
    let normal = "proptest-derive = '0.9'\n[dependencies]\nproptest =";
    project.write("Cargo.toml", manifest.replace("proptest =", normal));
    project.write("src/lib.rs", [OFFERED, OWN_TESTS].concat()).hypo(&["codemod"]).succeeds();
    let text = project.read("src/lib.rs");
    assert!(text.starts_with(OFFERED) && text.contains("#[given("), "{text}");
    assert!(text.contains("#[derive(Debug, hypo::Arbitrary)]"), "{text}");
    project.cargo(&["test", "--lib"]).succeeds().says("2 passed");
}
