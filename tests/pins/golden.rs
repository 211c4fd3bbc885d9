//! Pins of format 3 keep their values, and their digests, for ever. Never edit `golden.txt`.
#![allow(dead_code, reason = "many fields are only printed")]

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use hypo::prelude::*;

use crate::support::{assert_has, report};
use crate::{DRIFT, PIN};

thread_local! {
    /// Changes a value and no choice, which only a digest can tell.
    static OFFSET: Cell<u8> = const { Cell::new(0) };
}

fn shifted() -> impl Strategy<Value = u8> {
    st::of(0..99).map(|n| n + OFFSET.get())
}

#[derive(Arbitrary, Debug)]
struct Cents(u32);

#[derive(Arbitrary, Debug)]
enum Payment {
    Cash,
    Card(Cents, char),
    Split { first: Box<Payment>, share: f64 },
}

#[derive(Arbitrary, Debug)]
struct Order {
    #[strategy(shifted())]
    count: u8,
    payments: Vec<Payment>,
    notes: BTreeMap<String, Option<i8>>,
    tags: HashSet<bool>,
    wait: Duration,
}

/// Checks that the pin called `name` gives its values, and that it notices a change of them.
#[track_caller]
fn check(name: &str, pinned: fn()) {
    let mut lines = include_str!("golden.txt").lines().map(|line| line.split_once(' ').unwrap());
    let (text, values) = lines.find(|line| line.0 == name).unwrap().1.split_once(' ').unwrap();
    PIN.set(text);
    let one_line = Vec::from_iter(report(pinned).lines().map(str::trim)).join(" ");
    assert_has(&one_line, &["Falsifying explicit example", values]);
    OFFSET.set(1);
    assert_has(&report(pinned), &[DRIFT, "other values"]);
    OFFSET.set(0);
}

#[test]
fn arguments() {
    #[given]
    #[example_buffer(PIN.get())]
    fn orders(order: Order, n: i64) {
        let is_rich = order.payments.iter().any(|one| {
            matches!(one, Payment::Split { first, share } if *share > 0.0 && *share < 1.0 && matches!(**first, Payment::Card(Cents(24..), 'é'..)))
        });
        let has_note = order.notes.iter().any(|(key, note)| !key.is_empty() && note.is_some());
        assert!(
            !(is_rich
                && has_note
                && order.payments.len() > 1
                && order.tags.len() == 1
                && order.count > 19
                && n < -20)
        );
    }
    check("arguments", orders);
}

#[test]
fn draws() {
    #[given]
    #[example_buffer(PIN.get())]
    fn spans(data: &mut Data) {
        let (start, word) = (data.draw_labelled("start", shifted()), data.draw(st::text()));
        assert!(start < 21 || word.is_empty());
    }
    check("draws", spans);
}

#[test]
fn steps() {
    struct Bank(u8);

    #[state_machine]
    #[example_buffer(PIN.get())]
    impl Bank {
        #[init]
        fn new(fee: u8) -> Self {
            Self(fee)
        }

        #[rule(balance = shifted())]
        #[produces(accounts)]
        fn open(&self, balance: u8) -> u8 {
            balance
        }

        #[rule]
        fn pay(&self, #[uses(accounts)] from: &u8, #[consumes(accounts)] to: u8, how: Payment) {
            assert!(self.0 < 2 || *from < 23 || to > 9 || matches!(how, Payment::Cash));
        }
    }
    check("steps", bank);
}
