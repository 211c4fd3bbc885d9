//! The settings in force for one test.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::names::PHASES;
use super::variables::Variables;
use super::{HealthCheck, Phase, Settings, Verbosity, profile};
use crate::util::platform::{self, IS_SANDBOXED, PANIC_IS_FINAL};

/// Stands for no limit, yet can be added to an `Instant`.
pub(super) const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 3600);

/// Declares each setting once: its field in `Config`, its default, and its variant of `Change`.
macro_rules! settings {
    ($($name:ident, $variant:ident: $type:ty = $default:expr;)*) => {
        /// Every setting with its final value.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Config {$(
            #[doc = concat!("See [`Settings::", stringify!($name), "`].")]
            pub $name: $type,
        )*}

        /// A new value for one setting.
        #[derive(Clone, Debug, PartialEq)]
        pub(super) enum Change {
            $($variant($type),)*
            /// Adds to `suppress_health_check` instead of replacing it.
            AlsoSuppress(HealthCheck),
        }

        pub(super) const NAMES: &[&str] = &[$(stringify!($name)),*];

        impl Config {
            fn from_changes(changes: Vec<Change>) -> Self {
                let mut config = Self { $($name: $default,)* };
                for change in changes {
                    match change {
                        $(Change::$variant(value) => config.$name = value,)*
                        Change::AlsoSuppress(check) => config.suppress_health_check.push(check),
                    }
                }
                config
            }
        }
    };
}

settings! {
    max_examples, MaxExamples: u64 = 100;
    max_corpus_examples, MaxCorpusExamples: Option<u64> = None;
    max_time, MaxTime: Option<Duration> = None;
    deadline, Deadline: Option<Duration> = Some(Duration::from_millis(200));
    timeout, Timeout: Option<Duration> = Some(Duration::from_secs(60));
    time_limit, TimeLimit: Option<Duration> = None;
    jobs, Jobs: usize = 1;
    attempts, Attempts: u64 = 1;
    strict_panics, StrictPanics: bool = false;
    derandomize, Derandomize: bool = false;
    seed, Seed: Option<u64> = None;
    database, Database: Option<PathBuf> = Some(Path::new(".hypo").join("examples.db"));
    phases, Phases: Vec<Phase> = PHASES.iter().map(|&(_, phase)| phase).collect();
    max_steps, MaxSteps: usize = 50;
    max_shrink_time, MaxShrinkTime: Duration = Duration::from_secs(60);
    report_multiple_bugs, ReportMultipleBugs: bool = true;
    suppress_health_check, SuppressHealthCheck: Vec<HealthCheck> = Vec::new();
    source_literals, SourceLiterals: bool = true;
    catch_crashes, CatchCrashes: bool = true;
    isolate, Isolate: bool = false;
    verbosity, Verbosity: Verbosity = Verbosity::Normal;
    statistics, Statistics: bool = false;
    observe, Observe: Option<PathBuf> = None;
}

impl Change {
    /// Refuses the values with which a test would test nothing, or could never pass.
    pub(super) fn checked(self) -> Result<Self, String> {
        let is_empty = |path: &Path| path.as_os_str().is_empty();
        let (name, needs) = match &self {
            Self::MaxExamples(0) => {
                ("max_examples", "at least 1; to generate nothing, set `phases` without generate")
            }
            Self::Jobs(1025..) => ("jobs", "at most 1024, or 0 for one on each core"),
            Self::Attempts(0) => ("attempts", "at least 1"),
            Self::TimeLimit(Some(Duration::ZERO)) => ("time_limit", "longer than zero, or off"),
            Self::MaxSteps(0) => ("max_steps", "at least 1"),
            Self::MaxTime(Some(Duration::ZERO)) => ("max_time", "longer than zero, or off"),
            Self::Deadline(Some(Duration::ZERO)) => ("deadline", "longer than zero, or off"),
            Self::Timeout(Some(Duration::ZERO)) => ("timeout", "longer than zero, or off"),
            Self::Database(Some(path)) if is_empty(path) => ("database", "a path, or off"),
            Self::Observe(Some(path)) if is_empty(path) => ("observe", "a path, or off"),
            _ => return Ok(self),
        };
        Err(format!("`{name}` must be {needs}"))
    }
}

impl Config {
    /// The defaults and `settings`, with no profile, variable or database.
    pub fn plain(settings: &Settings) -> Result<Self, String> {
        Ok(Self { database: None, ..Self::from_changes(settings.changes()?).within_reach() })
    }

    /// The defaults, then the profile, then `settings`, then the variables. Paths are made absolute.
    ///
    /// The error is the whole text to show, from `Invalid setting:` on.
    pub fn resolve(settings: &Settings, package_root: &Path) -> Result<Self, String> {
        Self::layered(settings, package_root, &Variables::read(platform::variables())?)
    }

    /// The package's database file, even where the profile or a variable turns it off.
    pub fn database_of(package_root: &Path) -> Result<PathBuf, String> {
        let variables = Variables::read(platform::variables())?;
        // Only a test binary knows the profiles that are registered in its code.
        let mut changes = profile::changes(&variables.profile, package_root)
            .or_else(|_| profile::changes("default", package_root))?;
        changes.extend(variables.changes);
        changes.retain(|change| *change != Change::Database(None));
        Ok(package_root.join(Self::from_changes(changes).database.unwrap_or_default()))
    }

    pub(super) fn layered(
        settings: &Settings,
        package_root: &Path,
        variables: &Variables,
    ) -> Result<Self, String> {
        let own = settings.changes()?;
        let own_database = own.iter().rfind(|change| matches!(change, Change::Database(_)));
        let never_stores = own_database == Some(&Change::Database(None));

        let mut changes = profile::changes(&variables.profile, package_root)?;
        changes.extend(own);
        changes.extend_from_slice(&variables.changes);
        let mut config = Self::from_changes(changes).within_reach();
        config.database = config.database.filter(|_| !never_stores).map(|f| package_root.join(f));
        config.observe = config.observe.map(|folder| package_root.join(folder));
        Ok(config)
    }

    /// The seed that the settings ask for, for the test called `name`.
    pub(crate) fn seed_for(&self, name: &str) -> u64 {
        match self.seed {
            Some(seed) => seed,
            None if self.derandomize => {
                let mut hasher = fnv::FnvHasher::default();
                hasher.write(name.as_bytes());
                hasher.finish() >> 33
            }
            None => crate::util::rng::new_seed(),
        }
    }

    /// Cuts the settings down to what the platform can do.
    fn within_reach(mut self) -> Self {
        for limit in
            [&mut self.max_time, &mut self.time_limit, &mut self.deadline, &mut self.timeout]
        {
            *limit = limit.filter(|_| !IS_SANDBOXED).map(|time| time.min(FOREVER));
        }
        if self.jobs == 0 {
            self.jobs = std::thread::available_parallelism().map_or(1, usize::from);
        }
        self.max_shrink_time = self.max_shrink_time.min(FOREVER);
        // Where a panic cannot be caught, its input is lost. A fixed seed lets a run on another
        // platform find it again.
        self.derandomize |= PANIC_IS_FINAL;
        if IS_SANDBOXED {
            (self.database, self.observe) = (None, None);
            (self.source_literals, self.catch_crashes, self.isolate) = (false, false, false);
            self.suppress_health_check.push(HealthCheck::TooSlow);
        }
        self
    }
}
