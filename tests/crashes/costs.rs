//! A fatal failure does not cost all of the memory, nor a timeout for each stored row.

use std::hint::black_box;
use std::io::Write;
use std::time::Duration;

use hypo::prelude::*;

use crate::support::{Root, assert_has, run};

/// Writes a line to a file that all processes of the test share.
fn log(line: impl std::fmt::Display) {
    let file = std::fs::File::options().create(true).append(true).open("log");
    file.unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
}

#[given(st::just(usize::MAX).flat_map(|most| 0..=most).filter(|n| *n == 0 || *n > 1 << 29))]
#[settings(seed = 1)]
#[ignore = "another test runs it"]
fn allocates(n: usize) {
    // It is never written to, so a success takes no memory.
    black_box(&Vec::<u8>::with_capacity(n));
    log(n);
}

#[test]
#[cfg(target_os = "linux")]
fn shrinking_does_not_look_for_the_end_of_the_memory() {
    let root = Root::new();
    let (passed, output) = run(&mut root.command("costs::allocates"));
    assert!(!passed && !output.contains("Flaky:"), "{output}");
    assert_has(&output, &["memory allocation of"]);
    let log = std::fs::read_to_string(root.path("log")).unwrap();
    assert!(log.lines().filter(|&n| n != "0").count() < 5, "{log}");
}

#[given]
#[settings(timeout = Duration::from_secs(2))]
#[ignore = "another test runs it"]
fn fails_or_hangs(n: u64) {
    if std::env::var_os("HANG").is_none() {
        return assert!(n < 1000);
    }
    if n >= 1000 {
        std::thread::sleep(Duration::from_millis(1500));
        log("waited");
        std::thread::sleep(Duration::from_secs(3600));
    }
}

#[test]
fn a_hang_is_not_paid_for_by_each_row() {
    let root = Root::new();
    for seed in 0..8 {
        let mut command = root.command("costs::fails_or_hangs");
        run(command.env("HYPO_PHASES", "generate").env("HYPO_SEED", seed.to_string()));
    }
    assert!(hypo_core::cli::database::Database::at(&root.database()).rows().unwrap().len() > 3);
    let (_, output) = run(root.command("costs::fails_or_hangs").env("HANG", "1"));
    assert_has(&output, &["n = 1000,", "timed out"]);
    // Once to find it, and once to confirm the shrunk input.
    assert!(std::fs::read_to_string(root.path("log")).unwrap().lines().count() <= 2);
}
