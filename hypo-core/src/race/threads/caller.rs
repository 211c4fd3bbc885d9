//! A thread that makes calls, and the board on which it and the observer see how things stand.
//!
//! Nothing here is generic, so under `cargo hypo race` none of its atomics is a scheduling point.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Wake, Waker};

use crate::os::threads::Thread;
use crate::race::history::Journal;
use crate::race::lane::{Lane, Polled};
use crate::race::lock;
use crate::scheduler::{self, IS_SCHEDULED};
use crate::util::rng::Rng;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Posture {
    /// It has ended all the calls that it is allowed to make.
    #[default]
    Idle,
    /// It runs, or is blocked inside a call.
    Busy,
    /// Its `async` call waits to be woken.
    Pending,
}

/// One caller's entry on the [`Board`].
#[derive(Clone, Default)]
pub(super) struct CallerState {
    pub(super) posture: Posture,
    /// The calls that it is allowed to make, and has not taken yet.
    pub(super) allowed: usize,
    /// Whether it must wait for the other callers before its next call.
    pub(super) starts_together: bool,
    is_woken: bool,
    pub(super) thread: Option<Thread>,
}

#[derive(Default)]
pub(super) struct Board {
    pub(super) entries: Vec<CallerState>,
    /// How often a call has been woken.
    pub(super) wakes: u64,
    /// Wakes the observer, while that is parked in its runtime.
    pub(super) observer: Option<Waker>,
    /// Whether the schedule may cancel calls.
    pub(super) explores: bool,
    pub(super) is_over: bool,
}

impl Board {
    pub(super) fn has(&self, posture: Posture) -> bool {
        self.entries.iter().any(|entry| entry.posture == posture)
    }
}

/// What the threads of one execution share.
pub(super) struct Crew {
    pub(super) board: Mutex<Board>,
    /// One for each caller, and one for the observer.
    pub(super) bells: Vec<Condvar>,
    pub(super) at_rest: Condvar,
    /// How many callers have yet to reach the start that they make together.
    pub(super) absent: AtomicUsize,
    /// Counts the executions of this program.
    pub(super) round: u64,
}

struct ThreadWaker(Arc<Crew>, usize);

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        let Self(crew, at) = &*self;
        let mut board = lock(&crew.board);
        board.wakes += 1;
        let entry = &mut board.entries[*at];
        entry.is_woken = true;
        if entry.posture == Posture::Pending {
            entry.posture = Posture::Busy;
            let observer = board.observer.take();
            drop(board);
            crew.bells[*at].notify_one();
            observer.into_iter().for_each(Waker::wake);
        }
    }
}

impl Crew {
    /// The life of the caller at index `at`. It stays until the execution is over, since the next
    /// thread to start could inherit its identity, and with that its share of the tested value.
    pub(super) fn serve(self: &Arc<Self>, at: usize, mut lane: Lane<'_>, log: &Journal) {
        scheduler::name_thread(at + 1);
        let (waker, thread) =
            (Waker::from(Arc::new(ThreadWaker(Arc::clone(self), at))), Thread::current());
        let mut rng = Rng::new(self.round << 8 | at as u64);
        lock(&self.board).entries[at].thread = thread;
        'calls: while let Some((allowed, starts_together)) = self.next_calls(at) {
            if starts_together {
                self.wait_for_the_others(&mut rng);
            }
            for nth in 0..allowed {
                if nth > 0 {
                    scheduler::between_calls();
                }
                loop {
                    match lane.poll(log, &waker, &mut |options| self.choose(options, &mut rng)) {
                        Polled::Ended => break,
                        Polled::Pending if self.wait_until_woken(at) => {}
                        Polled::Pending | Polled::Panicked => break 'calls,
                    }
                }
            }
        }
        let mut board = lock(&self.board);
        while !board.is_over {
            board = self.rest(board, at, Posture::Idle);
        }
        board.entries[at].posture = Posture::Idle;
        drop(board);
        self.at_rest.notify_one();
    }

    /// How many calls to make next, and whether to start them together with the other callers.
    fn next_calls(&self, at: usize) -> Option<(usize, bool)> {
        let mut board = lock(&self.board);
        while board.entries[at].allowed == 0 && !board.is_over {
            board = self.rest(board, at, Posture::Idle);
        }
        let is_over = board.is_over;
        let CallerState { allowed, starts_together, .. } = &mut board.entries[at];
        (!is_over).then(|| (std::mem::take(allowed), std::mem::take(starts_together)))
    }

    /// False if the execution is over instead.
    fn wait_until_woken(&self, at: usize) -> bool {
        let mut board = lock(&self.board);
        if board.entries[at].is_woken {
            drop(board);
            scheduler::yield_now();
            board = lock(&self.board);
        } else {
            board = self.rest(board, at, Posture::Pending);
        }
        board.entries[at].is_woken = false;
        !board.is_over
    }

    /// Takes this `posture`, and waits until another thread makes the caller busy again.
    fn rest<'a>(
        &'a self,
        mut board: MutexGuard<'a, Board>,
        at: usize,
        posture: Posture,
    ) -> MutexGuard<'a, Board> {
        board.entries[at].posture = posture;
        let (is_last, observer) = (!board.has(Posture::Busy), board.observer.take());
        drop(board);
        if is_last {
            self.at_rest.notify_one();
            scheduler::recall_observer();
        }
        observer.into_iter().for_each(Waker::wake);
        let rests = |board: &mut Board| board.entries[at].posture == posture && !board.is_over;
        self.bells[at].wait_while(lock(&self.board), rests).unwrap_or_else(PoisonError::into_inner)
    }

    /// A race is a few nanoseconds wide, so free threads start together, give or take a delay that
    /// differs from round to round.
    fn wait_for_the_others(&self, rng: &mut Rng) {
        let delay = rng.below(1 << (self.round % 9));
        self.absent.fetch_sub(1, SeqCst);
        let mut spins = 0_u32;
        while self.absent.load(SeqCst) > 0 {
            spins = spins.saturating_add(1);
            if spins > 2_000 { std::thread::yield_now() } else { spin_loop() }
        }
        for step in 0..delay {
            black_box(step);
        }
    }

    fn choose(&self, options: usize, rng: &mut Rng) -> usize {
        if IS_SCHEDULED {
            scheduler::choose(options)
        } else if lock(&self.board).explores {
            rng.index(2 * options).saturating_sub(options)
        } else {
            0
        }
    }
}
