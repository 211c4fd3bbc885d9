//! Watches the threads of an example: how much of its time was its own, and whether they have ended.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{Builder, sleep};
use std::time::Duration;

use crate::os::spawn::spawn;
use crate::os::threads::{Activity, Thread};
use crate::util::clock::Instant;
use crate::util::libtest;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(2);

/// How long the end of an example waits for its threads while they are idle, and while they work.
const IDLE_WAIT: Duration = Duration::from_millis(50);
const BUSY_WAIT: Duration = Duration::from_secs(2);

/// How long it waits where the system tells nothing about threads.
const BLIND_WAIT: Duration = Duration::from_millis(10);

/// Gives threads a moment to finish: the `new` ones until they end, and the `busy` ones until they
/// are idle.
pub(super) fn await_threads(new: &dyn Fn() -> Vec<Thread>, busy: &[Thread]) {
    let (started, Some(own)) = (Instant::now(), Thread::current()) else {
        return sleep(BLIND_WAIT);
    };
    loop {
        let new = new();
        let is_running = |thread: &Thread| *thread != own && thread.activity() == Activity::Running;
        let limit = if new.iter().chain(busy).any(is_running) {
            BUSY_WAIT
        } else if new.is_empty() {
            return;
        } else {
            IDLE_WAIT
        };
        if started.elapsed() >= limit {
            return;
        }
        sleep(Duration::from_micros(100) + started.elapsed() / 8);
    }
}

/// Starts to measure the time that the calling thread's example loses to the rest of the machine:
/// its threads wait for a processor, or all of them wait for someone else. The result tells the
/// total so far.
///
/// The example's threads are the calling one, those that start from now on unless their name shows
/// that another test started them, and their subprocesses.
pub(super) fn lost_time() -> impl Fn() -> Duration + Send + Sync {
    let meter = Thread::current().map(|own| {
        let (older, threads, waited_before) = (Vec::new(), Vec::new(), own.times().1);
        let meter =
            Meter { own, waited_before, older, sampled: Instant::now(), threads, lost: 0.0 };
        let meter = Arc::new(Mutex::new(meter));
        let (weak, mut locked) = (Arc::downgrade(&meter), meter.lock());
        let _ = spawn(
            Builder::new().name("hypo meter".to_owned()),
            Box::new(move || {
                while weak.upgrade().map(|meter| sample(&meter)).is_some() {
                    sleep(SAMPLE_INTERVAL);
                }
            }),
        );
        locked.iter_mut().for_each(|meter| meter.older = Thread::all(None));
        drop(locked);
        meter
    });
    move || meter.as_deref().map_or(Duration::ZERO, sample)
}

fn sample(meter: &Mutex<Meter>) -> Duration {
    let mut meter = meter.lock().unwrap_or_else(PoisonError::into_inner);
    meter.sample();
    // Linux counts a wait for a processor only once it is over, so samples can miss its start.
    let waited = meter.own.times().1.saturating_sub(meter.waited_before);
    Duration::from_secs_f64(meter.lost.max(0.0)).max(waited)
}

struct Meter {
    own: Thread,
    /// How long `own` had waited for a processor before the example.
    waited_before: Duration,
    /// The threads that were there before the example, and the meter's own.
    older: Vec<Thread>,
    sampled: Instant,
    threads: Vec<Sample>,
    /// In seconds. Linux counts processor time in ticks, so one sample may take some back.
    lost: f64,
}

struct Sample {
    thread: Thread,
    activity: Activity,
    ran: Duration,
    waited: Duration,
}

impl Meter {
    fn sample(&mut self) {
        let mut threads = Thread::newer_than(&self.older);
        let own = self.own.name();
        let is_another_tests = |name: String| name != own && libtest::is_test_to_linux(&name);
        threads.retain(|thread| !thread.is_of_the_harness() && !is_another_tests(thread.name()));
        threads.push(self.own);
        let (caller, mut samples) = (Thread::current(), Vec::new());
        while let Some(thread) = threads.pop() {
            threads.extend(thread.children());
            let activity =
                if Some(thread) == caller { Activity::Running } else { thread.activity() };
            let (ran, waited) = thread.times();
            samples.push(Sample { thread, activity, ran, waited });
        }
        let now = Instant::now();
        self.lost += lost_between(&self.threads, &samples, now - self.sampled);
        (self.threads, self.sampled) = (samples, now);
    }
}

/// How many seconds of `interval` the example lost.
fn lost_between(before: &[Sample], after: &[Sample], interval: Duration) -> f64 {
    let (mut ran, mut waited) = (Duration::ZERO, Duration::ZERO);
    for new in after {
        let old = before.iter().find(|old| old.thread == new.thread);
        let (old_ran, old_waited) = old.map_or_else(Default::default, |old| (old.ran, old.waited));
        ran += new.ran.saturating_sub(old_ran);
        waited = waited.max(new.waited.saturating_sub(old_waited));
    }
    let busiest = |samples: &[Sample]| samples.iter().map(|sample| sample.activity).max();
    let running = |samples: &[Sample]| {
        samples.iter().filter(|sample| sample.activity == Activity::Running).count()
    };
    match busiest(before).min(busiest(after)) {
        None => 0.0,
        Some(Activity::Sleeping) => waited.as_secs_f64(),
        // As if each thread had a processor to itself.
        Some(_) => {
            interval.as_secs_f64()
                - ran.as_secs_f64() / running(before).max(running(after)).max(1) as f64
        }
    }
}
