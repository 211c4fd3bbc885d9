use proptest::prelude::*;
use hypo::{given, settings};

#[given(n = 0..9_u8)]
#[settings(max_examples = 24)]
fn has_the_wrappers_cases(n: u8) {
    assert!(n < 9);
}

#[cfg_attr(windows, ignore)]
#[given]
#[settings(max_examples = 3 * if cfg!(miri) { 10 } else { 100 })]
fn gives_a_bool(n: u8) {
    assert!(n / 2 < 128);
}

#[cfg_attr(windows, ignore)]
#[given]
#[settings(max_examples = 3 * if cfg!(miri) { 10 } else { 100 })]
fn gives_a_result(n: u8) {
    assert!(n / 2 < 128);
}

macro_rules! for_types {
    ($($name:ident: $ty:ty),*) => {$(
        #[hypo::given(x = hypo::st::from_proptest(proptest::prelude::any::<$ty>()), n = 0..9_u8)]
        fn $name(x: $ty, n: u8) {
            assert_eq!((x.clone(), n), (x, n));
        }
    )*};
}

for_types!(bytes_are_equal: u8, floats_are_equal: f64, texts_are_equal: String);

macro_rules! property {
    ($name:ident($($arg:ident in $strategy:expr),*) $body:block) => {
        mod $name {
            use super::*;
            #[hypo::given($(hypo::st::from_proptest($strategy)),*)]
            fn holds($($arg: _),*) $body
        }
    };
}

property!(short(word in "[a-z]+", n in any::<u8>().prop_map(|n| n % 9)) {
    assert!(word.len() + usize::from(n) < 41);
});

macro_rules! assert_small {
    ($n:expr) => {
        assert!($n < 9)
    };
}

#[given(n = 0..9_u8)]
fn calls_a_macro_that_asserts(n: u8) {
    assert_small!(n);
}

macro_rules! by_hand {
    ($($name:ident: $property:expr),*) => {$(
        #[test]
        fn $name() {
            quickcheck::quickcheck($property);
        }
    )*};
}

by_hand!(stays: true, stays_too: ());
