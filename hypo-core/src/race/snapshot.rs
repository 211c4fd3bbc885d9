//! What the threads of the process are doing, as far as the system tells.

use std::sync::Mutex;
use std::time::Duration;

use super::lock;
use crate::os::threads::{Activity, Thread};

/// The threads that executions have left behind, in the middle of a call. They are never looked at.
pub(super) static LEFT_BEHIND: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// One look at all threads but the one that looks. A thread counts as blocked only if it waits for
/// another thread. One that waits for a socket or a child process counts as sleeping.
#[derive(PartialEq)]
pub(super) struct Snapshot {
    /// The busiest of the threads that make the calls, and of all the others.
    pub(super) callers: Activity,
    pub(super) others: Activity,
    /// The processor time that they have had.
    pub(super) ran: Duration,
}

impl Snapshot {
    /// `runtime` is the test's own thread, if that drives an `async` runtime.
    pub(super) fn take(callers: &[Thread], runtime: Option<Thread>) -> Self {
        let (own, mut threads) = (Thread::current(), Thread::all(None));
        let others = if own.is_some() { Activity::Blocked } else { Activity::Sleeping };
        let mut all = Self { callers: Activity::Blocked, others, ran: Duration::ZERO };
        let left = lock(&LEFT_BEHIND);
        threads.retain(|&thread| Some(thread) != own && !left.contains(&thread.id));
        drop(left);
        while let Some(thread) = threads.pop() {
            let is_caller = callers.contains(&thread);
            if !is_caller && Some(thread) != runtime && thread.is_of_the_harness() {
                continue;
            }
            let mut activity = thread.activity();
            if activity != Activity::Running && !thread.waits_for_a_thread() {
                activity = Activity::Sleeping;
                threads.append(&mut thread.children());
            }
            let busiest = if is_caller { &mut all.callers } else { &mut all.others };
            *busiest = activity.max(*busiest);
            all.ran += thread.times().0;
        }
        all
    }

    pub(super) fn busiest(&self) -> Activity {
        self.callers.max(self.others)
    }

    /// Whether no thread will ever run again. Threads are looked at one after another, so that takes
    /// a second snapshot, with the same arguments, to show that none of them has run in between.
    pub(super) fn is_final(&self, callers: &[Thread], runtime: Option<Thread>) -> bool {
        self.busiest() == Activity::Blocked && Self::take(callers, runtime) == *self
    }
}
