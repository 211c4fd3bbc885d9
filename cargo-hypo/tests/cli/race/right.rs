//! Correct types that wait in various ways, which `cargo hypo race` must pass.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// It has a thread of its own, and would take hours by the real clock.
struct Actor(mpsc::Sender<mpsc::Sender<u32>>);

#[hypo::concurrent]
impl Actor {
    #[init]
    fn start() -> Self {
        let (requests, received) = mpsc::channel::<mpsc::Sender<u32>>();
        thread::spawn(move || {
            for (count, reply) in (0..).zip(received) {
                thread::sleep(Duration::from_secs(600));
                reply.send(count).unwrap();
            }
        });
        Self(requests)
    }

    #[rule]
    fn next(&self) -> u32 {
        let (reply, answer) = mpsc::channel();
        self.0.send(reply).unwrap();
        loop {
            if let Ok(count) = answer.recv_timeout(Duration::from_secs(400)) {
                return count;
            }
        }
    }
}

#[derive(Default)]
struct SpinsOnTheClock(AtomicU32);

#[hypo::concurrent]
impl SpinsOnTheClock {
    #[rule]
    fn next(&self) -> u32 {
        let end = Instant::now() + Duration::from_millis(50);
        while Instant::now() < end {
            thread::yield_now();
        }
        self.0.fetch_add(1, SeqCst)
    }
}

struct Rendezvous(mpsc::SyncSender<u8>, Mutex<mpsc::Receiver<u8>>);

#[hypo::concurrent]
impl Rendezvous {
    #[init]
    fn new() -> Self {
        let (sender, receiver) = mpsc::sync_channel(0);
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
}

#[derive(Default)]
struct Polled(AtomicU32);

#[hypo::concurrent]
impl Polled {
    #[rule]
    #[blocking]
    fn wait(&self) {
        while self.0.load(SeqCst) == 0 {
            thread::park_timeout(Duration::from_micros(100));
        }
    }

    #[rule]
    fn set(&self) {
        self.0.store(1, SeqCst);
    }
}

/// It makes the file that `MARKER` names, to tell that the search has begun.
#[derive(Default)]
struct Marker;

#[hypo::concurrent]
impl Marker {
    #[rule]
    fn mark(&self, _n: u64) {
        if let Some(path) = std::env::var_os("MARKER") {
            std::fs::write(path, "").unwrap();
        }
    }
}
