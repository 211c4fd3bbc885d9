use std::collections::{BTreeMap, VecDeque};
use std::ops::{Range, RangeInclusive};

use hypo::prelude::*;

type Score = f64;

#[derive(Debug)]
struct Even(u32);

impl Arbitrary for Even {
    fn strategy() -> impl Strategy<Value = Self> {
        let least: u16 = Default::default();
        st::of(u32::from(least)..100_000).map(|n| Even(n * 2)).boxed()
    }
}

fn at_least(least: f64) -> impl Strategy<Value = f64> {
    st::floats::<f64>().range(least..).allow_infinity(false)
}

#[given(x = at_least(1.0))]
fn an_open_range_is_finite(x: f64) {
    assert!(x.is_finite());
}

#[given(
    open = (st::any::<u8>(), st::any::<u8>()).map(|(a, b)| if b < a { b..a } else { a..b }),
    closed = (st::any::<i8>(), st::any::<i8>()).map(|(a, b)| if b < a { b..=a } else { a..=b }),
)]
fn ranges_are_in_order(open: Range<u8>, closed: RangeInclusive<i8>) {
    assert!(open.start <= open.end && closed.start() <= closed.end());
}

#[given(
    score = st::floats::<f64>().allow_nan(false).allow_infinity(false),
    queue = st::vecs(st::floats::<f64>().allow_nan(false).allow_infinity(false)).size(0..100).map(|items| items.into_iter().collect::<VecDeque<f64>>()),
    boxed = st::options(st::floats::<f32>().allow_nan(false).allow_infinity(false).map(Box::new)),
    pair = (st::any::<u8>(), st::arrays::<_, 2>(st::floats::<f32>().allow_nan(false).allow_infinity(false))),
)]
fn floats_are_finite(
    score: Score,
    queue: VecDeque<f64>,
    boxed: Option<Box<f32>>,
    pair: (u8, [f32; 2]),
) {
    assert!(score.is_finite() && queue.iter().all(|x| x.is_finite()));
    assert!(boxed.is_none_or(|x| x.is_finite()) && pair.1[0].is_finite());
}

#[given(
    bytes = st::binary().size(0..100),
    text = st::from_regex(r"\PC{0,32}"),
    map = st::btree_maps(st::any::<u8>(), st::any::<bool>()).size(0..100),
)]
fn sizes_are_proptests(bytes: Vec<u8>, text: String, map: BTreeMap<u8, bool>) {
    assert!(bytes.len() < 100 && map.len() < 100);
    assert!(text.chars().count() <= 32 && !text.contains(char::is_control));
}

#[given(other = st::any::<Even>())]
fn own_types_are_native(even: Even, other: _, _plain: (u8, Option<char>)) {
    assert_eq!((even.0 + other.0) % 2, 0);
}
