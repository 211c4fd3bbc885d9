use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hypo::prelude::*;

use crate::support::{assert_has, log, report, scratch};

#[cfg(feature = "database")]
#[test]
fn a_failure_is_replayed_first_and_stays_after_the_fix() {
    static FIXED: AtomicBool = AtomicBool::new(false);
    log!(RAN: u32);
    #[given]
    #[example(n = 7)]
    #[settings(database = scratch("stays.db"))]
    fn small(n: u32) {
        RAN.with_borrow_mut(|ran| ran.push(n));
        assert!(n < 4242 || FIXED.load(Relaxed));
    }
    assert_has(&report(small), &["n = 4242,", "Found after ", "Saved in "]);
    let bytes = std::fs::read(scratch("stays.db")).unwrap();

    RAN.take();
    assert_has(&report(small), &["n = 4242,", "Replayed from the database. Saved in "]);
    assert_eq!(RAN.take()[..2], [7, 4242]);

    FIXED.store(true, Relaxed);
    small();
    let ran = RAN.take();
    assert_eq!((&ran[..3], ran.len()), (&[7, 4242, 0][..], 102));
    assert_eq!(std::fs::read(scratch("stays.db")).unwrap(), bytes);
    std::fs::remove_file(scratch("stays.db")).unwrap();
}

#[cfg(feature = "database")]
#[test]
fn an_old_example_outlives_a_new_bug_that_it_finds() {
    log!(RAN: u32);
    thread_local!(static LIMIT: std::cell::Cell<u32> = const { std::cell::Cell::new(5000) });
    #[given]
    #[settings(database = scratch("outlives.db"))]
    fn small(n: u32) {
        RAN.with_borrow_mut(|ran| ran.push(n));
        assert!(n <= LIMIT.get());
    }
    assert_has(&report(small), &["n = 5001,"]);
    LIMIT.set(10);
    assert_has(&report(small), &["n = 11,"]);
    LIMIT.set(u32::MAX);
    RAN.take();
    small();
    let ran = RAN.take();
    assert!(ran[..2].contains(&5001) && ran[..2].contains(&11), "{ran:?}");
    assert_eq!(ran.len(), 102);
    std::fs::remove_file(scratch("outlives.db")).unwrap();
}

#[cfg(feature = "database")]
#[test]
fn stored_arguments_are_matched_by_name_and_then_by_position() {
    log!(RAN: (u32, u32));
    {
        #[given]
        #[settings(database = scratch("matched.db"))]
        fn edited(a: u32, b: u32) {
            assert!(a < 11 || b < 22);
        }
        assert_has(&report(edited), &["a = 11,", "b = 22,"]);
    }
    {
        #[given]
        #[settings(database = scratch("matched.db"), phases = [Phase::Reuse])]
        fn edited(added: String, b: u32, a: u32) {
            assert_eq!(added, "");
            RAN.with_borrow_mut(|ran| ran.push((a, b)));
        }
        edited();
    }
    {
        #[given(renamed = 0..=5)]
        #[settings(database = scratch("matched.db"), phases = [Phase::Reuse])]
        fn edited(renamed: u32, b: u32) {
            RAN.with_borrow_mut(|ran| ran.push((renamed, b)));
        }
        edited();
    }
    assert_eq!(RAN.take(), [(11, 22), (5, 22)]);
    std::fs::remove_file(scratch("matched.db")).unwrap();
}

#[test]
fn an_expected_failure_is_not_stored() {
    #[given]
    #[should_panic(expected = "too big")]
    #[settings(database = scratch("expected.db"))]
    fn small(n: u8) {
        assert!(n < 10, "too big");
    }
    small();
    assert!(!scratch("expected.db").exists());
}

#[test]
fn a_seed_gives_the_same_examples_however_they_are_watched() {
    log!(RAN: (Vec<i64>, String, u64));
    static WATCHED: AtomicBool = AtomicBool::new(false);
    #[given]
    #[seed(3)]
    #[settings(max_examples = 300, observe = scratch("seeded").to_str().filter(|_| WATCHED.load(Relaxed)))]
    fn seeded(numbers: Vec<i64>, text: String, float: f64) {
        RAN.with_borrow_mut(|ran| ran.push((numbers, text, float.to_bits())));
    }
    seeded();
    let first = RAN.take();
    WATCHED.store(true, Relaxed);
    seeded();
    assert_eq!(RAN.take(), first);
    assert_eq!(first[0], (vec![], String::new(), 0));
    std::fs::remove_dir_all(scratch("seeded")).unwrap();
}

#[test]
fn runs_differ_unless_derandomized() {
    log!(RAN: u64);
    static FIXED: AtomicBool = AtomicBool::new(false);
    #[given]
    #[settings(derandomize = FIXED.load(Relaxed))]
    fn any(n: u64) {
        RAN.with_borrow_mut(|ran| ran.push(n));
    }
    let run = || {
        any();
        RAN.take()
    };
    assert_ne!(run(), run());
    FIXED.store(true, Relaxed);
    assert_eq!(run(), run());
}

#[test]
fn max_time_replaces_max_examples() {
    log!(RAN: u64);
    #[given]
    #[settings(max_examples = 1, max_time = Duration::from_millis(100))]
    fn any(n: u64) {
        RAN.with_borrow_mut(|ran| ran.push(n));
    }
    let started = Instant::now();
    any();
    assert!(started.elapsed() >= Duration::from_millis(100));
    assert!(!RAN.take().is_empty());
}

#[test]
fn shrinking_can_be_left_out_or_cut_short() {
    #[given]
    #[settings(database = None, phases = [Phase::Generate])]
    fn unshrunk(n: u64) {
        assert!(n < 1000);
    }
    #[given]
    #[settings(database = None, max_shrink_time = Duration::from_nanos(1))]
    fn hurried(n: u64) {
        assert!(n < 1000);
    }
    assert_has(&report(unshrunk), &["not shrunk"]);
    assert_has(&report(hurried), &["Shrinking stopped at max_shrink_time"]);
}
