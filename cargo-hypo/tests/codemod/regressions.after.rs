use std::collections::BTreeMap;

use hypo::prelude::*;

const LIMIT: u32 = 50;

#[derive(Clone, Debug)]
enum Step {
    Say { text: String },
    Rest,
}

#[given(n = 0..LIMIT * 2)]
#[example(n = 42)]
fn narrow(n: u32) {
    assert!(n < 100);
}

#[given(n = 0..10_000_u32)]
#[example(n = 42)]
#[example(n = 4242)]
fn wide(mut n: u32) {
    n += 1;
    assert!(n > 0);
}

#[given(word = st::from_regex("[a-z]{0,32}"))]
fn letters(word: &String) {
    assert!(!word.contains('7'));
}

#[given(word = st::from_regex("[0-9]{1,32}"))]
#[example(word = "77")]
fn digits(word: String) {
    word.parse::<u128>().unwrap();
}

#[given(
    (st::floats::<f64>(), st::any::<char>()),
    st::vecs(st::options(st::from_regex(r"\PC{0,32}"))).size(0..100),
    st::btree_maps(st::any::<u8>(), st::from_regex(r"\PC{0,32}")).size(0..100),
)]
fn collections((x, _c): (f64, char), _list: Vec<Option<String>>, _map: BTreeMap<u8, String>) {
    let _ = x;
}

#[given(
    step = st::one_of![st::just(Step::Rest), st::from_regex(".").map(|text| Step::Say { text })],
)]
fn steps(step: _) {
    assert!(!matches!(step, Step::Say { text } if text.is_empty()), "empty");
}

#[given]
#[example(n = 42)]
#[example(n = 4242)]
#[example(n = 7)]
fn is_named(n: u32) {
    let _ = n;
}
