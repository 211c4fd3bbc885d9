//! Correct types, which must raise no alarm. Each also has a way to wait that hypo must handle.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Condvar, Mutex, OnceLock, RwLock};
use std::thread;
use std::time::Duration;

use hypo::prelude::*;

#[derive(Default)]
struct StdLocks(RwLock<BTreeMap<u8, u8>>, OnceLock<u8>, AtomicU32);

#[hypo::concurrent(threads = 3)]
impl StdLocks {
    #[rule(key = 0..2)]
    fn insert(&self, key: u8, value: u8) -> Option<u8> {
        self.0.write().unwrap().insert(key, value)
    }

    #[rule(key = 0..2)]
    fn get(&self, key: u8) -> Option<u8> {
        self.0.read().unwrap().get(&key).copied()
    }

    #[rule]
    fn initialise(&self, value: u8) -> u8 {
        *self.1.get_or_init(|| {
            self.2.fetch_add(1, SeqCst);
            value
        })
    }

    #[invariant]
    fn initialises_once(&self) {
        assert!(self.2.load(SeqCst) <= 1);
    }
}

#[derive(Default)]
struct StdCondvar(Mutex<VecDeque<u8>>, Condvar);

#[hypo::concurrent]
impl StdCondvar {
    #[rule]
    fn push(&self, value: u8) {
        self.0.lock().unwrap().push_back(value);
        self.1.notify_one();
    }

    #[rule]
    fn pop(&self) -> Option<u8> {
        let (queue, time) = (self.0.lock().unwrap(), Duration::from_millis(1));
        self.1.wait_timeout_while(queue, time, |queue| queue.is_empty()).unwrap().0.pop_front()
    }
}

/// A thread of its own answers through channels.
struct StdActor(Sender<(u8, Sender<u32>)>);

#[hypo::concurrent]
impl StdActor {
    #[init]
    fn start() -> Self {
        let (requests, received) = channel::<(u8, Sender<u32>)>();
        thread::spawn(move || {
            let mut total = 0;
            for (amount, reply) in received {
                total += u32::from(amount);
                reply.send(total).unwrap();
            }
        });
        Self(requests)
    }

    #[rule]
    fn add(&self, amount: u8) -> u32 {
        let (reply, answer) = channel();
        self.0.send((amount, reply)).unwrap();
        answer.recv().unwrap()
    }
}

#[derive(Default)]
struct ParkingLotMutex(parking_lot::Mutex<Vec<u8>>, parking_lot::Condvar);

#[hypo::concurrent]
impl ParkingLotMutex {
    #[rule]
    fn push(&self, value: u8) {
        self.0.lock().push(value);
        self.1.notify_all();
    }

    #[rule]
    fn pop(&self) -> Option<u8> {
        let mut stack = self.0.lock();
        self.1.wait_while_for(&mut stack, |stack| stack.is_empty(), Duration::from_millis(1));
        stack.pop()
    }
}

#[derive(Default)]
struct ParkingLotRwLock(parking_lot::RwLock<u32>);

#[hypo::concurrent(threads = 3)]
impl ParkingLotRwLock {
    #[rule]
    fn next(&self) -> u32 {
        let old = self.0.upgradable_read();
        let new = *old + 1;
        *parking_lot::RwLockUpgradableReadGuard::upgrade(old) = new;
        new
    }

    #[rule]
    fn get(&self) -> u32 {
        *self.0.read()
    }
}

#[derive(Default)]
struct DashMap(dashmap::DashMap<u8, u8>);

#[hypo::concurrent]
impl DashMap {
    #[rule(key = 0..2)]
    fn get_or_insert(&self, key: u8, value: u8) -> u8 {
        *self.0.entry(key).or_insert(value)
    }

    #[rule(key = 0..2)]
    fn get(&self, key: u8) -> Option<u8> {
        self.0.get(&key).map(|value| *value)
    }

    #[rule(key = 0..2)]
    fn remove(&self, key: u8) -> Option<(u8, u8)> {
        self.0.remove(&key)
    }
}

#[derive(Default)]
struct SegQueue(crossbeam_queue::SegQueue<u8>);

#[hypo::concurrent]
impl SegQueue {
    #[rule]
    fn push(&self, value: u8) {
        self.0.push(value);
    }

    #[rule]
    fn pop(&self) -> Option<u8> {
        self.0.pop()
    }
}

struct CrossbeamChannel(crossbeam_channel::Sender<u8>, crossbeam_channel::Receiver<u8>);

#[hypo::concurrent]
impl CrossbeamChannel {
    #[init]
    fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(2);
        Self(sender, receiver)
    }

    #[rule]
    fn send(&self, value: u8) -> bool {
        self.0.try_send(value).is_ok()
    }

    #[rule]
    fn receive(&self) -> Option<u8> {
        self.1.try_recv().ok()
    }
}

#[derive(Default)]
struct TokioBlockingLock(tokio::sync::Mutex<u32>);

#[hypo::concurrent]
impl TokioBlockingLock {
    #[rule]
    fn next(&self) -> u32 {
        let mut count = self.0.blocking_lock();
        *count += 1;
        *count
    }
}

#[derive(Default)]
struct TokioRwLock(tokio::sync::RwLock<u32>);

#[hypo::concurrent]
#[tokio::test(start_paused = true)]
impl TokioRwLock {
    #[rule]
    async fn next(&self) -> u32 {
        let mut count = self.0.write().await;
        tokio::time::sleep(Duration::from_secs(1)).await;
        *count += 1;
        *count
    }

    #[rule]
    async fn get(&self) -> u32 {
        *self.0.read().await
    }
}

/// Its timed wait spins on the clock.
struct Kanal(kanal::Sender<u8>, kanal::Receiver<u8>);

#[hypo::concurrent]
impl Kanal {
    #[init]
    fn new() -> Self {
        let (sender, receiver) = kanal::unbounded();
        Self(sender, receiver)
    }

    #[rule]
    fn send(&self, value: u8) {
        self.0.send(value).unwrap();
    }

    #[rule]
    fn receive(&self) -> Option<u8> {
        self.1.recv_timeout(Duration::from_millis(5)).ok()
    }
}
