//! Enums and recursive values, from combinators and from plain recursive functions.

use hypo::{BoxedStrategy, Data, Strategy, st};

use super::{Problem, judged, problem};
use crate::predicates::{Expr, Heap, MAX};

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Block(u8, u8, u8),
    Plate(u8, u8),
    Ball(u8),
    Point,
}

#[derive(Clone, Debug)]
enum Tree {
    Leaf(i32),
    Fork(Vec<Tree>),
}

impl Tree {
    fn leaves(&self) -> Vec<i32> {
        match self {
            Self::Leaf(x) => vec![*x],
            Self::Fork(trees) => trees.iter().flat_map(Self::leaves).collect(),
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Leaf(_) => 0,
            Self::Fork(trees) => 1 + trees.iter().map(Self::depth).max().unwrap_or(0),
        }
    }
}

fn shape() -> impl Strategy<Value = Shape> {
    let byte = st::integers::<u8>;
    st::one_of![
        (byte(), byte(), byte()).map(|(a, b, c)| Shape::Block(a, b, c)),
        (byte(), byte()).map(|(a, b)| Shape::Plate(a, b)),
        byte().map(Shape::Ball),
        st::just(Shape::Point),
    ]
}

fn widest(shape: &Shape) -> u8 {
    match *shape {
        Shape::Block(a, b, c) => a.max(b).max(c),
        Shape::Plate(a, b) => a.max(b),
        Shape::Ball(a) => a,
        Shape::Point => 0,
    }
}

fn expression() -> BoxedStrategy<Expr> {
    let pair = || (st::deferred(expression), st::deferred(expression));
    st::one_of![
        3 => st::integers().map(Expr::Lit),
        1 => pair().map(|(a, b)| Expr::add(a, b)),
        1 => pair().map(|(a, b)| Expr::div(a, b)),
    ]
    .boxed()
}

fn plain_expression(data: &mut Data, depth: u32) -> Expr {
    match if depth == 0 { 0 } else { data.draw(0..3) } {
        0 => Expr::Lit(data.draw(st::integers())),
        1 => Expr::add(plain_expression(data, depth - 1), plain_expression(data, depth - 1)),
        _ => Expr::div(plain_expression(data, depth - 1), plain_expression(data, depth - 1)),
    }
}

fn plain_heap(data: &mut Data, lo: i32, depth: u32) -> Heap {
    if !data.draw(st::booleans()) || depth == 0 {
        return Heap::default();
    }
    let key = data.draw(lo..=MAX);
    Heap::node(key, plain_heap(data, key, depth - 1), plain_heap(data, key, depth - 1))
}

fn binary() -> impl Strategy<Value = Heap> {
    st::recursive(st::just(Heap::default()), |inner| {
        (0..=100, inner.clone(), inner).map(|(key, left, right)| Heap::node(key, left, right))
    })
}

fn height(tree: &Heap) -> u32 {
    tree.0.as_ref().map_or(0, |node| 1 + height(&node.1).max(height(&node.2)))
}

fn is_lopsided(tree: &Heap) -> bool {
    tree.0.as_deref().is_some_and(|(_, left, right)| {
        height(left).abs_diff(height(right)) > 1 || is_lopsided(left) || is_lopsided(right)
    })
}

fn in_order(tree: &Heap) -> Vec<i32> {
    tree.0
        .as_ref()
        .map_or(Vec::new(), |node| [in_order(&node.1), vec![node.0], in_order(&node.2)].concat())
}

fn additions(expression: &Expr) -> usize {
    match expression {
        Expr::Lit(_) => 0,
        Expr::Add(a, b) => 1 + additions(a) + additions(b),
        Expr::Div(a, b) => additions(a) + additions(b),
    }
}

pub fn problems() -> Vec<Problem> {
    let tree =
        || st::recursive(st::integers().map(Tree::Leaf), |inner| st::vecs(inner).map(Tree::Fork));
    let mixed = |v: &Vec<Shape>| {
        v.iter().any(|s| matches!(s, Shape::Plate(..))) && v.contains(&Shape::Point)
    };
    let result = st::results(st::integers::<i32>(), st::text());
    vec![
        problem("fewest_fields", 20, shape(), |_| true, "Point"),
        problem("fewer_fields", 70, shape(), |s| widest(s) > 100, "Ball(101)"),
        problem("not_a_point", 20, shape(), |s| *s != Shape::Point, "Ball(0)"),
        problem("two_variants", 50, st::vecs(shape()), mixed, "[Plate(0, 0), Point]"),
        problem(
            "earlier_variant",
            70,
            result,
            |r| r.as_ref().map_or_else(|s| s.len() > 2, |&x| x > 1000),
            "Ok(1001)",
        ),
        problem("leaf", 60, tree(), |t| t.leaves().iter().any(|&x| x > 77), "Leaf(78)"),
        problem(
            "leaves",
            60,
            tree(),
            |t| t.leaves().len() > 3,
            "Fork([Leaf(0), Leaf(0), Leaf(0), Leaf(0)])",
        ),
        problem(
            "unsorted_leaves",
            60,
            tree(),
            |t| !t.leaves().is_sorted(),
            "Fork([Leaf(0), Leaf(-1)])",
        ),
        problem("depth", 70, tree(), |t| t.depth() > 2, "Fork([Fork([Fork([])])])"),
        problem("value", 90, expression(), |e| e.value() > Some(100), "Lit(101)"),
        problem(
            "additions",
            100,
            expression(),
            |e| additions(e) > 2,
            "Add(Lit(0), Add(Lit(0), Add(Lit(0), Lit(0))))",
        ),
        problem("deferred_calculator", 80, expression(), Expr::divides_by_zero, Expr::MINIMUM),
        problem(
            "plain_calculator",
            120,
            st::from_fn(|data| plain_expression(data, 5)),
            Expr::divides_by_zero,
            Expr::MINIMUM,
        ),
        judged(
            "plain_heap",
            90,
            st::from_fn(|data| plain_heap(data, 0, 4)),
            Heap::sorts_wrongly,
            Heap::is_least,
        ),
        judged("lopsided", 30, binary(), is_lopsided, |t| in_order(t) == [0; 3]),
        judged(
            "not_a_search_tree",
            30,
            binary(),
            |t| !in_order(t).is_sorted(),
            |t| in_order(t) == [1, 0],
        ),
        judged(
            "tree_sum",
            320,
            binary(),
            |t| in_order(t).iter().sum::<i32>() > 250,
            |t| in_order(t) == [51, 100, 100],
        ),
    ]
}
