//! `golden.db` is in format 1. Never write it again: every later release must read it as it is.

use std::fs;

use hypo::prelude::*;
use hypo_core::cli::database::Database;

use crate::support::{Root, assert_has, run};

const GOLDEN: &[u8] = include_bytes!("golden.db");

#[given]
#[ignore = "the tests below run it"]
fn child_is_falsified(numbers: Vec<i64>, text: String, ratio: Option<f64>) {
    println!("ran with {numbers:?} {text:?} {ratio:?}");
    let is_fixed = std::env::var_os("FIXED").is_some();
    let has_all = numbers.iter().any(|&n| n < -4241) && numbers.len() > 1 && !text.is_ascii();
    assert!(
        is_fixed
            || !has_all
            || ratio.is_none_or(|ratio| ratio.fract() == 0.0 || !ratio.is_finite())
    );
}

#[test]
fn its_example_is_replayed_and_its_bytes_stay() {
    let root = Root::new();
    root.write(".hypo/examples.db", GOLDEN);
    let (passed, output) = run(&mut root.command("golden::child"));
    assert!(!passed);
    let values = ["numbers = [0, -4242],", "text = \"\\u{80}\",", "ratio = Some(0.5),"];
    assert_has(&output, &values);
    assert_has(&output, &["Replayed from the database"]);

    let (passed, output) = run(root.command("golden::child").env("FIXED", "1"));
    let first = output.split("ran with ").nth(1).unwrap();
    assert!(passed && first.starts_with("[0, -4242] \"\\u{80}\" Some(0.5)"), "{output}");
    assert_eq!(fs::read(root.database()).unwrap(), GOLDEN);
}

#[test]
fn a_new_file_has_the_same_format() {
    let (old, new) = (Root::new(), Root::new());
    old.write(".hypo/examples.db", GOLDEN);
    let rows = Database::at(&old.database()).rows().unwrap();
    assert_eq!((rows.len(), rows[0].test_hash.as_str()), (1, "4c7b2f2acb773c9b"));
    Database::at(&new.database()).add_all(&rows).unwrap();
    assert_eq!(Database::at(&new.database()).rows().unwrap(), rows);
    let format = |root: &Root| -> String {
        let query =
            "SELECT user_version || group_concat(sql) FROM pragma_user_version, sqlite_master";
        let connection = rusqlite::Connection::open(root.database()).unwrap();
        connection.query_row(query, [], |row| row.get(0)).unwrap()
    };
    assert_eq!(format(&new), format(&old));
}
