//! Panic hooks that other tests install, drop and hide.

use std::panic::{self, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

use hypo::prelude::*;

use crate::support::assert_has;
use crate::{all_pass, suite};

static PANICS: AtomicU32 = AtomicU32::new(0);

/// A module in which a property runs first, then `$meddle`, and then the `$later` tests.
macro_rules! after {
    ($($module:ident: $meddle:block $later:tt)*) => {$(
        mod $module {
            use super::*;

            #[test]
            #[ignore = "another test runs it"]
            fn b_meddles() $meddle

            after!(@ $later);
        }
    )*};
    (@ [$($later:item)*]) => {
        $(#[given] #[ignore = "another test runs it"] $later)*
    };
}

after! {
    counting: { panic::set_hook(Box::new(|_| _ = PANICS.fetch_add(1, SeqCst))) } [
        fn c_counts_what_it_catches(n: u8) {
            let before = PANICS.load(SeqCst);
            assert!(catch_unwind(|| panic!("{n}")).is_err());
            assert_eq!(PANICS.load(SeqCst), before + 1);
        }

        #[should_panic(expected = "n = 1000,")]
        fn d_sees_a_threads_panic(n: u32) {
            let before = PANICS.load(SeqCst);
            let _ = thread::spawn(move || assert!(n < 1000)).join();
            assert_eq!(PANICS.load(SeqCst), before);
        }
    ]

    dropping: { panic::set_hook(Box::new(|_| {})); drop(panic::take_hook()) } [
        fn a_holds(_n: u8) {}

        #[settings(strict_panics = true)]
        #[should_panic(expected = "n = 1000,")]
        fn c_is_strict(n: u32) {
            let _ = catch_unwind(|| assert!(n < 1000));
        }

        #[should_panic(expected = "2 distinct failures")]
        fn d_has_two_bugs(n: i32) {
            two_bugs(n);
        }

        #[should_panic(expected = "2 distinct failures")]
        fn e_meddles_itself(n: i32) {
            panic::set_hook(Box::new(|_| {}));
            drop(panic::take_hook());
            two_bugs(n);
        }
    ]

    hiding: { std::mem::forget(panic::take_hook()) } [
        #[should_panic(expected = "2 distinct failures")]
        fn c_has_two_bugs(n: i32) {
            two_bugs(n);
        }
    ]

    exiting: { panic::set_hook(Box::new(|_| std::process::exit(3))) } [
        fn c_fails(n: u32) {
            assert!(n < 1000, "too large");
        }
    ]
}

fn two_bugs(n: i32) {
    assert!(n < 1000);
    assert!(n > -1000);
}

#[test]
fn an_earlier_hook_is_called_for_the_panics_of_examples() {
    all_pass("hooks::counting", 1, 3);
}

#[test]
fn panics_are_seen_after_hypos_hook_was_dropped_or_hidden() {
    all_pass("hooks::dropping", 1, 5);
    all_pass("hooks::hiding", 1, 2);
}

#[test]
fn a_hook_that_exits_loses_no_failure() {
    let (passed, output) = suite("hooks::exiting", 1);
    assert!(!passed, "{output}");
    assert_has(&output, &["n = 1000,", "too large"]);
}
