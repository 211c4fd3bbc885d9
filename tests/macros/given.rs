//! The forms of `#[given]` and of its parameters.

use std::cell::Cell;
use std::path::Path;

use hypo::prelude::*;

use crate::support::report;

#[given]
#[should_panic(expected = "keeps_mut(\n    v = [0],\n)")]
fn keeps_mut(mut v: Vec<u8>) {
    v.push(1);
    assert_eq!(v.len(), 1);
}

#[given(i = 0..xs.len(), xs = st::vecs(st::integers()).size(1..))]
fn names_come_in_any_order(xs: Vec<i32>, i: usize, _label: &str) {
    assert!(i < xs.len());
}

#[given(1..=3, st::just('x'))]
fn positions_pass_over_what_is_not_generated(n: u8, #[fixture(7)] k: u8, data: &mut Data, c: char) {
    assert!((1..=3).contains(&n) && k == 7 && c == 'x' && data.draw(0..n) < n);
}

#[given(n = 1..5, xs = st::vecs(0..9).size(n), x = st::sampled_from(xs.clone()))]
fn strategies_copy_and_clone_earlier_parameters(n: usize, xs: Vec<u8>, x: u8) {
    assert!(xs.len() == n && xs.contains(&x));
}

#[given(n = 1..4, text = st::from_regex(format!("a{{{n}}}")))]
fn a_format_string_reads_an_earlier_parameter(n: usize, text: &str) {
    assert_eq!(text, "a".repeat(n));
}

#[given(s = st::text().size(1..), n = 1..9, i = 0..s.len().min(*n))]
fn lent_parameters_are_read_as_declared(s: &str, n: &usize, i: usize) {
    assert!(i < s.len() && i < *n);
}

/// Neither `Clone`, `Send` nor `Debug`.
struct Opaque(std::rc::Rc<u8>);

fn opaque() -> impl Strategy<Value = Opaque> {
    st::of(1..=9).map(|n| Opaque(n.into()))
}

#[given((opaque(), 3..9), 0..(*left.0).min(limit))]
fn strategies_read_the_parts_of_a_pattern((left, mut limit): (Opaque, u8), n: u8) {
    limit -= 1;
    assert!(n < *left.0 && n <= limit);
}

#[given(opaque = opaque(), other = opaque(), n = 0..*opaque.0)]
fn a_parameter_hides_no_function(opaque: Opaque, other: Opaque, n: u8) {
    assert!(n < *opaque.0 && *other.0 > 0);
}

#[given(opaque())]
#[should_panic(expected = "#[example_buffer(")]
fn a_value_needs_no_trait(value: Opaque) {
    assert!(*value.0 < 5);
}

#[test]
fn an_independent_strategy_is_built_once() {
    thread_local!(static BUILT: Cell<u32> = const { Cell::new(0) });
    fn counted() -> impl Strategy<Value = u64> {
        BUILT.set(BUILT.get() + 1);
        st::integers()
    }
    #[given(y = counted().map(|x| x / 2))]
    #[rust_analyzer::test]
    fn property(x: u64, y: u64) {
        assert!(x.checked_sub(x).is_some() && y <= u64::MAX / 2);
    }
    property();
    assert_eq!(BUILT.get(), 1);
}

#[given]
#[should_panic(expected = r#"#[example(a = vec![0], b = "", c = 0, d = vec![], e = "#)]
#[settings(phases = [Phase::Generate, Phase::Shrink])]
fn references_are_generated_owned(a: &[u8], b: &str, c: &mut u8, d: &mut [i8], e: &Path) {
    *c = c.wrapping_add(1);
    d.sort_unstable();
    assert!(a.is_empty(), "{b} {e:?}");
}

#[given(a = st::sampled_from(["x", "y"]), b = st::any::<Box<str>>(), c = st::just("z"))]
fn str_takes_any_kind_of_string(a: &str, b: &str, c: &'static str) {
    assert!(a.len() == 1 && b.is_char_boundary(0) && c == "z");
}

#[given(xs = st::vecs(0..3_u8), pair = (st::just(1_i8), st::text()))]
#[example(xs = vec![2], pair = (1, String::new()))]
fn a_strategy_settles_an_inferred_type(mut xs: Vec<_>, pair: _) -> Result<(), String> {
    xs.sort_unstable();
    if xs.last() > Some(&2) { Err(pair.1) } else { Ok(()) }
}

#[given]
#[should_panic(expected = "x = 100")]
fn an_err_fails(x: u8) -> Result<(), Box<dyn std::error::Error>> {
    if x < 100 {
        return Ok(());
    }
    Err("too big".into())
}

#[given]
#[should_panic(expected = "#[example((1, 0), 0)]")]
fn patterns_are_pinned_by_position((a, _): (u8, u8), _: u8) {
    assert_eq!(a, 0);
}

#[given(r#type = 1..3)]
#[example(r#type = 2)]
fn raw_names_are_names(r#type: u8) {
    assert!((1..3).contains(&r#type));
}

#[given]
#[should_panic(expected = "Draw 1: 5\nhalf is 2")]
fn draws_and_notes_are_shown(data: &mut Data) {
    let n: u8 = data.draw(1..=10);
    note!("half is {}", n / 2);
    assert!(n < 5);
}

mod own_data {
    use hypo::{given, st};

    #[derive(Clone)]
    struct Data(u8);

    #[given(data = st::just(Data(3)))]
    fn by_name(data: &mut Data) {
        assert_eq!(data.0, 3);
    }

    #[given(st::just(Data(3)), 0..1)]
    fn by_position(data: &mut Data, n: u8) {
        assert_eq!(data.0 + n, 3);
    }
}

#[test]
fn should_panic_is_not_met_by_a_usage_error() {
    #[given(x = 0..n)]
    #[should_panic]
    #[rust_analyzer::test]
    fn empty_range(#[fixture(0)] n: u8, x: u8) {
        panic!("{x}");
    }
    let (report, line) = (report(empty_range), line!() - 6);
    assert!(report.starts_with("Invalid strategy:"), "{report}");
    assert!(report.contains(&format!("given.rs:{line}:17")), "{report}");
}

#[test]
fn should_panic_is_not_met_by_a_pass() {
    #[given]
    #[should_panic = "never"]
    #[rust_analyzer::test]
    fn passes(_x: bool) {}
    assert!(report(passes).contains("did not panic"));
}

macro_rules! for_each_type {
    ($($name:ident: $type:ty = $strategy:expr),*) => {$(
        #[hypo::example(x = Default::default(), copy = Default::default())]
        #[hypo::given(x = $strategy, copy = st::just(x.to_owned()))]
        fn $name(x: $type, copy: $type) {
            assert_eq!(x, copy);
        }
    )*};
}
for_each_type!(from_a_macro: u8 = 1..=3, from_a_macro_too: String = st::text());

#[given]
#[cfg(any())]
fn a_false_cfg_removes_the_test(x: NoSuchType) {}

#[given]
#[test]
#[cfg_attr(all(), should_panic(expected = "x = 0"))]
fn cfg_attr_and_test_are_heeded(x: u8) {
    assert_ne!(x, 0);
}

hypo::register_profile!("macros-test", max_examples = 3, deadline = None);

#[test]
fn a_registered_profile_is_found() {
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "given::names_come_in_any_order"])
        .envs([("HYPO_PROFILE", "macros-test"), ("HYPO_STATISTICS", "true")])
        .output()
        .unwrap();
    let statistics = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && statistics.contains(" 3 passed"), "{statistics}");
}
