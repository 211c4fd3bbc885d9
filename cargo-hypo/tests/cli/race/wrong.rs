//! Types with one race each, which `cargo hypo race` must find.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Condvar, Mutex};

#[derive(Default)]
struct Counter(AtomicU32);

#[hypo::concurrent]
impl Counter {
    #[rule]
    fn next(&self) -> u32 {
        let old = self.0.load(SeqCst);
        self.0.store(old + 1, SeqCst);
        old
    }
}

#[derive(Default)]
struct Pair(Mutex<()>, Mutex<()>);

#[hypo::concurrent]
impl Pair {
    #[rule]
    fn forth(&self) {
        let _first = self.0.lock();
        drop(self.1.lock());
    }

    #[rule]
    fn back(&self) {
        let _first = self.1.lock();
        drop(self.0.lock());
    }
}

/// Neither of its awaits is ever `Pending` on one thread.
#[derive(Default)]
struct Names(tokio::sync::RwLock<bool>);

#[hypo::concurrent]
#[tokio::test]
impl Names {
    #[rule]
    async fn claim(&self) -> bool {
        let is_free = !*self.0.read().await;
        *self.0.write().await = true;
        is_free
    }
}

#[derive(Default)]
struct Mixed(Counter);

#[hypo::concurrent]
#[tokio::test]
impl Mixed {
    #[rule]
    fn next(&self) -> u32 {
        self.0.next()
    }

    #[rule]
    async fn rest(&self) {
        tokio::task::yield_now().await;
    }
}

/// A spinlock that unlocks before its plain write.
#[derive(Default)]
struct EarlyUnlock(AtomicBool, UnsafeCell<u32>);

// The lock is meant to make this sound.
unsafe impl Sync for EarlyUnlock {}

#[hypo::concurrent]
impl EarlyUnlock {
    #[rule]
    fn next(&self) -> u32 {
        while self.0.swap(true, SeqCst) {}
        let old = unsafe { *self.1.get() };
        self.0.store(false, SeqCst);
        unsafe { *self.1.get() = old + 1 };
        old
    }
}

/// It reads the flag, and only then listens.
#[derive(Default)]
struct Event(AtomicBool, Mutex<()>, Condvar);

#[hypo::concurrent]
impl Event {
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

/// Only the first overlap in the process goes wrong.
#[derive(Default)]
struct FirstTime(AtomicU32);

#[hypo::concurrent]
impl FirstTime {
    #[rule]
    fn is_wrong(&self) -> bool {
        static HAS_FAILED: AtomicBool = AtomicBool::new(false);
        let overlaps = self.0.fetch_add(1, SeqCst) > 0;
        self.0.fetch_sub(1, SeqCst);
        overlaps && !HAS_FAILED.swap(true, SeqCst)
    }
}

#[derive(Default)]
#[repr(align(16))]
struct Wide(UnsafeCell<u128>);

// SAFETY: each access is atomic.
unsafe impl Sync for Wide {}

#[cfg(target_arch = "x86_64")]
#[hypo::concurrent]
impl Wide {
    #[rule]
    fn next(&self) -> u128 {
        #[target_feature(enable = "cmpxchg16b")]
        unsafe fn exchange(place: *mut u128, old: u128, new: u128) -> u128 {
            unsafe { std::arch::x86_64::cmpxchg16b(place, old, new, SeqCst, SeqCst) }
        }
        let old = unsafe { exchange(self.0.get(), 0, 0) };
        unsafe { exchange(self.0.get(), old, old + (1 << 64) + 1) };
        assert_eq!(old >> 64, old & 0xff);
        old
    }
}

macro_rules! crashes_on_overlap {
    ($name:ident, $crash:expr) => {
        #[derive(Default)]
        struct $name(AtomicBool);

        #[hypo::concurrent]
        impl $name {
            #[rule]
            fn enter(&self) {
                if self.0.swap(true, SeqCst) {
                    $crash;
                }
                self.0.store(false, SeqCst);
            }
        }
    };
}

crashes_on_overlap!(Aborts, std::process::abort());
crashes_on_overlap!(Segfaults, unsafe { std::ptr::dangling_mut::<u8>().write_volatile(0) });

#[hypo::given]
fn is_left_out(_n: u8) {
    panic!()
}
