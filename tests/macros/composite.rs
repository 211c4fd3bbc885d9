//! `#[composite]`.

use hypo::prelude::*;

use crate::support::{simplest, values};

#[composite]
fn list_and_index(data: &mut Data, max: usize) -> (Vec<i32>, usize) {
    let xs = data.draw(st::vecs(st::integers()).size(1..=max));
    let i = data.draw(0..xs.len());
    (xs, i)
}

#[given(list_and_index(10))]
#[should_panic(expected = "(xs, i) = ([0, 0, 0], 2),")]
fn its_constraints_hold_while_it_shrinks((xs, i): (Vec<i32>, usize)) {
    assert!(i >= xs.len() || i < 2);
}

#[composite]
fn greeting(data: &mut Data, mut start: String, names: &[&str], (lo, hi): (u8, u8)) -> String {
    if data.draw(st::booleans()) {
        return start;
    }
    start.push_str(names[usize::from(data.draw(lo..=hi))]);
    start
}

#[test]
fn each_value_starts_from_the_arguments() {
    let names = vec!["a", "b"];
    let mut all = values(greeting("hi ".to_owned(), &names, (0, 1)), 10);
    all.sort();
    assert_eq!(all, ["hi ", "hi a", "hi b"]);
}

#[composite]
fn twice<S>(data: &mut Data, element: S) -> [S::Value; 2]
where
    S: Strategy + Clone,
{
    [data.draw_silent(&element), data.draw_silent(element)]
}

#[composite]
fn digit(data: &mut Data) -> impl std::fmt::Display {
    data.draw('0'..='9')
}

#[test]
fn it_is_a_strategy_like_any_other() {
    let pairs = twice(twice(st::just(1))) | st::just([[2; 2]; 2]);
    assert_eq!(values(pairs, 10), [[[1; 2]; 2], [[2; 2]; 2]]);
    assert_eq!(simplest(digit().map(|digit| digit.to_string()).boxed(), |s| s != "0"), "1");
}

#[given(st::vecs(twice(st::booleans())).unique())]
#[should_panic(expected = "pairs = [[false, false], [false, true]],")]
fn it_stays_unique_while_it_shrinks(pairs: Vec<[bool; 2]>) {
    assert!(pairs.len() < 2);
}

#[composite]
fn brackets(data: &mut Data) -> String {
    let inner = data.draw(st::vecs(brackets().map(|inner| format!("({inner})"))));
    inner.concat()
}

#[test]
fn it_may_call_itself() {
    assert_eq!(simplest(brackets(), |text| text.contains("((")), "(())");
}

struct Die(u8);

impl Die {
    #[composite]
    fn rolls(&self, data: &mut Data) -> u8 {
        data.draw(1..=self.0)
    }
}

#[test]
fn it_may_be_a_method() {
    assert_eq!(values(Die(6).rolls(), 10).len(), 6);
}
