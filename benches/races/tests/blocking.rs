//! Types whose calls wait, with one planted race each. A model wrote them. `calls` is the shortest failure.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex};
use std::thread::{self, Thread};

use hypo::prelude::*;

/// It reads the flag, and only then listens. calls = 2
#[derive(Default)]
struct FlagThenListen(AtomicBool, Mutex<()>, Condvar);

#[hypo::concurrent]
impl FlagThenListen {
    #[rule]
    #[blocking]
    fn wait(&self) {
        while !self.0.load(SeqCst) {
            drop(self.2.wait(self.1.lock().unwrap()));
        }
    }

    #[rule]
    fn set(&self) {
        self.0.store(true, SeqCst);
        let _guard = self.1.lock().unwrap();
        self.2.notify_all();
    }
}

/// The last count wakes one waiter, and not all. calls = 4
#[derive(Default)]
struct Latch(Mutex<u8>, Condvar);

#[hypo::concurrent(threads = 3)]
impl Latch {
    #[rule]
    #[blocking]
    fn wait(&self) {
        drop(self.1.wait_while(self.0.lock().unwrap(), |count| *count < 2));
    }

    #[rule]
    fn count(&self) {
        let mut count = self.0.lock().unwrap();
        *count += 1;
        if *count == 2 {
            self.1.notify_one();
        }
    }
}

/// Only a push onto an empty queue wakes a consumer. calls = 4
#[derive(Default)]
struct WakeIfEmpty(Mutex<VecDeque<u8>>, Condvar);

#[hypo::concurrent(threads = 3)]
impl WakeIfEmpty {
    #[rule]
    fn push(&self, value: u8) {
        let mut queue = self.0.lock().unwrap();
        queue.push_back(value);
        if queue.len() == 1 {
            self.1.notify_one();
        }
    }

    #[rule]
    #[blocking]
    fn pop(&self) -> Option<u8> {
        self.1.wait_while(self.0.lock().unwrap(), |queue| queue.is_empty()).unwrap().pop_front()
    }
}

/// A consumer that was woken does not look again. calls = 3
#[derive(Default)]
struct StolenItem(Mutex<VecDeque<u8>>, Condvar);

#[hypo::concurrent]
impl StolenItem {
    #[rule]
    fn push(&self, value: u8) {
        self.0.lock().unwrap().push_back(value);
        self.1.notify_one();
    }

    #[rule]
    #[blocking]
    fn pop(&self) -> u8 {
        let mut queue = self.0.lock().unwrap();
        if queue.is_empty() {
            queue = self.1.wait(queue).unwrap();
        }
        queue.pop_front().unwrap_or_default()
    }
}

/// Producers and consumers share a condition variable, so a wake-up can reach the wrong kind. calls = 4
#[derive(Default)]
struct SharedCondvar(Mutex<Option<u8>>, Condvar);

#[hypo::concurrent(threads = 3)]
impl SharedCondvar {
    #[rule]
    #[blocking]
    fn put(&self, value: u8) {
        *self.1.wait_while(self.0.lock().unwrap(), |slot| slot.is_some()).unwrap() = Some(value);
        self.1.notify_one();
    }

    #[rule]
    #[blocking]
    fn take(&self) -> Option<u8> {
        let value = self.1.wait_while(self.0.lock().unwrap(), |slot| slot.is_none()).unwrap().take();
        self.1.notify_one();
        value
    }
}

/// The consumer registers its thread after its last look at the queue. calls = 2
#[derive(Default)]
struct LateRegistration(Mutex<VecDeque<u8>>, Mutex<Option<Thread>>);

#[hypo::concurrent]
impl LateRegistration {
    #[rule]
    fn send(&self, value: u8) {
        self.0.lock().unwrap().push_back(value);
        if let Some(consumer) = self.1.lock().unwrap().take() {
            consumer.unpark();
        }
    }

    #[rule]
    #[blocking]
    #[thread(consumer)]
    fn receive(&self) -> u8 {
        loop {
            if let Some(value) = self.0.lock().unwrap().pop_front() {
                return value;
            }
            *self.1.lock().unwrap() = Some(thread::current());
            thread::park();
        }
    }
}

/// A waiter is counted after its last try, and `release` wakes only if one is counted. calls = 2
#[derive(Default)]
struct UncountedWaiter(AtomicUsize, AtomicUsize, Mutex<()>, Condvar);

#[hypo::concurrent]
impl UncountedWaiter {
    #[rule]
    #[blocking]
    fn acquire(&self) {
        let mut guard = self.2.lock().unwrap();
        while self.0.fetch_update(SeqCst, SeqCst, |permits| permits.checked_sub(1)).is_err() {
            self.1.fetch_add(1, SeqCst);
            guard = self.3.wait(guard).unwrap();
            self.1.fetch_sub(1, SeqCst);
        }
    }

    #[rule]
    fn release(&self) {
        self.0.fetch_add(1, SeqCst);
        if self.1.load(SeqCst) > 0 {
            let _guard = self.2.lock().unwrap();
            self.3.notify_one();
        }
    }
}

/// It asks to be notified after reading the flag, with no await in between. calls = 2
#[derive(Default)]
struct Shutdown(AtomicBool, tokio::sync::Notify);

#[hypo::concurrent]
#[tokio::test]
impl Shutdown {
    #[rule]
    #[blocking]
    async fn wait(&self) {
        if !self.0.load(SeqCst) {
            self.1.notified().await;
        }
    }

    #[rule]
    fn trigger(&self) {
        self.0.store(true, SeqCst);
        self.1.notify_waiters();
    }
}
