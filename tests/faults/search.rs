use std::cell::Cell;
use std::io::{ErrorKind, Read};

use hypo::Faults;
use hypo::prelude::*;

use crate::{fewest, seeded, simplest};

/// The pieces in which `data` arrives.
fn pieces(data: &[u8], faults: &Faults) -> Vec<Vec<u8>> {
    let (mut reader, mut pieces, mut buffer) = (faults.io(data), Vec::new(), [0; 4096]);
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return pieces,
            Ok(len) => pieces.push(buffer[..len].to_vec()),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Interrupted),
        }
    }
}

#[test]
fn one_point_among_hundreds_is_found() {
    let plan = fewest(|faults| {
        let failed = Vec::from_iter((0..300).filter(|_| faults.fails("disk")));
        assert_ne!(failed, [136]);
    });
    assert_eq!(plan, "'disk' call 137: fail");
    let cut = fewest(|faults| assert_ne!(pieces(&[0; 900], &faults)[0].len(), 411));
    assert_eq!(cut, "read 1: short 411");
}

#[test]
fn an_exact_combination_is_found() {
    let plan = fewest(|faults| {
        let failed = Vec::from_iter((0..8).filter(|_| faults.fails("try")));
        assert_ne!(failed, [2, 3, 6]);
    });
    assert_eq!(plan, "'try' call 3: fail; 'try' call 4: fail; 'try' call 7: fail");
}

#[test]
fn arguments_shrink_though_the_points_move() {
    let (value, _) = simplest(st::any::<String>(), |text, faults| {
        assert!(pieces(text.as_bytes(), &faults).iter().all(|piece| str::from_utf8(piece).is_ok()));
    });
    assert_eq!(value, r#"("\u{80}", Faults::plan("read 1: short 1"))"#);
    let (value, _) = simplest(st::any::<Vec<u8>>(), |numbers, faults| {
        for number in numbers {
            assert!(!(faults.fails("save") && number >= 200 && faults.fails("undo")));
        }
    });
    assert_eq!(value, r#"([200], Faults::plan("'save' call 1: fail; 'undo' call 1: fail"))"#);
}

#[test]
fn a_bug_that_needs_no_fault_is_reported_with_none() {
    let (value, _) = simplest(st::any::<Vec<u8>>(), |data, faults| {
        assert!(pieces(&data, &faults).concat().len() < 2);
    });
    assert_eq!(value, r#"([0, 0], Faults::plan(""))"#);
}

#[test]
fn threads_do_not_move_each_others_points() {
    let plan = fewest(|faults| {
        let count = |label| Vec::from_iter((0..4).filter(|_| faults.fails(label)));
        let both = std::thread::scope(|scope| {
            [scope.spawn(|| count("a")), scope.spawn(|| count("b"))].map(|it| it.join().unwrap())
        });
        assert!(!both[1].contains(&2));
    });
    assert_eq!(plan, "'b' call 3: fail");
}

#[test]
fn the_search_is_bounded_and_costs_other_properties_nothing() {
    let runs = Cell::new(0);
    let count = |points: usize, faults: Faults| {
        runs.set(runs.get() + 1);
        (0..points).for_each(|_| _ = faults.fails("any"));
    };
    let (settings, both) = (seeded(0).max_examples(30), st::any::<(u32, Faults)>());
    hypo::check(&settings, &both, |(_, faults)| count(20, faults)).unwrap();
    assert!((500..=30 * 21).contains(&runs.take()));
    hypo::check(&settings, &both, |(_, faults)| count(0, faults)).unwrap();
    assert_eq!(runs.take(), 30);
    hypo::check(&settings, st::any::<u32>(), |_| count(20, Faults::plan(""))).unwrap();
    assert_eq!(runs.take(), 30);
}

#[test]
fn a_plan_that_the_body_makes_is_never_searched() {
    let check = hypo::check(&seeded(0).max_examples(30), st::any::<Faults>(), |faults| {
        let own = Faults::plan("'a' call 2: fail");
        assert_eq!([own.fails("a"), own.fails("a")], [false, true]);
        faults.fails("a");
    });
    check.unwrap();
}

#[given]
#[example(faults = Faults::plan(""))]
#[settings(max_examples = 1)]
fn nor_is_it_in_a_pinned_example(faults: Faults) {
    faults.fails("a");
    assert!(!Faults::plan("").fails("a"));
}
