use chaos_theory::make::{self, int_in};
use chaos_theory::{Env, Generator, Source, assume};

use super::{EXAMPLES, Library, Test};
use crate::predicates::{Expr, Heap, MAX, wrapping_sum};

pub struct ChaosTheory;

fn search<T>(seed: u64, draw: impl Fn(&mut Source) -> T, test: Test<T>) {
    // Its neighbouring seeds share nearly all their examples.
    let seed = (seed as u32).wrapping_mul(1_000_003);
    let env = Env::builder().with_rng_seed(seed).with_check_iters(EXAMPLES as usize);
    env.build().check(|source| {
        let verdict = test(&draw(source));
        assume!(verdict.is_some());
        assert!(verdict == Some(false));
    });
}

fn expression(source: &mut Source, depth: u32) -> Expr {
    let kinds = ["lit", "add", "div"];
    source.select("expression", &kinds[..if depth == 0 { 1 } else { 3 }], |source, kind, _| {
        match kind {
            "lit" => Expr::Lit(source.any("n")),
            "add" => Expr::add(expression(source, depth - 1), expression(source, depth - 1)),
            _ => Expr::div(expression(source, depth - 1), expression(source, depth - 1)),
        }
    })
}

fn heap(source: &mut Source, lo: i32, depth: u32) -> Heap {
    let node = |source: &mut Source| {
        let key = source.any_of("key", int_in(lo..=MAX));
        Heap::node(key, heap(source, key, depth - 1), heap(source, key, depth - 1))
    };
    if depth == 0 { Heap::default() } else { source.maybe("node", node).unwrap_or_default() }
}

impl Library for ChaosTheory {
    fn five_lists(seed: u64, test: Test<[Vec<i16>; 5]>) {
        let list = || make::arbitrary::<Vec<i16>>().filter(|list| wrapping_sum(list) < 256);
        search(seed, |source| source.any_of("lists", make::array(list())), test);
    }

    fn list(seed: u64, test: Test<Vec<i64>>) {
        search(seed, |source| source.any("list"), test);
    }

    fn lists(seed: u64, test: Test<Vec<Vec<i64>>>) {
        search(seed, |source| source.any("lists"), test);
    }

    fn expression(seed: u64, test: Test<Expr>) {
        search(seed, |source| expression(source, 6), test);
    }

    fn counted_list(seed: u64, test: Test<Vec<i32>>) {
        let draw = |source: &mut Source| {
            let n = source.any_of("n", int_in(1..=100));
            source.any_of("list", make::vec_n(int_in(0..=1000), n..=n))
        };
        search(seed, draw, test);
    }

    fn pair(seed: u64, test: Test<(i32, i32)>) {
        search(
            seed,
            |source| (source.any_of("a", int_in(1..=MAX)), source.any_of("b", int_in(1..=MAX))),
            test,
        );
    }

    fn heap(seed: u64, test: Test<Heap>) {
        search(seed, |source| heap(source, 0, 4), test);
    }

    fn indices(seed: u64, test: Test<Vec<usize>>) {
        search(seed, |source| source.any_of("list", make::vec(int_in(0..=10))), test);
    }

    fn list_and_index(seed: u64, test: Test<(Vec<i64>, usize)>) {
        search(seed, |source| (source.any("list"), source.any_of("index", int_in(0..=10))), test);
    }
}
