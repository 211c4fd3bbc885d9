use std::cell::RefCell;
use std::fs;
use std::panic::Location;

use crate::config::Shape;
use crate::draw;
use crate::draw::data::Data;
use crate::draw::strategy::{Strategy, from_fn, recursive};
use crate::draw::{Branches, CharSet, FloatRange, List, Size, Steps};
use crate::exec::{Executor, Input, Local, RunOptions};
use crate::sample::Plan;

fn list(data: &mut Data, mut element: impl FnMut(&mut Data) -> String) -> String {
    let (mut list, mut shown) = (List::begin(data, Size::ANY), String::new());
    while list.more(data) {
        shown += &element(data);
    }
    format!("[{shown}]")
}

fn bytes(data: &mut Data) -> Vec<u8> {
    let (mut list, mut bytes) = (List::begin(data, Size::ANY), Vec::new());
    draw::integer_elements(data, &mut list, &(..), &mut bytes);
    while list.more(data) {
        bytes.push(data.draw(0..=u8::MAX));
    }
    bytes
}

fn tree(data: &mut Data) -> String {
    draw::nest(data, "tree", |data| {
        let branches = Branches { label: "tree", count: 3, weights: Some(&[2, 1, 1]), exit: 0 };
        draw::branch(data, &branches, |data, index| match index {
            0 => format!("{},", draw::boolean(data)),
            1 => format!("({}{})", tree(data), tree(data)),
            _ => list(data, tree),
        })
    })
}

fn program(data: &mut Data) -> String {
    let (mut steps, mut shown) = (Steps::begin(data), String::new());
    while let Some(rule) = steps.next(data, &[true, shown.len() % 2 == 0, true]) {
        shown += &format!("{rule}:{},", data.draw(0..1000));
    }
    shown
}

/// One value of some kind, as text.
fn anything(data: &mut Data) -> String {
    let letters = CharSet::of(&('A'..='z'), Location::caller());
    match draw::index(data, 14) {
        0 => format!("{},", data.draw(i64::MIN..)),
        1 => format!("{},", data.draw(0_u128..)),
        2 => format!("{},", draw::integer_hinted(data, -50, 5000, 0, &[7, 4000])),
        3 => format!("{},", draw::float::<f64>(data, &FloatRange::all::<f64>()).to_bits()),
        4 => format!("{},", data.draw(0.25_f32..9.0)),
        5 => draw::text(data, &CharSet::all(), Size::ANY),
        6 => draw::text(data, &letters, Size { min: 2, max: 40 }),
        7 => list(data, |data| format!("{},", data.draw(0_u8..))),
        8 => list(data, |data| draw::character(data, &CharSet::all()).to_string()),
        9 => list(data, |data| list(data, |data| format!("{},", data.draw(0_i32..)))),
        10 => tree(data),
        12 => format!("{:?}", bytes(data)),
        11 => {
            let leaf = from_fn(|data| data.draw(0..5).to_string());
            let extend = |inner| from_fn(move |data| list(data, |data| data.draw(&inner)));
            data.draw(recursive(leaf, extend))
        }
        _ => data.draw(from_fn(|data| data.draw(0_u32..)).filter(|x| x % 3 == 1)).to_string(),
    }
}

/// Failures are found on the fast path and then run again to be recorded, after other examples.
#[test]
fn an_example_depends_on_its_plan_alone() {
    let value = RefCell::new(String::new());
    let mut example = |data: &mut Data| {
        value.replace([anything(data), anything(data), anything(data), program(data)].join("|"));
    };
    let literals = (!cfg!(miri)).then(|| env!("CARGO_MANIFEST_DIR").into());
    let mut executor = Local::new(&mut example, Shape::Plain, literals, 10);
    // The first large examples are enough, and the later ones would be slow.
    let plans = (0..3000).map(|index| Plan { seed: 1, index }.up_to(u32::from(index < 300)));
    let mut fast = Vec::new();
    for plan in plans.clone() {
        executor.run(Input::random(plan), RunOptions::default());
        fast.push(value.take());
    }
    assert!(fast.iter().filter(|value| value.is_empty()).count() < 10);
    for (plan, fast) in plans.zip(fast).collect::<Vec<_>>().into_iter().rev() {
        let record = executor.run(Input::random(plan), RunOptions::RECORD).record;
        assert_eq!(value.take(), fast, "{plan:?}, recorded");
        if !fast.is_empty() {
            executor.run(Input::replay(&record.tokens), RunOptions::default());
            assert_eq!(value.take(), fast, "{plan:?}, replayed");
        }
    }
}

#[test]
fn integers_drawn_at_once_are_those_drawn_one_by_one() {
    fn lists<T: draw::Integer>(data: &mut Data, lo: T, hi: T) -> String {
        let (mut list, mut elements) = (List::begin(data, Size::ANY), Vec::new());
        // In a run that is recorded, this leaves every element to the loop.
        draw::integer_elements(data, &mut list, &(lo..=hi), &mut elements);
        while list.more(data) {
            elements.push(draw::integer(data, lo, hi));
        }
        format!("{elements:?} {} {}", data.mark().hash, data.choices_left)
    }
    let examples = |options| {
        let mut examples = Vec::new();
        let mut example = |data: &mut Data| {
            examples.push([
                lists(data, i64::MIN, i64::MAX),
                lists(data, 0, u8::MAX),
                lists(data, -900, -7),
                lists(data, u64::MAX - 3, u64::MAX),
                lists(data, 5, u64::MAX),
            ]);
        };
        let literals = (!cfg!(miri)).then(|| env!("CARGO_MANIFEST_DIR").into());
        let mut executor = Local::new(&mut example, Shape::Plain, literals, 0);
        for index in 0..600 {
            executor.run(Input::random(Plan { seed: 1, index }), options);
        }
        drop(executor);
        examples
    };
    let recorded = examples(RunOptions::RECORD);
    for (fast, recorded) in examples(RunOptions::default()).into_iter().zip(recorded) {
        assert_eq!(fast, recorded);
    }
}

#[test]
fn a_thousand_examples_try_every_one_of_hundreds_of_literals() {
    let integers: Vec<i64> = (1..=400).map(|n| n * 7_654_321 + 17).collect();
    let floats: Vec<f64> = (1..=100).map(|n| f64::from(n) + 0.123_45).collect();
    let words: Vec<String> = (1..=100).map(|n| format!("word{n}")).collect();
    let mut source = String::from("pub fn f(n: i64, x: f64, s: &str) -> bool { false\n");
    source.extend(integers.iter().map(|n| format!("|| n == {n}\n")));
    source.extend(floats.iter().map(|x| format!("|| x == {x}\n")));
    source.extend(words.iter().map(|s| format!("|| s == {s:?}\n")));
    let package = tempfile::tempdir().unwrap();
    fs::create_dir(package.path().join("src")).unwrap();
    fs::write(package.path().join("src/lib.rs"), source + "}").unwrap();
    fs::write(package.path().join("Cargo.toml"), "[package]\nname = \"magic\"\n").unwrap();

    let mut drawn = Vec::new();
    let mut example = |data: &mut Data| {
        let float = draw::float::<f64>(data, &FloatRange::all::<f64>());
        drawn.push((data.draw(i64::MIN..), float, draw::text(data, &CharSet::all(), Size::ANY)));
    };
    let mut executor = Local::new(&mut example, Shape::Plain, Some(package.path().into()), 0);
    for index in 0..1000 {
        executor.run(Input::random(Plan { seed: 1, index }), RunOptions::default());
    }
    assert!(integers.iter().all(|n| drawn.iter().any(|values| values.0 == *n)));
    assert!(floats.iter().all(|x| drawn.iter().any(|values| values.1 == *x)));
    assert!(words.iter().all(|s| drawn.iter().any(|values| values.2 == *s)));
}

/// The compiler may or may not merge two copies of a type's name.
#[test]
fn recursion_is_noticed_by_the_text_of_a_label() {
    fn size(data: &mut Data, labels: [&'static str; 2]) -> usize {
        let branches = Branches { label: labels[0], count: 2, weights: None, exit: 0 };
        draw::nest(data, labels[0], |data| {
            draw::branch(data, &branches, |data, index| {
                1 + (0..2 * index).map(|_| size(data, [labels[1], labels[0]])).sum::<usize>()
            })
        })
    }
    let sizes = |labels| {
        let mut sizes = Vec::new();
        let mut example = |data: &mut Data| sizes.push(size(data, labels));
        let mut executor = Local::new(&mut example, Shape::Plain, None, 0);
        for index in 0..100 {
            executor.run(Input::random(Plan { seed: 1, index }), RunOptions::default());
        }
        drop(executor);
        sizes
    };
    let (label, copy): (&str, &str) = ("tree", String::from("tree").leak());
    assert_eq!(sizes([label, copy]), sizes([label, label]));
}

#[test]
fn the_strings_of_tests_are_tried_as_they_are_and_edited() {
    let package = tempfile::tempdir().unwrap();
    fs::create_dir(package.path().join("tests")).unwrap();
    let test =
        r#"#[test] fn t() { f("GET /index?page=12 HTTP/1.1"); g(b"\x89PNG\r\n\x1a\n\0\0IHDR"); }"#;
    fs::write(package.path().join("tests/t.rs"), test).unwrap();
    let (mut texts, mut lists) = (Vec::new(), Vec::new());
    let mut example = |data: &mut Data| {
        texts.push(draw::text(data, &CharSet::all(), Size::ANY));
        lists.push(bytes(data));
    };
    let mut executor = Local::new(&mut example, Shape::Plain, Some(package.path().into()), 0);
    for index in 1..1000 {
        executor.run(Input::random(Plan { seed: 1, index }), RunOptions::default());
    }
    drop(executor);
    let (request, header) = ("GET /index?page=12 HTTP/1.1", b"\x89PNG\r\n\x1a\n\0\0IHDR");
    assert!(texts[..20].iter().any(|text| text == request));
    assert!(lists[..20].iter().any(|list| list == header));
    let near = texts.iter().filter(|text| *text != request && text.contains("page=")).count();
    assert!((20..200).contains(&near), "{near}");
    assert!(lists.iter().any(|list| list != header && list.starts_with(&header[..8])));
}

#[test]
fn no_burst_runs_past_a_new_size() {
    let plan = |index| Plan { seed: 1, index }.up_to(super::LAST_SIZE_STEP);
    for index in 0..5000 {
        let safe = plan(index).examples_before_growth();
        assert!((index..index + safe).all(|place| super::plan::rung(place) == 0), "{index}");
        assert!(index < 40 || super::plan::rung(index + safe) > 0, "{index}");
    }
}
