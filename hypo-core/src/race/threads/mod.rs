//! Makes the calls of one execution on real threads, while the test's own thread observes.
//!
//! If there are `async` rules, the observer also drives the runtime. It lets that park only while no
//! caller is at work, or a paused clock would jump ahead and end the callers' timeouts.

#![allow(unsafe_code)]

mod caller;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::thread::{JoinHandle, sleep};
use std::time::Duration;

use caller::{Board, CallerState, Crew, Posture};

use super::execution::{Callers, EnterRuntime, Observer};
use super::history::Journal;
use super::lane::Lane;
use super::lock;
use super::snapshot::{LEFT_BEHIND, Snapshot};
use crate::draw::context::Handle;
use crate::os::spawn::spawn_or_panic;
use crate::os::threads::{Activity, Thread};
use crate::scheduler::{self, IS_SCHEDULED, Interruption};
use crate::util::clock::Instant;

/// How long a busy `async` caller gets to notice that its execution is over.
const LAST_POLL_TIME: Duration = Duration::from_millis(20);

/// How long threads that hypo cannot watch get to work, before a timed wait may time out.
const OUTSIDER_TIME: Duration = Duration::from_secs(1);

/// A lane and its log, on their way to another thread.
struct Luggage(Lane<'static>, Arc<Journal>);

// SAFETY: the caller of `Threads::new` promises that tasks and their results may change threads.
unsafe impl Send for Luggage {}

pub(super) struct Threads {
    crew: Arc<Crew>,
    /// For each caller whose thread has not started yet.
    luggage: Vec<Option<Luggage>>,
    handles: Vec<JoinHandle<()>>,
    /// `None` if there are no `async` rules.
    runtime: Option<EnterRuntime>,
    /// When the scheduled threads came to have nothing but timed waits.
    stuck_since: Option<Instant>,
}

/// What an execution has left behind, since a thread cannot be ended in the middle of a call.
#[derive(Clone, Copy, Default)]
pub(super) struct Remains {
    pub(super) threads: usize,
    /// Whether any of them may go on using a processor.
    pub(super) are_busy: bool,
}

impl Threads {
    /// # Safety
    ///
    /// The tasks of the lanes, and their results, must be `Send` in all but name. What they borrow
    /// must stay valid until [`end`](Self::end) tells that no thread remains, or else for ever.
    pub(super) unsafe fn new(
        lanes: Vec<Lane<'static>>,
        log: &Arc<Journal>,
        runtime: Option<EnterRuntime>,
        round: u64,
    ) -> Self {
        let crew = Crew {
            board: Mutex::new(Board {
                entries: vec![CallerState::default(); lanes.len()],
                ..Board::default()
            }),
            bells: lanes.iter().map(|_| Condvar::new()).collect(),
            at_rest: Condvar::new(),
            absent: AtomicUsize::new(0),
            round,
        };
        let luggage = lanes.into_iter().map(|lane| Some(Luggage(lane, Arc::clone(log)))).collect();
        scheduler::schedule_observer(false);
        Self { crew: Arc::new(crew), luggage, handles: Vec::new(), runtime, stuck_since: None }
    }

    fn start(&mut self, at: usize, luggage: Luggage) {
        let (crew, runtime, example) =
            (Arc::clone(&self.crew), self.runtime.clone(), Handle::current());
        let mut luggage = Some(luggage);
        let work = move || {
            let mut serve = || {
                if let Some(Luggage(lane, log)) = luggage.take() {
                    crew.serve(at, lane, &log);
                }
            };
            let mut in_runtime = || match &runtime {
                Some(enter) => enter(&mut serve),
                None => serve(),
            };
            match &example {
                Some(example) => example.work_for(&mut in_runtime),
                None => in_runtime(),
            }
        };
        scheduler::schedule_observer(true);
        self.handles.push(spawn_or_panic(Box::new(work)));
        scheduler::schedule_observer(false);
    }

    fn callers(&self) -> Vec<Thread> {
        lock(&self.crew.board).entries.iter().filter_map(|entry| entry.thread).collect()
    }

    fn wait_for_rest(&self, time: Duration) {
        let (board, is_early) =
            (lock(&self.crew.board), |board: &mut Board| board.has(Posture::Busy));
        drop(
            self.crew
                .at_rest
                .wait_timeout_while(board, time, is_early)
                .unwrap_or_else(PoisonError::into_inner),
        );
    }

    /// Whether a scheduled thread's wait, which has `timeout` left, should end now. A runtime's timers
    /// and tasks keep to the real clock, and so does a pool that was there before the execution.
    fn is_time_up(&mut self, timeout: Duration) -> bool {
        let waited = self.stuck_since.get_or_insert_with(Instant::now).elapsed();
        waited >= timeout
            || self.runtime.is_none()
                && (waited >= OUTSIDER_TIME
                    || Snapshot::take(&self.callers(), None).others != Activity::Running)
    }

    /// Ends the threads that can be ended.
    pub(super) fn end(self) -> Remains {
        scheduler::explore(false);
        lock(&self.crew.board).is_over = true;
        self.crew.bells.iter().for_each(Condvar::notify_one);
        if self.runtime.is_some() && lock(&self.crew.board).has(Posture::Busy) {
            if IS_SCHEDULED {
                while matches!(scheduler::run_others(), Interruption::Resuming(_)) {}
            } else {
                self.wait_for_rest(LAST_POLL_TIME);
            }
        }
        let (entries, mut remains) = (lock(&self.crew.board).entries.clone(), Remains::default());
        for (at, entry) in
            entries.iter().enumerate().filter(|(_, entry)| entry.posture == Posture::Busy)
        {
            scheduler::abandon(at + 1);
            remains.threads += 1;
            remains.are_busy |= !IS_SCHEDULED
                && entry.thread.is_some_and(|thread| thread.activity() == Activity::Running);
            lock(&LEFT_BEHIND).extend(entry.thread.map(|thread| thread.id));
        }
        // A thread's destructors might wait for a lock that one of the remaining threads holds.
        if remains.threads == 0 {
            scheduler::schedule_observer(true);
            self.handles.into_iter().for_each(|handle| drop(handle.join()));
        }
        scheduler::schedule_observer(self.runtime.is_none());
        remains
    }
}

impl Callers for Threads {
    fn allow(&mut self, threads: &[usize], together: bool) {
        let mut board = lock(&self.crew.board);
        board.explores = together;
        for thread in threads {
            let entry = &mut board.entries[thread - 1];
            entry.allowed += 1;
            if entry.posture == Posture::Idle {
                (entry.posture, entry.starts_together) = (Posture::Busy, together && !IS_SCHEDULED);
                self.crew.absent.fetch_add(usize::from(entry.starts_together), SeqCst);
            }
        }
        drop(board);
        for at in (0..self.luggage.len()).filter(|at| threads.contains(&(at + 1))) {
            match self.luggage[at].take() {
                Some(luggage) => self.start(at, luggage),
                None => self.crew.bells[at].notify_one(),
            }
        }
        scheduler::explore(together);
    }

    fn poll_rest(&mut self, outer: &Waker, observer: &mut Observer<'_, '_>) -> Poll<()> {
        let is_async = self.runtime.is_some();
        let yield_to_runtime = || {
            outer.wake_by_ref();
            Poll::Pending
        };
        lock(&self.crew.board).observer = None;
        loop {
            let interruption = IS_SCHEDULED.then(scheduler::run_others);
            if !IS_SCHEDULED {
                self.wait_for_rest(observer.stall.interval());
            }
            observer.update_stall();
            let board = lock(&self.crew.board);
            let (is_busy, is_pending, wakes) =
                (board.has(Posture::Busy), board.has(Posture::Pending), board.wakes);
            drop(board);
            if !is_busy && !is_pending {
                return Poll::Ready(());
            }
            let mut has_timeout = false;
            match interruption {
                Some(Interruption::Resuming(thread)) => {
                    observer.show_progress(thread);
                    continue;
                }
                Some(Interruption::Spinning) if observer.stall.has_spun_out() => {
                    return Poll::Ready(());
                }
                Some(Interruption::Spinning) if is_async => return yield_to_runtime(),
                Some(Interruption::Spinning) => continue,
                Some(Interruption::Recalled) if is_busy => continue,
                Some(Interruption::Stuck { timeout: Some(timeout) }) if is_busy => {
                    has_timeout = true;
                    if self.is_time_up(timeout) {
                        self.stuck_since = None;
                        if observer.stall.has_polled_out() {
                            return Poll::Ready(());
                        }
                        scheduler::time_out();
                        continue;
                    }
                }
                _ => self.stuck_since = None,
            }
            let callers = self.callers();
            if has_timeout || !is_async {
                if !has_timeout
                    && observer.stall.is_over_now(&callers, &Snapshot::take(&callers, None))
                {
                    return Poll::Ready(());
                }
                if IS_SCHEDULED {
                    sleep(observer.stall.interval() / 4);
                }
                if is_async { return yield_to_runtime() } else { continue }
            }
            if is_busy && !IS_SCHEDULED {
                let snapshot = Snapshot::take(&callers, None);
                // A caller that has only just started is taken to be at work. So is any, where the
                // system tells nothing of threads.
                let is_unknown =
                    callers.len() < self.handles.len() && observer.stall.waited() < OUTSIDER_TIME;
                if is_unknown
                    || snapshot.callers != Activity::Blocked
                    || snapshot.others == Activity::Running
                    // Threads are looked at one after another, so one may have woken another since.
                    || Snapshot::take(&callers, None) != snapshot
                {
                    return if observer.stall.is_over(&snapshot) {
                        Poll::Ready(())
                    } else {
                        yield_to_runtime()
                    };
                }
            }
            let mut board = lock(&self.crew.board);
            if board.wakes == wakes && board.has(Posture::Busy) == is_busy {
                board.observer = Some(outer.clone());
                drop(board);
                return observer.stall.poll_over(outer, &callers, wakes);
            }
        }
    }
}
