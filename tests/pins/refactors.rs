//! Edits of real types, properties and machines.
#![allow(dead_code, reason = "many fields are only printed")]

use hypo::prelude::*;

use crate::support::{assert_has, report};
use crate::{DRIFT, PIN, pin_from};

/// Finds the failure of a property or machine, and pins it.
macro_rules! pin {
    ($test:ident { $($items:tt)* } $($subject:tt)*) => {{
        $($items)*
        #[settings(database = None, seed = 1, max_examples = 5000, source_literals = false)]
        $($subject)*
        pin_from(&report($test), "Replay it:");
    }};
}

/// The report of an edited property or machine that has the pin.
macro_rules! edited {
    ($test:ident { $($items:tt)* } $($subject:tt)*) => {{
        $($items)*
        #[settings(database = None, phases = [Phase::Explicit])]
        #[example_buffer(PIN.get())]
        $($subject)*
        report($test)
    }};
}

#[track_caller]
fn assert_gives(report: String, values: &str) {
    assert_has(&report, &["Falsifying explicit example", values]);
}

#[test]
fn the_parameters_of_a_rule() {
    macro_rules! till {
        ($run:ident, $($rules:tt)*) => {
            $run!(till { #[derive(Default)] struct Till; } #[state_machine] impl Till { $($rules)* })
        };
    }
    till!(
        pin,
        #[rule]
        fn pay(&self, cents: u8, _tip: u8) {
            assert!(cents < 91)
        }
    );
    let added = till!(
        edited,
        #[rule]
        fn pay(&self, _note: String, cents: u8, _tip: u8) {
            assert!(cents < 91)
        }
    );
    assert_gives(added, "state.pay(String::from(\"\"), 91, 0);");
    let swapped = till!(
        edited,
        #[rule]
        fn pay(&self, _tip: u8, cents: u64) {
            assert!(cents < 91)
        }
    );
    assert_gives(swapped, "state.pay(0, 91);");
    let renamed = till!(
        edited,
        #[rule]
        fn pay(&self, amount: u8, _tip: u8) {
            assert!(amount < 91)
        }
    );
    assert_gives(renamed, "state.pay(91, 0);");

    let removed = till!(
        edited,
        #[rule]
        fn pay(&self, cents: u8) {
            assert!(cents < 91)
        }
    );
    assert_has(&removed, &[DRIFT, "`_tip`, which is gone"]);
    let unclear = till!(
        edited,
        #[rule]
        fn pay(&self, _fee: u8, _tip: u8, _amount: u8) {}
    );
    assert_has(&unclear, &[DRIFT, "took the place of `cents`, `_tip`"]);
    let scaled = till!(
        edited,
        #[rule(cents = st::any::<u8>().map(|n| n / 2))]
        fn pay(&self, cents: u8, _tip: u8) {
            let _ = cents;
        }
    );
    assert_has(&scaled, &[DRIFT, "other values", "state.pay(45, 0);"]);
}

#[test]
fn the_first_parameter_of_a_rule_and_the_order_of_members() {
    pin!(bank { #[derive(Default)] struct Bank; } #[state_machine] impl Bank {
        #[rule] #[produces(accounts)] fn open(&self) -> u8 { 0 }
        #[rule] fn freeze(&self, #[uses(accounts)] account: &mut u8) { *account = 1 }
        #[rule] fn send(&self, #[uses(accounts)] from: &u8, #[uses(accounts)] to: &u8) { assert!(from <= to) }
    });
    let report = edited!(bank { #[derive(Default)] struct Bank; } #[state_machine] impl Bank {
        #[rule] #[produces(accounts)] fn open(&self, _is_joint: bool) -> u8 { 0 }
        #[rule] #[produces(orders)] fn freeze(&self, #[uses(accounts)] account: &mut u8) -> char { *account = 1; 'a' }
        #[rule] fn send(&self, #[uses(accounts)] to: &u8, #[uses(accounts)] from: &u8) { assert!(from <= to) }
    });
    assert_gives(report, "state.open(false);");
}

#[test]
fn the_fields_of_a_derived_type() {
    macro_rules! orders {
        ($run:ident, $name:ident $fields:tt $($items:item)*) => {
            $run!(orders { #[derive(Arbitrary, Debug)] struct $name $fields $($items)* }
                #[given] fn orders(all: Vec<$name>) { assert!(!format!("{all:?}").contains("501")) })
        };
    }
    pin!(orders { #[derive(Arbitrary, Debug)] struct Order { count: u32, price: u32 } }
        #[given] fn orders(all: Vec<Order>) { assert!(all.iter().all(|order| order.count < 501)) });
    assert_gives(
        orders!(edited, Order { price: u32, count: u32 }),
        "Order { price: 0, count: 501 }",
    );
    assert_gives(
        orders!(edited, Order { tags: Vec<u8>, count: u32, price: u32 }),
        "tags: [], count: 501",
    );
    assert_gives(orders!(edited, Sale { units: u64, price: u32 }), "Sale { units: 501, price: 0 }");
    let wrapped = orders!(edited, Order { count: Count, price: u32 } #[derive(Arbitrary, Debug)] struct Count(u32););
    assert_gives(wrapped, "count: Count(501)");
    assert_has(&orders!(edited, Order { count: u8, price: u32 }), &[DRIFT, "count: 255"]);
}

#[test]
fn a_new_field_of_a_tuple_may_be_anywhere() {
    pin!(ops { #[derive(Arbitrary)] enum Op { Pay(u8) } } #[given] fn ops(op: Op) { assert!(matches!(op, Op::Pay(..9))) });
    let error = edited!(ops { #[derive(Arbitrary)] enum Op { Pay(u8, u8) } } #[given] fn ops(op: Op) { let _ = op; });
    assert_has(&error, &[DRIFT]);
    let named = edited!(ops { #[derive(Arbitrary, Debug)] enum Op { Pay { cents: u8 } } } #[given] fn ops(op: Op) { panic!("{op:?}") });
    assert_gives(named, "Pay { cents: 9 }");
}

#[derive(Debug)]
enum Op {
    Put(u8),
    Get(u8),
}

#[test]
fn the_arms_of_one_of_and_how_to_renew_a_pin() {
    pin!(ops {} #[given(op = st::one_of![st::any().map(Op::Put), st::any().map(Op::Get)])]
        fn ops(op: Op) { assert!(!matches!(op, Op::Get(7..))) });
    let swapped = || {
        edited!(ops {} #[given(op = st::one_of![st::any().map(Op::Get), st::any().map(Op::Put)])]
            fn ops(op: Op) { panic!("{op:?}") })
    };
    let error = swapped();
    assert_has(&error, &[DRIFT, file!(), "It now gives: ops(\n    op = Put(7),"]);
    pin_from(&error, "Renew it:");
    assert_gives(swapped(), "op = Put(7)");
}

#[test]
fn the_draws_of_a_body_and_of_a_composite() {
    pin!(spans {} #[given] fn spans(data: &mut Data) {
        let span = data.draw_labelled("span", st::from_fn(|data| (data.draw(0..99), data.draw(0..99))));
        assert!(span.0 < 5);
    });
    let longer = edited!(spans {} #[given] fn spans(data: &mut Data) {
        data.draw_labelled("span", st::from_fn(|data| (data.draw(0..999), data.draw(0..99))));
        panic!("{}", data.draw(3..9));
    });
    assert_gives(longer, "spans()\nspan: (5, 0)\nDraw 2: 3\n");
    let swapped = edited!(spans {} #[given] fn spans(data: &mut Data) {
        data.draw(st::from_fn(|data| { let end = data.draw(0..99); (data.draw(0..99), end) }));
    });
    assert_has(&swapped, &[DRIFT, "Draw 1: (0, 5)"]);
}

#[test]
fn labelled_draws_cannot_change_places_in_silence() {
    macro_rules! draws {
        ($run:ident, $($name:ident $($label:literal)?),* => $holds:expr) => {
            $run!(draws {} #[given] fn draws(data: &mut Data) {
                $(let $name = match None$(.or(Some($label)))? {
                    Some::<&str>(label) => data.draw_labelled(label, 0..99),
                    None => data.draw(0..99),
                };)*
                assert!($holds);
            })
        };
    }
    draws!(pin, from "from", to "to" => from <= to);
    assert_gives(draws!(edited, from "start", to "end" => from <= to), "start: 1\nend: 0\n");
    assert_gives(draws!(edited, from, to "to", _step "step" => from <= to), "Draw 1: 1\nto: 0\n");
    let errors = [
        draws!(edited, to "to", from "from" => from <= to),
        draws!(edited, _step "step", from "from", to "to" => from <= to),
        draws!(edited, _step, from "from", to "to" => from <= to),
    ];
    errors.iter().for_each(|error| assert_has(error, &[DRIFT, "a labelled draw"]));
}

#[test]
fn the_arguments_of_a_concurrent_rule() {
    macro_rules! shared {
        ($run:ident, $($rules:tt)*) => {
            $run!(shared { #[derive(Default)] struct Shared; } #[hypo::concurrent] impl Shared { $($rules)* })
        };
    }
    shared!(
        pin,
        #[rule]
        fn put(&self, key: u8, _value: u8) {
            assert!(key < 9)
        }
    );
    assert_gives(
        shared!(
            edited,
            #[rule]
            fn put(&self, _value: u8, _new: bool, key: u8) {
                assert!(key < 9)
            }
        ),
        "put(0, false, 9)",
    );
}
