use std::time::Duration;

use quickcheck::{Arbitrary, Gen};
use hypo::{Data, Settings, assume, given, settings, st};
use quickcheck_macros::quickcheck;

#[derive(Clone, Debug)]
struct Order {
    items: Vec<bool>,
    size: char,
    count: usize,
}

fn sizes(g: &mut Gen) -> char {
    *g.choose(&['S', 'L']).unwrap()
}

fn sizes_hypo(g: &mut Data) -> char {
    *g.draw_silent(st::sampled_from(['S', 'L'].iter()))
}

impl Arbitrary for Order {
    fn arbitrary(g: &mut Gen) -> Self {
        let count: usize = Arbitrary::arbitrary(g);
        Self { items: Arbitrary::arbitrary(g), size: sizes(g), count: count % g.size() }
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        quickcheck::empty_shrinker()
    }
}

impl hypo::Arbitrary for Order {
    fn strategy() -> impl hypo::Strategy<Value = Self> {
        st::from_fn(|g| {
            let count: usize = g.draw_silent(st::any::<usize>());
            Self { items: g.draw_silent(st::vecs(st::any::<bool>()).size(0..100)), size: sizes_hypo(g), count: count % 100usize }
        })
    }
}

#[given(xs = st::binary().size(0..100), text = st::text().size(0..100))]
fn gives_a_bool(xs: Vec<u8>, text: String) {
    assert!(xs.len() < 100 && text.chars().count() < 100);
}

#[given]
fn has_no_inputs(_data: &mut Data) {
}

#[given]
fn discards(n: u16) {
    assume(n % 200 == 7);
    assert!(n >= 7);
}

#[given]
fn has_every_verdict(n: u8) {
    match u16::from(n) {
        0 => assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| panic!())).is_err()),
        256 => panic!("the property does not hold"),
        257 => panic!("{}", "too large"),
        _ => (),
    }
}

#[given(_time = st::from_quickcheck::<Duration>())]
fn is_marked(order: Order, _time: Duration) -> Result<(), String> {
    assert!(order.items.len() < 100 && order.count < 100 && order.size != 'M');
    Ok(())
}

#[given]
fn calls_quickcheck(n: u8) {
    fn property(n: u8) -> bool {
        n / 2 < 128
    }
    assert!(property(n));
}

#[given(xs = st::binary().size(0..5), order = st::from_quickcheck::<Order>().size(5))]
#[settings(max_examples = 1500)]
fn has_a_small_size(xs: Vec<u8>, order: Order) {
    fn property(xs: Vec<u8>, order: Order) -> bool {
        xs.len() < 5 && order.items.len() < 5
    }
    assert!(property(xs, order));
}

#[given(xs = st::from_quickcheck::<Vec<u8>>().size(512 * 1024))]
#[settings(max_examples = 6)]
fn has_a_large_size(xs: Vec<u8>) {
    fn property(xs: Vec<u8>) -> bool {
        xs.len() < 512 * 1024
    }
    assert!(property(xs));
}

#[test]
fn runs_among_other_code() {
    fn property(n: u8) {
        assert!(n / 2 < 128);
    }
    for count in [1, 2] {
        hypo::check(&Settings::default().max_examples(3 * count).deadline(None), st::any::<u8>(), |n| property(n)).unwrap();
    }
}

macro_rules! shorter_than {
    ($name:ident, $size:expr) => {
        mod $name {

            #[hypo::given(xs = hypo::st::from_quickcheck::<Vec<u8>>().size(($size - 1) as usize))]
            #[hypo::settings(max_examples = 60)]
            fn has_the_functions_size(xs: Vec<u8>) {
                fn property(xs: Vec<u8>) -> bool {
                    xs.len() < $size
                }
                assert!(property(xs));
            }
        }
    };
}

shorter_than!(three, 3);
shorter_than!(nine, 9);

type Verdict = bool;

#[quickcheck]
fn has_an_unknown_verdict(_n: u8) -> Verdict {
    true
}
