//! A failure is stored before it is shrunk.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use hypo_core::cli::database::Database;

use crate::support::{Root, assert_has, run};

#[test]
fn a_kill_after_the_first_failure_loses_nothing() {
    let root = Root::new();
    let mut command = root.command("subjects::stalls");
    let mut child = command.env("STALL", "1").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("stalled")));
    child.kill().unwrap();
    child.wait().unwrap();
    let shrunk =
        || Database::at(&root.database()).rows().unwrap().into_iter().map(|row| row.shrunk);
    assert!(shrunk().eq([false]));

    let (_, output) = run(&mut root.command("subjects::stalls"));
    assert_has(&output, &["n = 1000,", "Replayed from the database."]);
    assert!(shrunk().eq([true]));
}
