//! The examples that are running in this process, and whose a stray thread is.
//!
//! Nothing tells which test a thread of a pool is working for. But only one example can be the
//! owner while no other runs. So examples take turns as at a read-write lock: most share theirs, and
//! those of a property that uses other threads each have an exclusive one.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::context::Handle;
use crate::util::clock::Instant;
use crate::util::libtest;

/// An example that keeps another waiting for this long may be waiting for that very test, as on a
/// lock that its fixture holds. Its property is not waited for again.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
struct Place {
    context: Handle,
    is_exclusive: bool,
    is_running: bool,
}

/// First come, first served.
static QUEUE: Mutex<Vec<Place>> = Mutex::new(Vec::new());
static LEFT: Condvar = Condvar::new();

thread_local! {
    static HELD: RefCell<Option<Place>> = const { RefCell::new(None) };
}

fn queue() -> MutexGuard<'static, Vec<Place>> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, which must not panic, in a turn. An example around it has none meanwhile.
pub(crate) fn in_turn(context: &Handle, is_exclusive: bool, work: &mut dyn FnMut()) {
    let place = Place { context: context.clone(), is_exclusive, is_running: false };
    let outer = HELD.replace(Some(place.clone()));
    if let Some(outer) = &outer {
        outer.leave();
    }
    place.enter();
    work();
    place.leave();
    if let Some(outer) = &outer {
        outer.enter();
    }
    HELD.set(outer);
}

impl Place {
    fn position(&self, queue: &[Self]) -> usize {
        let mut at = 0;
        while !Arc::ptr_eq(&queue[at].context.0, &self.context.0) {
            at += 1;
        }
        at
    }

    fn enter(&self) {
        let (mut queue, mut started) = (queue(), None);
        queue.push(self.clone());
        loop {
            let at = self.position(&queue);
            let is_in_the_way = |earlier: &&Self| {
                (earlier.is_exclusive || self.is_exclusive)
                    && !earlier.context.0.is_stalling.load(Relaxed)
            };
            let Some(earlier) = queue[..at].iter().find(is_in_the_way) else {
                return queue[at].is_running = true;
            };
            match PATIENCE.checked_sub(started.get_or_insert_with(Instant::now).elapsed()) {
                Some(left) => {
                    queue =
                        LEFT.wait_timeout(queue, left).unwrap_or_else(PoisonError::into_inner).0;
                }
                None => earlier.context.0.is_stalling.store(true, Relaxed),
            }
        }
    }

    fn leave(&self) {
        let mut queue = queue();
        let at = self.position(&queue);
        queue.remove(at);
        if queue[at..].iter().any(|later| !later.is_running) {
            LEFT.notify_all();
        }
    }
}

/// The examples that a stray thread may be working for.
pub(crate) struct Suspects {
    /// Those that are running.
    pub(crate) all: Vec<Handle>,
    /// The one that has an exclusive turn or the whole process. Others run beside it only once they
    /// have kept it waiting for longer than [`PATIENCE`].
    pub(crate) owner: Option<Handle>,
}

pub(crate) fn suspects() -> Suspects {
    let mut running = queue().clone();
    running.retain(|place| place.is_running);
    let is_alone = running.len() == 1 && libtest::is_alone();
    let owner = running.iter().rfind(|place| place.is_exclusive || is_alone);
    let owner = owner.map(|place| place.context.clone());
    Suspects { all: running.into_iter().map(|place| place.context).collect(), owner }
}
