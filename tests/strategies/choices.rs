use std::collections::BTreeSet;
use std::fmt::Debug;

use hypo::prelude::*;

use crate::support::*;

/// The values of a domain that the default settings cover whole, in the order tried.
fn domain<S: Strategy<Value: Debug>>(strategy: S) -> Vec<S::Value> {
    let mut seen = Vec::new();
    hypo::check(&seeded(0), strategy, |value| seen.push(value)).unwrap();
    seen
}

fn sorted<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort();
    values
}

#[test]
fn every_branch_comes_up() {
    let arms = st::one_of![st::just(1), 2..3, st::just(3), 4..=4, st::just(5),];
    assert_eq!(sorted(domain(arms)), [1, 2, 3, 4, 5]);
    assert_eq!(domain(st::one_of![7..8]), [7]);
    assert_eq!(domain(st::options(st::just(1))), [None, Some(1)]);
    assert_eq!(domain(st::results(st::just(1), st::just('e'))), [Ok(1), Err('e')]);
    assert_eq!(domain(st::none::<u8>()), [None]);
}

#[test]
fn a_weight_of_zero_is_never_chosen() {
    let arms =
        || st::one_of![0 => 0..1000, 1 => 1000..2000, 0 => 2000..3000, u32::MAX => 3000..4000];
    always(arms(), |n| n / 1000 % 2 == 1);
    assert_eq!(simplest(arms()), 1000);
    refused(|| st::one_of![0 => 0..1, 0 => 1..2], "every weight");
}

#[test]
fn weights_set_the_shares() {
    let arms = st::one_of![9 => 0..1_000_000, 1 => -1_000_000..0];
    let mut heavy = 0;
    hypo::check(&seeded(0).max_examples(2000), arms, |n| heavy += i32::from(n >= 0)).unwrap();
    assert!((1500..1950).contains(&heavy), "{heavy}");
}

#[test]
fn one_of_takes_hundreds_of_arms() {
    macro_rules! doubled {
        ([] $($arm:tt)*) => { st::one_of![$(st::just($arm)),*] };
        ([$again:tt $($more:tt)*] $($arm:tt)*) => { doubled!([$($more)*] $($arm)* $($arm)* 1) };
    }
    assert_eq!(minimal(doubled!([x x x x x x x] 0), |&n| n == 1), 1);
}

#[test]
fn arms_may_borrow_and_be_generic() {
    fn or_default<S: Strategy<Value: Default + Clone>>(s: S) -> impl Strategy<Value = S::Value> {
        st::one_of![st::just(S::Value::default()), s]
    }
    let digits = st::of(1..10);
    assert_eq!(minimal(or_default(&digits), |&n| n != 0), 1);
}

#[test]
fn every_builder_has_or() {
    let strings = st::text() | st::emails() | st::any::<String>() | st::just(String::new());
    assert_eq!(simplest(strings), "");
    let lists = (st::binary() | st::permutations([1, 2])) | (st::subsequences([3]) | st::binary());
    assert_eq!(simplest(lists | (st::vecs(0..9).unique() | st::binary())), [0; 0]);
    assert_eq!(simplest(st::sampled_from([4, 5]) | (st::one_of![6..9] | st::integers())), 4);
    assert_eq!(simplest(st::floats::<f32>() | (1.0..2.0)), 0.0);
    assert_eq!(simplest(st::chars() | ('a'..='z')), '0');
    assert_eq!(simplest(st::arrays(0..2) | st::arrays(5..7)), [0, 0]);
    assert!(simplest(st::btree_sets(0..2) | st::just(BTreeSet::new())).is_empty());
}

#[test]
fn items_come_from_any_kind_of_list() {
    let owned = vec![3, 1, 2];
    for strategy in [
        st::sampled_from([3, 1, 2]),
        st::sampled_from(&owned),
        st::sampled_from(&owned[..]),
        st::sampled_from(owned.iter().copied()),
        st::sampled_from(owned.clone()),
    ] {
        assert_eq!(simplest(&strategy), 3);
        assert_eq!(sorted(domain(strategy)), [1, 2, 3]);
    }
    assert_eq!(minimal(st::sampled_from(0..10_000), |&n| n >= 9_000), 9_000);
    refused(|| st::sampled_from(Vec::<u8>::new()), "are empty");
}

#[test]
fn permutations_cover_every_order() {
    let orders = domain(st::permutations(0..4));
    assert_eq!(orders[0], [0, 1, 2, 3]);
    assert_eq!((orders.len(), BTreeSet::from_iter(&orders).len()), (24, 24));
    always(st::permutations(0..50), |xs| sorted(xs.clone()).into_iter().eq(0..50));
    assert_eq!(domain(st::permutations([0; 0])), [[0; 0]]);
}

#[test]
fn subsequences_keep_their_order() {
    assert_eq!(BTreeSet::from_iter(domain(st::subsequences(0..3))).len(), 8);
    always(st::subsequences(0..30), |xs| xs.is_sorted_by(|a, b| a < b));
    sometimes(st::subsequences(0..20), |xs| xs.len() == 20);
    always(st::subsequences(0..30).size(29..100), |xs| xs.len() >= 29);
    assert_eq!(minimal(st::subsequences(1..=10), |xs| xs.len() > 1), [1, 2]);
    assert_eq!(minimal(st::subsequences(1..=10), |xs| xs.contains(&7)), [7]);
    assert_eq!(domain(st::subsequences([0; 0])), [[0; 0]]);
    refused(|| st::subsequences(0..3).size(4), "cannot have size 4");
}
