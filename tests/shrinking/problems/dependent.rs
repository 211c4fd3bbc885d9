//! Draws that depend on earlier ones: sizes, matrices, indices and bounds.

use hypo::{Data, Strategy, st};

use super::{Problem, problem};

pub fn problems() -> Vec<Problem> {
    let int = st::integers::<i32>;
    let sides = || (1..=6_usize, 1..=6_usize);
    let matrix =
        || sides().flat_map(|(rows, columns)| st::vecs(st::vecs(0..=100).size(columns)).size(rows));
    let flat = sides()
        .flat_map(|(rows, columns)| (st::just(columns), st::vecs(0..=1000).size(rows * columns)));
    let square = || st::of(1..=6_usize).flat_map(|n| st::vecs(st::vecs(0..=9).size(n)).size(n));
    let parallel = st::of(0..=20_usize)
        .flat_map(move |n| (st::vecs(0..=99).size(n), st::vecs(0..=99).size(n)));
    let looped =
        st::from_fn(|data| (0..data.draw(0..=30)).map(|_| data.draw(0..=1000)).collect::<Vec<_>>());
    let looped_grid = st::from_fn(|data| {
        let (rows, columns) = (data.draw(1..=5), data.draw(1..=5));
        let row = |data: &mut Data| (0..columns).map(|_| data.draw(0..=1000)).collect::<Vec<_>>();
        (0..rows).map(|_| row(data)).collect::<Vec<_>>()
    });
    let until_false = st::from_fn(|data| {
        std::iter::from_fn(|| data.draw(st::booleans()).then(|| data.draw(0..=1000)))
            .take(50)
            .collect::<Vec<_>>()
    });
    let indexed = move || {
        st::from_fn(move |data| {
            let list = data.draw(st::vecs(int()).size(1..));
            let index = data.draw(0..list.len());
            (list, index)
        })
    };
    let sliced = st::from_fn(move |data| {
        let list = data.draw(st::vecs(int()));
        let start = data.draw(0..=list.len());
        let end = data.draw(start..=list.len());
        (list, start, end)
    });
    let graph = || st::of(1..=8_usize).flat_map(|n| (st::just(n), st::vecs((0..n, 0..n))));
    let has_triangle = |(_, edges): &(usize, Vec<(usize, usize)>)| {
        edges.iter().any(|&(a, b)| {
            a != b
                && edges
                    .iter()
                    .any(|&(from, c)| from == b && c != a && c != b && edges.contains(&(c, a)))
        })
    };
    let interval = || st::of(0..=1000).flat_map(|lo| (st::just(lo), lo..=lo + 100));
    let is_asymmetric =
        |m: &Vec<Vec<i32>>| (0..m.len()).any(|i| (0..i).any(|j| m[i][j] != m[j][i]));
    let optional = st::from_fn(|data| {
        let first = data.draw(st::booleans()).then(|| data.draw(0..=1000));
        (first, data.draw(0..=1000))
    });
    vec![
        problem("matrix_cell", 50, matrix(), |m| m.concat().iter().any(|&x| x > 90), "[[91]]"),
        problem("matrix_size", 40, matrix(), |m| m.concat().len() >= 6, "[[0, 0, 0, 0, 0, 0]]"),
        problem(
            "matrix_sum",
            280,
            matrix(),
            |m| m.concat().iter().sum::<i32>() > 250,
            "[[51, 100, 100]]",
        ),
        problem(
            "matrix_corner",
            110,
            matrix(),
            |m| m.len() > 1 && m[0].len() > 2 && m[1][0] > 5,
            "[[0, 0, 0], [6, 0, 0]]",
        ),
        problem("flat_matrix", 60, flat, |(_, cells)| cells.iter().any(|&x| x > 900), "(1, [901])"),
        problem("asymmetric", 30, square(), is_asymmetric, "[[0, 0], [1, 0]]"),
        problem("diagonal", 30, square(), |m| (0..m.len()).any(|i| m[i][i] == 7), "[[7]]"),
        problem(
            "parallel",
            110,
            parallel,
            |(a, b)| a.iter().zip(b).any(|(a, b)| *a > 80 && *b > 60),
            "([81], [61])",
        ),
        problem(
            "counted_sum",
            220,
            st::of(1..=20_usize).flat_map(|n| st::vecs(0..=100).size(n)),
            |v| v.iter().sum::<i32>() > 250,
            "[51, 100, 100]",
        ),
        problem(
            "counted_text",
            30,
            st::of(0..=20_usize).flat_map(|n| st::text().size(n)),
            |s| s.chars().any(char::is_uppercase),
            r#""A""#,
        ),
        problem(
            "at_least",
            60,
            st::of(0..=10_usize).flat_map(move |n| st::vecs(int()).size(n..)),
            |v| v.iter().any(|&x| x > 50),
            "[51]",
        ),
        problem("loop", 60, looped, |v| v.iter().any(|&x| x > 900), "[901]"),
        problem(
            "nested_loops",
            60,
            looped_grid,
            |m| m.concat().iter().any(|&x| x > 900),
            "[[901]]",
        ),
        problem(
            "while_loop",
            130,
            until_false,
            |v| v.iter().filter(|&&x| x > 500).count() > 1,
            "[501, 501]",
        ),
        problem("optional_draw", 60, optional, |&(_, last)| last > 700, "(None, 701)"),
        problem("index", 50, indexed(), |(v, i)| v[*i] > 100, "([101], 0)"),
        problem("not_first_match", 40, indexed(), |(v, i)| v[..*i].contains(&v[*i]), "([0, 0], 1)"),
        problem("late_index", 70, indexed(), |(v, i)| *i >= 3 && v[*i] < 0, "([0, 0, 0, -1], 3)"),
        problem(
            "slice",
            100,
            sliced,
            |(v, start, end)| !v[*start..*end].is_sorted(),
            "([0, -1], 0, 2)",
        ),
        problem(
            "self_loop",
            20,
            graph(),
            |(_, edges)| edges.iter().any(|(a, b)| a == b),
            "(1, [(0, 0)])",
        ),
        problem(
            "two_way_edge",
            50,
            graph(),
            |(_, edges)| edges.iter().any(|&(a, b)| a != b && edges.contains(&(b, a))),
            "(2, [(0, 1), (1, 0)])",
        ),
        problem("triangle", 160, graph(), has_triangle, "(3, [(0, 1), (1, 2), (2, 0)])"),
        problem("wide_interval", 50, interval(), |&(lo, hi)| hi - lo > 60, "(0, 61)"),
        problem("high_interval", 100, interval(), |&(_, hi)| hi > 500, "(401, 501)"),
        problem(
            "below",
            70,
            st::of(1..=10_000).flat_map(|n| (st::just(n), 0..n)),
            |&(_, x)| x >= 321,
            "(322, 321)",
        ),
    ]
}
