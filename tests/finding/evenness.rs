//! Favouring edge cases must leave the other values evenly spread.

use hypo::prelude::*;

use crate::{settings, values};

/// The share of each value below `count`. A second, wide value is drawn with it, so that no example
/// is skipped as a repeat.
fn shares(count: usize, strategy: impl Strategy<Value = usize>) -> Vec<f64> {
    let values = values(10_000, (strategy, st::any::<(f64, u64, char)>()));
    let share = |value| values.iter().filter(|pair| pair.0 == value).count() as f64 / 10_000.0;
    (0..count).map(share).collect()
}

#[test]
fn a_narrow_range_is_even() {
    let shares = shares(10, st::of(0..10));
    assert!(shares.iter().all(|share| (0.08..0.12).contains(share)), "{shares:?}");
}

#[test]
fn every_value_of_a_short_range_gets_half_its_share() {
    let shares = shares(100, st::of(0..100));
    assert!(shares.iter().all(|share| (0.004..0.08).contains(share)), "{shares:?}");
}

#[test]
fn weights_hold() {
    let strategy =
        st::one_of![90 => st::just(0), 9 => st::just(1), 1 => st::just(2), 0 => st::just(3)];
    let shares = shares(4, strategy);
    for (share, weight) in shares.iter().zip([0.9, 0.09, 0.01, 0.0]) {
        assert!((share - weight).abs() <= 0.3 * weight, "{shares:?}");
    }
}

#[test]
fn every_tenth_of_a_wide_range_comes_up() {
    let integers = shares(10, st::of(0..1_000_000).map(|x| x / 100_000));
    let floats = shares(10, st::of(0.0..1.0).map(|x: f64| (x * 10.0) as usize));
    assert!(integers.iter().chain(&floats).all(|&share| share > 0.015), "{integers:?} {floats:?}");
}

fn share_where<T: Arbitrary>(condition: fn(&T) -> bool) -> f64 {
    values(2000, st::any::<T>()).iter().filter(|value| condition(value)).count() as f64 / 2000.0
}

#[test]
fn common_assumptions_keep_many_examples() {
    assert!(share_where(|(a, b): &(i32, i32)| a != b) > 0.8);
    assert!(share_where(|(a, b): &(String, String)| a != b) > 0.8);
    assert!(share_where(|a: &u64| a.is_multiple_of(2)) > 0.35);
    assert!(share_where(|a: &i64| *a < 0) > 0.25);
    assert!(share_where(|xs: &Vec<f64>| xs.iter().all(|x| x.is_finite())) > 0.6);
    assert!(share_where(|xs: &Vec<u8>| xs.len() > 2) > 0.6);
    assert!(share_where(|s: &String| s.is_ascii()) > 0.4);
    assert!(share_where(|s: &String| !s.is_ascii()) > 0.2);
}

#[test]
fn a_filter_gets_past_the_style_of_its_example() {
    let mid_range = st::integers::<u32>().filter(|x| (1 << 30..3 << 30).contains(x));
    let strategy = st::vecs(mid_range).size(20);
    assert!(hypo::check(&settings(0, 500), strategy, |xs| assert_eq!(xs.len(), 20)).is_ok());
}

#[test]
fn a_set_can_be_filled_with_all_of_its_values() {
    let bytes = values(3, (st::btree_sets(st::integers::<u8>()).size(256), st::floats::<f64>()));
    assert_eq!(bytes.len(), 3);
}

#[test]
fn nesting_does_not_multiply_sizes() {
    let values = values(300, st::any::<Vec<Vec<Vec<Vec<u16>>>>>());
    let count =
        |value: &Vec<Vec<Vec<Vec<u16>>>>| value.iter().flatten().flatten().flatten().count();
    let mut counts: Vec<_> = values.iter().map(count).collect();
    counts.sort();
    // One example in six has a plain generator's sizes, up to a total of 10,240 elements.
    assert!((50..1000).contains(&counts[225]) && counts[299] < 12_000, "{counts:?}");
}

#[test]
fn a_third_of_the_examples_are_uniform() {
    // Uniform numbers reach 162 entries of a table of 256 in 256 tries.
    let entries = values(3 * 256, st::any::<u64>()).into_iter().map(|x| x >> 56);
    assert!(entries.collect::<std::collections::BTreeSet<_>>().len() >= 162);
}
