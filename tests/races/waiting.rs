//! `#[blocking]`, `#[spurious]`, `#[thread]` and `#[cancellable]`.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Barrier, Condvar, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Duration;

use hypo::prelude::*;
use tokio::sync::{Notify, Semaphore};
use tokio::task::yield_now;

use crate::support::{assert_has, between, report};

/// With a capacity of 0, a send and a receive can only take effect together.
struct Channel(SyncSender<u8>, Mutex<Receiver<u8>>);

#[hypo::concurrent]
#[settings(max_examples = 25)]
impl Channel {
    #[init(capacity = 0..2)]
    fn new(capacity: usize) -> Self {
        let (sender, receiver) = sync_channel(capacity);
        Self(sender, Mutex::new(receiver))
    }

    #[rule]
    #[blocking]
    fn send(&self, value: u8) {
        self.0.send(value).unwrap();
    }

    #[rule]
    #[blocking]
    #[thread(reader)]
    fn receive(&self) -> u8 {
        self.1.try_lock().expect("only one thread receives").recv().unwrap()
    }
}

/// Every program leaves threads behind, which would add up to thousands.
#[cfg(target_os = "linux")]
struct Endless;

#[cfg(target_os = "linux")]
#[hypo::concurrent]
#[settings(max_examples = 150)]
impl Endless {
    #[init]
    fn new() -> Self {
        assert!(std::fs::read_dir("/proc/self/task").unwrap().count() < 1_000);
        Self
    }

    #[rule]
    #[blocking]
    fn wait(&self, _n: u32) {
        loop {
            thread::park();
        }
    }
}

struct Meeting(Barrier, AtomicU32);

#[hypo::concurrent(threads = 3)]
#[settings(max_examples = 15)]
impl Meeting {
    #[init]
    fn new() -> Self {
        Self(Barrier::new(3), AtomicU32::new(0))
    }

    #[rule]
    #[blocking]
    fn wait(&self) -> bool {
        self.1.fetch_add(1, SeqCst);
        let is_leader = self.0.wait().is_leader();
        self.1.fetch_sub(1, SeqCst);
        is_leader
    }

    #[invariant]
    fn is_skipped_while_a_call_waits(&self) {
        assert_eq!(self.1.load(SeqCst), 0);
    }
}

#[test]
fn a_wake_up_that_never_comes_is_lost() {
    #[derive(Default)]
    struct Gate(Mutex<bool>, Condvar);

    #[hypo::concurrent]
    #[settings(database = None, report_multiple_bugs = false, phases = [Phase::Generate])]
    impl Gate {
        #[rule]
        #[blocking]
        fn pass(&self) {
            drop(self.1.wait_while(self.0.lock().unwrap(), |is_open| !*is_open));
        }

        #[rule]
        fn open(&self) {
            *self.0.lock().unwrap() = true;
        }
    }
    assert_has(&report(gate), &["state.pass() still waits", "state.open()", "A wake-up was lost"]);
}

#[test]
fn a_flag_that_is_read_before_listening_loses_a_wake_up() {
    #[derive(Default)]
    struct Event(AtomicBool, Notify);

    #[hypo::concurrent(one_thread)]
    #[tokio::test(start_paused = true)]
    #[settings(database = None, report_multiple_bugs = false)]
    impl Event {
        #[rule]
        #[blocking]
        async fn wait(&self) {
            if !self.0.load(SeqCst) {
                yield_now().await;
                self.1.notified().await;
            }
        }

        #[rule]
        fn set(&self) {
            self.0.store(true, SeqCst);
            self.1.notify_waiters();
        }
    }
    let report = report(event);
    let program = between(&report, "Event::default();\n", "\nA wake-up was lost");
    assert_eq!(program.lines().count(), 2, "{report}");
    assert_has(program, &["state.wait().await still waits", "state.set() -> ()"]);
}

#[test]
fn a_bug_on_the_path_that_waits_does_not_explain_itself() {
    #[derive(Default)]
    struct Mailbox(RefCell<VecDeque<u8>>, Notify);

    #[hypo::concurrent]
    #[tokio::test]
    #[settings(database = None, report_multiple_bugs = false, phases = [Phase::Generate])]
    impl Mailbox {
        #[rule(letter = 1..3)]
        fn post(&self, letter: u8) {
            self.0.borrow_mut().push_back(letter);
            self.1.notify_waiters();
        }

        #[rule]
        #[blocking]
        #[thread(reader)]
        async fn take(&self) -> u8 {
            if self.0.borrow().is_empty() {
                self.1.notified().await;
                self.0.borrow_mut().pop_front();
                return 0;
            }
            self.0.borrow_mut().pop_front().unwrap()
        }
    }
    assert_has(&report(mailbox), &["state.take().await -> 0", "No order of these calls"]);
}

/// It is fair, so a call may wait only because another does.
struct Permits(Semaphore);

#[hypo::concurrent]
#[tokio::test]
#[settings(max_examples = 25)]
impl Permits {
    #[init]
    fn new() -> Self {
        Self(Semaphore::new(1))
    }

    #[rule(count = 1..3)]
    #[blocking]
    #[cancellable]
    async fn acquire(&self, count: u32) {
        self.0.acquire_many(count).await.unwrap().forget();
    }

    #[rule]
    fn release(&self) {
        self.0.add_permits(1);
    }
}

macro_rules! busy_counter {
    ($name:ident, $(#[$mark:meta])*, $effect:expr) => {
        #[derive(Default)]
        struct $name(Cell<bool>, Cell<u32>);

        #[hypo::concurrent]
        #[tokio::test]
        #[settings(database = None, max_examples = 40, report_multiple_bugs = false)]
        impl $name {
            #[rule]
            $(#[$mark])*
            async fn try_next(&self) -> Result<u32, String> {
                if self.0.replace(true) {
                    self.1.set(self.1.get() + $effect);
                    return Err("busy".to_owned());
                }
                yield_now().await;
                self.0.set(false);
                Ok(self.1.replace(self.1.get() + 1))
            }
        }
    };
}

busy_counter!(SpuriousValue, #[spurious(Err("busy".to_owned()))], 0);
busy_counter!(SpuriousPattern, #[spurious(Err(_))], 0);

#[test]
fn a_spurious_result_must_be_named_and_have_no_effect() {
    busy_counter!(Unmarked, , 0);
    busy_counter!(Effective, #[spurious(Err(_))], 10);
    assert_has(&report(unmarked), &["-> Err(\"busy\")", "No order of these calls"]);
    assert_has(&report(effective), &["-> Ok(10)", "No order of these calls"]);
}

#[derive(Default)]
struct Labelled([OnceLock<ThreadId>; 3]);

#[hypo::concurrent]
#[settings(max_examples = 30)]
impl Labelled {
    fn check(&self, label: usize) {
        let own = thread::current().id();
        assert_eq!(*self.0[label].get_or_init(|| own), own);
        assert_eq!(self.0.iter().filter(|thread| thread.get() == Some(&own)).count(), 1);
    }

    #[rule]
    #[thread(first)]
    fn first(&self) {
        self.check(0);
    }

    #[rule]
    #[thread(first)]
    fn first_again(&self) {
        self.check(0);
    }

    #[rule]
    #[thread(second)]
    fn second(&self) {
        self.check(1);
    }

    #[rule]
    #[thread(third)]
    fn third(&self) {
        self.check(2);
    }

    #[rule]
    fn any(&self) {
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_cancelled_call_has_its_whole_effect_or_none() {
    #[derive(Default)]
    struct Accounts(Cell<i32>, Cell<i32>);

    #[hypo::concurrent]
    #[tokio::test]
    #[settings(database = None, report_multiple_bugs = false)]
    impl Accounts {
        #[rule]
        #[cancellable]
        #[thread(owner)]
        async fn transfer(&self) {
            self.0.set(self.0.get() - 1);
            yield_now().await;
            self.1.set(self.1.get() + 1);
        }

        #[rule]
        #[thread(owner)]
        fn total(&self) -> i32 {
            self.0.get() + self.1.get()
        }
    }
    assert_has(
        &report(accounts),
        &["state.transfer().await", "was cancelled", "state.total()", "No order"],
    );
}

#[test]
fn the_other_calls_must_end_after_a_cancellation() {
    #[derive(Default)]
    struct Flight(Cell<bool>, Notify);

    #[hypo::concurrent]
    #[tokio::test]
    #[settings(database = None, report_multiple_bugs = false)]
    impl Flight {
        #[rule]
        #[cancellable]
        async fn work(&self) {
            if self.0.replace(true) {
                return self.1.notified().await;
            }
            yield_now().await;
            self.0.set(false);
            self.1.notify_waiters();
        }
    }
    assert_has(&report(flight), &["was cancelled", "These calls deadlock"]);
}
