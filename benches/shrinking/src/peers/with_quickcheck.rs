//! quickcheck shrinks values, not generators. A type of the user's own gets no shrinking unless
//! the user writes it, so the two trees get the usual one: a child, or one part shrunk.

use quickcheck::{Arbitrary, Gen};

use super::{EXAMPLES, Library, Test};
use crate::predicates::{Expr, Heap, MAX, wrapping_sum};

pub struct Quickcheck;

/// What its runner does, which takes only a function pointer and so cannot count calls.
fn search<T: Arbitrary>(seed: u64, make: impl Fn(&mut Gen) -> T, test: Test<T>) {
    let mut source = Gen::from_size_and_seed(100, seed);
    let fails = |value: &T| test(value) == Some(true);
    let mut failing = (0..EXAMPLES).map(|_| make(&mut source)).find(fails);
    while let Some(value) = failing {
        failing = value.shrink().find(fails);
    }
}

fn within(source: &mut Gen, lo: i32, hi: i32) -> i32 {
    lo + (u32::arbitrary(source) % (hi.abs_diff(lo) + 1)) as i32
}

fn expression(source: &mut Gen, depth: u32) -> Expr {
    let join = match u8::arbitrary(source) % 3 {
        1 if depth > 0 => Expr::add,
        2 if depth > 0 => Expr::div,
        _ => return Expr::Lit(i64::arbitrary(source)),
    };
    join(expression(source, depth - 1), expression(source, depth - 1))
}

impl Arbitrary for Expr {
    fn arbitrary(source: &mut Gen) -> Self {
        expression(source, 6)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (a, b, join): (_, _, fn(Self, Self) -> Self) = match self.clone() {
            Self::Lit(n) => return Box::new(n.shrink().map(Self::Lit)),
            Self::Add(a, b) => (*a, *b, Self::add),
            Self::Div(a, b) => (*a, *b, Self::div),
        };
        let parts = (a.clone(), b.clone()).shrink().map(move |(a, b)| join(a, b));
        Box::new([a, b].into_iter().chain(parts))
    }
}

fn heap(source: &mut Gen, lo: i32, depth: u32) -> Heap {
    if !bool::arbitrary(source) || depth == 0 {
        return Heap::default();
    }
    let key = within(source, lo, MAX);
    Heap::node(key, heap(source, key, depth - 1), heap(source, key, depth - 1))
}

fn is_heap(heap: &Heap, lo: i32) -> bool {
    heap.0.as_deref().is_none_or(|(key, a, b)| *key >= lo && is_heap(a, *key) && is_heap(b, *key))
}

impl Arbitrary for Heap {
    fn arbitrary(source: &mut Gen) -> Self {
        heap(source, 0, 4)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let Some(node) = self.0.clone() else { return quickcheck::empty_shrinker() };
        let parts = (*node).shrink().map(|(key, a, b)| Self::node(key, a, b));
        Box::new([Self::default(), node.1, node.2].into_iter().chain(parts))
    }
}

impl Library for Quickcheck {
    fn five_lists(seed: u64, test: Test<[Vec<i16>; 5]>) {
        type Five = (Vec<i16>, Vec<i16>, Vec<i16>, Vec<i16>, Vec<i16>);
        search(seed, Five::arbitrary, &|five| {
            let lists: [Vec<i16>; 5] = five.clone().into();
            lists.iter().all(|list| wrapping_sum(list) < 256).then(|| test(&lists))?
        });
    }

    fn list(seed: u64, test: Test<Vec<i64>>) {
        search(seed, Vec::arbitrary, test);
    }

    fn lists(seed: u64, test: Test<Vec<Vec<i64>>>) {
        search(seed, Vec::arbitrary, test);
    }

    fn expression(seed: u64, test: Test<Expr>) {
        search(seed, Expr::arbitrary, test);
    }

    fn counted_list(seed: u64, test: Test<Vec<i32>>) {
        let make = |source: &mut Gen| {
            (0..within(source, 1, 100)).map(|_| within(source, 0, 1000)).collect()
        };
        search(seed, make, test);
    }

    fn pair(seed: u64, test: Test<(i32, i32)>) {
        let make = |source: &mut Gen| (within(source, 1, MAX), within(source, 1, MAX));
        search(seed, make, &|pair| (pair.0 > 0 && pair.1 > 0).then(|| test(pair))?);
    }

    fn heap(seed: u64, test: Test<Heap>) {
        search(seed, Heap::arbitrary, &|heap| is_heap(heap, 0).then(|| test(heap))?);
    }

    fn indices(seed: u64, test: Test<Vec<usize>>) {
        let make =
            |source: &mut Gen| Vec::<usize>::arbitrary(source).iter().map(|i| i % 11).collect();
        search(seed, make, test);
    }

    fn list_and_index(seed: u64, test: Test<(Vec<i64>, usize)>) {
        search(seed, |source| (Vec::arbitrary(source), usize::arbitrary(source) % 11), test);
    }
}
