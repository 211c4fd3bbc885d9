use proptest::prelude::*;
use hypo::{Strategy as _, given, st};
use proptest_derive::Arbitrary;

fn is_odd(n: &u8) -> bool {
    n % 2 == 1
}

fn ports() -> impl hypo::Strategy<Value = u16> {
    st::of(1024_u16..)
}

#[derive(Debug, hypo::Arbitrary)]
struct Request {
    /// A default strategy that is not hypo's.
    #[strategy(st::floats::<f64>().allow_nan(false).allow_infinity(false))]
    share: f64,
    #[strategy(1..=9_u8)]
    small: u8,
    #[strategy(ports())]
    port: u16,
    #[strategy(st::from_fn(|_| vec![7]))]
    fixed: Vec<u8>,
    #[strategy(st::from_regex("[a-z]{1,32}"))]
    name: String,
    #[strategy(st::bytes_from_regex("ab?"))]
    bytes: Vec<u8>,
    #[strategy(st::any::<u8>().filter(is_odd))]
    odd: u8,
    #[strategy(st::of(0..50_u8).filter(|n| *n != 3).filter(is_odd))]
    both: u8,
}

#[derive(Debug)]
struct Opaque;

#[cfg_attr(test, derive(Debug, hypo::Arbitrary))]
enum Action {
    #[cfg_attr(test, weight(3))]
    Wait(#[cfg_attr(test, strategy(st::floats::<f32>().allow_nan(false).allow_infinity(false)))] f32),
    #[cfg_attr(test, weight(2))]
    Stop,
    #[cfg_attr(test, weight(0))]
    #[allow(dead_code)]
    Never(Opaque),
}

#[derive(Debug, hypo::Arbitrary)]
#[hypo(bound = "")]
struct Tagged<Tag: std::fmt::Debug>(std::marker::PhantomData<Tag>, bool);

#[derive(Debug, Arbitrary)]
#[proptest(params = "u8")]
struct Limited(#[proptest(strategy = "(0..=params).prop_map(|n| n / 2)")] u8);

#[derive(Debug, Arbitrary)]
#[proptest(filter = "|span| span.0 <= span.1")]
struct Span(u8, u8);

#[derive(Debug, Arbitrary)]
enum Shape {
    #[proptest(value = "Shape::Square(2)")]
    Square(u8),
}

#[derive(Debug, hypo::Arbitrary)]
struct Outer(#[strategy(st::from_proptest(proptest::prelude::any::<Span>()))] Span, bool);

#[given]
fn fields(r: Request) {
    assert!(r.share.is_finite() && r.small < 10 && r.port >= 1024 && r.fixed == [7]);
    assert!(r.name.len() <= 32 && r.bytes[0] == b'a' && is_odd(&r.odd) && r.both != 3);
}

#[given]
fn variants(action: Action, tagged: Tagged<u8>) {
    assert!(!matches!(action, Action::Wait(x) if !x.is_finite()), "{}", tagged.1);
}

#[given(
    limited = st::from_proptest(proptest::prelude::any::<Limited>()),
    shape = st::from_proptest(proptest::prelude::any::<Shape>()),
)]
fn bridged(limited: Limited, outer: Outer, shape: Shape) {
    let Shape::Square(side) = shape;
    assert!(limited.0 == 0 && outer.0.0 <= outer.0.1 && side == 2, "{}", outer.1);
}
