//! What one test sees of the database.

use std::fs;

use hypo_core::buffer::{Buffer, Section};
use hypo_core::choice::Choice;
use hypo_core::cli::database::{Database, Store, Stored, TestKey};

use crate::support::Root;

pub fn key(path: &str) -> TestKey {
    TestKey { package: "sorting".into(), target: "test:merge".into(), path: path.into() }
}

pub fn example(n: i128) -> Stored {
    let sections = vec![Section { name: "n".into(), choices: vec![Choice::Int(n)] }];
    Stored { buffer: Buffer { sections }, shrunk: true, fatal: false }
}

#[test]
fn reading_makes_no_file() {
    let root = Root::new();
    assert_eq!(Store::new(&root.database(), key("a")).load(), []);
    assert!(!root.path(".hypo").exists());
}

#[test]
fn each_test_has_its_own_examples_oldest_first() {
    let root = Root::new();
    let [a, b] =
        ["a", "b'); DROP TABLE examples; --"].map(|name| Store::new(&root.database(), key(name)));
    assert!(a.save(&example(2)) && b.save(&example(2)) && a.save(&example(1)));
    assert_eq!(a.load(), [example(2), example(1)]);
    assert_eq!(b.load(), [example(2)]);
    assert_eq!(fs::read_dir(root.path(".hypo")).unwrap().count(), 1, "no side files");
}

#[test]
fn what_is_there_already_changes_no_byte() {
    let root = Root::new();
    let store = Store::new(&root.database(), key("a"));
    store.label(&Stored { fatal: true, ..example(1) }, "n = 1");
    let before = fs::read(root.database()).unwrap();
    assert!(store.save(&Stored { shrunk: false, ..example(1) }));
    assert!(store.replace(&example(1).buffer, &example(1)));
    store.label(&example(1), "n = one");
    assert_eq!(store.load(), [Stored { fatal: true, ..example(1) }]);
    assert_eq!(fs::read(root.database()).unwrap(), before);
}

#[test]
fn only_an_example_that_is_not_fully_shrunk_is_replaced() {
    let root = Root::new();
    let store = Store::new(&root.database(), key("a"));
    store.save(&Stored { shrunk: false, ..example(900) });
    assert!(store.replace(&example(900).buffer, &example(5)));
    assert!(store.replace(&example(5).buffer, &example(4)));
    assert_eq!(store.load(), [example(5), example(4)]);
}

#[test]
fn a_removed_example_leaves_no_trace_in_the_file() {
    let root = Root::new();
    Store::new(&root.database(), key("a")).label(&example(1), "password = hunter2");
    let has_secret =
        || fs::read(root.database()).unwrap().windows(7).any(|bytes| bytes == b"hunter2");
    assert!(has_secret());
    let database = Database::at(&root.database());
    let rows = database.rows().unwrap();
    database.edit(|edit| edit.remove(&rows[0])).unwrap();
    assert!(!has_secret());
}
