//! A worker process, as the tool sees it.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read};
use std::process::{ChildStderr, ExitStatus, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use hypo_core::cli::fuzz::{self, Field, Folder, SharedState, Stage, Task};
use hypo_core::cli::{Child, Stopwatch};

use crate::suite::Property;
use crate::text::visible;

/// How much of what a worker prints is kept: these many lines, of at most these many bytes.
const TAIL: (usize, u64) = (20, 2000);

/// A worker that spends this long on one input, or on one failure, holds up the others.
const LONG: Duration = Duration::from_secs(2);

/// How often a worker is polled.
pub const TICK: Duration = Duration::from_millis(20);

/// How many bytes a worker may allocate, unless `--max-memory` says otherwise.
const MAX_MEMORY: u64 = 2_000_000_000;

/// What all workers of one command are told.
#[derive(Clone, Default)]
pub struct Orders {
    /// See [`Field::Run`].
    pub run: u64,
    /// When `--time` is up.
    pub deadline: Option<SystemTime>,
    /// The bytes that `--max-memory` gives.
    pub max_memory: Option<u64>,
    /// See [`SharedState::argument_file`].
    pub argument: Vec<u8>,
    /// See [`Field::UsesPrivate`].
    pub uses_private: bool,
}

impl Orders {
    pub fn new() -> Self {
        Self { run: RandomState::new().hash_one(()) >> 32 | 1, ..Self::default() }
    }
}

/// The property that a worker is started for.
pub struct Assignment<'a> {
    pub property: &'a Property,
    pub folder: &'a Folder,
    /// See [`Field::EarlierRuns`].
    pub earlier_runs: u64,
}

pub struct Worker {
    /// The index of its target.
    pub target: usize,
    pub task: Task,
    pub state: SharedState,
    pub started: Instant,
    /// When it began to fuzz, or was last told to go on.
    pub turn_began: Option<Instant>,
    /// How long it took to start and to load the corpus.
    pub loading: Duration,
    child: Child,
    tail: Arc<Mutex<VecDeque<String>>>,
    /// Its counts at the last poll.
    seen: Counts,
    /// How long it has been on its current input, or on work other than fuzzing.
    pub busy: Duration,
    stopwatch: Stopwatch,
    killed_for_hang: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub runs: u64,
    pub valid: u64,
    pub gains: u64,
}

/// How a worker ended.
pub enum End {
    /// It had no failure. This is its summary, if it gave one.
    Done(String),
    Failed(String),
    Skipped(String),
    /// It ran past the timeout. Its shared state has the input.
    Hung,
    /// It exited with no result. This is its status and last output. Its shared state has the input,
    /// if one was running.
    Died(String),
}

impl Worker {
    /// hypo's warnings in the worker go to `warnings`.
    pub fn start(
        index: usize,
        Assignment { property, folder, earlier_runs }: Assignment<'_>,
        task: Task,
        orders: &Orders,
        warnings: Sender<String>,
    ) -> Result<Self> {
        let cannot_write = || format!("cannot write in {}", folder.path().display());
        let state = folder.new_state().with_context(cannot_write)?;
        state.set(Field::Task, task as u64);
        state.set(Field::EarlierRuns, earlier_runs);
        state.set(Field::Run, orders.run);
        state.set(Field::MaxMemory, orders.max_memory.unwrap_or(MAX_MEMORY));
        state.set(Field::UsesPrivate, orders.uses_private.into());
        if !orders.argument.is_empty() {
            std::fs::write(state.argument_file(), &orders.argument).with_context(cannot_write)?;
        }
        let since_1970 =
            orders.deadline.and_then(|deadline| deadline.duration_since(UNIX_EPOCH).ok());
        state.set(Field::Deadline, since_1970.unwrap_or_default().as_millis() as u64);
        let mut command = property.command();
        // libtest would keep all that millions of examples print.
        command.arg("--nocapture").stdout(Stdio::null()).stderr(Stdio::piped());
        // Ctrl-C must reach the tool alone, which then lets each worker save its corpus.
        command.env(fuzz::VARIABLE, state.path());
        let mut child = Child::spawn(&mut command).context("cannot start a test binary")?;
        let (stderr, tail) = (child.stderr().expect("stderr is piped"), Arc::default());
        let lines = Arc::clone(&tail);
        std::thread::spawn(move || drain(stderr, &lines, &warnings));
        Ok(Self {
            target: index,
            task,
            state,
            started: Instant::now(),
            turn_began: None,
            loading: Duration::ZERO,
            stopwatch: Stopwatch::of_child(&child),
            child,
            tail,
            seen: Counts::default(),
            busy: Duration::ZERO,
            killed_for_hang: false,
        })
    }

    /// Starts a worker for a task that ends by itself, and waits for that.
    pub fn run(to: Assignment<'_>, task: Task, orders: &Orders) -> Result<(Self, ExitStatus)> {
        let timeout = to.property.timeout;
        let (warnings, received) = channel();
        let mut worker = Self::start(0, to, task, orders, warnings)?;
        loop {
            if let Some(status) = worker.status()? {
                while let Ok(warning) = received.recv_timeout(LONG) {
                    eprintln!("hypo: warning: {}", visible(&warning));
                }
                return Ok((worker, status));
            }
            std::thread::sleep(TICK);
            worker.poll(TICK, timeout);
        }
    }

    pub fn uses_private(&self) -> bool {
        self.state.get(Field::UsesPrivate) != 0
    }

    /// What the worker has done in the `tick` since the last poll. It is killed if it is past the `timeout`.
    pub fn poll(&mut self, tick: Duration, timeout: Option<Duration>) -> Counts {
        let [runs, valid, gains] =
            [Field::Runs, Field::Valid, Field::Gains].map(|c| self.state.get(c));
        let old = std::mem::replace(&mut self.seen, Counts { runs, valid, gains });
        let is_fuzzing = self.task == Task::Fuzz && self.state.stage() != Stage::Shrinking;
        let has_moved_on = is_fuzzing && (runs != old.runs || !self.is_in_example());
        self.busy = if has_moved_on { Duration::ZERO } else { self.busy + tick };
        if self.is_in_example()
            && timeout.is_some_and(|limit| self.stopwatch.is_over((runs, 0), tick, limit))
        {
            self.killed_for_hang = self.child.kill().is_ok();
        }
        if self.turn_began.is_none() && self.state.stage() == Stage::Fuzzing {
            (self.turn_began, self.loading) = (Some(Instant::now()), self.started.elapsed());
        }
        Counts { runs: runs - old.runs, valid: valid - old.valid, gains: gains - old.gains }
    }

    /// Whether the worker is taking long, and far longer than its inputs usually do.
    pub fn is_held_up(&self) -> bool {
        let earlier = self.started.elapsed().saturating_sub(self.busy);
        self.busy > LONG && self.busy > earlier.mul_f64(20.0 / self.seen.runs.max(20) as f64)
    }

    /// Kills the worker, and leaves its shared state as it is.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
    }

    pub fn is_in_example(&self) -> bool {
        self.state.get(Field::Input) != 0
    }

    /// Asks the worker to exit after its current example, or once it has shrunk its failure.
    pub fn stop(&self) {
        self.state.set(Field::Stop, 1);
    }

    pub fn is_stopping(&self) -> bool {
        self.state.get(Field::Stop) != 0
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        self.child.try_wait().context("cannot wait for a worker")
    }

    /// The result of a worker that has exited. The shared state stays if it has an input to check.
    pub fn end(self, status: ExitStatus) -> Result<End> {
        let end = match self.state.stage() {
            Stage::Done => End::Done(self.state.report()?),
            Stage::Failed => End::Failed(self.state.report()?),
            Stage::Skipped => End::Skipped(self.state.report()?),
            Stage::Starting if status.success() => End::Skipped("it is built for the host".into()),
            _ if self.killed_for_hang => return Ok(End::Hung),
            _ => {
                let tail = self.tail.lock().expect("draining does not panic");
                let tail: String = tail.iter().map(String::as_str).collect();
                End::Died(format!("{status}\n{tail}").trim_end().to_owned())
            }
        };
        if !self.is_in_example() {
            self.state.remove();
        }
        Ok(end)
    }
}

fn drain(stderr: ChildStderr, tail: &Mutex<VecDeque<String>>, warnings: &Sender<String>) {
    let (mut stderr, mut bytes) = (BufReader::new(stderr), Vec::new());
    while stderr.by_ref().take(TAIL.1).read_until(b'\n', &mut bytes).is_ok_and(|len| len > 0) {
        let line = String::from_utf8_lossy(&bytes).into_owned();
        bytes.clear();
        if let Some(warning) = line.strip_prefix("hypo: warning: ") {
            let _ = warnings.send(warning.trim_end().to_owned());
        }
        let mut tail = tail.lock().expect("nothing panics with the lock");
        if tail.len() == TAIL.0 {
            tail.pop_front();
        }
        tail.push_back(line);
    }
}
