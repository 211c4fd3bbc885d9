//! Runs examples in a child process, a *worker*, so that no crash, exit or hang ends this one, and
//! no other test disturbs them.
//!
//! A worker is the same test binary, asked for the same test. It lives until an example ends it,
//! and tells of each draw as it is made, so that what a fatal example drew is known.

mod messages;
mod output;
pub(crate) mod pool;
mod process;
mod progress;
pub(crate) mod worker;

use std::time::Duration;

pub(crate) use messages::SavedInput;
use messages::{WorkerReply, WorkerRequest};
use process::{IsWanted, Worker};
use progress::PartialOutcome;

use crate::config::settings::Config;
use crate::config::{Identity, Property};
use crate::draw::data::ShownArgument;
use crate::exec::{
    ExampleFailure, Executor, Input, Keep, Outcome, Passes, RunOptions, Timing, Verdict,
};
use crate::os::Termination;
use crate::process::death::{self, Death};
use crate::util::libtest;

/// The shortest timeout used while shrinking a known hang. [`SLACK`] times the slowest example that
/// ended is added to it.
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(40);
const SLACK: u32 = 4;

/// This is added for each token of the input, which must be drawn and sent.
const TOKEN_TIME: Duration = Duration::from_micros(50);

/// No machine gives this many bytes: they are all of a process's address space.
const IMPOSSIBLE_BYTES: u64 = 1 << 47;

/// While a failed allocation is shrunk, an example may allocate this many bytes.
const LITTLE_MEMORY: u64 = 64 << 20;

/// A variation of an example that went past a memory limit must go past it by one part in this many.
/// The shrunk example then fails in another build too, which allocates a little less.
const MARGIN: u64 = 16;

/// What came of one request.
#[derive(Default)]
pub(crate) struct Batch {
    /// The fingerprints of a burst's examples before the last, which only passed.
    pub(crate) passed: Vec<u64>,
    pub(crate) last: Outcome,
}

/// What a worker needs from a pool that it is part of.
struct Membership<'a> {
    /// Tells whether no worker has yet run the arguments with a fingerprint.
    claim: &'a mut dyn FnMut(u64) -> bool,
    is_wanted: IsWanted,
}

/// The [`Executor`] whose examples may crash, exit or hang. It starts no process until it must.
///
/// Such an example fails, and has its record and its text
/// up to that point. If no worker can be started, the verdict is [`Verdict::Invalid`].
pub(crate) struct Isolated {
    identity: Identity,
    arguments: usize,
    /// libtest's names for the test.
    names: Vec<String>,
    timeout: Option<Duration>,
    /// Whether a worker reads the source for literals.
    scans: bool,
    worker: Option<Worker>,
    /// Why no worker can be started.
    broken: Option<String>,
    /// The time of the slowest example that ended by itself.
    pub(crate) slowest: Duration,
    /// Whether a hang is known, so that [`Timing::Short`] applies.
    pub(crate) has_hung: bool,
    /// Once an allocation has failed, the fewest bytes that are sure to be refused.
    refused_bytes: Option<u64>,
    /// How many bytes an example may allocate.
    pub(crate) memory_limit: Option<u64>,
    /// Whether an example has gone past that limit.
    has_exceeded_limit: bool,
    /// Whether an example ends only once all other threads are idle, since one may be about to crash.
    pub(crate) awaits_threads: bool,
    /// Whether the next request repeats an example in which a worker was allowed to die.
    is_resuming: bool,
}

impl Isolated {
    /// For `property`. Call it on the thread of the test.
    pub(crate) fn new(property: &Property, config: &Config) -> Self {
        Self {
            identity: property.identity,
            arguments: property.arguments.len(),
            names: libtest::names(&property.identity.path()),
            timeout: config.timeout,
            scans: config.source_literals,
            worker: None,
            broken: None,
            slowest: Duration::ZERO,
            has_hung: false,
            refused_bytes: None,
            memory_limit: None,
            has_exceeded_limit: false,
            awaits_threads: false,
            is_resuming: false,
        }
    }

    /// Why no worker can be started, if that has been tried.
    pub(crate) fn broken(&self) -> Option<&str> {
        self.broken.as_deref()
    }

    fn limit(&self, input: Input<'_>, options: RunOptions) -> Option<Duration> {
        if !(options.timing == Timing::Short && self.has_hung) {
            return self.timeout;
        }
        let short =
            SHORTEST_TIMEOUT + self.slowest * SLACK + TOKEN_TIME * input.tokens.len() as u32;
        Some(self.timeout.map_or(short, |timeout| timeout.min(short)))
    }

    /// A worker that has been given `request`.
    fn send(&mut self, request: WorkerRequest) -> Result<Worker, String> {
        let request = &Some(request);
        // A worker can die between examples, of a thread that an earlier one left behind.
        if let Some(mut worker) = self.worker.take()
            && worker.send(request).is_ok()
        {
            return Ok(worker);
        }
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        let Identity { file, line, .. } = self.identity;
        let started = Worker::start(&self.names, self.timeout).and_then(|mut worker| {
            worker.send(request).map(|()| worker).map_err(|error| error.to_string())
        });
        started.map_err(|cause| {
            self.broken
                .insert(format!(
                    "Invalid setting: this test cannot run in a child process, as `isolate`, `jobs` and \
                 crashing examples need: {cause}\n  at {file}:{line}\nA fixture that is built \
                 once is built in each process, so it must not need a port or a lock to itself."
                ))
                .clone()
        })
    }

    fn run_once(
        &mut self,
        input: Input<'_>,
        options: RunOptions,
        pool: Option<Membership<'_>>,
    ) -> Batch {
        let is_trial = options.timing == Timing::Short;
        let refused = self.refused_bytes.filter(|_| is_trial);
        let stated = options.memory_limit.or(self.memory_limit).filter(|_| refused.is_none());
        let memory_limit = match stated {
            Some(bytes) if is_trial => Some(bytes.saturating_add(bytes / MARGIN)),
            _ => stated.or(refused.map(|_| LITTLE_MEMORY)),
        };
        let request = WorkerRequest {
            input: input.into(),
            options: RunOptions { memory_limit, ..options },
            is_pooled: pool.is_some(),
            awaits_threads: self.awaits_threads,
            is_resumed: std::mem::take(&mut self.is_resuming),
        };
        let mut worker = match self.send(request) {
            Ok(worker) => worker,
            Err(error) => {
                let last = Outcome { verdict: Verdict::Invalid(error), ..Outcome::default() };
                return Batch { last, ..Batch::default() };
            }
        };
        let limit = self.limit(input, options);
        let is_scanning = self.scans && options.timing == Timing::Short && input.random.is_some();
        worker.time(if is_scanning { self.timeout } else { limit });
        let mut claim = pool.map(|Membership { claim, is_wanted }| {
            worker.keep_while(is_wanted);
            claim
        });
        let (mut partial, mut panics, mut passed) =
            (PartialOutcome::default(), Vec::new(), Vec::new());
        let mut meaning = Death::Unexpected;
        while let Ok(reply) = worker.receive() {
            match reply {
                WorkerReply::Ready => {
                    worker.time(limit);
                    panics.clear();
                }
                WorkerReply::IfItDies(death) => meaning = death,
                WorkerReply::Claim(fingerprint) => {
                    // If the worker has died, the next reply tells.
                    let _ = worker.send(&claim.as_mut().is_none_or(|claim| claim(fingerprint)));
                }
                WorkerReply::Passed(fingerprint) => {
                    worker.time(limit);
                    passed.push(fingerprint);
                    if passed.len() > 4 {
                        worker.let_replies_gather();
                    }
                }
                WorkerReply::DrawnSoFar(progress) => partial.apply(*progress),
                WorkerReply::Noted(note) => partial.outcome.remarks.notes.push(note),
                WorkerReply::Panicked(panic) => panics.push(panic),
                WorkerReply::Done(done) => {
                    worker.rest();
                    self.slowest = self.slowest.max(done.body_time);
                    let output = (options.keep == Keep::Report).then(|| worker.output_of_run());
                    // A corrupt heap could make the next example crash.
                    let is_corrupt = done.verdict.failure().is_some_and(|it| it.corrupts_memory());
                    // The allocator keeps freed memory, which would add to the next example's limit.
                    if done.remarks.spoils_process || is_corrupt || self.has_exceeded_limit {
                        worker.finish();
                    } else {
                        self.worker = Some(worker);
                    }
                    let output = output.unwrap_or_default();
                    return Batch { passed, last: Outcome { output, ..partial.finish(*done) } };
                }
            }
        }
        let (termination, output) = worker.finish();
        let is_hang = termination == Termination::Hang;
        self.has_hung |= is_hang;
        let explanation = match meaning {
            Death::Unexpected => String::new(),
            Death::Explained(text) => text,
            Death::Allowed(text) if is_hang => text,
            Death::Allowed(_) | Death::Irrelevant => {
                self.is_resuming = true;
                return Batch { passed, ..Batch::default() };
            }
        };
        let mut outcome = partial.cut_short();
        let failure = death::failure(termination, self.timeout, &output, &panics);
        let mut failure = stated.into_iter().fold(failure, ExampleFailure::under_limit);
        failure.message.insert_str(0, &explanation);
        outcome.verdict = match (failure.refused_bytes(), refused) {
            // With all of the machine's memory it might have passed.
            (Some(asked), Some(refused)) if asked < refused => Verdict::Skipped,
            _ => Verdict::Failed(failure),
        };
        outcome.output = if options.keep == Keep::Report { output } else { String::new() };
        Batch { passed, last: outcome }
    }

    fn batch(
        &mut self,
        input: Input<'_>,
        options: RunOptions,
        pool: Option<Membership<'_>>,
    ) -> Batch {
        let Batch { passed, mut last } = self.run_once(input, options, pool);
        while self.is_resuming {
            let input = Passes { passed: passed.len() as u64, skipped: 0 }.last(input);
            last = self.run_once(input, RunOptions { burst: 0, ..options }, None).last;
        }
        self.learn(&last);
        Batch { passed, last: self.without_debug(input, options, last) }
    }

    /// Learns from an example, wherever it ran, how much time and memory its variations may have.
    pub(crate) fn learn(&mut self, outcome: &Outcome) {
        let Some(failure) = outcome.verdict.failure() else { return };
        self.has_hung |= failure.is_hang();
        if let Some(bytes) = failure.memory_limit() {
            (self.memory_limit, self.has_exceeded_limit) = (Some(bytes), true);
        }
        if let Some(bytes) = failure.refused_bytes() {
            self.refused_bytes = Some(self.refused_bytes.unwrap_or(IMPOSSIBLE_BYTES).min(bytes));
        }
    }

    /// Whether it has learnt to give the variations of a failure little time or memory.
    pub(crate) fn is_rationing(&self) -> bool {
        self.has_hung || self.refused_bytes.is_some() || self.memory_limit.is_some()
    }

    /// Ends the worker, so that the next example has a new process.
    pub(crate) fn restart(&mut self) {
        self.worker = None;
    }

    /// The outcome of an example that was `shown`, in case it was the showing that crashed.
    fn without_debug(&mut self, input: Input<'_>, options: RunOptions, shown: Outcome) -> Outcome {
        let Some(failure) = shown
            .verdict
            .failure()
            .filter(|failure| options.keep >= Keep::Text && failure.is_fatal())
        else {
            return shown;
        };
        if shown.reached_body || failure.is_hang() {
            return shown;
        }
        // Showing runs the user's `Debug`, which is no part of the example.
        let options = RunOptions { keep: Keep::Choices, ..options };
        let mut plain = self.run_once(input, options, None).last;
        if !plain.reached_body {
            return shown;
        }
        let debug = Some(format!("<its Debug {}>", failure.message.lines().next().unwrap_or("")));
        plain.shown.arguments = shown.shown.arguments;
        plain.shown.arguments.resize(self.arguments, ShownArgument { debug, literal: None });
        plain
    }
}

impl Executor for Isolated {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        let Batch { passed, mut last } = self.batch(input, options, None);
        last.passes.passed = passed.len() as u64;
        last
    }
}
