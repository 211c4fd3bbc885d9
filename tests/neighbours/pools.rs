//! Threads that any test of the process may be using.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::thread::{self, sleep};
use std::time::Duration;

use hypo::prelude::*;

use crate::support::{Root, assert_has, run};
use crate::{all_pass, suite};

pub fn on_pool(work: impl FnOnce() + Send) {
    rayon::scope(|scope| scope.spawn(|_| work()));
}

mod saying {
    use super::*;

    #[given]
    #[ignore = "another test runs it"]
    fn meets_its_cover(n: u32) {
        on_pool(|| hypo::cover(50.0, n != 77, "nearly all"));
    }

    #[given]
    #[ignore = "another test runs it"]
    fn assumes(n: u32) {
        on_pool(|| assume(n % 2 == 1));
        assert_eq!(n % 2, 1);
    }

    #[given]
    #[should_panic(expected = "the pool saw 1000\n")]
    #[ignore = "another test runs it"]
    fn notes(n: u32) {
        on_pool(|| note!("the pool saw {n}"));
        assert!(n < 1000);
    }

    #[given]
    #[settings(max_examples = 300)]
    #[ignore = "another test runs it"]
    fn says_nothing(_n: u32) {
        sleep(Duration::from_micros(200));
    }

    #[test]
    #[ignore = "another test runs it"]
    fn misses_its_cover() {
        let body = |n| on_pool(|| hypo::cover(50.0, n == 77, "hardly any"));
        let check = || hypo::check(&Settings::default(), st::any::<u32>(), body);
        let error = std::panic::catch_unwind(check).unwrap_err();
        assert_has(error.downcast_ref::<String>().unwrap(), &["Not covered:", "hardly any"]);
    }

    #[test]
    #[ignore = "another test runs it"]
    fn is_no_property() {
        for _ in 0..300 {
            hypo::cover(99.0, false, "of no property");
            sleep(Duration::from_micros(200));
        }
    }
}

#[test]
fn what_an_example_says_on_a_pool_counts_for_it_alone() {
    for threads in [1, 6] {
        all_pass("pools::saying", threads, 6);
    }
}

mod stalling {
    use super::*;

    /// It takes longer than other examples wait for their turn.
    #[given(n = 0..2)]
    #[settings(deadline = None)]
    #[ignore = "another test runs it"]
    fn assumes_late(n: u8) {
        on_pool(|| {
            sleep(Duration::from_millis(if n == 0 { 3500 } else { 0 }));
            assume(n == 1);
        });
        assert_eq!(n, 1);
    }

    #[given]
    #[settings(strict_panics = true, max_examples = 30)]
    #[ignore = "another test runs it"]
    fn takes_exclusive_turns(_n: u32) {
        sleep(Duration::from_millis(40));
    }
}

#[test]
fn an_example_that_outlasts_its_turn_still_hears_its_threads() {
    all_pass("pools::stalling", 2, 2);
}

mod strict {
    use super::*;

    #[given]
    #[settings(strict_panics = true, max_examples = 30)]
    #[ignore = "another test runs it"]
    fn holds(_n: u32) {
        sleep(Duration::from_millis(2));
    }

    #[given]
    #[settings(strict_panics = true)]
    #[should_panic(expected = "n = 1000,")]
    #[ignore = "another test runs it"]
    fn panics_on_the_pool(n: u32) {
        on_pool(|| _ = std::panic::catch_unwind(|| assert!(n < 1000)));
    }

    #[test]
    #[ignore = "another test runs it"]
    fn has_threads_that_panic() {
        for _ in 0..200 {
            assert!(thread::spawn(|| panic!("of no property")).join().is_err());
            sleep(Duration::from_millis(1));
        }
    }
}

#[test]
fn strict_panics_counts_the_examples_threads_and_no_others() {
    all_pass("pools::strict::", 3, 3);
}

mod aborting {
    use super::*;

    /// rayon aborts once the panic has dropped the sender, and by then the body may have returned.
    #[given]
    #[ignore = "another test runs it"]
    fn spawns(n: u32) {
        let (done, wait) = channel();
        rayon::spawn(move || {
            assert!(n < 1000);
            done.send(()).unwrap();
        });
        let _ = wait.recv();
        sleep(Duration::from_micros(100));
    }

    #[given]
    #[ignore = "another test runs it"]
    fn is_innocent(_m: u32) {
        sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_late_abort_is_blamed_on_the_input_that_caused_it() {
    for _ in 0..2 {
        let (passed, output) = suite("pools::aborting", 2);
        assert!(!passed && output.matches("Falsifying").count() == 1, "{output}");
        assert_has(&output, &["n = 1000,", "crashed: abort"]);
    }
}

mod ending {
    use super::*;

    static EXAMPLES: AtomicU32 = AtomicU32::new(0);

    #[given]
    #[ignore = "another test runs it"]
    fn on_the_31st_example(n: u64) {
        let is_due = EXAMPLES.fetch_add(1, SeqCst) == 30;
        let is_first = is_due && std::fs::File::create_new("ended").is_ok();
        if is_first {
            std::fs::write("ended", format!("n = {n},")).unwrap();
        }
        match std::env::var("END").unwrap().as_str() {
            "exit once" if is_first => thread::spawn(|| std::process::exit(0)).join().unwrap(),
            "abort" if is_due => thread::spawn(|| std::process::abort()).join().unwrap(),
            _ => {}
        }
    }

    #[test]
    #[ignore = "another test runs it"]
    fn is_plain() {}
}

#[test]
fn an_end_that_no_input_explains_fails_and_shows_the_running_example() {
    for (end, cause) in [("exit once", "exit with status 0"), ("abort", "crashed: abort")] {
        for filter in ["pools::ending", "pools::ending::on_the"] {
            let root = Root::new();
            let (passed, output) = run(root.command(filter).env("END", end));
            assert!(!passed, "{output}");
            assert_has(&output, &[cause, &std::fs::read_to_string(root.path("ended")).unwrap()]);
        }
    }
}

#[given]
#[settings(max_examples = 1)]
#[ignore = "another test runs it"]
fn covers_too_late(#[fixture(Late)] _late: &Late, _n: u32) {}

struct Late;

impl Drop for Late {
    fn drop(&mut self) {
        thread::spawn(|| hypo::cover(1.0, true, "late")).join().unwrap();
    }
}

#[test]
fn a_cover_that_no_example_can_have_is_a_warning() {
    assert_has(&suite("pools::covers_too_late", 1).1, &["`cover` was called", "pools.rs:"]);
}
