//! A property under fuzzing, and how it is doing.

use std::time::Duration;

use anyhow::{Context, Result};
use hypo_core::cli::fuzz::{Field, Folder, Stage, Task};

use super::history;
use super::worker::{Assignment, Counts, End, Worker};
use crate::suite::Property;
use crate::workspace::package_root;

/// After this many workers have died on inputs that then pass, the property fails.
const MOST_DEATHS: u32 = 10;

/// After this many inputs without a valid one, the property fails.
const MOST_REJECTED: u64 = 1_000_000;

/// The least time between two points of the history. A hundredth of the time so far is added.
const RECORD_GAP: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Target {
    pub property: Property,
    pub folder: Folder,
    pub state: State,
    pub runs: u64,
    valid: u64,
    pub edges: u64,
    pub corpus: u64,
    /// The time that its workers have had.
    pub spent: Duration,
    /// The same, since it last made progress.
    pub since_progress: Duration,
    /// Whether it has pins or inputs that may be private. Workers then take turns with and without
    /// those, since only what stems from generation alone may be kept in the database.
    has_private: bool,
    /// By how many seconds the workers with those inputs have had more time than the others.
    private_lead: f64,
    deaths: u32,
    /// Whether the user has been told that it fails.
    is_announced: bool,
    /// The seconds of earlier runs.
    earlier: f64,
    /// `spent` and `edges` as last recorded.
    recorded: (Duration, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It must have this task done before it is fuzzed.
    Needs(Task),
    Checking,
    Ready,
    Shrinking,
    Failed,
    Skipped,
}

/// What the user must be told.
pub enum Notice {
    /// How an input has failed. The report follows once it is shrunk.
    Found(String),
    Failure(String),
    Warning(String),
    Skip(String),
}

impl Target {
    pub fn new(property: Property) -> Result<Self> {
        let folder = Folder::of(package_root(&property.binary.package), &property.key);
        folder.create().with_context(|| format!("cannot make {}", folder.path().display()))?;
        let cannot_use = || format!("cannot use the corpus in {}", folder.path().display());
        let file = folder.corpus().with_context(cannot_use)?;
        let corpus = file.examples().len() as u64;
        let has_private = file.examples().values().any(|entry| !entry.provenance.is_generated);
        Ok(Self {
            earlier: history::read(&property).last().map_or(0.0, |&(seconds, _)| seconds),
            property,
            folder,
            state: State::Needs(Task::Check),
            runs: 0,
            valid: 0,
            edges: 0,
            corpus,
            spent: Duration::ZERO,
            since_progress: Duration::ZERO,
            has_private,
            private_lead: 0.0,
            deaths: 0,
            is_announced: false,
            recorded: (Duration::ZERO, 0),
        })
    }

    pub fn name(&self) -> &str {
        &self.property.key.path
    }

    pub fn assignment(&self) -> Assignment<'_> {
        Assignment { property: &self.property, folder: &self.folder, earlier_runs: self.runs }
    }

    /// Whether its next worker should use the pins and the private inputs.
    pub fn wants_private(&self) -> bool {
        self.has_private && self.private_lead <= 0.0
    }

    /// Whether `worker` should make way for one of the other kind. Turns get longer as time goes on.
    pub fn wants_other_than(&self, worker: &Worker) -> bool {
        worker.uses_private() != self.wants_private()
            && self.private_lead.abs() > self.spent.as_secs_f64() / 8.0
    }

    /// A failure has arrived from another machine. It is private, and should be run soon.
    pub fn hurry(&mut self) {
        (self.since_progress, self.has_private) = (Duration::ZERO, true);
        self.private_lead = self.private_lead.min(-self.spent.as_secs_f64() / 4.0);
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, State::Failed | State::Skipped)
    }

    /// Adds up what `worker` has done in the last `tick`.
    pub fn advance(&mut self, worker: &Worker, done: Counts, tick: Duration) {
        let stage = worker.state.stage();
        if worker.task != Task::Fuzz {
            return;
        }
        (self.runs, self.valid) = (self.runs + done.runs, self.valid + done.valid);
        self.spent += tick;
        self.has_private |= worker.state.get(Field::HasPrivate) != 0;
        if self.has_private {
            self.private_lead +=
                tick.as_secs_f64() * if worker.uses_private() { 1.0 } else { -1.0 };
        }
        self.since_progress =
            if done.gains > 0 { Duration::ZERO } else { self.since_progress + tick };
        if !matches!(stage, Stage::Starting | Stage::Loading) {
            self.edges = self.edges.max(worker.state.get(Field::Edges));
            self.corpus = worker.state.get(Field::Corpus);
        }
        let (then, edges) = self.recorded;
        if self.edges != edges && self.spent - then >= RECORD_GAP + then / 100 {
            self.record();
        }
    }

    /// Notes that `worker` has begun to shrink a failure, if it has.
    pub fn notice_failure(&mut self, worker: &Worker) -> Option<Notice> {
        let is_news = !self.is_over() && !self.is_announced;
        (is_news && worker.state.stage() == Stage::Shrinking).then(|| {
            self.is_announced = true;
            if self.state == State::Ready {
                self.state = State::Shrinking;
            }
            Notice::Found(worker.state.report().unwrap_or_default())
        })
    }

    /// Ends a worker that is still busy when the tool must stop, or its property is over.
    pub fn cut_short(&mut self, mut worker: Worker) -> Option<Notice> {
        worker.kill();
        let name = self.name().to_owned();
        if self.is_over() {
            worker.state.remove();
            None
        } else if worker.state.stage() == Stage::Shrinking {
            self.state = State::Failed;
            let report = worker.state.interim_report().or_else(|_| worker.state.report());
            worker.state.remove();
            Some(Notice::Failure(format!(
                "{}\n\nShrinking was interrupted. `cargo test` replays the stored failure, and \
                 shrinks it.",
                report.unwrap_or_default()
            )))
        } else if worker.is_in_example() {
            // If the state cannot be moved, the next run checks its input before all else.
            let _ = self.folder.postpone(&worker.state);
            Some(Notice::Warning(format!(
                "an input of {name} was still running after {} s, and may hang; the next run tries \
                 it again",
                worker.busy.as_secs()
            )))
        } else {
            worker.state.remove();
            (worker.task != Task::Fuzz && self.deaths > 0).then(|| {
                Notice::Warning(format!(
                    "a worker of {name} crashed or hung, with no time left to confirm it; the next \
                     run checks its input"
                ))
            })
        }
    }

    /// Adds a point to the history of its coverage.
    pub fn record(&mut self) {
        if self.edges > 0 && self.recorded != (self.spent, self.edges) {
            self.recorded = (self.spent, self.edges);
            let point = (self.earlier + self.spent.as_secs_f64(), self.edges as f64);
            // If the folder cannot be written, saving the corpus reports that.
            let _ = history::append(&self.property, point);
        }
    }

    /// Updates the state after a worker with `task` has ended.
    pub fn worker_ended(&mut self, task: Task, end: End) -> Option<Notice> {
        if self.is_over() {
            return None;
        }
        let (state, notice) = match (end, task) {
            (End::Failed(report), _) => (State::Failed, Some(Notice::Failure(report))),
            (End::Skipped(reason), _) => (State::Skipped, Some(Notice::Skip(reason))),
            (End::Done(_), Task::Fuzz) => return None,
            (End::Done(_), _) if self.deaths == 0 => (State::Ready, None),
            (End::Done(_), _) => {
                let name = self.name();
                let text = format!("a worker of {name} died, but its last input passes; going on");
                (State::Ready, Some(Notice::Warning(text)))
            }
            (End::Died(how), _) if self.deaths == MOST_DEATHS => {
                let report = format!(
                    "Flaky: workers keep dying, and their last inputs pass when run alone\n  at \
                     {}\nThe last one ended with {how}\nLook for state or memory that outlives an \
                     example.",
                    self.site()
                );
                (State::Failed, Some(Notice::Failure(report)))
            }
            // Several workers may hit the same hang or crash. One check is enough.
            (_, Task::Fuzz) if matches!(self.state, State::Checking | State::Needs(_)) => {
                return None;
            }
            (end, _) => {
                self.deaths = (self.deaths + 1).min(MOST_DEATHS);
                let task = if matches!(end, End::Hung) { Task::CheckHang } else { Task::Check };
                (State::Needs(task), None)
            }
        };
        self.state = state;
        notice
    }

    /// Fails a property that has tested nothing. `is_last` tells that it will get no more time.
    pub fn require_valid(&mut self, is_last: bool) -> Option<Notice> {
        let enough = if is_last { MOST_REJECTED / 1000 } else { MOST_REJECTED };
        (self.state == State::Ready && self.valid == 0 && self.runs >= enough).then(|| {
            self.state = State::Failed;
            Notice::Failure(format!(
                "Unsatisfiable: none of {} inputs was valid\n  at {}\nGenerate valid values, \
                 instead of rejecting the others.",
                self.runs,
                self.site()
            ))
        })
    }

    fn site(&self) -> String {
        format!("{}:{}", crate::files::shown(&self.property.file), self.property.line)
    }
}
