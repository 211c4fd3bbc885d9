//! A worker, as its parent sees it.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use super::messages::WorkerReply;
use super::output::Output;
use crate::os::spawn::spawn;
use crate::os::{self, Channel, Child, Group, Termination};
use crate::process::role;
use crate::process::watchdog::{Running, watch};
use crate::util::libtest;
use crate::util::wire::Wire;

/// How often a running example is timed. Shrinking a hang gives each as little as 40 ms.
const TICK: Duration = Duration::from_millis(5);

/// The least time that a worker gets to build its fixtures.
const START_TIME: Duration = Duration::from_secs(60);

/// The time that it gets to drop them.
const END_TIME: Duration = Duration::from_secs(10);

/// Tells whether the running example is still worth waiting for.
pub(super) type IsWanted = Box<dyn FnMut() -> bool + Send>;

/// What the thread that reads a worker's replies shares with its watchdog.
struct Watched {
    child: Child,
    timing: Mutex<(Option<Running>, Option<IsWanted>)>,
    has_hung: AtomicBool,
}

impl Watched {
    fn timing(&self) -> MutexGuard<'_, (Option<Running>, Option<IsWanted>)> {
        self.timing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Kills the worker when it hangs, which ends the wait for its reply.
    fn watch(&self) {
        let (termination, _) = watch(&self.child, TICK, &mut |_| {
            let (running, is_wanted) = &mut *self.timing();
            if is_wanted.as_mut().is_some_and(|is_wanted| !is_wanted()) {
                let _ = self.child.kill();
            }
            vec![*running]
        });
        self.has_hung.store(termination == Termination::Hang, SeqCst);
    }
}

pub(super) struct Worker {
    requests: File,
    replies: BufReader<File>,
    output: Output,
    shared: Arc<Watched>,
    watchdog: Option<JoinHandle<()>>,
    /// How many things have been timed.
    timed: u64,
}

impl Worker {
    /// `names` are libtest's, and the first is the property's path. The error is a cause in words.
    pub(super) fn start(names: &[String], timeout: Option<Duration>) -> Result<Self, String> {
        let mut worker = Self::spawn(names).map_err(|error| error.to_string())?;
        let limit = timeout.map(|timeout| timeout.max(START_TIME));
        worker.time(limit);
        if let Ok(WorkerReply::Ready) = worker.receive() {
            worker.rest();
            return Ok(worker);
        }
        let (termination, output) = worker.finish();
        Err(match limit.filter(|_| termination == Termination::Hang) {
            Some(limit) => format!("it did not reach its first example in {limit:?}\n"),
            None => "it ended before its first example\n".to_owned(),
        } + output.trim())
    }

    fn spawn(names: &[String]) -> io::Result<Self> {
        // On macOS a new pipe is inheritable for a moment. Another worker would then keep it open.
        static SPAWNING: Mutex<()> = Mutex::new(());
        let _alone = SPAWNING.lock();
        let mut command = libtest::command(names, &format!("{}{}", role::WORKER, names[0]))?;
        let output = Output::of(&mut command)?;
        let (child, Channel { reader, writer }) = Child::connect(Group::Own, command)?;
        let shared = Arc::new(Watched { child, timing: Mutex::default(), has_hung: false.into() });
        let (theirs, builder) = (Arc::clone(&shared), Builder::new().name("hypo watchdog".into()));
        let watchdog = Some(spawn(builder, Box::new(move || theirs.watch()))?);
        let replies = BufReader::with_capacity(1 << 16, reader);
        Ok(Self { requests: writer, replies, output, shared, watchdog, timed: 0 })
    }

    /// What the worker begins now is a hang after `limit`.
    pub(super) fn time(&mut self, limit: Option<Duration>) {
        self.timed += 1;
        self.shared.timing().0 = Some(Running { id: (self.timed, 0), limit, thread: None });
    }

    /// The worker is killed once `is_wanted` says no, unless it has come to [`rest`](Self::rest).
    pub(super) fn keep_while(&self, is_wanted: IsWanted) {
        self.shared.timing().1 = Some(is_wanted);
    }

    /// The worker waits for a request.
    pub(super) fn rest(&self) {
        *self.shared.timing() = (None, None);
    }

    pub(super) fn send(&mut self, request: &impl Wire) -> io::Result<()> {
        let mut bytes = Vec::new();
        request.put(&mut bytes)?;
        self.requests.write_all(&bytes)
    }

    /// An error means that the worker has died, or has been killed.
    pub(super) fn receive(&mut self) -> io::Result<WorkerReply> {
        WorkerReply::get(&mut self.replies)
    }

    /// Waking for each reply of a burst would take a core from the workers.
    pub(super) fn let_replies_gather(&self) {
        if self.replies.buffer().is_empty() {
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    /// What a finished example printed, if it was a last run.
    pub(super) fn output_of_run(&self) -> String {
        self.output.take()
    }

    /// Kills the worker. Tells how it ended, and the last that it printed.
    pub(super) fn finish(mut self) -> (Termination, String) {
        let status = self.shared.child.kill();
        let mut termination = status.map_or(Termination::Exit(1), os::termination);
        // Any other end was not the watchdog's doing, and so needs no word from it.
        if matches!(termination, Termination::Signal(9) | Termination::Exit(1)) {
            self.join_watchdog();
        }
        if self.shared.has_hung.load(SeqCst) {
            termination = Termination::Hang;
        }
        self.watchdog = None;
        (termination, self.output.take_last())
    }

    fn join_watchdog(&mut self) {
        if let Some(watchdog) = self.watchdog.take() {
            let _ = watchdog.join();
        }
    }
}

impl Drop for Worker {
    /// Gives it time to drop its fixtures.
    fn drop(&mut self) {
        self.time(Some(END_TIME));
        let _ = self.send(&None::<bool>);
        self.join_watchdog();
    }
}
