use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use hypo::{Strategy as _, Data, Settings, composite, given, st};
use proptest::test_runner::TestRunner;

const WORD: &str = "[a-z]+";

fn masks() -> proptest::bits::BitSetStrategy<u8> {
    proptest::bits::u8::masked(0b101)
}

fn digits() -> impl Strategy<Value = u8> {
    0..10_u8
}

fn digits_hypo() -> impl hypo::Strategy<Value = u8> {
    st::of(0..10_u8)
}

fn some<T: Arbitrary>() -> impl hypo::Strategy<Value = Option<T>> {
    st::from_proptest(proptest::prelude::any::<T>()).map(Some)
}

#[derive(Debug)]
struct Pair<T>(T, T);

impl<T: Arbitrary + 'static> Arbitrary for Pair<T> {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        any::<(T, T)>().prop_map(|(a, b)| Pair(a, b)).boxed()
    }
}

impl<T: hypo::Arbitrary + std::fmt::Debug + 'static> hypo::Arbitrary for Pair<T> {
    fn strategy() -> impl hypo::Strategy<Value = Self> {
        st::any::<(T, T)>().map(|(a, b)| Pair(a, b)).boxed()
    }
}

#[derive(Debug)]
struct Shelf(u8);

impl Shelf {
    #[composite]
    fn arbitrary(data: &mut Data) -> Shelf {
        let mask = data.draw(st::from_proptest(masks())); Shelf(mask) }
}

trait Sample: Sized {
    fn samples() -> BoxedStrategy<Self>;
}

impl Sample for Shelf {
    fn samples() -> BoxedStrategy<Self> {
        digits().prop_map(Shelf).boxed()
    }
}

#[given(shelf = st::from_proptest(Shelf::samples()))]
fn a_trait_of_the_crates_own(shelf: _) {
    assert!(shelf.0 < 10);
}

#[given(
    list = st::vecs(st::from_proptest(digits().prop_perturb(|n, _| n))).size(1..4),
    digit = digits_hypo(),
)]
fn only_the_smallest_part_is_bridged(list: Vec<_>, digit: u8) {
    assert!(list[0] < 10 && digit < 10);
}

#[given(mask = st::from_proptest(masks()), shelf = Shelf::arbitrary())]
fn a_helper_that_stays(mask: _, shelf: _) {
    assert_eq!((mask | shelf.0) & 2, 0);
}

#[given(
    index = st::from_proptest(proptest::prelude::any::<Index>()),
    _times = st::vecs(st::from_proptest(proptest::prelude::any::<Duration>())).size(0..100),
    short = st::from_proptest(any_with::<String>("a?".into())),
)]
fn foreign_types(index: Index, _times: Vec<Duration>, short: String) {
    assert!(index.index(3) < 3 && short.len() < 2);
}

#[given(word = st::from_proptest(WORD))]
fn a_pattern_in_a_constant(word: String) {
    assert!(word.len() <= 32);
}

#[given(finite = st::from_proptest(proptest::prelude::any::<Pair<f64>>()), x = some::<f64>())]
fn type_arguments_keep_their_domain(_same: Pair<u8>, finite: Pair<f64>, x: _) {
    assert!(finite.0.is_finite() && finite.1.is_finite() && x.unwrap().is_finite());
}

#[test]
fn a_pattern_in_a_variable() {
    let pattern = "[0-9]+";
    hypo::check(&Settings::default().max_examples(768).deadline(None), st::from_proptest(pattern), |number| assert!(number.len() <= 32)).unwrap();
}

#[test]
fn takes_one_value_by_hand() {
    let value = (0..9_u8).new_tree(&mut TestRunner::default()).unwrap().current();
    assert!(value < 9);
}

#[test]
fn expects_a_failure() {
    let result = TestRunner::deterministic().run(&(0..9_u8), |_| Err(TestCaseError::fail("no")));
    assert!(result.is_err());
}
