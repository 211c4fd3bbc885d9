use std::collections::HashSet;
use std::hash::Hash;

use hypo::prelude::*;

use crate::support::log;

/// The number of examples that run, all of which must differ.
#[track_caller]
fn distinct<T: Eq + Hash + std::fmt::Debug>(max: u64, strategy: impl Strategy<Value = T>) -> usize {
    let counts = (0..5).map(|seed| {
        let mut seen = HashSet::new();
        let settings = Settings::default().max_examples(max).seed(seed);
        hypo::check(&settings, &strategy, |value| assert!(seen.insert(value), "a repeat")).unwrap();
        seen.len()
    });
    let counts: HashSet<usize> = counts.collect();
    assert_eq!(counts.len(), 1, "{counts:?}");
    counts.into_iter().next().unwrap()
}

#[test]
fn a_small_domain_is_covered_once_and_then_the_test_ends() {
    assert_eq!(distinct(100, st::just(1)), 1);
    assert_eq!(distinct(100, st::any::<(bool, Option<bool>)>()), 6);
    assert_eq!(distinct(100, (0..10, 0..10)), 100);
    assert_eq!(distinct(256, st::any::<i8>()), 256);
    assert_eq!(distinct(100, st::vecs(st::booleans()).size(..=5)), 63);
    assert_eq!(distinct(100, st::vecs(0..3).size(2..=3)), 36);
    assert_eq!(distinct(100, st::vecs(0..3).unique().size(..=3)), 16);
    assert_eq!(distinct(100, st::text().alphabet("ab").size(..4)), 15);
    assert_eq!(distinct(100, st::permutations(vec![1, 2, 3, 4])), 24);
    assert_eq!(distinct(100, st::of(0..5).flat_map(|n| (st::just(n), 0..=n))), 15);
    assert_eq!(distinct(100, st::of(0..100).filter(|n| n % 50 == 7)), 2);
}

#[test]
fn a_larger_domain_gives_max_examples_without_a_repeat() {
    assert_eq!(distinct(200, st::any::<u8>()), 200);
    assert_eq!(distinct(2000, st::any::<Vec<bool>>()), 2000);
    assert_eq!(distinct(2000, st::any::<i64>()), 2000);
    assert_eq!(distinct(2000, st::text()), 2000);
}

#[test]
fn the_draws_of_a_body_are_covered_too() {
    log!(RAN: (u8, u8));
    #[given]
    fn draws(data: &mut Data) {
        let n = data.draw(0..4);
        let m = data.draw(0..=n);
        assume(n != 2);
        RAN.with_borrow_mut(|ran| ran.push((n, m)));
    }
    draws();
    let mut ran = RAN.take();
    ran.sort();
    assert_eq!(ran, [(0, 0), (1, 0), (1, 1), (3, 0), (3, 1), (3, 2), (3, 3)]);
}
