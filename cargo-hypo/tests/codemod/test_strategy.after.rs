use proptest::collection::size_range;
use hypo::{Strategy as _, assume, given, settings, st};
use proptest::sample::Index;
use test_strategy::Arbitrary;

fn is_even(n: &u32) -> bool {
    n % 2 == 0
}

fn digits() -> impl hypo::Strategy<Value = u8> {
    st::of(0..10_u8)
}

#[derive(hypo::Arbitrary, Debug)]
struct Slice {
    #[strategy(st::vecs(digits()).size(1..9))]
    items: Vec<u8>,
    #[strategy(0..(&items).len())]
    at: usize,
    #[strategy(st::any::<u32>().filter(|&even| even % 2 == 0))]
    even: u32,
    #[strategy(st::from_proptest(proptest::prelude::any::<Index>()).map(|index: Index| index.index(10)))]
    small: usize,
}

#[derive(hypo::Arbitrary, Debug)]
#[hypo(bound = "T: hypo::Arbitrary + 'static")]
enum Step<T> {
    #[weight(3)]
    Push(T),
    Skip(#[strategy(st::any::<u8>().filter(|&value| value > 0))] u8),
    Pick(#[strategy(st::from_proptest(proptest::prelude::any::<Index>()))] Index),
}

#[derive(Default)]
struct Limits {
    most: u8,
}

#[derive(Arbitrary, Debug)]
#[arbitrary(args = Limits)]
struct Limited(#[strategy(0..=args.most)] u8);

#[derive(Arbitrary, Debug)]
struct Backward {
    #[strategy(0..=#high)]
    low: u8,
    high: u8,
}

#[given(backward = st::from_proptest(proptest::prelude::any::<Backward>()))]
fn derived(slice: Slice, step: Step<u8>, backward: Backward) {
    assert!(slice.at < slice.items.len() && is_even(&slice.even) && slice.small < 10);
    assert!(!matches!(&step, Step::Pick(index) if index.index(1) > 0));
    assert!(!matches!(step, Step::Skip(0)) && backward.low <= backward.high);
}

#[given(n = 1..9_u8, below = 0..n)]
#[settings(max_examples = 60)]
fn strategies_read_each_other(n: u8, below: u8) {
    assert!(below < n);
}

#[given(
    a = st::any::<u32>().filter(is_even),
    text = st::from_regex(r"\PC{0,32}").filter(|text| !text.clone().is_empty()),
)]
#[settings(max_examples = 90)]
fn filters(a: u32, b: u32, text: String) {
    assume(b >= a / 2);
    assert!(is_even(&a) && b >= a / 2 && !text.is_empty());
}

#[given(
    word = st::from_regex("[a-z]"),
    positive = st::of(0..9_u32).map(|n| n + 1),
    long = { let word = word.clone(); digits().map(move |n| word.clone().repeat(n.into())) },
)]
fn maps(word: String, positive: u32, long: String) {
    assert!(positive > 0 && long.len() < 10 && word.len() == 1);
}

#[given(
    list = st::from_proptest(proptest::prelude::any_with::<Vec<u8>>(size_range(2..4).lift())),
    limited = st::from_proptest(proptest::prelude::any_with::<Limited>({ let mut parameters = <proptest::arbitrary::ParamsFor<Limited>>::default(); parameters.most = 3; parameters })),
)]
fn parameters(list: Vec<u8>, limited: Limited) {
    assert!(list.len() < 4 && limited.0 <= 3);
}

#[given]
#[settings(max_examples = 15)]
#[tokio::test(flavor = "multi_thread")]
async fn awaits(n: u8) {
    assert_eq!(async { n }.await, n);
}
