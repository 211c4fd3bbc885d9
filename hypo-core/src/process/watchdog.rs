//! The hang detector. A parent times the examples of its child, leaving out the time in which they
//! could not run.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use crate::os::threads::Thread;
use crate::os::{self, Child, Termination};
use crate::util::clock::Instant;

/// An example that has waited for a processor this long past its limit is hung all the same.
const STARVATION: Duration = Duration::from_secs(2);

/// The longest time between two looks, where a hang need not be noticed at once.
pub(super) const SLOW_TICK: Duration = Duration::from_millis(20);

/// An example that a child is running.
#[derive(Clone, Copy)]
pub(super) struct Running {
    /// Differs from that of the example before.
    pub(super) id: (u64, u64),
    /// After this long it is a hang.
    pub(super) limit: Option<Duration>,
    /// The thread that runs it, if only that one's waits for a processor are to be left out.
    pub(super) thread: Option<u32>,
}

/// Waits until `child` ends, or kills it once an example hangs.
///
/// `look` is called at least every `longest_tick`. It is shown the stopwatches, and tells what each
/// is to time now. They are given back at the end.
pub(super) fn watch(
    child: &Child,
    longest_tick: Duration,
    look: &mut dyn FnMut(&[Stopwatch]) -> Vec<Option<Running>>,
) -> (Termination, Vec<Stopwatch>) {
    let (started, mut stopwatches) = (Instant::now(), Vec::new());
    loop {
        let tick = longest_tick.min(Duration::from_micros(200) + started.elapsed() / 8);
        child.nap(tick);
        if let Some(status) = child.try_wait().transpose() {
            return (status.map_or(Termination::Exit(1), os::termination), stopwatches);
        }
        let (examples, mut has_hung) = (look(&stopwatches), false);
        stopwatches.resize_with(examples.len(), || Stopwatch::of_child(child));
        for (stopwatch, example) in stopwatches.iter_mut().zip(examples) {
            match example.filter(|_| !child.is_debugged()) {
                Some(Running { id, limit, thread }) => {
                    stopwatch.thread = thread;
                    has_hung |= stopwatch.is_over(id, tick, limit.unwrap_or(Duration::MAX));
                }
                None => stopwatch.example = None,
            }
        }
        if has_hung {
            let _ = child.kill();
            return (Termination::Hang, stopwatches);
        }
    }
}

impl Child {
    /// Its status, or `None` if it was killed for still running after `limit`.
    pub fn wait(&self, limit: Option<Duration>) -> io::Result<Option<ExitStatus>> {
        let running = limit.map(|_| Running { id: (0, 0), limit, thread: None });
        match watch(self, SLOW_TICK, &mut |_| vec![running]).0 {
            Termination::Hang => Ok(None),
            _ => self.try_wait(),
        }
    }
}

/// Times one example of a child after another.
pub struct Stopwatch {
    process: u32,
    thread: Option<u32>,
    /// The example that was running at the last look.
    example: Option<(u64, u64)>,
    looked: Instant,
    age: Duration,
    /// How long its thread had waited for a processor when a tenth of the limit had passed.
    waited: Option<Duration>,
}

impl Stopwatch {
    /// For the examples of `child`.
    pub fn of_child(child: &Child) -> Self {
        Self::new(child.id())
    }

    fn new(process: u32) -> Self {
        let looked = Instant::now();
        Self { process, thread: None, example: None, looked, age: Duration::ZERO, waited: None }
    }

    /// Roughly how long `example` has run. That is no time, if it began after the last look.
    pub(super) fn age(&self, example: (u64, u64)) -> Duration {
        if self.example == Some(example) { self.age } else { Duration::ZERO }
    }

    /// Whether `example` has run for `limit`. The caller slept for `tick` since its last look.
    pub fn is_over(&mut self, example: (u64, u64), tick: Duration, limit: Duration) -> bool {
        let now = Instant::now();
        // Ctrl-Z or a closed lid stops the caller too, which then wakes late.
        let passed = (now - std::mem::replace(&mut self.looked, now)).min(tick * 2);
        if self.example.replace(example) != Some(example) {
            (self.age, self.waited) = (Duration::ZERO, None);
            return false;
        }
        // Reading /proc at every look would slow the examples down.
        if self.age + passed < limit / 10 {
            self.age += passed;
            return false;
        }
        let process = Some(self.process);
        let threads =
            self.thread.map_or_else(|| Thread::all(process), |id| vec![Thread { process, id }]);
        if threads.first().is_some_and(|thread| thread.is_held()) {
            return false;
        }
        self.age += passed;
        let waited = threads.iter().map(|thread| thread.times().1).max().unwrap_or_default();
        let starved = waited.saturating_sub(*self.waited.get_or_insert(waited));
        self.age.saturating_sub(starved.min(limit.saturating_add(STARVATION))) >= limit
    }
}

#[cfg(all(test, not(miri)))]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(1);

    #[test]
    fn a_pause_of_the_watchdog_counts_as_little() {
        let (mut watch, limit) = (Stopwatch::new(std::process::id()), TICK * 20);
        assert!(!watch.is_over((1, 0), TICK, limit));
        std::thread::sleep(limit * 2);
        assert!(!watch.is_over((1, 0), TICK, limit));
        assert!(watch.age((1, 0)) <= TICK * 2);
    }

    #[test]
    fn each_example_starts_from_nothing() {
        let mut watch = Stopwatch::new(std::process::id());
        assert!((0..50).all(|index| !watch.is_over((1, index), TICK, Duration::from_nanos(1))));
    }
}
