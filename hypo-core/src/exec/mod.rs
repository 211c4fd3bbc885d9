//! Running one example, and what comes of it.

mod local;
pub(crate) mod panics;
pub(crate) mod waiting;

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::time::Duration;

pub use local::Local;

use crate::choice::{MAX_CHOICES, Record, Token};
pub use crate::context::Remarks;
use crate::data::Shown;
use crate::sample::Plan;
use crate::stop::Site;
pub use crate::stop::{Limit, Rejector};

/// Runs the examples of one test.
pub trait Executor {
    /// Runs one example.
    fn run(&mut self, input: Input<'_>, want: Want) -> Outcome;

    /// Runs random examples as fast as it can, until one does more than pass.
    fn burst(&mut self, burst: Burst) -> BurstEnd;
}

/// Decides an example.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The draws take these first.
    pub tokens: &'a [Token],
    /// Draws that the tokens lack are random by this plan, else simplest.
    pub random: Option<Plan>,
    /// A pin and its item, which stand for the arguments.
    pub pinned: Option<(usize, usize)>,
    /// Whether a filter's or a unique collection's first refusal rejects the example.
    pub strict: bool,
    /// An example that takes more choices is too large.
    pub max_choices: usize,
}

impl<'a> Input<'a> {
    /// These tokens, then the simplest values.
    pub const fn replay(tokens: &'a [Token]) -> Self {
        Self { tokens, random: None, pinned: None, strict: false, max_choices: MAX_CHOICES }
    }

    /// The random example of `plan`.
    pub const fn random(plan: Plan) -> Self {
        Self { random: Some(plan), ..Self::replay(&[]) }
    }
}

/// What a run does, beyond drawing the arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Want {
    /// Run the body.
    pub body: bool,
    /// Skip the body if it has had these arguments in another run that asked for this.
    pub skip_repeats: bool,
    /// Fill [`Outcome::record`].
    pub record: bool,
    /// Fill [`Outcome::shown`] and keep the notes.
    pub show: bool,
    /// Keep the events.
    pub events: bool,
    /// This is the example of the report: a panic's backtrace is kept.
    pub last: bool,
    /// Leave out of the body's time whatever the thread spent waiting for a processor.
    pub net_time: bool,
}

impl Want {
    /// Records the arguments and runs no body.
    pub const PREVIEW: Self = Self {
        body: false,
        skip_repeats: false,
        record: true,
        show: false,
        events: false,
        last: false,
        net_time: false,
    };

    /// Runs the body and records every draw.
    pub const RECORD: Self = Self { body: true, ..Self::PREVIEW };
}

/// How an example went.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How it ended.
    pub verdict: Verdict,
    /// What it drew, if that was wanted.
    pub record: Record,
    /// Whether every draw got its value from the input, unchanged, with none left over.
    pub exact: bool,
    /// Whether all the arguments were drawn.
    pub reached_body: bool,
    /// Its text, if that was wanted.
    pub shown: Shown,
    /// What it said.
    pub remarks: Remarks,
    /// The time taken to draw the arguments.
    pub draw_time: Duration,
    /// The time taken by the body.
    pub body_time: Duration,
}

/// How an example ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Verdict {
    /// The property held.
    #[default]
    Passed,
    /// The body was not wanted, or has had these arguments.
    Skipped,
    /// It is not a valid input.
    Rejected(Rejector, Place),
    /// It went past a stated limit.
    TooLarge(Limit),
    /// A strategy was misused. This is the whole error.
    Invalid(String),
    /// The property is false.
    Failed(Fault),
}

impl Verdict {
    /// The fault, if it failed.
    pub fn fault(&self) -> Option<&Fault> {
        if let Self::Failed(fault) = self { Some(fault) } else { None }
    }

    /// Whether it failed in the same way as `fault`.
    pub fn fails_like(&self, fault: &Fault) -> bool {
        self.fault().is_some_and(|own| own.cause == fault.cause)
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Skipped => f.write_str("was skipped"),
            Self::Rejected(rejector, place) => write!(f, "was rejected by {rejector} at {place}"),
            Self::TooLarge(limit) => write!(f, "went past {limit}"),
            Self::Invalid(error) => f.write_str(error),
            Self::Failed(fault) => fault.fmt(f),
        }
    }
}

/// A failure of one example.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Failures with equal causes count as one bug.
    pub cause: Cause,
    /// The panic's message, the error, or what else is known.
    pub message: String,
    /// Where a panic came from, in the last run and if the environment asks for it.
    pub backtrace: Option<String>,
}

/// What tells one bug from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A panic. Its place is unknown if hypo's panic hook did not see it.
    Panic(Option<Place>),
    /// The body gave `Err`.
    Error,
    /// The body was too slow, again and again.
    Deadline,
    /// A crash, an exit or a hang, in words.
    Fatal(String),
}

impl Fault {
    /// A fault with no backtrace.
    pub fn new(cause: Cause, message: String) -> Self {
        Self { cause, message, backtrace: None }
    }

    pub(crate) fn is_slow(&self) -> bool {
        self.cause == Cause::Deadline
    }

    /// Whether each run of it takes long, or takes a process.
    pub(crate) fn is_costly(&self) -> bool {
        matches!(self.cause, Cause::Deadline | Cause::Fatal(_))
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = &self.message;
        match &self.cause {
            Cause::Panic(Some(place)) => write!(f, "panicked at {place}:\n{message}"),
            Cause::Panic(None) => write!(f, "panicked:\n{message}"),
            Cause::Error => write!(f, "returned Err({message})"),
            Cause::Deadline => f.write_str(message),
            Cause::Fatal(how) if message.is_empty() => f.write_str(how),
            Cause::Fatal(how) => write!(f, "{how}\n{message}"),
        }
    }
}

/// A place in source code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// As `file!()` gives it.
    pub file: Cow<'static, str>,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

impl From<Site> for Place {
    fn from(site: Site) -> Self {
        Self { file: site.file().into(), line: site.line(), column: site.column() }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A run of random examples with consecutive indices.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    /// The first example.
    pub first: Plan,
    /// The most examples to draw.
    pub count: u64,
    /// As [`Want::skip_repeats`].
    pub skip_repeats: bool,
}

/// How far a [`Burst`] got.
#[derive(Debug, Default)]
pub struct BurstEnd {
    /// The examples that passed and said nothing.
    pub passed: u64,
    /// The repeats.
    pub skipped: u64,
    /// The example after all those, if it ended the burst. It has no record and no times.
    pub last: Option<Box<Outcome>>,
}
