//! `async` rules: on one thread, where hypo controls the schedule, and on real ones.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::{self, ThreadId};
use std::time::Duration;

use hypo::prelude::*;
use tokio::sync::{Mutex, RwLock};
use tokio::task::{spawn_blocking, yield_now};
use tokio::time::{sleep, timeout};

use crate::support::{assert_has, between, report};

/// Makes a race wide, so that a busy machine finds it too.
const PAUSE: Duration = Duration::from_millis(2);

#[test]
fn a_check_before_an_await_is_found_and_shrunk() {
    #[derive(Default)]
    struct Seats(Mutex<Vec<u8>>);

    #[hypo::concurrent]
    #[tokio::test(start_paused = true)]
    #[settings(database = None)]
    impl Seats {
        #[rule(seat = 0..3)]
        async fn book(&self, seat: u8) -> bool {
            let is_free = !self.0.lock().await.contains(&seat);
            sleep(Duration::from_secs(60)).await;
            self.0.lock().await.push(seat);
            is_free
        }
    }
    let program = "
    let state = Seats::default();
    thread 1: state.book(0).await -> true
    thread 2: state.book(0).await -> true
No order of these calls, one at a time, gives these results.";
    assert_eq!(between(&report(seats), "Falsifying example: seats", "\n\nPin it"), program);
}

#[test]
fn locks_taken_in_two_orders_deadlock() {
    #[derive(Default)]
    struct Pair(Mutex<()>, Mutex<()>);

    #[hypo::concurrent]
    #[tokio::test]
    #[settings(database = None, report_multiple_bugs = false)]
    impl Pair {
        #[rule]
        async fn both(&self, reversed: bool) {
            let (first, second) = if reversed { (&self.1, &self.0) } else { (&self.0, &self.1) };
            let _guard = first.lock().await;
            yield_now().await;
            drop(second.lock().await);
        }
    }
    let lines = ["both(false).await did not return", "both(true).await did not return", "deadlock"];
    assert_has(&report(pair), &lines);
}

/// Neither `Sync` nor wrong.
#[derive(Default)]
struct Counter(Mutex<()>, Cell<u32>);

#[hypo::concurrent(threads = 3)]
#[tokio::test(start_paused = true)]
#[settings(max_examples = 20)]
impl Counter {
    #[rule]
    async fn next(&self) -> u32 {
        let (_guard, old) = (self.0.lock().await, self.1.get());
        sleep(Duration::from_secs(1)).await;
        self.1.replace(old + 1)
    }

    #[rule]
    fn get(&self) -> u32 {
        self.1.get()
    }
}

#[test]
fn a_race_between_two_free_locks_is_found_on_real_threads() {
    #[derive(Default)]
    struct Names(RwLock<Vec<u8>>);

    #[hypo::concurrent]
    #[tokio::test(start_paused = true)]
    #[settings(database = None, max_examples = 1000, phases = [Phase::Generate])]
    impl Names {
        #[rule(name = 0..2)]
        async fn claim(&self, name: u8) -> bool {
            let is_free = !self.0.read().await.contains(&name);
            thread::sleep(PAUSE);
            self.0.write().await.push(name);
            is_free
        }
    }
    assert_has(&report(names), &["thread 2: state.claim(", "No order of these calls"]);
}

#[test]
fn a_plain_rule_beside_an_async_one_runs_on_real_threads() {
    #[derive(Default)]
    struct Mixed(AtomicU32);

    #[hypo::concurrent]
    #[tokio::test]
    #[settings(database = None, max_examples = 1000, phases = [Phase::Generate])]
    impl Mixed {
        #[rule]
        fn next(&self) -> u32 {
            let old = self.0.load(SeqCst);
            thread::sleep(PAUSE);
            self.0.store(old + 1, SeqCst);
            old
        }

        #[rule]
        async fn rest(&self, _name: &str) {
            sleep(Duration::from_millis(1)).await;
        }
    }
    assert_has(&report(mixed), &["state.next() -> ", "No order of these calls"]);
}

macro_rules! stays_on_one_thread {
    ($name:ident, $field:ty, $held:expr, $($option:tt)*) => {
        struct $name(ThreadId, #[allow(dead_code)] $field);

        #[hypo::concurrent($($option)*)]
        #[tokio::test]
        #[settings(max_examples = 10)]
        impl $name {
            #[init]
            fn new() -> Self {
                Self(thread::current().id(), Default::default())
            }

            #[rule]
            async fn hold(&self) {
                let _held = $held;
                yield_now().await;
            }

            #[rule]
            fn check(&self) {
                assert_eq!(thread::current().id(), self.0);
            }
        }
    };
}

stays_on_one_thread!(ByRequest, u8, 0, one_thread);
stays_on_one_thread!(NotSync, Cell<u8>, 0,);
stays_on_one_thread!(NotSend, u8, Rc::new(0),);

/// All threads share one paused clock, which stands still while any of them works.
#[derive(Default)]
struct Timeouts(Mutex<u32>);

#[hypo::concurrent]
#[tokio::test(start_paused = true)]
#[settings(max_examples = 15)]
impl Timeouts {
    #[rule]
    async fn next(&self) -> u32 {
        let mut count = timeout(Duration::from_secs(60), self.0.lock()).await.unwrap();
        thread::sleep(PAUSE / 4);
        sleep(Duration::from_secs(1)).await;
        *count += tokio::spawn(async { 1 }).await.unwrap();
        *count
    }
}

#[derive(Default)]
struct SlowHelper;

#[hypo::concurrent]
#[tokio::test]
#[settings(max_examples = 3)]
impl SlowHelper {
    #[rule]
    async fn work(&self) {
        static IS_FIRST: AtomicBool = AtomicBool::new(true);
        let time = Duration::from_millis(if IS_FIRST.swap(false, SeqCst) { 1_500 } else { 0 });
        spawn_blocking(move || thread::sleep(time)).await.unwrap();
    }
}
