//! Tracked values from `hypo::Faults`, as the messages of a concurrent test.

use std::cell::RefCell;
use std::mem::{ManuallyDrop, forget};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use hypo::prelude::*;
use hypo::{Faults, Tracked};
use tokio::task::yield_now;

use crate::support::{assert_has, report};

/// Neither a message among the results nor one whose sender still waits is a leak.
struct Channel(Faults, SyncSender<Tracked<u8>>, Mutex<Receiver<Tracked<u8>>>);

#[hypo::concurrent]
#[settings(max_examples = 25)]
impl Channel {
    #[init(capacity = 0..2)]
    fn new(faults: Faults, capacity: usize) -> Self {
        let (sender, receiver) = sync_channel(capacity);
        Self(faults, sender, Mutex::new(receiver))
    }

    #[rule]
    #[blocking]
    fn send(&self, value: u8) {
        self.1.send(self.0.tracked(value)).unwrap();
    }

    #[rule]
    #[blocking]
    #[thread(reader)]
    fn receive(&self) -> Tracked<u8> {
        self.2.lock().unwrap().recv().unwrap()
    }
}

/// A slot whose `put` has an await in the middle. If another `put` has filled the slot meanwhile, it
/// gives that message to `$on_overlap`.
macro_rules! slot {
    ($name:ident, $on_overlap:expr) => {
        struct $name(Faults, RefCell<Option<Tracked<u8>>>);

        #[hypo::concurrent]
        #[tokio::test]
        #[settings(database = None, report_multiple_bugs = false)]
        impl $name {
            #[init]
            fn new(faults: Faults) -> Self {
                Self(faults, RefCell::default())
            }

            #[rule]
            async fn put(&self) {
                self.1.take();
                yield_now().await;
                self.1.replace(Some(self.0.tracked(0))).map($on_overlap);
            }
        }
    };
}

#[test]
fn a_message_that_only_an_overlap_loses_is_a_leak() {
    slot!(Loses, forget);
    assert_has(&report(loses), &["thread 2: state.put()", "A tracked value was never dropped"]);
}

#[test]
#[allow(unsafe_code)]
fn a_message_that_only_an_overlap_drops_twice_fails() {
    fn drop_twice(message: Tracked<u8>) {
        let mut message = ManuallyDrop::new(message);
        // SAFETY: a tracked value looks itself up before it drops what it holds.
        (0..2).for_each(|_| unsafe { ManuallyDrop::drop(&mut message) });
    }
    slot!(Doubles, drop_twice);
    assert_has(&report(doubles), &["thread 2: state.put()", "A tracked value was dropped twice"]);
}
