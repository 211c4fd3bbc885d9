#![allow(unsafe_code)]

use std::collections::{BTreeSet, HashSet};
use std::mem::{ManuallyDrop, MaybeUninit, forget};
use std::panic::catch_unwind;
use std::ptr;

use hypo::prelude::*;
use hypo::{Faults, Tracked};

use crate::{fewest, holds, simplest};

fn message(test: impl Fn(Faults)) -> String {
    simplest(st::just(()), |(), faults| test(faults)).1
}

/// Drops the elements and only then forgets them, so a panic in between has them dropped again.
pub fn clear<T>(items: &mut Vec<T>) {
    // SAFETY: none after a panic. That is the bug, and `Tracked` makes it harmless.
    unsafe {
        ptr::drop_in_place(items.as_mut_slice());
        items.set_len(0);
    }
}

#[test]
fn a_second_drop_fails_and_frees_nothing() {
    let (value, message) = simplest(st::any::<Vec<String>>(), |texts, faults| {
        let mut items = Vec::from_iter(texts.into_iter().map(|text| faults.tracked(text + "!")));
        faults.panicking(|| clear(&mut items));
    });
    assert_eq!(value, r#"([""], Faults::plan("closure 1 point 1: panic"))"#);
    assert!(
        message.starts_with("A tracked value was dropped twice: value 1, made at "),
        "{message}"
    );
}

#[test]
fn a_dead_or_uninitialised_value_is_not_touched() {
    let dead = |faults: &Faults| {
        let value = faults.tracked(String::from("text"));
        // SAFETY: the copy is only used through methods that check the ledger.
        ManuallyDrop::new(unsafe { ptr::read(&value) })
    };
    assert!(message(|faults| _ = dead(&faults).len()).contains("was read after it was dropped"));
    assert!(message(|f| _ = *dead(&f) == f.tracked(String::new())).contains("was compared after"));
    // SAFETY: all zeros are a `None` with a serial that the ledger refuses.
    let zeroed = |_| drop(unsafe { MaybeUninit::<Tracked<u8>>::zeroed().assume_init() });
    assert!(message(zeroed).contains("freed or never initialised"));
    let in_plain_test = catch_unwind(|| drop(ManuallyDrop::into_inner(dead(&Faults::plan("")))));
    assert!(in_plain_test.is_err());
}

#[test]
fn a_leak_fails_unless_it_is_allowed_or_a_panic_was_injected() {
    let leak = message(|faults| forget(faults.tracked(1).clone()));
    assert!(leak.contains("never dropped: value 2, a clone") && leak.contains("allow_leaks()"));
    holds(|_, faults| {
        forget(faults.tracked(1));
        faults.allow_leaks();
    });
    holds(|_, faults| {
        let value = ManuallyDrop::new(faults.tracked(1));
        faults.panicking(|| {
            faults.may_panic();
            drop(ManuallyDrop::into_inner(value));
        });
    });
}

#[test]
fn the_collections_of_std_raise_no_alarm() {
    holds(|data, faults| {
        let mut items = Vec::from_iter(data.iter().take(8).map(|&byte| faults.tracked(byte)));
        let result = faults.panicking(|| {
            items.sort();
            items.dedup();
            let set = HashSet::<_>::from_iter(items.clone());
            BTreeSet::from_iter(set).len()
        });
        assert_eq!(result.is_none(), faults.failed());
    });
}

#[test]
fn each_use_is_a_point_but_only_inside_panicking() {
    type Work = fn(Tracked<u8>, &mut Vec<Tracked<u8>>);
    let uses: [Work; 4] = [
        |value, kept| kept.extend([value.clone(), value]),
        |value, _| drop(value),
        |value, kept| kept.insert(usize::from(value.cmp(&value).is_lt()), value),
        |value, kept| kept.extend(HashSet::from([value])),
    ];
    for work in uses {
        let plan = fewest(|faults| {
            let mut kept = Vec::new();
            work(faults.tracked(0), &mut kept);
            faults.may_panic();
            assert!(!faults.failed());
            let value = faults.tracked(0);
            faults.panicking(|| work(value, &mut kept)).unwrap();
        });
        assert_eq!(plan, "closure 1 point 1: panic");
    }
}

#[test]
fn only_the_injected_panic_is_caught_and_none_comes_during_another() {
    let faults = Faults::plan("every point: panic");
    let own = catch_unwind(|| {
        faults.panicking(|| {
            let _dropped_while_unwinding = faults.tracked(0);
            std::panic::resume_unwind(Box::new("own"))
        })
    });
    assert!(own.is_err_and(|payload| payload.is::<&str>()) && !faults.failed());
    let on_another_thread =
        || std::thread::scope(|s| s.spawn(|| faults.may_panic()).join().is_ok());
    assert_eq!(faults.panicking(on_another_thread), Some(true));
    assert_eq!(faults.panicking(|| faults.may_panic()), None);
}

#[test]
fn a_value_that_outlives_its_example_is_still_dropped_only_once() {
    let mut kept = Vec::new();
    let check = hypo::check(&crate::seeded(0).max_examples(1), st::any::<Faults>(), |faults| {
        faults.allow_leaks();
        kept.push(faults.tracked(String::from("text")));
    });
    check.unwrap();
    assert_eq!(*kept[0].clone(), "text");
    // SAFETY: the copy is only dropped, and that checks the ledger.
    let copy = unsafe { ptr::read(&kept[0]) };
    drop(kept);
    assert!(catch_unwind(|| drop(copy)).is_err());
}
