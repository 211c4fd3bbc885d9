//! Decides when calls that have not returned never will.
//!
//! That is certain only if every thread of the process waits for another, which Linux can tell.
//! Otherwise hypo waits, and the longer the more there is that could still wake the calls: a timer,
//! a thread that sleeps, a pool at work.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Poll, Waker};
use std::thread::Builder;
use std::time::Duration;

use super::lock;
use super::snapshot::Snapshot;
use crate::draw::context::is_alone;
use crate::os::spawn::spawn;
use crate::os::threads::{Activity, Thread};
use crate::util::clock::Instant;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// The time between two looks at the threads starts short, and doubles up to the longest.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(200);
const LONGEST_INTERVAL: Duration = millis(5);

/// What a long stretch of spinning counts as, where it is measured in steps.
const SPIN_TIME: Duration = millis(20);

/// A call that polls, with a timed wait between its looks, has spun that long after so many waits.
const TIMEOUTS_OF_A_SPIN: u32 = 16;

/// How sure an execution must be that a `#[blocking]` call waits. Most such calls wait rightly, so
/// a guess comes first, and is checked only if it leads to a failure.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    Guess,
    /// For the many orders that are tried before a failure is reported.
    Careful,
    /// For the execution that is reported.
    Sure,
}

/// What one test has learnt about waiting.
#[derive(Default)]
pub(super) struct Patience {
    /// Whether a call that never returns has been found already, and is being shrunk.
    pub(super) is_shrinking: bool,
    /// The longest that `#[blocking]` calls have seemed to wait, and then returned after all.
    slowest: Duration,
    /// Whether one guess has been waited out, to learn whether such calls are only slow.
    has_probed: bool,
    sampler: Option<Sender<SnapshotRequest>>,
}

/// Asks the sampler for a [`Snapshot`] after a `delay`. A thread cannot look at itself while it is
/// parked in a runtime.
struct SnapshotRequest {
    delay: Duration,
    callers: Vec<Thread>,
    runtime: Option<Thread>,
    reply: Weak<Mutex<Option<Snapshot>>>,
    waker: Waker,
}

fn start_sampler() -> Sender<SnapshotRequest> {
    let (requests, received) = channel::<SnapshotRequest>();
    let work = move || {
        let mut next = received.recv().ok();
        while let Some(request) = next {
            next = match received.recv_timeout(request.delay) {
                Err(RecvTimeoutError::Timeout) => {
                    if let Some(reply) = request.reply.upgrade() {
                        let snapshot = Snapshot::take(&request.callers, request.runtime);
                        *lock(&reply) = Some(snapshot);
                        request.waker.wake();
                    }
                    received.recv().ok()
                }
                newer => newer.ok(),
            };
        }
    };
    spawn(Builder::new().name("hypo sampler".to_owned()), Box::new(work))
        .expect("failed to spawn thread");
    requests
}

/// Watches the calls of an execution while none of them begins or ends.
pub(super) struct Stall<'a> {
    patience: &'a mut Patience,
    care: Care,
    /// Whether a call may rightly never return: the unfinished ones are `#[blocking]`, or one panicked.
    may_wait: bool,
    /// The log's time, when this stall began.
    began: u64,
    /// How long it has lasted, and what share of the patience that has used up.
    waited: Duration,
    share: f64,
    interval: Duration,
    /// How many timed waits the scheduler has ended during it.
    timeouts: u32,
    /// The time of the last look, and the processor time that the threads had had by then.
    last: Option<(Instant, Duration)>,
    /// Where the sampler will reply, and how often the calls had been woken when it was asked.
    asked: Option<(Arc<Mutex<Option<Snapshot>>>, u64)>,
    /// Whether any stall of this execution was ended by the clock.
    pub(super) rests_on_time: bool,
}

impl<'a> Stall<'a> {
    pub(super) fn new(patience: &'a mut Patience, care: Care) -> Self {
        Self {
            patience,
            care,
            may_wait: false,
            began: 0,
            waited: Duration::ZERO,
            share: 0.0,
            interval: SHORTEST_INTERVAL,
            timeouts: 0,
            last: None,
            asked: None,
            rests_on_time: false,
        }
    }

    /// Starts afresh if the log's `time` has moved on.
    pub(super) fn update(&mut self, time: u64, may_wait: bool) {
        if time != self.began {
            if self.may_wait {
                self.patience.slowest = self.patience.slowest.max(self.waited.min(millis(500)));
            }
            self.restart();
        }
        (self.began, self.may_wait) = (time, may_wait);
    }

    fn restart(&mut self) {
        (self.waited, self.share, self.interval) = (Duration::ZERO, 0.0, SHORTEST_INTERVAL);
        (self.timeouts, self.last, self.asked) = (0, None, None);
    }

    /// How long to wait before the next look.
    pub(super) fn interval(&self) -> Duration {
        self.interval
    }

    /// How long it has lasted.
    pub(super) fn waited(&self) -> Duration {
        self.waited
    }

    /// How long a stall must last while the busiest thread does this.
    fn limit(&self, busiest: Activity) -> Duration {
        let Patience { is_shrinking, slowest, has_probed, .. } = *self.patience;
        let is_idle = busiest == Activity::Blocked;
        match (self.may_wait, self.care) {
            (true, Care::Sure) if !is_shrinking => {
                millis(if is_idle { 1_000 } else { 3_000 }) + slowest
            }
            (true, Care::Guess) if !has_probed => millis(300),
            (true, Care::Guess) if is_idle => Duration::ZERO,
            (true, Care::Guess) => millis(20) + slowest * 2,
            (true, _) => millis(if is_idle { 30 } else { 100 }) + slowest * 4,
            (false, _) if is_shrinking => millis(if is_idle { 15 } else { 250 }),
            (false, _) if is_idle => millis(1_000),
            // The busy threads may be those of other tests. A child that is alone will settle it.
            (false, _) if !is_alone() => millis(3_000),
            (false, _) if busiest == Activity::Sleeping => millis(10_000),
            (false, _) => millis(40_000),
        }
    }

    /// Adds `time` to the stall, and tells whether it has now lasted for its `limit`.
    fn is_over_after(&mut self, time: Duration, limit: Duration) -> bool {
        self.waited += time;
        self.share += if limit.is_zero() { 1.0 } else { time.as_secs_f64() / limit.as_secs_f64() };
        let is_over = self.share >= 1.0;
        if is_over {
            self.rests_on_time = true;
            self.patience.has_probed |= self.may_wait;
            self.restart();
        }
        is_over
    }

    /// The calls have spun for a long stretch. Tells whether to give up on them.
    pub(super) fn has_spun_out(&mut self) -> bool {
        let limit = match (self.may_wait, self.patience.is_shrinking) {
            (true, _) => self.limit(Activity::Running),
            (false, is_shrinking) => millis(if is_shrinking { 300 } else { 3_000 }),
        };
        self.is_over_after(SPIN_TIME, limit)
    }

    /// A timed wait has ended with nothing to wake it. Tells whether to give up on the calls.
    pub(super) fn has_polled_out(&mut self) -> bool {
        self.timeouts += 1;
        self.may_wait && self.timeouts.is_multiple_of(TIMEOUTS_OF_A_SPIN) && self.has_spun_out()
    }

    pub(super) fn may_wait(&self) -> bool {
        self.may_wait
    }

    /// Tells whether to give up on the calls, after this look at the threads.
    pub(super) fn is_over(&mut self, snapshot: &Snapshot) -> bool {
        let (now, interval) = (Instant::now(), self.interval);
        self.interval = LONGEST_INTERVAL.min(interval * 2);
        let last = self.last.replace((now, snapshot.ran));
        let time = last.map_or(interval, |(then, _)| (now - then).min(LONGEST_INTERVAL * 2));
        if !self.may_wait && snapshot.callers != Activity::Blocked {
            self.share = 0.0;
            return false;
        }
        // A thread that has waited for a processor all this time has had no chance to return.
        let has_run = last.is_some_and(|(_, ran)| ran != snapshot.ran || ran.is_zero());
        (has_run || snapshot.busiest() != Activity::Running)
            && self.is_over_after(time, self.limit(snapshot.busiest()))
    }

    /// As [`is_over`](Self::is_over), for an observer that drives no runtime.
    pub(super) fn is_over_now(&mut self, callers: &[Thread], snapshot: &Snapshot) -> bool {
        // A deadlock is rare, so it can afford to outlast a lock that one of hypo's threads holds.
        let is_ripe = self.may_wait || self.patience.is_shrinking || self.waited >= millis(100);
        if is_ripe && snapshot.is_final(callers, None) {
            self.restart();
            return true;
        }
        self.is_over(snapshot)
    }

    /// For an observer that is about to return to its runtime, and that has seen the calls woken
    /// `wakes` times. It is `Ready` to give up on them, or else `waker` is woken for the next look.
    pub(super) fn poll_over(&mut self, waker: &Waker, callers: &[Thread], wakes: u64) -> Poll<()> {
        if let Some((reply, wakes_then)) = &self.asked {
            let (Some(mut snapshot), has_moved) = (lock(reply).take(), *wakes_then != wakes) else {
                return Poll::Pending;
            };
            if has_moved {
                snapshot.callers = Activity::Sleeping;
            }
            self.asked = None;
            if self.is_over(&snapshot) {
                return Poll::Ready(());
            }
        }
        let (slot, callers, waker) = (Arc::default(), callers.to_vec(), waker.clone());
        let (reply, runtime) = (Arc::downgrade(&slot), Thread::current());
        let request = SnapshotRequest { delay: self.interval, callers, runtime, reply, waker };
        // The sampler ends only when its sender is dropped.
        let _ = self.patience.sampler.get_or_insert_with(start_sampler).send(request);
        self.asked = Some((slot, wakes));
        Poll::Pending
    }
}
