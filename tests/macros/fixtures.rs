//! `#[fixture]`, and properties under `#[rstest]`.

use std::cell::Cell;

use hypo::prelude::*;
use rstest::*;

thread_local!(static BUILT: Cell<usize> = const { Cell::new(0) });

fn build() -> Vec<u8> {
    BUILT.set(BUILT.get() + 1);
    Vec::new()
}

#[test]
fn a_lent_fixture_is_built_once() {
    thread_local!(static LONGEST: Cell<usize> = const { Cell::new(0) });
    #[given]
    #[example(x = 1)]
    #[settings(max_examples = 10)]
    #[rust_analyzer::test]
    fn property(#[fixture(build())] log: &mut Vec<u8>, x: u64) {
        log.push(x.to_le_bytes()[0]);
        LONGEST.set(log.len());
    }
    BUILT.set(0);
    property();
    assert_eq!((BUILT.get(), LONGEST.get()), (1, 11));
}

#[test]
fn an_owned_fixture_is_built_for_each_example() {
    #[given]
    #[settings(max_examples = 10)]
    #[rust_analyzer::test]
    fn property(x: u64, #[fixture(build())] mut log: Vec<u8>) {
        log.push(x.to_le_bytes()[0]);
        assert_eq!(log.len(), 1);
    }
    BUILT.set(0);
    property();
    assert_eq!(BUILT.get(), 10);
}

#[given(i = 0..word.len(), j = 0..letters.len())]
#[example(i = word.len() - 1, j = 0)]
fn fixtures_and_strategies_read_each_other(
    #[fixture(String::from("abc"))] word: &str,
    #[fixture(word.chars().collect())] letters: Vec<char>,
    i: usize,
    j: usize,
    #[fixture(vec![0; i])] zeros: Vec<u8>,
) {
    assert!(i < 3 && j < 3 && zeros.len() == i);
}

#[fixture]
fn base() -> String {
    "base".to_owned()
}

#[given(x = 0..limit)]
#[example(x = limit - 1)]
#[rstest]
#[case(1)]
#[case::wide(200)]
fn cases_and_fixtures_reach_the_body(#[case] limit: u8, x: u8, #[from(base)] mut text: String) {
    text.push('!');
    assert!(x < limit && text == "base!");
}

#[given]
#[rstest]
#[should_panic(expected = "each_case_has_its_own_name::case_1_low(\n    x = 3,")]
#[case::low(3)]
#[case(256)]
#[should_panic(expected = "--test macros fixtures::each_case_has_its_own_name::case_3")]
#[case(7)]
fn each_case_has_its_own_name(#[case] limit: u16, x: u8) {
    assert!(u16::from(x) < limit);
}

#[given]
#[rstest]
#[case(1)]
#[should_panic(expected = "values_are_in_the_name::case_1::flag_1_true -- --exact")]
fn values_are_in_the_name(#[case] n: u8, #[values(true)] flag: bool, x: u8) {
    assert!(flag && x < n);
}

#[given]
#[rstest]
#[should_panic(expected = "fixtures::there_may_be_no_cases -- --exact")]
fn there_may_be_no_cases(#[from(base)] text: String, x: usize) {
    assert!(x < text.len());
}

#[given]
#[rstest]
#[case(1_u8, "1")]
#[case('c', "c")]
fn cases_may_be_generic<T: Clone + ToString>(#[case] value: T, #[case] text: &str, n: bool) {
    assert_eq!(value.to_string().repeat(n.into()), text.repeat(n.into()));
}
