//! `#[derive(Arbitrary)]`.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::marker::PhantomData;

use hypo::prelude::*;

use crate::support::{simplest, values};

#[derive(Arbitrary, Debug, PartialEq)]
enum Expression {
    If(Box<Expression>, Box<Self>, Box<Expression>),
    Int(i32),
}

#[test]
fn recursion_ends_and_shrinks_to_a_leaf() {
    use Expression::{If, Int};
    assert_eq!(values(st::any::<Expression>(), 300).len(), 300);
    assert_eq!(simplest(st::any(), |_: &Expression| true), Int(0));
    let leaf = || Box::new(Int(0));
    assert_eq!(simplest(st::any(), |e| matches!(e, If(..))), If(leaf(), leaf(), leaf()));
}

#[derive(Arbitrary, Debug, PartialEq)]
enum Statement<T> {
    Block(Box<Block<T>>),
    Emit(T),
}

#[derive(Arbitrary, Debug, PartialEq)]
struct Block<T> {
    first: Statement<T>,
    second: Statement<T>,
    rest: Vec<Block<T>>,
}

#[test]
fn generic_types_may_hold_each_other() {
    assert_eq!(values(st::any::<Block<u8>>(), 300).len(), 300);
    let expected = Block { first: Statement::Emit(0), second: Statement::Emit(0), rest: vec![] };
    assert_eq!(simplest(st::any(), |_: &Block<u8>| true), expected);
}

#[derive(Arbitrary, Debug)]
enum Tree {
    Node(#[strategy(st::vecs(st::any()).size(2..=3))] Vec<Tree>),
    Leaf,
}

#[given]
fn a_field_strategy_may_recurse(tree: Tree) {
    let mut open = vec![&tree];
    while let Some(tree) = open.pop() {
        if let Tree::Node(children) = tree {
            assert!((2..=3).contains(&children.len()));
            open.extend(children);
        }
    }
}

macro_rules! wide {
    ($($name:ident)*) => {
        #[derive(Arbitrary, Debug, PartialEq, Eq, Hash)]
        enum WideEnum { $($name),* }
        #[derive(Arbitrary, Debug)]
        #[allow(non_snake_case)]
        struct WideStruct { $($name: bool),* }
    };
}
wide!(
    A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 C0 C1 C2 C3 C4 C5 C6 C7 C8 C9
    D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 E0 E1 E2 E3 E4 E5 E6 E7 E8 E9 F0 F1 F2 F3 F4 F5 F6 F7 F8 F9
    G0 G1 G2 G3 G4 G5 G6 G7 G8 G9
);

#[test]
fn width_has_no_limit() {
    assert_eq!(values(st::any::<WideEnum>(), 100).iter().collect::<HashSet<_>>().len(), 70);
    let found = simplest(st::any(), |wide: &WideStruct| wide.G9);
    assert_eq!(format!("{found:?}").matches("true").count(), 1);
}

#[derive(Arbitrary, Debug)]
struct Window {
    #[strategy(st::vecs(st::integers()).size(1..=Self::LONGEST))]
    items: Vec<u8>,
    #[strategy(0..items.len())]
    start: usize,
    #[strategy(start..=items.len())]
    end: usize,
}

impl Window {
    const LONGEST: usize = 5;
}

#[given]
#[should_panic(expected = "#[example(w = Window { items: vec![0, 0], start: 0, end: 2 })]")]
fn a_field_reads_earlier_ones(w: Window) {
    assert!(w.items.get(w.start..w.end).is_none_or(|part| part.len() < 2));
}

#[test]
fn a_field_strategy_is_built_once() {
    thread_local!(static BUILT: Cell<u32> = const { Cell::new(0) });
    fn counted<T: Arbitrary>() -> impl Strategy<Value = T> {
        BUILT.set(BUILT.get() + 1);
        T::strategy()
    }
    #[derive(Arbitrary)]
    struct Inner<T>(#[strategy(counted())] T);
    #[derive(Arbitrary)]
    struct Outer(Vec<Inner<u8>>, Inner<bool>);
    assert_eq!(values(st::any::<Outer>(), 50).len(), 50);
    assert_eq!(BUILT.get(), 2);
}

/// It has no strategy.
#[derive(Debug)]
struct Marker;

const OFTEN: u32 = 20;

#[derive(Arbitrary, Debug)]
enum Weighted {
    #[weight(0)]
    #[allow(dead_code)]
    Never(Marker),
    Seldom(u64),
    #[weight(OFTEN)]
    Often(u64),
}

#[test]
fn weights_are_heeded() {
    let all = values(st::any::<Weighted>(), 1000);
    let seldom = all.iter().filter(|one| matches!(one, Weighted::Seldom(_))).count();
    let often = all.iter().filter(|one| matches!(one, Weighted::Often(_))).count();
    assert!(seldom > 0 && often > 3 * seldom && seldom + often == 1000, "{seldom} {often}");
}

#[derive(Arbitrary, Debug)]
struct Bounds<'a, K, I: Iterator, M, const N: usize = 2>
where
    I::Item: Copy,
{
    map: BTreeMap<K, [I::Item; N]>,
    #[strategy(st::just(std::borrow::Cow::Borrowed("text")))]
    text: std::borrow::Cow<'a, str>,
    marker: PhantomData<M>,
}

#[given]
#[should_panic(
    expected = "Bounds { map: std::collections::BTreeMap::from([(0, [false, false])]), "
)]
fn only_held_types_need_strategies(value: Bounds<'_, u8, std::vec::IntoIter<bool>, Marker>) {
    assert!(value.map.is_empty());
}

mod visibility {
    use hypo::prelude::*;

    #[derive(Arbitrary, Debug)]
    pub struct Hidden(#[allow(dead_code)] u8);

    #[derive(Arbitrary, Debug)]
    pub(crate) struct Open(pub u8, pub(crate) Unit);

    #[derive(Arbitrary, Debug)]
    pub struct Unit;

    #[derive(Arbitrary, Debug)]
    enum Mixed {
        Plain {},
        Holding(Hidden),
    }

    #[given]
    #[should_panic(expected = "Pin it:    #[example(x = Open(1, Unit), y = Mixed::Plain {})]")]
    fn visible_fields_are_printed(x: Open, y: Mixed) {
        assert_eq!(x.0, 0, "{y:?}");
    }

    #[given]
    #[should_panic(expected = "Pin it:    #[example_buffer(")]
    fn a_hidden_field_makes_a_buffer(x: Vec<Mixed>) {
        assert!(!matches!(x[..], [Mixed::Holding(_)]));
    }
}
