//! Free threads. The races here are made wide, so that a busy machine finds them too.

use std::collections::HashMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Sender, channel};
use std::sync::{LazyLock, Mutex};
use std::thread::{ThreadId, current, sleep, spawn};
use std::time::Duration;

use hypo::prelude::*;

use crate::support::{assert_has, child, report};

const PAUSE: Duration = Duration::from_millis(2);

#[test]
fn a_lost_update_has_no_order() {
    #[derive(Default)]
    struct Counter(AtomicU32);

    #[hypo::concurrent]
    #[settings(database = None, max_examples = 1000, max_shrink_time = Duration::from_secs(10))]
    impl Counter {
        #[rule]
        fn next(&self) -> u32 {
            let old = self.0.load(SeqCst);
            sleep(PAUSE);
            self.0.store(old + 1, SeqCst);
            old
        }
    }
    let lines = [
        "    let state = Counter::default();\n",
        "    thread 2: state.next() -> ",
        "\nNo order of these calls",
    ];
    assert_has(&report(counter), &lines);
}

#[test]
fn a_deadlock_is_reported_without_a_hang() {
    #[derive(Default)]
    struct Relock(Mutex<()>);

    #[hypo::concurrent]
    #[settings(database = None, report_multiple_bugs = false)]
    impl Relock {
        #[rule]
        fn twice(&self) -> bool {
            let _first = self.0.lock();
            self.0.lock().is_ok()
        }
    }
    assert_has(&report(relock), &["default();\n    state.twice();\nThese calls deadlock"]);
}

#[test]
fn a_type_that_differs_without_threads_is_not_blamed_for_a_race() {
    #[derive(Default)]
    struct Ticket;

    #[hypo::concurrent]
    #[settings(database = None)]
    impl Ticket {
        #[rule]
        fn take(&self) -> u32 {
            static NEXT: AtomicU32 = AtomicU32::new(0);
            NEXT.fetch_add(1, SeqCst)
        }
    }
    assert_has(&report(ticket), &["different results with no threads at all"]);
}

#[test]
fn panics_and_invariants_fail_with_their_own_lines() {
    struct Log(Mutex<Vec<u8>>);

    #[hypo::concurrent(threads = 3)]
    #[settings(database = None, max_shrink_time = Duration::from_secs(20))]
    impl Log {
        #[init(capacity = 0..4)]
        fn new(capacity: usize) -> Self {
            Self(Mutex::new(Vec::with_capacity(capacity)))
        }

        #[rule(entry = 0..4)]
        #[weight(2)]
        fn push(&self, entry: u8) {
            assert!(entry < 3, "too large");
            self.0.lock().unwrap().push(entry);
        }

        #[invariant]
        fn has_no_two(&self) {
            assert!(!self.0.lock().unwrap().contains(&2), "a two");
        }
    }
    let lines = [
        "Log::new(0);\n    state.push(3);\npanicked at",
        "too large",
        "state.push(2);\n    state.has_no_two();",
    ];
    assert_has(&report(log), &lines);
}

#[test]
fn two_threads_that_fail_one_assertion_are_one_bug() {
    #[derive(Default)]
    struct Purse;

    #[hypo::concurrent]
    #[settings(database = None)]
    impl Purse {
        #[rule]
        fn give(&self, cents: u8) {
            assert!(cents < 91);
        }
    }
    assert_eq!(report(purse).matches("Falsifying example").count(), 1);
}

#[derive(Default)]
struct Queue<T>(Mutex<Vec<T>>);

#[hypo::concurrent]
#[hypo::types(T = [u8, String])]
#[settings(max_examples = 30)]
impl<T: PartialEq + Clone> Queue<T> {
    #[rule]
    fn push(&self, item: &T) {
        self.0.lock().unwrap().push(item.clone());
    }

    #[rule]
    fn pop(&self) -> Result<T, &'static str> {
        self.0.lock().unwrap().pop().ok_or("an error is a result like any other")
    }

    #[teardown]
    fn close(self) {
        assert!(self.0.into_inner().is_ok());
    }
}

#[derive(Default)]
struct CountForEachThread(Mutex<HashMap<ThreadId, u32>>);

#[hypo::concurrent]
#[settings(max_examples = 20)]
impl CountForEachThread {
    #[rule]
    fn next(&self) -> u32 {
        sleep(PAUSE / 4);
        *self.0.lock().unwrap().entry(current().id()).and_modify(|count| *count += 1).or_default()
    }

    #[rule]
    fn mean_of_nothing(&self) -> (f64, Vec<f32>) {
        (f64::NAN, vec![1.0, f32::NAN])
    }
}

#[test]
fn a_nan_does_not_hide_a_race() {
    #[derive(Default)]
    struct Counter(AtomicU32);

    #[hypo::concurrent]
    #[settings(database = None, max_examples = 1000, phases = [Phase::Generate])]
    impl Counter {
        #[rule]
        fn next(&self) -> (f64, u32) {
            let old = self.0.load(SeqCst);
            sleep(PAUSE);
            self.0.store(old + 1, SeqCst);
            (f64::NAN, old)
        }
    }
    assert_has(&report(counter), &["No order of these calls"]);
}

/// Its calls wait for a pool that was there before, and that is busy for more than a second at first.
#[derive(Default)]
struct BehindAPool(AtomicU32);

#[hypo::concurrent]
#[settings(max_examples = 5)]
impl BehindAPool {
    #[rule]
    fn next(&self) -> u32 {
        static POOL: LazyLock<Sender<Sender<()>>> = LazyLock::new(|| {
            let (jobs, queue) = channel::<Sender<()>>();
            spawn(move || {
                sleep(Duration::from_millis(1_500));
                queue.iter().for_each(|done| done.send(()).unwrap());
            });
            jobs
        });
        let (done, ended) = channel();
        POOL.send(done).unwrap();
        ended.recv().unwrap();
        self.0.fetch_add(1, SeqCst)
    }
}

#[test]
fn a_failure_that_never_comes_again_shows_the_results_that_failed() {
    static CALLS: AtomicU32 = AtomicU32::new(0);

    #[derive(Default)]
    struct Once;

    #[hypo::concurrent]
    #[settings(database = None, phases = [Phase::Generate])]
    impl Once {
        #[rule]
        #[thread(only)]
        fn is_wrong(&self) -> bool {
            CALLS.fetch_add(1, SeqCst) == 0
        }
    }
    // The call that went wrong may belong to the start, whose lines have no results.
    let report = report(once);
    assert!(report.contains("-> true") || report.contains("gave true, and then false"), "{report}");
    assert_has(&report, &["Flaky"]);
}

/// While a plain test keeps rayon's pool busy for longer than hypo waits.
#[test]
fn a_correct_counter_passes_beside_a_busy_pool() {
    let (passed, output) = child("threads::beside_a_pool::", &[("RUST_TEST_THREADS", "2")]);
    assert!(passed, "{output}");
}

mod beside_a_pool {
    use super::*;

    #[derive(Default)]
    struct Counter(AtomicU32);

    #[hypo::concurrent]
    #[settings(database = None, max_examples = 20)]
    #[ignore = "a subject"]
    impl Counter {
        #[rule]
        fn next(&self) -> u32 {
            rayon::join(|| self.0.fetch_add(1, SeqCst), || ()).0
        }
    }

    #[test]
    #[ignore = "a subject"]
    fn neighbour() {
        rayon::broadcast(|_| sleep(Duration::from_secs(4)));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn calls_that_never_overlap_get_a_warning() {
    let warns = |name: &str| {
        let (passed, output) = child(&format!("threads::on_one_core::{name}"), &[]);
        assert!(passed, "{output}");
        output.contains("tested nothing about races")
    };
    // Even on one core, a thread is now and then preempted in the middle of a call.
    assert!((0..20).any(|_| warns("quick")));
    assert!(!warns("sleepy"));
}

#[cfg(target_os = "linux")]
mod on_one_core {
    use super::*;

    macro_rules! subject {
        ($name:ident, $work:expr) => {
            struct $name;

            #[hypo::concurrent]
            #[settings(database = None, max_examples = 20)]
            #[ignore = "a subject"]
            impl $name {
                #[init]
                fn new() -> Self {
                    keep_to_one_core();
                    Self
                }

                #[rule]
                fn work(&self, _n: u8) {
                    $work
                }
            }
        };
    }

    subject!(Quick, ());
    subject!(Sleepy, sleep(PAUSE));

    /// The threads that the calling thread starts inherit this.
    #[allow(unsafe_code)]
    fn keep_to_one_core() {
        // SAFETY: an empty set is all zeroes, and the size is that of the set.
        unsafe {
            let mut cores = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut cores);
            libc::sched_setaffinity(0, size_of_val(&cores), &cores);
        }
    }
}
