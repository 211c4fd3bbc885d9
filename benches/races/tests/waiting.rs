//! Correct channels and locks, called through their blocking methods. They must raise no alarm.

use std::sync::{Mutex, RwLock, mpsc};

use hypo::prelude::*;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard, OwnedRwLockReadGuard, OwnedRwLockWriteGuard};

struct StdChannel(mpsc::SyncSender<u8>, Mutex<mpsc::Receiver<u8>>);

#[hypo::concurrent(threads = 3)]
impl StdChannel {
    #[init(capacity = 0..3)]
    fn new(capacity: usize) -> Self {
        let (sender, receiver) = mpsc::sync_channel(capacity);
        Self(sender, Mutex::new(receiver))
    }

    #[rule]
    #[blocking]
    fn send(&self, value: u8) {
        self.0.send(value).unwrap();
    }

    #[rule]
    #[blocking]
    #[thread(receiver)]
    fn receive(&self) -> u8 {
        self.1.lock().unwrap().recv().unwrap()
    }

    #[rule]
    #[thread(receiver)]
    fn try_receive(&self) -> Option<u8> {
        self.1.lock().unwrap().try_recv().ok()
    }
}

macro_rules! channel {
    ($name:ident, $library:ident) => {
        struct $name($library::Sender<u8>, $library::Receiver<u8>);

        #[hypo::concurrent(threads = 3)]
        impl $name {
            #[init(capacity = 0..3)]
            fn new(capacity: usize) -> Self {
                let (sender, receiver) = $library::bounded(capacity);
                Self(sender, receiver)
            }

            #[rule]
            #[blocking]
            fn send(&self, value: u8) {
                self.0.send(value).unwrap();
            }

            #[rule]
            #[blocking]
            fn receive(&self) -> u8 {
                self.1.recv().unwrap()
            }

            #[rule]
            fn try_send(&self, value: u8) -> bool {
                self.0.try_send(value).is_ok()
            }

            #[rule]
            fn try_receive(&self) -> Option<u8> {
                self.1.try_recv().ok()
            }
        }
    };
}

channel!(FlumeBounded, flume);
channel!(CrossbeamBounded, crossbeam_channel);

/// `cargo hypo race` rightly fails this one: flume 0.11.1 loses a wake-up if a message comes while a
/// woken receive, whose message another has taken, registers again.
///
/// It has no capacity of 0: flume then lets a task receive its own message while another receive waits.
struct FlumeAsync(flume::Sender<u8>, flume::Receiver<u8>);

#[hypo::concurrent]
#[tokio::test]
impl FlumeAsync {
    #[init(capacity = 1..3)]
    fn new(capacity: usize) -> Self {
        let (sender, receiver) = flume::bounded(capacity);
        Self(sender, receiver)
    }

    #[rule]
    #[blocking]
    async fn send(&self, value: u8) {
        self.0.send_async(value).await.unwrap();
    }

    #[rule]
    #[blocking]
    async fn receive(&self) -> u8 {
        self.1.recv_async().await.unwrap()
    }
}

struct TokioChannel(tokio::sync::mpsc::Sender<u8>, AsyncMutex<tokio::sync::mpsc::Receiver<u8>>);

#[hypo::concurrent(threads = 3)]
#[tokio::test]
impl TokioChannel {
    #[init(capacity = 1..3)]
    fn new(capacity: usize) -> Self {
        let (sender, receiver) = tokio::sync::mpsc::channel(capacity);
        Self(sender, AsyncMutex::new(receiver))
    }

    #[rule]
    #[blocking]
    #[cancellable]
    async fn send(&self, value: u8) {
        self.0.send(value).await.unwrap();
    }

    #[rule]
    #[blocking]
    #[cancellable]
    #[thread(receiver)]
    async fn receive(&self) -> Option<u8> {
        self.1.lock().await.recv().await
    }
}

#[derive(Default)]
struct TokioMutex(std::sync::Arc<AsyncMutex<u32>>, Mutex<Option<OwnedMutexGuard<u32>>>);

#[hypo::concurrent(threads = 3)]
#[tokio::test]
impl TokioMutex {
    #[rule]
    #[blocking]
    #[cancellable]
    async fn lock(&self) -> u32 {
        let mut guard = self.0.clone().lock_owned().await;
        *guard += 1;
        **self.1.lock().unwrap().insert(guard)
    }

    #[rule]
    fn unlock(&self) {
        self.1.lock().unwrap().take();
    }
}

type Guards = (Vec<OwnedRwLockReadGuard<u32>>, Option<OwnedRwLockWriteGuard<u32>>);

/// Its writers go first, so a read may wait only because a write does.
#[derive(Default)]
struct TokioFairRwLock(std::sync::Arc<tokio::sync::RwLock<u32>>, Mutex<Guards>);

#[hypo::concurrent(threads = 3)]
#[tokio::test]
impl TokioFairRwLock {
    #[rule]
    #[blocking]
    async fn read(&self) -> u32 {
        let guard = self.0.clone().read_owned().await;
        let count = *guard;
        self.1.lock().unwrap().0.push(guard);
        count
    }

    #[rule]
    #[blocking]
    async fn write(&self) -> u32 {
        let mut guard = self.0.clone().write_owned().await;
        *guard += 1;
        **self.1.lock().unwrap().1.insert(guard)
    }

    #[rule]
    fn unlock_one(&self) {
        let mut guards = self.1.lock().unwrap();
        (guards.0.pop(), guards.1.take());
    }
}

struct TokioSemaphore(tokio::sync::Semaphore);

#[hypo::concurrent(threads = 3)]
#[tokio::test]
impl TokioSemaphore {
    #[init(permits = 0..3)]
    fn new(permits: usize) -> Self {
        Self(tokio::sync::Semaphore::new(permits))
    }

    #[rule(count = 1..3)]
    #[blocking]
    async fn acquire(&self, count: u32) {
        self.0.acquire_many(count).await.unwrap().forget();
    }

    #[rule]
    fn release(&self) {
        self.0.add_permits(1);
    }
}

/// A guard cannot leave its call, so each rule is a whole critical section.
#[derive(Default)]
struct StdAndCrossbeamLocks(Mutex<u32>, std::sync::Condvar, RwLock<u32>, crossbeam_utils::sync::ShardedLock<u32>);

#[hypo::concurrent(threads = 3)]
impl StdAndCrossbeamLocks {
    #[rule]
    #[blocking]
    fn take(&self) -> u32 {
        let mut count = self.1.wait_while(self.0.lock().unwrap(), |count| *count == 0).unwrap();
        *count -= 1;
        *count
    }

    #[rule]
    fn give(&self) {
        *self.0.lock().unwrap() += 1;
        self.1.notify_one();
    }

    #[rule]
    #[blocking]
    fn write(&self, is_sharded: bool, value: u32) {
        if is_sharded { *self.3.write().unwrap() = value } else { *self.2.write().unwrap() = value }
    }

    #[rule]
    #[spurious(None)]
    fn try_read(&self, is_sharded: bool) -> Option<u32> {
        if is_sharded { self.3.try_read().ok().map(|value| *value) } else { self.2.try_read().ok().map(|value| *value) }
    }
}
