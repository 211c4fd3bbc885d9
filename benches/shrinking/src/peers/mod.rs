//! The Shrinking Challenge in each peer, with its own strategies and the shared predicates.

mod with_chaos_theory;
mod with_hegel;
mod with_proptest;
mod with_quickcheck;

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::predicates::{self as is, Expr, Heap};
use crate::problems::{Problem, Run};

const EXAMPLES: u32 = 10_000;

/// Whether a value fails, or `None` if it is to be discarded.
type Test<'a, T> = &'a dyn Fn(&T) -> Option<bool>;

/// One search for each kind of input. It may report a failure by panicking.
trait Library {
    fn five_lists(seed: u64, test: Test<[Vec<i16>; 5]>);
    fn list(seed: u64, test: Test<Vec<i64>>);
    fn lists(seed: u64, test: Test<Vec<Vec<i64>>>);
    fn expression(seed: u64, test: Test<Expr>);
    fn counted_list(seed: u64, test: Test<Vec<i32>>);
    fn pair(seed: u64, test: Test<(i32, i32)>);
    fn heap(seed: u64, test: Test<Heap>);
    fn indices(seed: u64, test: Test<Vec<usize>>);
    fn list_and_index(seed: u64, test: Test<(Vec<i64>, usize)>);
}

pub fn all() -> [(&'static str, Vec<Problem>); 4] {
    std::panic::set_hook(Box::new(|_| {}));
    [
        ("proptest", problems::<with_proptest::Proptest>()),
        ("quickcheck", problems::<with_quickcheck::Quickcheck>()),
        ("Hegel", problems::<with_hegel::Hegel>()),
        ("chaos_theory", problems::<with_chaos_theory::ChaosTheory>()),
    ]
}

fn problems<L: Library>() -> Vec<Problem> {
    let apart = |&(a, b): &(i32, i32), least, most| {
        Some(a >= 10 && (least..=most).contains(&a.abs_diff(b)))
    };
    let coupled =
        |list: &Vec<usize>| list.iter().all(|&i| i < list.len()).then(|| is::is_coupled(list));
    let twice =
        |(list, i): &(Vec<i64>, usize)| (*i < list.len()).then(|| is::occurs_twice(list, *i));
    let divides = |e: &Expr| e.has_no_literal_zero_divisor().then(|| e.divides_by_zero());
    vec![
        problem("bound5", L::five_lists, |v| Some(is::bound5(v)), is::is_least_bound5),
        problem(
            "large_union_list",
            L::lists,
            |v| Some(is::distinct(&v.concat()) >= 5),
            |v| *v == [[0, 1, -1, 2, -2]],
        ),
        problem("reverse", L::list, |v| Some(is::is_not_its_reverse(v)), |v| *v == [0, 1]),
        problem("calculator", L::expression, divides, |e| format!("{e:?}") == Expr::MINIMUM),
        problem(
            "lengthlist",
            L::counted_list,
            |v| Some(v.iter().any(|&x| x >= 900)),
            |v| *v == [900],
        ),
        problem("diff_zero", L::pair, move |v| apart(v, 0, 0), |v| *v == (10, 10)),
        problem("diff_small", L::pair, move |v| apart(v, 1, 4), |v| *v == (10, 6)),
        problem("diff_one", L::pair, move |v| apart(v, 1, 1), |v| *v == (10, 9)),
        problem("binheap", L::heap, |heap| Some(heap.sorts_wrongly()), Heap::is_least),
        problem("coupling", L::indices, coupled, |v| *v == [1, 0]),
        problem("deletion", L::list_and_index, twice, |v| *v == (vec![0, 0], 0)),
        problem("distinct", L::list, |v| Some(is::distinct(v) >= 3), |v| *v == [0, 1, -1]),
        problem("nestedlists", L::lists, |v| Some(v.concat().len() > 10), |v| *v == [[0; 11]]),
    ]
}

/// Each of the peers ends on the value that it reports, so that is the last to fail.
fn problem<T: Clone + Debug + 'static>(
    name: &'static str,
    search: fn(u64, Test<T>),
    fails: impl Fn(&T) -> Option<bool> + 'static,
    is_minimum: fn(&T) -> bool,
) -> Problem {
    let run = move |seed| {
        let (last, calls) = (RefCell::new(None), Cell::new(0));
        let test = |value: &T| {
            calls.set(calls.get() + u64::from(last.borrow().is_some()));
            let verdict = fails(value);
            if verdict == Some(true) {
                last.replace(Some(value.clone()));
            }
            verdict
        };
        let _ = catch_unwind(AssertUnwindSafe(|| search(seed, &test)));
        let value = last.take()?;
        Some(Run {
            value: format!("{value:?}"),
            is_minimum: is_minimum(&value),
            calls: calls.get(),
        })
    };
    Problem { name, budget: u64::MAX, run: Box::new(run) }
}
