//! The 13 problems of the Shrinking Challenge (github.com/jlink/shrinking-challenge).

use hypo::{BoxedStrategy, Data, Strategy, assume, st};

use super::{Problem, judged, problem};
use crate::predicates::{self as is, Expr, Heap, MAX};

pub fn problems() -> Vec<Problem> {
    let list = || st::vecs(st::integers::<i64>());
    let bounded = st::vecs(st::integers::<i16>()).filter(|list| is::wrapping_sum(list) < 256);
    let expression = st::recursive(st::integers().map(Expr::Lit), |inner| {
        st::one_of![
            (inner.clone(), inner.clone()).map(|(a, b)| Expr::add(a, b)),
            (inner.clone(), inner).map(|(a, b)| Expr::div(a, b)),
        ]
    });
    let counted = st::of(1..=100_usize).flat_map(|n| st::vecs(0..=1000).size(n));
    let difference = |name, budget, distances: std::ops::RangeInclusive<u32>, minimum| {
        let fails = move |&(a, b): &(i32, i32)| a >= 10 && distances.contains(&a.abs_diff(b));
        problem(name, budget, (1..=MAX, 1..=MAX), fails, minimum)
    };
    let coupled = |list: &Vec<usize>| {
        assume(list.iter().all(|&i| i < list.len()));
        is::is_coupled(list)
    };
    let twice = |(list, index): &(Vec<i64>, usize)| {
        assume(*index < list.len());
        is::occurs_twice(list, *index)
    };
    vec![
        judged("bound5", 80, st::arrays(bounded), is::bound5, is::is_least_bound5),
        problem(
            "large_union_list",
            130,
            st::vecs(list()),
            |v| is::distinct(&v.concat()) >= 5,
            "[[0, 1, -1, 2, -2]]",
        ),
        problem("reverse", 30, list(), |v| is::is_not_its_reverse(v), "[0, 1]"),
        problem(
            "calculator",
            70,
            expression.filter(Expr::has_no_literal_zero_divisor),
            Expr::divides_by_zero,
            Expr::MINIMUM,
        ),
        problem("lengthlist", 60, counted, |v| v.iter().any(|&x| x >= 900), "[900]"),
        difference("diff_zero", 70, 0..=0, "(10, 10)"),
        difference("diff_small", 100, 1..=4, "(10, 6)"),
        difference("diff_one", 90, 1..=1, "(10, 9)"),
        judged("binheap", 70, heap(0, 4), Heap::sorts_wrongly, Heap::is_least),
        problem("coupling", 60, st::vecs(0..=10), coupled, "[1, 0]"),
        problem("deletion", 30, (list(), 0..=10), twice, "([0, 0], 0)"),
        problem("distinct", 50, list(), |v| is::distinct(v) >= 3, "[0, 1, -1]"),
        problem(
            "nestedlists",
            40,
            st::vecs(list()),
            |v| v.concat().len() > 10,
            &format!("{:?}", [[0; 11]]),
        ),
    ]
}

fn heap(lo: i32, depth: u32) -> BoxedStrategy<Heap> {
    let draw = move |data: &mut Data| {
        if !data.draw(st::booleans()) || depth == 0 {
            return Heap::default();
        }
        let key = data.draw(lo..=MAX);
        Heap::node(key, data.draw(heap(key, depth - 1)), data.draw(heap(key, depth - 1)))
    };
    st::from_fn(draw).boxed()
}
