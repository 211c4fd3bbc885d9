//! Many writers at once, and writers that are killed.
//!
//! `SOAK=20 cargo test --test storage crowds` does twenty times the work.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;
use std::{env, thread};

use hypo_core::cli::database::{Database, Row, Store};
use rusqlite::Connection;

use crate::store::{example, key};
use crate::support::Root;

/// Processes and locks are slow on Windows, and a writer waits only so long for its turn.
const PROCESSES: i128 = if cfg!(windows) { 6 } else { 32 };
const THREADS: i128 = 8;
const KILLS: i128 = if cfg!(windows) { 20 } else { 100 };
/// The rows that a writer which will be killed adds in each transaction.
const BATCH: usize = 3;

fn number(variable: &str) -> Option<i128> {
    env::var(variable).ok().map(|text| text.parse().unwrap())
}

#[test]
#[ignore = "the tests below run it"]
fn child_writes_from_threads() {
    let Some(process) = number("WRITER") else { return };
    // All start together, when the parent closes the pipe.
    std::io::read_to_string(std::io::stdin()).unwrap();
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let store = Store::new(".hypo/examples.db".as_ref(), key(&format!("t{thread}")));
            scope.spawn(move || {
                assert!(store.save(&example(process)) && store.load().contains(&example(process)))
            });
        }
    });
}

#[test]
fn many_processes_and_threads_make_one_file_and_lose_no_row() {
    for _ in 0..number("SOAK").unwrap_or(1) {
        let root = Root::new();
        let start = |process: i128| {
            let mut command = root.command("crowds::child_writes_from_threads");
            command.env("WRITER", process.to_string()).stdin(Stdio::piped());
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let mut writers: Vec<_> = (0..PROCESSES).map(start).collect();
        writers.iter_mut().for_each(|writer| writer.stdin = None);
        for writer in writers {
            let output = writer.wait_with_output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && errors.is_empty(), "{errors}");
        }
        assert_eq!(
            Database::at(&root.database()).rows().unwrap().len() as i128,
            PROCESSES * THREADS
        );
    }
}

#[test]
#[ignore = "the tests below run it"]
fn child_writes_until_killed() {
    let Some(round) = number("WRITER") else { return };
    println!("\nready");
    for batch in 0..10_000 {
        let row = |n| Row {
            shown: "x".repeat(2000),
            ..Row::new(key(&format!("{round}-{batch}")), &example(n as i128))
        };
        Database::at(".hypo/examples.db".as_ref())
            .add_all(&(0..BATCH).map(row).collect::<Vec<_>>())
            .unwrap();
        println!("committed");
    }
}

#[test]
fn a_kill_in_mid_write_leaves_the_file_whole() {
    let (mut root, mut rows, mut interrupted) = (Root::new(), 0, 0);
    for round in 0..KILLS * number("SOAK").unwrap_or(1) {
        // A new file now and then, since its first transaction is unlike the others.
        if round % 10 == 0 {
            (root, rows) = (Root::new(), 0);
        }
        let mut command = root.command("crowds::child_writes_until_killed");
        let mut writer =
            command.env("WRITER", round.to_string()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines().map_while(Result::ok);
        assert!(lines.any(|line| line == "ready"));
        // On Windows `exists` opens the file, which would put off its removal and so undo a commit.
        let has_journal = || {
            let mut files = std::fs::read_dir(root.path(".hypo")).into_iter().flatten().flatten();
            files.any(|file| file.file_name() == "examples.db-journal")
        };
        while !has_journal() && writer.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(50));
        }
        thread::sleep(Duration::from_micros(round as u64 % 20 * 100));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let promised = rows + BATCH * lines.filter(|line| line == "committed").count();
        interrupted += usize::from(has_journal());

        rows = Database::at(&root.database()).rows().unwrap().len();
        assert!(
            rows == promised || rows == promised + BATCH,
            "{rows} rows, after {promised} were committed"
        );
        let connection = Connection::open(root.database()).unwrap();
        let verdict: String =
            connection.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(verdict, "ok");
    }
    assert!(interrupted > 0, "no kill came in mid-write");
    println!("{interrupted} kills left a journal");
}
