//! Several workers, which run examples before they are asked for.
//!
//! A phase says which runs it expects to make, and then makes them in order as it always does. An
//! example is a function of its input, so the outcome that is waiting is the one that it would have
//! got. A wrong expectation only wastes a worker's time.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Batch, Isolated, Membership, SavedInput};
use crate::exec::{Input, RunOptions};
use crate::os::spawn::spawn_or_panic;
use crate::util::clock::Instant;
use crate::util::seen::Seen;

/// An example that is no longer wanted gets this long to end, since a new worker is costly too.
const PATIENCE: Duration = Duration::from_secs(1);

/// A run to make.
pub(crate) type Work<'a> = (Input<'a>, RunOptions);

struct Assignment {
    id: u64,
    input: SavedInput,
    options: RunOptions,
    is_taken: bool,
    /// The error tells why no worker can be started.
    result: Option<Result<Batch, String>>,
}

impl Assignment {
    fn is(&self, work: Work<'_>) -> bool {
        (self.input.input(), self.options) == work
    }
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Assignment>,
    last_id: u64,
    /// The arguments that some worker has begun to run.
    claimed: Seen,
    is_closed: bool,
}

#[derive(Default)]
struct PoolState {
    queue: Mutex<Queue>,
    added: Condvar,
    finished: Condvar,
}

impl PoolState {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A job that the caller must put in `queue`.
    fn new_job(&self, queue: &mut Queue, (input, options): Work<'_>) -> Assignment {
        self.added.notify_one();
        queue.last_id += 1;
        Assignment {
            id: queue.last_id,
            input: input.into(),
            options,
            is_taken: false,
            result: None,
        }
    }
}

/// A thread for each worker, and the jobs in the order in which they will be asked for.
pub(crate) struct Pool {
    shared: Arc<PoolState>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
    /// Starts `jobs` threads, each with an executor from `new`.
    pub(crate) fn new(jobs: usize, new: &dyn Fn() -> Isolated) -> Self {
        let shared = Arc::<PoolState>::default();
        let mut threads = Vec::new();
        for _ in 0..jobs {
            let (shared, isolated) = (Arc::clone(&shared), new());
            threads.push(spawn_or_panic(Box::new(move || serve(&shared, isolated))));
        }
        Self { shared, threads }
    }

    /// Makes `expected` the jobs. Those that were expected before keep their progress.
    pub(crate) fn expect(&mut self, expected: &[Work<'_>]) {
        let mut queue = self.shared.queue();
        let mut old = std::mem::take(&mut queue.jobs);
        for &work in expected {
            let known = old.iter().position(|job| job.is(work));
            let job = known.and_then(|at| old.remove(at));
            let job = job.unwrap_or_else(|| self.shared.new_job(&mut queue, work));
            queue.jobs.push_back(job);
        }
    }

    /// Puts `work` before all that is expected.
    pub(crate) fn expect_first(&mut self, work: Work<'_>) {
        let mut queue = self.shared.queue();
        let job = self.shared.new_job(&mut queue, work);
        queue.jobs.push_front(job);
    }

    /// Waits for the result of `work`, if it is the next that was expected.
    pub(crate) fn take(&mut self, work: Work<'_>) -> Option<Result<Batch, String>> {
        let mut queue = self.shared.queue();
        queue.jobs.front().filter(|job| job.is(work))?;
        while queue.jobs[0].result.is_none() {
            queue = self.shared.finished.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        queue.jobs.pop_front()?.result
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.expect(&[]);
        self.shared.queue().is_closed = true;
        self.shared.added.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

/// Gives jobs to one worker until the pool is closed.
fn serve(shared: &Arc<PoolState>, mut isolated: Isolated) {
    let mut queue = shared.queue();
    while !queue.is_closed {
        let Some(job) = queue.jobs.iter_mut().find(|job| !job.is_taken) else {
            queue = shared.added.wait(queue).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        job.is_taken = true;
        let (input, options, id) = (SavedInput::from(job.input.input()), job.options, job.id);
        drop(queue);
        let claim = &mut |fingerprint| shared.queue().claimed.insert(fingerprint);
        let (theirs, mut wanted_at) = (Arc::clone(shared), Instant::now());
        let is_wanted = Box::new(move || {
            if theirs.queue().jobs.iter().any(|job| job.id == id) {
                wanted_at = Instant::now();
            }
            wanted_at.elapsed() < PATIENCE
        });
        let batch = isolated.batch(input.input(), options, Some(Membership { claim, is_wanted }));
        let result = isolated.broken().map_or(Ok(batch), |cause| Err(cause.to_owned()));
        queue = shared.queue();
        if let Some(job) = queue.jobs.iter_mut().find(|job| job.id == id) {
            job.result = Some(result);
            shared.finished.notify_one();
        }
    }
    // Ending a worker takes time.
    drop(queue);
}
