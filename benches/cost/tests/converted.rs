//! Bugs that need uniform values or a plain generator's sizes: a proptest suite beside the one that
//! `cargo hypo codemod` makes of it. It prints a Markdown table.
#![cfg(feature = "peers")]

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::time::Instant;

use hypo::{Phase, Settings, Strategy as _, st};
use proptest::prelude::{Just, Strategy as _, any, prop_oneof};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const SEEDS: u64 = 20;

/// The edits of imbl's test of its vector, of which only the effect on the length is kept.
#[derive(Clone, Debug)]
enum Edit {
    Push,
    Pop,
    Insert,
    Join(Vec<u8>),
    Split(usize),
}

/// Which planted bugs an input shows.
type Shows<T> = fn(T) -> Option<u64>;

/// Over all seeds: the mean number of bugs that a run shows, and its milliseconds.
fn measure<T>(shows: Shows<T>, run: impl Fn(u64, &dyn Fn(T))) -> String {
    let (started, mut total) = (Instant::now(), 0);
    for seed in 0..SEEDS {
        let shown = RefCell::new(BTreeSet::new());
        run(seed, &|input| shown.borrow_mut().extend(shows(input)));
        total += shown.borrow().len();
    }
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    format!("{:.2} in {:.1} ms", total as f64 / SEEDS as f64, milliseconds / SEEDS as f64)
}

fn row<T: Clone + Debug>(
    name: &str,
    old: impl proptest::strategy::Strategy<Value = T>,
    converted: impl hypo::Strategy<Value = T>,
    shows: Shows<T>,
) {
    let theirs = measure(shows, |seed, body| {
        let config = Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() };
        let mut runner = TestRunner::new(Config { failure_persistence: None, ..config });
        runner.run(&old, |input| Ok(body(input))).unwrap();
    });
    let ours = measure(shows, |seed, body| {
        let settings = Settings::default().seed(seed).max_examples(768).source_literals(false);
        let settings = settings.phases([Phase::Generate]);
        assert!(hypo::check(&settings, &converted, |input| body(input)).is_ok());
    });
    println!("| {name} | {theirs} | {ours} |");
}

#[test]
fn table() {
    println!("| bugs that a run shows | proptest | converted |\n|---|---|---|");
    row("Any of 256 entries, by the top bits of a `u64`", any::<u64>(), st::any(), |n| Some(n >> 56));
    row("The same below the top bit, as in ruint", any::<u64>(), st::any(), |n| Some(n << 1 >> 56));

    let old_bytes = || any::<Vec<u8>>().prop_map(Edit::Join);
    let bytes = || st::vecs(st::any()).size(0..100).map(Edit::Join);
    row(
        "Appended lists that add up to 550",
        proptest::collection::vec(prop_oneof![Just(Edit::Push), Just(Edit::Pop), old_bytes()], 0..20),
        st::vecs(st::one_of![st::just(Edit::Push), st::just(Edit::Pop), bytes()]).size(0..20),
        |edits| (edits.iter().fold(0, apply) >= 550).then_some(0),
    );

    let old_edit = prop_oneof![
        2 => Just(Edit::Push),
        3 => Just(Edit::Pop),
        1 => Just(Edit::Insert),
        2 => old_bytes(),
        2 => any::<usize>().prop_map(Edit::Split),
    ];
    let edit = st::one_of![
        2 => st::just(Edit::Push),
        3 => st::just(Edit::Pop),
        1 => st::just(Edit::Insert),
        2 => bytes(),
        2 => st::any().map(Edit::Split),
    ];
    row(
        "An insert at a length of 400 or more, as in imbl",
        proptest::collection::vec(old_edit, 0..100),
        st::vecs(edit).size(0..100),
        |edits| {
            let step = |len, edit| (len < 400 || !matches!(edit, &Edit::Insert)).then(|| apply(len, edit));
            edits.iter().try_fold(0, step).is_none().then_some(0)
        },
    );
}

/// The length after `edit`.
fn apply(len: usize, edit: &Edit) -> usize {
    match edit {
        Edit::Push | Edit::Insert => len + 1,
        Edit::Pop => len.saturating_sub(1),
        Edit::Join(bytes) => len + bytes.len(),
        Edit::Split(at) => at % len.max(1),
    }
}
