//! Lists, sets and maps, and totals over them.

use std::collections::{BTreeMap, BTreeSet};

use hypo::{Strategy, st};

use super::{Problem, problem};

fn total(list: &[i32]) -> i64 {
    list.iter().copied().map(i64::from).sum()
}

fn longest_rise(list: &[i32]) -> usize {
    list.chunk_by(|a, b| a < b).map(<[_]>::len).max().unwrap_or(0)
}

pub fn problems() -> Vec<Problem> {
    let (int, byte) = (st::integers::<i32>, st::integers::<u8>);
    let list = move || st::vecs(int());
    let has_duplicate = |v: &Vec<i32>| v.iter().collect::<BTreeSet<_>>().len() < v.len();
    let overwrites = |v: &Vec<(u8, i32)>| {
        let mut map = BTreeMap::new();
        v.iter().any(|&(key, value)| map.insert(key, value).is_some_and(|old| old != value))
    };
    let overlap = |v: &Vec<(u8, u8)>| {
        (0..v.len()).any(|i| v[..i].iter().any(|w| w.0 < v[i].1 && v[i].0 < w.1))
    };
    let sorted = move || {
        list().map(|mut v| {
            v.sort_unstable();
            v
        })
    };
    vec![
        problem("long", 40, list(), |v| v.len() >= 30, &format!("{:?}", [0; 30])),
        problem(
            "long_with_one",
            100,
            list(),
            |v| v.len() >= 12 && v.iter().any(|&x| x > 9),
            "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 10]",
        ),
        problem(
            "even_length",
            70,
            list(),
            |v| v.len() % 2 == 0 && v.iter().any(|&x| x > 9),
            "[0, 10]",
        ),
        problem("whole_chunks", 40, list(), |v| v.len() % 4 == 3, "[0, 0, 0]"),
        problem("position", 80, list(), |v| v.get(3).is_some_and(|&x| x < -5), "[0, 0, 0, -6]"),
        problem("unsorted", 40, list(), |v| !v.is_sorted(), "[0, -1]"),
        problem("duplicate", 20, list(), has_duplicate, "[0, 0]"),
        problem(
            "large_duplicate",
            100,
            list(),
            |v| v.windows(2).any(|w| w[0] == w[1] && w[0] > 99),
            "[100, 100]",
        ),
        problem("rise", 130, list(), |v| longest_rise(v) >= 4, "[0, 1, 2, 3]"),
        problem(
            "peak",
            50,
            list(),
            |v| v.windows(3).any(|w| w[0] < w[1] && w[1] > w[2]),
            "[0, 1, 0]",
        ),
        problem(
            "both_signs",
            140,
            list(),
            |v| v.iter().any(|&x| x > 20) && v.iter().any(|&x| x < -10),
            "[-11, 21]",
        ),
        problem(
            "many_large",
            220,
            list(),
            |v| v.iter().filter(|&&x| x > 100).count() >= 5,
            "[101, 101, 101, 101, 101]",
        ),
        problem(
            "spread",
            70,
            list(),
            |v| v.iter().max().zip(v.iter().min()).is_some_and(|(a, b)| a.abs_diff(*b) > 50),
            "[0, 51]",
        ),
        problem("sum", 60, list(), |v| total(v) > 1000, "[1001]"),
        problem(
            "bounded_sum",
            300,
            st::vecs(0..=100),
            |v| total(v) > 450,
            "[51, 100, 100, 100, 100]",
        ),
        problem("exact_sum", 170, st::vecs(1..=20), |v| total(v) == 50, "[10, 20, 20]"),
        problem("zero_sum", 60, list(), |v| total(v) == 0 && v.iter().any(|&x| x != 0), "[1, -1]"),
        problem(
            "sum_overflow",
            100,
            list(),
            |v| i32::try_from(total(v)).is_err(),
            "[1, 2147483647]",
        ),
        problem(
            "checksum",
            180,
            st::vecs(byte()),
            |v| v.iter().fold(0_u8, |sum, &x| sum.wrapping_add(x)) == 77,
            "[77]",
        ),
        problem(
            "xor",
            210,
            st::vecs(byte()),
            |v| v.len() > 1 && v.iter().fold(0, |sum, &x| sum ^ x) == 0xa5,
            "[0, 165]",
        ),
        problem(
            "product",
            220,
            st::vecs(1..=9),
            |v| v.iter().map(|&x| f64::from(x)).product::<f64>() > 200.0,
            "[3, 8, 9]",
        ),
        problem(
            "squares",
            250,
            st::vecs(-10..=10),
            |v| v.iter().map(|x| x * x).sum::<i32>() > 250,
            "[8, 10, 10]",
        ),
        problem("unique", 50, list().unique(), |v| v.len() >= 6, "[0, 1, -1, 2, -2, 3]"),
        problem("unique_sum", 240, st::vecs(0..=20).unique(), |v| total(v) > 50, "[12, 19, 20]"),
        problem("set", 40, st::btree_sets(byte()), |set| set.len() >= 4, "{0, 1, 2, 3}"),
        problem(
            "set_neighbours",
            210,
            st::btree_sets(0..1000),
            |set| set.iter().any(|x| *x > 30 && set.contains(&(x + 1))),
            "{31, 32}",
        ),
        problem(
            "sets_meet",
            70,
            (st::btree_sets(int()), st::btree_sets(int())),
            |(a, b)| a.intersection(b).count() > 1,
            "({0, 1}, {0, 1})",
        ),
        problem(
            "set_of_strings",
            60,
            st::btree_sets(st::text()),
            |set| set.len() >= 3,
            r#"{"", "0", "1"}"#,
        ),
        problem(
            "map",
            50,
            st::btree_maps(int(), int()),
            |map| map.len() >= 3,
            "{-1: 0, 0: 0, 1: 0}",
        ),
        problem(
            "map_values",
            130,
            st::btree_maps(byte(), 0..=100),
            |map| map.values().sum::<i32>() > 150,
            "{0: 51, 1: 100}",
        ),
        problem(
            "map_cycle",
            50,
            st::btree_maps(0..20, 0..20),
            |map| map.iter().any(|(k, v)| k != v && map.get(v) == Some(k)),
            "{0: 1, 1: 0}",
        ),
        problem(
            "map_of_lists",
            50,
            st::btree_maps(st::text(), list()),
            |map| map.values().map(Vec::len).sum::<usize>() > 3,
            r#"{"": [0, 0, 0, 0]}"#,
        ),
        problem("overwrite", 50, st::vecs((byte(), int())), overwrites, "[(0, 0), (0, 1)]"),
        problem(
            "intervals",
            40,
            st::vecs((byte(), byte()).filter(|(a, b)| a < b)),
            overlap,
            "[(0, 1), (0, 1)]",
        ),
        problem(
            "two_lists",
            30,
            (list(), list()),
            |(a, b)| a.len() + b.len() > 4,
            "([], [0, 0, 0, 0, 0])",
        ),
        problem(
            "equal_lists",
            130,
            (list(), list()),
            |(a, b)| a == b && total(a) > 5,
            "([6], [6])",
        ),
        problem(
            "columns",
            150,
            (st::vecs(0..=9).size(..8), st::vecs(st::booleans()).size(..8)),
            |(a, b)| a.len() == b.len() && a.iter().zip(b).any(|(&a, &b)| a > 6 && b),
            "([7], [true])",
        ),
        problem(
            "same_length",
            50,
            (list(), list()),
            |(a, b)| a.len() == b.len() && a != b,
            "([0], [1])",
        ),
        problem(
            "merge",
            40,
            (sorted(), sorted()),
            |(a, b)| !a.is_empty() && b.last() > a.last(),
            "([0], [1])",
        ),
        problem("member", 120, (list(), int()), |(v, x)| *x > 9 && v.contains(x), "([10], 10)"),
        problem(
            "ragged",
            30,
            st::vecs(list()),
            |v| v.iter().any(|row| row.len() != v[0].len()),
            "[[], [0]]",
        ),
        problem(
            "bounded_rows",
            80,
            st::vecs(list().size(..=3)),
            |v| v.concat().len() > 6,
            "[[0], [0, 0, 0], [0, 0, 0]]",
        ),
        problem(
            "three_levels",
            40,
            st::vecs(st::vecs(list())),
            |v| v.concat().concat().len() > 3,
            "[[[0, 0, 0, 0]]]",
        ),
        problem(
            "options",
            50,
            st::vecs(st::options(int())),
            |v| v.contains(&None) && v.iter().flatten().count() > 1,
            "[None, Some(0), Some(0)]",
        ),
        problem(
            "booleans",
            40,
            st::vecs(st::booleans()),
            |v| v.len() > 4 && v.iter().filter(|&&b| b).count() > 1,
            "[false, false, false, true, true]",
        ),
        problem(
            "array",
            90,
            st::arrays(byte()),
            |a: &[u8; 8]| a.iter().filter(|&&x| x > 9).count() > 1,
            "[0, 0, 0, 0, 0, 0, 10, 10]",
        ),
        problem(
            "permutation",
            20,
            st::permutations(vec![0, 1, 2, 3, 4]),
            |v| !v.is_sorted(),
            "[0, 1, 2, 4, 3]",
        ),
        problem(
            "long_or_large",
            70,
            st::vecs(0..=1000),
            |v| v.len() > 5 || v.iter().any(|&x| x > 990),
            "[991]",
        ),
        problem(
            "lookup",
            80,
            st::of((st::vecs(0..=1000), 0..20_usize)),
            |(v, i)| v.get(*i).is_some_and(|&x| x > 900),
            "([901], 0)",
        ),
        problem(
            "rhyme",
            200,
            st::vecs(0..=4),
            |v| v.windows(5).any(|w| w[..2] == w[3..] && BTreeSet::from_iter(w).len() == 3),
            "[0, 1, 2, 0, 1]",
        ),
        problem(
            "one_of_many",
            100,
            st::vecs(st::integers::<u32>()).size(100),
            |v| v[23] > 1000,
            &format!("{:?}", Vec::from_iter((0..100).map(|i| if i == 23 { 1001 } else { 0 }))),
        ),
    ]
}
