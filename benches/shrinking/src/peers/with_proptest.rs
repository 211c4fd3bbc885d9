use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{EXAMPLES, Library, Test};
use crate::predicates::{Expr, Heap, MAX, wrapping_sum};

pub struct Proptest;

fn search<S: Strategy>(seed: u64, strategy: S, test: Test<S::Value>) {
    let config = Config {
        cases: EXAMPLES,
        max_global_rejects: 10 * EXAMPLES,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    };
    let _ = TestRunner::new(config).run(&strategy, |value| match test(&value) {
        Some(false) => Ok(()),
        Some(true) => Err(TestCaseError::fail("found")),
        None => Err(TestCaseError::reject("discarded")),
    });
}

fn heap(lo: i32, depth: u32) -> BoxedStrategy<Heap> {
    if depth == 0 {
        return Just(Heap::default()).boxed();
    }
    let node = (lo..=MAX).prop_flat_map(move |key| {
        (heap(key, depth - 1), heap(key, depth - 1)).prop_map(move |(a, b)| Heap::node(key, a, b))
    });
    prop_oneof![Just(Heap::default()), node].boxed()
}

impl Library for Proptest {
    fn five_lists(seed: u64, test: Test<[Vec<i16>; 5]>) {
        let list = any::<Vec<i16>>().prop_filter("sum", |list| wrapping_sum(list) < 256);
        search(seed, proptest::array::uniform5(list), test);
    }

    fn list(seed: u64, test: Test<Vec<i64>>) {
        search(seed, any::<Vec<i64>>(), test);
    }

    fn lists(seed: u64, test: Test<Vec<Vec<i64>>>) {
        search(seed, any::<Vec<Vec<i64>>>(), test);
    }

    fn expression(seed: u64, test: Test<Expr>) {
        let expression = any::<i64>().prop_map(Expr::Lit).prop_recursive(8, 64, 2, |inner| {
            prop_oneof![
                (inner.clone(), inner.clone()).prop_map(|(a, b)| Expr::add(a, b)),
                (inner.clone(), inner).prop_map(|(a, b)| Expr::div(a, b)),
            ]
        });
        search(seed, expression, test);
    }

    fn counted_list(seed: u64, test: Test<Vec<i32>>) {
        search(seed, (1..=100_usize).prop_flat_map(|n| vec(0..=1000, n)), test);
    }

    fn pair(seed: u64, test: Test<(i32, i32)>) {
        search(seed, (1..=MAX, 1..=MAX), test);
    }

    fn heap(seed: u64, test: Test<Heap>) {
        search(seed, heap(0, 4), test);
    }

    fn indices(seed: u64, test: Test<Vec<usize>>) {
        search(seed, vec(0..=10_usize, proptest::collection::SizeRange::default()), test);
    }

    fn list_and_index(seed: u64, test: Test<(Vec<i64>, usize)>) {
        search(seed, (any::<Vec<i64>>(), 0..=10_usize), test);
    }
}
