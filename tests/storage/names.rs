//! Buffers know rules and derived variants by name, and those of format 1 by their place.
#![allow(unnameable_test_items, reason = "the tests call properties that must fail")]

use hypo::prelude::*;

use crate::golden_names::{ACCOUNT_1, ACCOUNT_2, OPS_1, OPS_2};
use crate::support::assert_has;

/// Defines `ops` and `account`, over these variants and rules and with these attributes.
macro_rules! subjects {
    ({$($variants:tt)*} {$($rules:tt)*} #[$on_ops:meta] #[$on_account:meta]) => {
        #[derive(Debug, hypo::Arbitrary)]
        #[allow(dead_code, reason = "the fields are only printed")]
        enum Op { $($variants)* }

        /// It has no literal, so it is pinned by its buffer.
        struct Ops(Vec<Op>);

        impl std::fmt::Debug for Ops {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        #[given(ops = st::any::<Vec<Op>>().map(Ops))]
        #[$on_ops]
        fn ops(ops: Ops) {
            let is_large = |op: &Op| (24..=255).any(|n| format!("{op:?}") == format!("Get({n})"));
            assert!(!ops.0.windows(2).any(|two| matches!(two[0], Op::Flush) && is_large(&two[1])));
        }

        #[derive(Default)]
        struct Account(u32);

        #[state_machine]
        #[$on_account]
        impl Account { $($rules)* }
    };
}

macro_rules! original {
    ($($attributes:tt)*) => {
        subjects! {
            { Put(u8), Get(u8), Flush }
            {
                #[rule]
                fn deposit(&mut self, n: u8) { self.0 += u32::from(n) }
                #[rule]
                fn withdraw(&mut self, n: u8) { assert!(n < 24 || u32::from(n) > self.0) }
            }
            $($attributes)*
        }
    };
}

#[track_caller]
fn report(property: fn()) -> String {
    let payload = std::panic::catch_unwind(property).expect_err("the property passed");
    *payload.downcast::<String>().unwrap()
}

#[track_caller]
fn assert_pins_fail(ops: fn(), account: fn()) {
    assert_has(&report(ops), &["Falsifying explicit example", "ops = [Flush, Get(24)],"]);
    let program = "state.deposit(24);\n    state.withdraw(24);";
    assert_has(&report(account), &["Falsifying explicit example", program]);
}

#[test]
fn a_new_pin_has_names_and_its_values_in_a_comment() {
    original! {
        #[settings(database = None, seed = 1, max_examples = 10_000)]
        #[settings(database = None, seed = 1, max_examples = 10_000)]
    }
    // A text that starts with `Aw` is of format 3.
    assert_has(&report(ops), &["#[example_buffer(\"Aw", "\")] // ops = [Flush, Get(24)]\n"]);
    let program = "let mut state = Account::default(); state.deposit(24); state.withdraw(24);";
    assert_has(&report(account), &["#[example_buffer(\"Aw", &format!("\")] // {program}\n")]);
}

#[test]
fn format_1_keeps_its_meaning() {
    original!(#[example_buffer(OPS_1)] #[example_buffer(ACCOUNT_1)]);
    assert_pins_fail(ops, account);
}

#[test]
fn format_2_keeps_its_meaning() {
    original!(#[example_buffer(OPS_2)] #[example_buffer(ACCOUNT_2)]);
    assert_pins_fail(ops, account);
}

#[test]
fn adding_and_reordering_change_nothing() {
    subjects! {
        { Clear, Flush, Put(u8), Scan(u8), Get(u8) }
        {
            #[rule]
            fn close(&mut self) { self.0 = 0 }
            #[rule]
            fn withdraw(&mut self, n: u8) { assert!(n < 24 || u32::from(n) > self.0) }
            #[rule]
            fn deposit(&mut self, n: u8) { self.0 += u32::from(n) }
        }
        #[example_buffer(OPS_2)]
        #[example_buffer(ACCOUNT_2)]
    }
    assert_pins_fail(ops, account);
}

macro_rules! renamed {
    ($($attributes:tt)*) => {
        subjects! {
            { Put(u8), Read(u8), Flush }
            {
                #[rule]
                fn deposit(&mut self, n: u8) { self.0 += u32::from(n) }
                #[rule]
                fn take(&mut self, n: u8) { self.0 = self.0.saturating_sub(n.into()) }
            }
            $($attributes)*
        }
    };
}

#[test]
fn a_name_that_is_gone_is_an_error_in_a_pin() {
    renamed!(#[example_buffer(OPS_2)] #[example_buffer(ACCOUNT_2)]);
    assert_has(&report(ops), &["Invalid setting: the buffer no longer fits", "`Get`", file!()]);
    assert_has(&report(account), &["Invalid setting: the buffer no longer fits", "`withdraw`"]);
}

#[cfg(feature = "database")]
mod stored {
    use hypo_core::buffer::Buffer;
    use hypo_core::cli::database::Database;

    use super::*;
    use crate::support::{Root, run};

    /// With `FIXED` set, the tests of the same names have lost `Get` and `withdraw`.
    #[test]
    #[ignore = "the test below runs it"]
    fn child() {
        let tests: [fn(); 2] = if std::env::var_os("FIXED").is_some() {
            renamed!(#[settings(seed = 1)] #[settings(seed = 1)]);
            [ops, account]
        } else {
            original!(#[settings(max_examples = 10_000)] #[settings(max_examples = 10_000)]);
            [ops, account]
        };
        assert_eq!(tests.map(|test| std::panic::catch_unwind(test).is_ok()), [true; 2]);
    }

    #[test]
    fn a_row_whose_name_is_gone_stays_and_is_warned_of() {
        let root = Root::new();
        assert!(!run(&mut root.command("names::stored::child")).0);
        let rows = || Database::at(&root.database()).rows().unwrap();
        let stored = rows();
        assert_eq!(Vec::from_iter(stored.iter().map(|row| row.buffer[0])), [3, 3]);

        let (passed, output) = run(root.command("names::stored::child").env("FIXED", "1"));
        assert!(passed, "{output}");
        assert_has(&output, &["no longer fits the strategies", "`Get`", "`withdraw`"]);
        assert_eq!(rows(), stored);
    }

    #[test]
    fn a_row_of_an_earlier_format_is_renewed_in_place_when_it_fails() {
        let new = Root::new();
        assert!(!run(&mut new.command("names::stored::child")).0);
        let mut rows = Database::at(&new.database()).rows().unwrap();
        rows.iter_mut().for_each(|row| row.created_at = Some("2025-01-31T23:59:59Z".into()));
        for texts in [[OPS_1, ACCOUNT_1], [OPS_2, ACCOUNT_2]] {
            let (root, mut old) = (Root::new(), rows.clone());
            for (row, text) in old.iter_mut().zip(texts) {
                row.buffer = Buffer::from_text(text).unwrap().to_bytes();
            }
            Database::at(&root.database()).add_all(&old).unwrap();
            let (_, output) = run(&mut root.command("names::stored::child"));
            assert_eq!(output.matches("Replayed from the database").count(), 2, "{output}");
            assert_eq!(Database::at(&root.database()).rows().unwrap(), rows);
        }
    }

    #[given(n = st::of(0..999).map(|n| if std::env::var_os("HALVED").is_some() { n / 2 } else { n }))]
    #[ignore = "the test below runs it"]
    fn mapped_child(n: u32) {
        assert!(n < 500);
    }

    #[test]
    fn a_row_that_gives_other_values_is_warned_of() {
        let root = Root::new();
        assert!(!run(&mut root.command("mapped_child")).0);
        let (passed, output) = run(root.command("mapped_child").env("HALVED", "1"));
        assert!(passed, "{output}");
        assert_has(&output, &["the same choices now give other values", "db rm --drifted"]);
    }
}
