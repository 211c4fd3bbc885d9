//! Settings as they are written in code.

use std::fmt;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::config::{Change, FOREVER};
use super::{HealthCheck, Phase, Verbosity, invalid, parse};

/// Settings for `check` and `find`, with one method for each setting.
///
/// `#[settings(name = value)]` and `register_profile!` call the method of that name. A setting that
/// can be off takes `None`, `Some(value)` or the bare value.
///
/// ```
/// # use hypo_core::settings::{Phase, Settings};
/// let settings = Settings::default()
///     .max_examples(10_000)
///     .seed(7)
///     .deadline(None)
///     .phases([Phase::Generate, Phase::Shrink]);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Settings {
    /// Each change, or why its text could not be read, with the place where it was asked for.
    changes: Vec<(Result<Change, String>, &'static Location<'static>)>,
}

impl Settings {
    /// How many valid examples to generate. The default is 100.
    #[track_caller]
    pub fn max_examples(self, count: u64) -> Self {
        self.with(Change::MaxExamples(count))
    }

    /// Generate for this long, instead of up to `max_examples`. Off by default.
    #[track_caller]
    pub fn max_time(self, time: impl Into<Option<Duration>>) -> Self {
        self.with(Change::MaxTime(time.into()))
    }

    /// How long the body may take for one example. The default is 200 ms.
    ///
    /// An example fails only if repeated replays are all too slow.
    #[track_caller]
    pub fn deadline(self, time: impl Into<Option<Duration>>) -> Self {
        self.with(Change::Deadline(time.into()))
    }

    /// An example that runs this long is a hang. The default is 60 s.
    #[track_caller]
    pub fn timeout(self, time: impl Into<Option<Duration>>) -> Self {
        self.with(Change::Timeout(time.into()))
    }

    /// Stop generating after this long, even short of `max_examples` or `max_time`. Off by default.
    #[track_caller]
    pub fn time_limit(self, time: impl Into<Option<Duration>>) -> Self {
        self.with(Change::TimeLimit(time.into()))
    }

    /// Run examples in this many processes at once. 0 is one for each core. The default is 1.
    #[track_caller]
    pub fn jobs(self, count: usize) -> Self {
        self.with(Change::Jobs(count))
    }

    /// An input passes only if it passes this many runs. The default is 1.
    #[track_caller]
    pub fn attempts(self, count: u64) -> Self {
        self.with(Change::Attempts(count))
    }

    /// A panic fails the example even if `catch_unwind`, a thread or a task absorbed it. Off by
    /// default.
    #[track_caller]
    pub fn strict_panics(self, on: bool) -> Self {
        self.with(Change::StrictPanics(on))
    }

    /// Take the seed from the test's name, so that every run is alike. Off by default.
    #[track_caller]
    pub fn derandomize(self, on: bool) -> Self {
        self.with(Change::Derandomize(on))
    }

    /// The seed of the random search. By default each run has a new one.
    #[track_caller]
    pub fn seed(self, seed: impl Into<Option<u64>>) -> Self {
        self.with(Change::Seed(seed.into()))
    }

    /// The file that stores failures, relative to the package's root, or `None`. The default is
    /// `.hypo/examples.db`. On a test, `None` stands even against `HYPO_DATABASE`.
    #[track_caller]
    pub fn database(self, file: impl OptionalPath) -> Self {
        self.with(Change::Database(file.into_path()))
    }

    /// The phases to run. The default is all of them.
    #[track_caller]
    pub fn phases(self, phases: impl IntoIterator<Item = Phase>) -> Self {
        self.with(Change::Phases(phases.into_iter().collect()))
    }

    /// How many of the inputs that `cargo hypo fuzz` kept, and edits of them, run on top of
    /// `max_examples`. 0 runs none. The default is 2,000, or as many as take a quarter of a second
    /// unless a seed is set.
    #[track_caller]
    pub fn max_corpus_examples(self, count: u64) -> Self {
        self.with(Change::MaxCorpusExamples(Some(count)))
    }

    /// The most steps that a state machine takes in one example. The default is 50.
    #[track_caller]
    pub fn max_steps(self, count: usize) -> Self {
        self.with(Change::MaxSteps(count))
    }

    /// How long to shrink before reporting the best input so far. The default is 60 s.
    #[track_caller]
    pub fn max_shrink_time(self, time: impl Into<Option<Duration>>) -> Self {
        self.with(Change::MaxShrinkTime(time.into().unwrap_or(FOREVER)))
    }

    /// After the first failure, look briefly for others. On by default.
    #[track_caller]
    pub fn report_multiple_bugs(self, on: bool) -> Self {
        self.with(Change::ReportMultipleBugs(on))
    }

    /// The health checks to skip. The default is none.
    #[track_caller]
    pub fn suppress_health_check(self, checks: impl IntoIterator<Item = HealthCheck>) -> Self {
        self.with(Change::SuppressHealthCheck(checks.into_iter().collect()))
    }

    /// Also try the numbers and strings written in the package's non-test source. On by default.
    ///
    /// Such a literal can end up in a report or in the database.
    #[track_caller]
    pub fn source_literals(self, on: bool) -> Self {
        self.with(Change::SourceLiterals(on))
    }

    /// Report and shrink the input of a crash. On by default.
    #[track_caller]
    pub fn catch_crashes(self, on: bool) -> Self {
        self.with(Change::CatchCrashes(on))
    }

    /// Search in a child process, and show only the final example's output. Off by default.
    #[track_caller]
    pub fn isolate(self, on: bool) -> Self {
        self.with(Change::Isolate(on))
    }

    /// How much to print. The default is [`Verbosity::Normal`].
    #[track_caller]
    pub fn verbosity(self, verbosity: Verbosity) -> Self {
        self.with(Change::Verbosity(verbosity))
    }

    /// Print counts, times, reasons for rejection, events and best scores. Off by default.
    #[track_caller]
    pub fn statistics(self, on: bool) -> Self {
        self.with(Change::Statistics(on))
    }

    /// A folder, relative to the package's root, for a JSON record of each example. Off by default.
    #[track_caller]
    pub fn observe(self, folder: impl OptionalPath) -> Self {
        self.with(Change::Observe(folder.into_path()))
    }

    /// For the macros: sets the setting called `name` from text, as its `HYPO_` variable would.
    #[doc(hidden)]
    #[track_caller]
    pub fn __from_text(mut self, name: &str, text: &str) -> Self {
        self.changes.push((parse::change(name, text), Location::caller()));
        self
    }

    #[track_caller]
    fn with(mut self, change: Change) -> Self {
        self.changes.push((change.checked(), Location::caller()));
        self
    }

    /// What was set, in order, unless one of the values makes no sense.
    pub(super) fn changes(&self) -> Result<Vec<Change>, String> {
        (self.changes.iter())
            .map(|(change, site)| change.clone().map_err(|cause| invalid(cause, site)))
            .collect()
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Settings ")?;
        let mut list = f.debug_list();
        for (change, _) in &self.changes {
            match change {
                Ok(change) => list.entry(change),
                Err(mistake) => list.entry(mistake),
            };
        }
        list.finish()
    }
}

/// A string, a path, or an `Option<&str>`.
///
/// Only one kind of `Option` can qualify, or a bare `None` would need its type spelled out.
#[diagnostic::on_unimplemented(message = "expected a string, a path or `None`, found `{Self}`")]
pub trait OptionalPath {
    /// The path, if any.
    fn into_path(self) -> Option<PathBuf>;
}

impl OptionalPath for Option<&str> {
    fn into_path(self) -> Option<PathBuf> {
        self.map(PathBuf::from)
    }
}

macro_rules! always_a_path {
    ($($path:ty),*) => {$(
        impl OptionalPath for $path {
            fn into_path(self) -> Option<PathBuf> {
                Some(self.into())
            }
        }
    )*};
}

always_a_path!(&str, String, &String, &Path, PathBuf, &PathBuf);
