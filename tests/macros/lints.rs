//! Expansions raise no lint. The compiler checks this file, and so does clippy in CI.
#![deny(warnings, unused, rust_2018_idioms, unreachable_pub, unused_qualifications)]
#![deny(single_use_lifetimes, trivial_casts, unused_results, let_underscore_drop)]
#![deny(clippy::pedantic, clippy::nursery)]
#![forbid(unsafe_code)]

use hypo::{
    Arbitrary, Data, composite, example, examples, fixture, given, init, invariant, note,
    precondition, rule, seed, settings, st, state_machine,
};
use rstest::rstest;

hypo::register_profile!("lints", max_examples = 1);

#[derive(Arbitrary, Clone, Debug, PartialEq)]
enum Shape<T> {
    Point,
    #[weight(2)]
    Line {
        #[strategy(1..=9)]
        start: u8,
        #[strategy(start..=9)]
        end: u8,
    },
    Group(#[strategy(st::vecs(st::any()).size(..3))] Vec<Self>, T),
}

#[composite]
fn word(data: &mut Data, start: String, _unused: &str) -> String {
    start + &data.draw(st::text())
}

#[composite]
fn nothing(_data: &mut Data) {}

#[settings(max_examples = 5)]
#[given(n = 0..3, owned = st::vecs(st::any()).size(n), text = word(String::new(), ""), unit = nothing())]
#[example(n = 0, owned = vec![], lent = vec![], small = 1, text = "", unit = ())]
#[examples([(0, vec![], vec![1], 1, "a", ())])]
#[seed(1)]
fn signatures_are_left_alone(
    n: usize,
    owned: Vec<Shape<bool>>,
    lent: &Vec<u8>,
    small: &u8,
    text: String,
    unit: (),
    #[fixture(String::new())] fresh: String,
    #[fixture(vec![1])] shared: &[u8],
) -> Result<(), String> {
    note!("{lent:?} {small} {text} {unit:?} {fresh}");
    assert!(owned.len() < 3 && shared == [1]);
    Ok(())
}

#[given((1..3, st::booleans()), 0..a)]
#[tokio::test]
async fn awaits((a, _flag): (u8, bool), b: u8) {
    assert!(async { b }.await < 2);
}

#[given]
#[rstest]
#[case(vec![1], 0)]
fn cases(#[case] list: Vec<u8>, #[case] _skipped: u8, x: bool) {
    assert!(list.len() >= usize::from(x));
}

struct Stack(Vec<String>);

#[state_machine]
#[settings(max_examples = 5)]
impl Stack {
    #[init]
    const fn new(items: Vec<String>) -> Self {
        Self(items)
    }

    #[rule]
    fn push(&mut self, item: String) {
        self.0.push(item.to_uppercase());
    }

    #[rule(index = 0..self.0.len())]
    #[precondition(!self.0.is_empty())]
    fn remove(&mut self, index: usize) {
        drop(self.0.remove(index));
    }

    #[invariant]
    fn fits(&self) {
        assert!(self.0.len() <= self.0.capacity());
    }
}
