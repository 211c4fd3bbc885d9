use std::ops::Bound::{Excluded, Included, Unbounded};

use hypo::prelude::*;

use crate::support::*;

macro_rules! integer_types {
    ($($type:ident)*) => {$(
        #[test]
        fn $type() {
            let (min, max) = ($type::MIN, $type::MAX);
            let all = st::integers::<$type>;
            assert_eq!(simplest(all()), 0);
            assert_eq!(simplest(all().range(max - 1..)), max - 1);
            assert_eq!(minimal(all(), |&n| n >= 100), 100);
            assert_eq!(minimal(all(), |&n| n > max / 2), max / 2 + 1);
            for value in [min, max, 1] {
                sometimes(all(), |&n| n == value);
                always(value..=value, |&n| n == value);
                always(all().range(value..=value), |&n| n == value);
            }
            always(all().range((Excluded(min), Excluded(min + 2))), |&n| n == min + 1);
            always(max - 3..max, |n| (max - 3..max).contains(n));
            refused(|| all().range(..min), "is empty");
            refused(|| all().range((Excluded(max), Unbounded)), "is empty");
            refused(|| all().range(max..=min), &format!("{max}..={min}"));
        }
    )*};
}

mod integers_of {
    use super::*;

    integer_types!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
}

macro_rules! float_types {
    ($($type:ident)*) => {$(
        #[test]
        fn $type() {
            let (min, max, infinity) = ($type::MIN, $type::MAX, $type::INFINITY);
            let tiny = $type::from_bits(1);
            let all = st::floats::<$type>;
            assert_eq!(simplest(all()).to_bits(), 0);
            assert_eq!(minimal(all(), |&x| x > 2.5), 3.0);
            assert_eq!(minimal(all(), |x| !x.is_finite()), infinity);
            assert!(minimal(all(), |x| x.partial_cmp(x).is_none()).is_nan());
            for value in [0.0, -0.0, min, max, tiny, infinity, -infinity] {
                sometimes(all(), |x| x.to_bits() == value.to_bits());
                always(value..=value, |&x| x == value);
                always(all().range(value..=value), |&x| x == value);
            }
            always(min..=max, |x| x.is_finite());
            always(all().range((Excluded(0.0), Included(tiny))), |&x| x == tiny);
            always(all().allow_nan(false).allow_infinity(false), |x| x.is_finite());
            always(all().allow_subnormal(false).range(-1e-30..1e-30), |x| !x.is_subnormal());
            always(all().allow_infinity(false).range(0.0..), |x| x.is_finite());
            sometimes(all().range(0.0..), |&x| x == infinity);
            sometimes(all().allow_nan(true).range(0.0..1.0), |x| x.is_nan());
            refused(|| all().range(1.0..1.0), "1.0..1.0 is empty");
            refused(|| all().range($type::NAN..), "NaN.. is empty");
            refused(|| all().range(infinity..).allow_infinity(false), "allow_infinity");
            refused(|| all().allow_subnormal(false).range(tiny..=tiny), "allow_subnormal");
        }
    )*};
}

mod floats_of {
    use super::*;

    float_types!(f32 f64);
}

#[test]
fn both_ends_of_a_tiny_range_come_up() {
    let mut seen = Vec::new();
    hypo::check(&seeded(0), 0_u8..=1, |n| seen.push(n)).unwrap();
    assert_eq!(seen, [0, 1]);
}

#[test]
fn negation_fails_at_the_least_value_alone() {
    assert_eq!(minimal(st::integers::<i8>(), |x| x.checked_neg().is_none()), -128);
}

#[test]
fn the_simplest_is_nearest_zero() {
    assert_eq!(simplest(st::integers::<i32>().range(-9..-2)), -3);
    assert_eq!(minimal(st::integers::<i32>(), |n| n.unsigned_abs() > 1), 2);
    assert_eq!(simplest(st::floats::<f64>().range(0.1..0.9)), 0.5);
    assert!(!simplest(st::booleans()));
}

#[given(hi = lo.., n = st::integers().range(lo..=hi))]
#[settings(database = None)]
fn integers_stay_in_any_range(lo: i128, hi: i128, n: i128) {
    assert!(lo <= n && n <= hi);
}

#[given(lo = st::floats().allow_nan(false), hi = lo.., x = st::floats().range(lo..=hi))]
#[settings(database = None, max_examples = 1000)]
fn floats_stay_in_any_range(lo: f32, hi: f32, x: f32) {
    assert!(lo <= x && x <= hi);
}
