use hegel::generators::{Generator, booleans, integers, recursive, vecs};
use hegel::{HealthCheck, Settings, TestCase, Verbosity};

use super::{EXAMPLES, Library, Test};
use crate::predicates::{Expr, Heap, MAX, wrapping_sum};

pub struct Hegel;

fn search<T>(seed: u64, draw: impl Fn(&TestCase) -> T, test: Test<T>) {
    let settings = Settings::new()
        .test_cases(EXAMPLES.into())
        .seed(Some(seed))
        .database(None)
        .verbosity(Verbosity::Quiet)
        .suppress_health_check(HealthCheck::all());
    let case = |case: TestCase| {
        let verdict = test(&draw(&case));
        case.assume(verdict.is_some());
        assert!(verdict == Some(false));
    };
    hegel::Hegel::new(case).settings(settings).run();
}

fn within(lo: i32, hi: i32) -> impl Generator<i32> {
    integers().min_value(lo).max_value(hi)
}

fn heap(case: &TestCase, lo: i32, depth: u32) -> Heap {
    if !case.draw_silent(booleans()) || depth == 0 {
        return Heap::default();
    }
    let key = case.draw_silent(within(lo, MAX));
    Heap::node(key, heap(case, key, depth - 1), heap(case, key, depth - 1))
}

impl Library for Hegel {
    fn five_lists(seed: u64, test: Test<[Vec<i16>; 5]>) {
        let list = || vecs(integers::<i16>()).filter(|list: &Vec<i16>| wrapping_sum(list) < 256);
        search(seed, |case| std::array::from_fn(|_| case.draw_silent(list())), test);
    }

    fn list(seed: u64, test: Test<Vec<i64>>) {
        search(seed, |case| case.draw_silent(vecs(integers())), test);
    }

    fn lists(seed: u64, test: Test<Vec<Vec<i64>>>) {
        search(seed, |case| case.draw_silent(vecs(vecs(integers()))), test);
    }

    fn expression(seed: u64, test: Test<Expr>) {
        let expression = || {
            recursive(integers().map(Expr::Lit), |inner| {
                hegel::tuples!(booleans(), inner.clone(), inner)
                    .map(|(divide, a, b)| if divide { Expr::div(a, b) } else { Expr::add(a, b) })
            })
        };
        search(seed, |case| case.draw_silent(expression()), test);
    }

    fn counted_list(seed: u64, test: Test<Vec<i32>>) {
        let draw = |case: &TestCase| {
            let n = case.draw_silent(within(1, 100)) as usize;
            case.draw_silent(vecs(within(0, 1000)).min_size(n).max_size(n))
        };
        search(seed, draw, test);
    }

    fn pair(seed: u64, test: Test<(i32, i32)>) {
        search(
            seed,
            |case| (case.draw_silent(within(1, MAX)), case.draw_silent(within(1, MAX))),
            test,
        );
    }

    fn heap(seed: u64, test: Test<Heap>) {
        search(seed, |case| heap(case, 0, 4), test);
    }

    fn indices(seed: u64, test: Test<Vec<usize>>) {
        search(seed, |case| case.draw_silent(vecs(integers().max_value(10))), test);
    }

    fn list_and_index(seed: u64, test: Test<(Vec<i64>, usize)>) {
        search(
            seed,
            |case| (case.draw_silent(vecs(integers())), case.draw_silent(integers().max_value(10))),
            test,
        );
    }
}
