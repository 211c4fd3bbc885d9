//! Races in published crates. The first three are in crossbeam-skiplist 0.1.3. `calls` is the
//! shortest failure.

use std::collections::BTreeSet;
use std::iter::from_fn;
use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use crossbeam_deque::{Stealer, Worker};
use crossbeam_skiplist::SkipMap;
use hypo::prelude::*;

/// Crossbeam's issue 1023: a key is absent while its value is being replaced. calls = 3
#[derive(Default)]
struct Replace(SkipMap<u8, u8>);

#[hypo::concurrent]
impl Replace {
    #[rule(key = 0..2)]
    fn insert(&self, key: u8, value: u8) {
        self.0.insert(key, value);
    }

    #[rule(key = 0..2)]
    fn get(&self, key: u8) -> Option<u8> {
        self.0.get(&key).map(|entry| *entry.value())
    }
}

/// Two threads are both told that they removed one entry. calls = 3
#[derive(Default)]
struct Remove(SkipMap<u8, u8>);

#[hypo::concurrent]
impl Remove {
    #[rule(key = 0..2)]
    fn add(&self, key: u8) {
        self.0.get_or_insert(key, 0);
    }

    #[rule(key = 0..2)]
    fn remove(&self, key: u8) -> bool {
        self.0.remove(&key).is_some()
    }
}

/// `compare_insert` replaces a value that its closure would have kept. calls = 3
#[derive(Default)]
struct CompareInsert(SkipMap<u8, u8>);

#[hypo::concurrent]
impl CompareInsert {
    #[rule(value = 0..3)]
    fn raise(&self, value: u8) -> u8 {
        *self.0.compare_insert(0, value, |&old| old < value).value()
    }
}

/// crossbeam-channel 0.5.14, RUSTSEC-2025-0024: the first block is freed twice. calls = 3
struct ChannelDrop(crossbeam_channel::Sender<u8>, Mutex<Option<crossbeam_channel::Receiver<u8>>>);

#[hypo::concurrent]
impl ChannelDrop {
    #[init]
    fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::unbounded();
        Self(sender, Mutex::new(Some(receiver)))
    }

    #[rule]
    fn send(&self, value: u8) {
        let _ = self.0.send(value);
    }

    #[rule]
    fn drop_receiver(&self) {
        self.1.lock().unwrap().take();
    }
}

/// scc 2.4.0: two inserts of one key both succeed, beside a remove. calls = 4
#[derive(Default)]
struct TreeIndex(scc::TreeIndex<u8, u8>);

#[hypo::concurrent]
impl TreeIndex {
    #[rule(key = 0..2)]
    fn insert(&self, key: u8) -> bool {
        self.0.insert(key, 0).is_ok()
    }

    #[rule(key = 0..2)]
    fn remove(&self, key: u8) -> bool {
        self.0.remove(&key)
    }
}

/// sharded-slab 0.1.7: `take` and `remove` both succeed. calls = 2
struct Slab(sharded_slab::Slab<u8>, usize);

#[hypo::concurrent]
impl Slab {
    #[init]
    fn new() -> Self {
        let slab = sharded_slab::Slab::new();
        let key = slab.insert(0).unwrap();
        Self(slab, key)
    }

    #[rule]
    fn take(&self) -> Option<u8> {
        self.0.take(self.1)
    }

    #[rule]
    fn remove(&self) -> bool {
        self.0.remove(self.1)
    }
}

/// thingbuf 0.1.5: pushes onto a full buffer of one element hang, beside a pop. calls = 4
struct ThingBuf(thingbuf::ThingBuf<u8>);

#[hypo::concurrent]
impl ThingBuf {
    #[init(capacity = 1..4)]
    fn new(capacity: usize) -> Self {
        Self(thingbuf::ThingBuf::new(capacity))
    }

    #[rule]
    #[spurious(false)]
    fn push(&self, value: u8) -> bool {
        self.0.push(value).is_ok()
    }

    #[rule]
    #[spurious(None)]
    fn pop(&self) -> Option<u8> {
        self.0.pop()
    }
}

/// oneshot 0.1.11, RUSTSEC-2026-0005: a receiver that was polled is dropped during a send. calls = 3
struct Oneshot(Mutex<Option<oneshot::Sender<u8>>>, Mutex<Option<oneshot::Receiver<u8>>>);

#[hypo::concurrent]
impl Oneshot {
    #[init]
    fn new() -> Self {
        let (sender, receiver) = oneshot::channel();
        Self(Mutex::new(Some(sender)), Mutex::new(Some(receiver)))
    }

    #[rule]
    #[thread(sender)]
    fn send(&self, value: u8) {
        let _ = self.0.lock().unwrap().take().map(|sender| sender.send(value));
    }

    #[rule]
    #[thread(receiver)]
    fn poll(&self) -> Option<Poll<Option<u8>>> {
        let (mut receiver, mut context) = (self.1.lock().unwrap(), Context::from_waker(Waker::noop()));
        Some(Pin::new(receiver.as_mut()?).poll(&mut context).map(Result::ok))
    }

    #[rule]
    #[thread(receiver)]
    fn drop_receiver(&self) {
        self.1.lock().unwrap().take();
    }
}

/// crossbeam-deque 0.8.0, RUSTSEC-2021-0093: a thief reads a buffer that has been replaced. The
/// smallest buffer has 64 places, so these rules push and pop in bulk. calls = 4
struct Deque(Mutex<(Worker<u32>, u32)>, Stealer<u32>, Mutex<Vec<u32>>);

#[hypo::concurrent]
impl Deque {
    #[init]
    fn new() -> Self {
        let worker = Worker::new_lifo();
        let stealer = worker.stealer();
        Self(Mutex::new((worker, 0)), stealer, Mutex::default())
    }

    #[rule]
    #[thread(owner)]
    fn push_many(&self) {
        let (worker, pushed) = &mut *self.0.lock().unwrap();
        (*pushed..*pushed + 70).for_each(|task| worker.push(task));
        *pushed += 70;
    }

    #[rule(left = 0..4)]
    #[thread(owner)]
    fn pop_until(&self, left: usize) {
        let worker = &self.0.lock().unwrap().0;
        let popped: Vec<_> = from_fn(|| worker.pop()).take(worker.len().saturating_sub(left)).collect();
        self.2.lock().unwrap().extend(popped);
    }

    #[rule]
    fn steal_batch(&self) {
        let own = Worker::new_lifo();
        let _ = self.1.steal_batch(&own);
        self.2.lock().unwrap().extend(from_fn(|| own.pop()));
    }

    #[invariant]
    fn no_task_is_taken_twice(&self) {
        let taken = self.2.lock().unwrap();
        assert_eq!(taken.iter().collect::<BTreeSet<_>>().len(), taken.len());
    }
}
