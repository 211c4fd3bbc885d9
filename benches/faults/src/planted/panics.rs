//! Containers that a panic leaves broken. Their `unsafe` is unsound on purpose.

use std::collections::HashSet;
use std::ptr;

use hypo::{Faults, Tracked};

use crate::subject::{Bug, bug};

pub fn bugs() -> Vec<Bug> {
    vec![
        bug("A map in place whose closure panics", 1, maps),
        bug("A `retain` that leaves a hole", 1, retains),
        bug("An insertion sort with no guard", 1, sorts),
        bug("A length set before the clones are made", 1, extends),
        bug("A `truncate` that leaks its last element", 0, truncates),
        bug(
            "A list and its index, when a hash panics",
            1,
            index_matches_list,
        ),
    ]
}

fn tracked(items: Vec<u8>, faults: &Faults) -> Vec<Tracked<u8>> {
    items.into_iter().map(|item| faults.tracked(item)).collect()
}

fn map_in_place<T>(items: &mut [T], map: impl Fn(T) -> T) {
    for item in items {
        unsafe { ptr::write(item, map(ptr::read(item))) };
    }
}

fn maps(items: Vec<u8>, faults: Faults) {
    let mut items = tracked(items, &faults);
    faults.panicking(|| {
        map_in_place(&mut items, |item| {
            faults.may_panic();
            item
        });
    });
}

fn retain<T>(items: &mut Vec<T>, keeps: impl Fn(&T) -> bool) {
    let (start, mut kept) = (items.as_mut_ptr(), 0);
    for at in 0..items.len() {
        unsafe {
            if keeps(&*start.add(at)) {
                ptr::copy(start.add(at), start.add(kept), 1);
                kept += 1;
            } else {
                ptr::drop_in_place(start.add(at));
            }
        }
    }
    unsafe { items.set_len(kept) };
}

fn retains(items: Vec<u8>, faults: Faults) {
    let mut items = tracked(items, &faults);
    faults.panicking(|| retain(&mut items, |item| **item % 2 == 0));
}

fn insertion_sort<T: Ord>(items: &mut [T]) {
    let start = items.as_mut_ptr();
    for mut hole in 1..items.len().min(32) {
        unsafe {
            let item = std::mem::ManuallyDrop::new(start.add(hole).read());
            while hole > 0 && *item < *start.add(hole - 1) {
                ptr::copy(start.add(hole - 1), start.add(hole), 1);
                hole -= 1;
            }
            ptr::copy(&*item, start.add(hole), 1);
        }
    }
}

fn sorts(items: Vec<u8>, faults: Faults) {
    let mut items = tracked(items, &faults);
    faults.panicking(|| insertion_sort(&mut items));
}

fn extend<T: Clone>(items: &mut Vec<T>, more: &[T]) {
    let len = items.len();
    items.reserve(more.len());
    unsafe {
        items.set_len(len + more.len());
        for (at, item) in more.iter().enumerate() {
            items.as_mut_ptr().add(len + at).write(item.clone());
        }
    }
}

fn extends((items, more): (Vec<u8>, Vec<u8>), faults: Faults) {
    let (mut items, more) = (tracked(items, &faults), tracked(more, &faults));
    faults.panicking(|| extend(&mut items, &more));
}

fn truncate<T>(items: &mut Vec<T>, len: usize) {
    if let Some(last) = items.len().checked_sub(1).filter(|&last| len <= last) {
        unsafe {
            items.set_len(len);
            ptr::drop_in_place(ptr::slice_from_raw_parts_mut(
                items.as_mut_ptr().add(len),
                last - len,
            ));
        }
    }
}

fn truncates((items, len): (Vec<u8>, u8), faults: Faults) {
    let mut items = tracked(items, &faults);
    faults.panicking(|| truncate(&mut items, len.into()));
}

fn index_matches_list(items: Vec<u8>, faults: Faults) {
    let (mut list, mut index) = (Vec::new(), HashSet::new());
    for item in tracked(items, &faults) {
        faults.panicking(|| {
            if !index.contains(&item) {
                list.push(item.clone());
                index.insert(item);
            }
        });
        assert_eq!(list.len(), index.len());
    }
}
