//! Fails an `async` body that nothing will wake, long before its `timeout` would end the process.
//!
//! The body's thread is parked inside a runtime that hypo does not know. So one more thread watches
//! all such bodies, and wakes one to make it panic when no thread of the process can go on.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::thread::{Builder, sleep};
use std::time::Duration;

use super::lock;
use super::snapshot::Snapshot;
use crate::draw::context;
use crate::os::spawn::spawn;
use crate::os::threads::{Activity, Thread};

const MESSAGE: &str = "deadlock: this awaits something that nothing will wake. No timer is set, and \
                       every thread waits for another.";

/// The time between two looks, and how long a body must have waited to be looked at.
const PACE: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));

/// The same once a body has been stuck, since its input is then being shrunk.
const QUICK_PACE: (Duration, Duration) = (Duration::from_millis(2), Duration::from_millis(4));

/// Beside other tests, the threads that are busy may all be theirs. After this long the body fails on
/// suspicion, and a worker in which it is alone gives the verdict.
const SUSPICION_TIME: Duration = Duration::from_secs(10);

struct Watched {
    bodies: Vec<Arc<Mutex<AsyncBody>>>,
    has_watcher: bool,
    has_found_one: bool,
}

static WATCHED: Mutex<Watched> =
    Mutex::new(Watched { bodies: Vec::new(), has_watcher: false, has_found_one: false });

struct AsyncBody {
    thread: Thread,
    /// Its waker, while it is `Pending`, and roughly how long that has been.
    waker: Option<Waker>,
    waited: Duration,
    is_stuck: bool,
}

/// Keeps a body among the watched ones.
struct Registration(Arc<Mutex<AsyncBody>>);

impl Registration {
    /// `None` where the system does not tell what threads do.
    fn new() -> Option<Self> {
        let body = AsyncBody {
            thread: Thread::current()?,
            waker: None,
            waited: Duration::ZERO,
            is_stuck: false,
        };
        let (body, mut watched) = (Arc::new(Mutex::new(body)), lock(&WATCHED));
        watched.bodies.push(Arc::clone(&body));
        if !watched.has_watcher {
            let builder = Builder::new().name("hypo watcher".to_owned());
            watched.has_watcher = spawn(builder, Box::new(watch)).is_ok();
        }
        Some(Self(body))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&self.0).waker = None;
        lock(&WATCHED).bodies.retain(|body| !Arc::ptr_eq(body, &self.0));
    }
}

/// Awaits `future`, or calls `panic` with a message if nothing will wake it. The macro passes that
/// function, so that the panic names the user's test.
pub async fn unless_stuck<F: Future>(mut future: Pin<&mut F>, panic: fn(&str)) -> F::Output {
    let Some(registration) = Registration::new() else { return future.await };
    poll_fn(|context| {
        if registration.begin_poll() {
            // It may be waiting for a `static` that another test's stuck body holds.
            context::remark(|example| example.remarks.needs_solitude = true);
            panic(MESSAGE);
        }
        let polled = future.as_mut().poll(context);
        if polled.is_pending() {
            registration.park(context.waker());
        }
        polled
    })
    .await
}

impl Registration {
    /// Tells whether the body has been found to be stuck.
    fn begin_poll(&self) -> bool {
        let mut body = lock(&self.0);
        (body.waker, body.waited) = (None, Duration::ZERO);
        body.is_stuck
    }

    fn park(&self, waker: &Waker) {
        lock(&self.0).waker = Some(waker.clone());
    }
}

/// The watcher's thread, which ends when it finds no body to watch.
fn watch() {
    loop {
        let (tick, ripe) = if lock(&WATCHED).has_found_one { QUICK_PACE } else { PACE };
        sleep(tick);
        // A short body may come and go between two looks. Its successor then starts a new watcher.
        let mut watched = lock(&WATCHED);
        watched.has_watcher = !watched.bodies.is_empty();
        if !watched.has_watcher {
            return;
        }
        let mut ripe_bodies = Vec::new();
        for shared in &watched.bodies {
            let mut body = lock(shared);
            if body.waker.is_some() {
                body.waited += tick;
            }
            if body.waited >= ripe {
                ripe_bodies.push((Arc::clone(shared), body.thread, body.waited));
            }
        }
        drop(watched);
        for (body, thread, waited) in ripe_bodies {
            if is_stuck(thread, waited) {
                fail(&body, waited);
            }
        }
    }
}

/// Whether to give up on the body of `thread`, which has not been polled while it `waited`.
fn is_stuck(thread: Thread, waited: Duration) -> bool {
    let snapshot = Snapshot::take(&[thread], None);
    let is_suspect =
        waited >= SUSPICION_TIME && snapshot.callers == Activity::Blocked && !context::is_alone();
    is_suspect || snapshot.is_final(&[thread], None)
}

/// Wakes `body` to make it panic, unless it has been polled since it had `waited`.
fn fail(body: &Mutex<AsyncBody>, waited: Duration) {
    let mut body = lock(body);
    if body.waited == waited
        && let Some(waker) = body.waker.take()
    {
        (body.is_stuck, body.waited) = (true, Duration::ZERO);
        drop(body);
        lock(&WATCHED).has_found_one = true;
        waker.wake();
    }
}
