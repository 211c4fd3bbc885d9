//! How one example failed, and what tells one bug from another.

use std::fmt::{self, Display};

use super::SourceLocation;
use crate::draw::remarks::{Panic, PanicThread};

/// What std and tokio say about a thread or a task that panicked.
const SECOND_HAND: [&str; 6] =
    ["Any { .. }", "scoped thread panicked", "JoinError", "PoisonError", "RecvError", "SendError"];

pub(super) fn is_second_hand(message: &str) -> bool {
    SECOND_HAND.iter().any(|words| message.contains(words))
}

/// A failure of one example.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExampleFailure {
    /// Failures with equal causes count as one bug.
    pub(crate) cause: Cause,
    /// The panic's message, the error, or what else is known.
    pub(crate) message: String,
    /// Where a panic came from, in the last run and if the environment asks for it.
    pub(crate) backtrace: Option<String>,
    /// The example's other panics, which a thread, a task or `catch_unwind` absorbed: those before
    /// this failure, and those after it.
    pub(crate) earlier: Vec<Panic>,
    pub(crate) later: Vec<Panic>,
}

/// What tells one bug from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// A panic. Its place is unknown if hypo's panic hook did not see it.
    Panic(Option<SourceLocation>),
    /// The body gave `Err`, of the variant that this text stands for.
    Error(String),
    /// Concurrent calls went wrong, in the way that this sentence says.
    Race(String),
    /// A tracked value was dropped twice, or used after its drop.
    DeadValue,
    /// A tracked value was never dropped.
    Leak,
    /// A store did not survive a crash.
    PowerLoss,
    /// The body was too slow, again and again.
    Deadline,
    /// A stack overflow.
    Overflow,
    /// `abort`, for no reason that is known.
    Abort,
    /// A sign of undefined behaviour: a bad access, or an abort by the allocator or by std's checks.
    Corruption,
    /// A failed allocation.
    Allocation,
    /// An allocation past a limit of this many bytes. Only a replay with that limit fails again.
    MemoryLimit(u64),
    /// A panic that could not unwind, or that led to a second.
    FatalPanic(Option<SourceLocation>),
    /// `exit`, with any status.
    Exit,
    /// Another signal, by its number.
    Signal(i32),
    /// It ran past the timeout.
    Hang,
}

impl ExampleFailure {
    /// A failure with no backtrace.
    pub(crate) fn new(cause: Cause, message: String) -> Self {
        Self { cause, message, backtrace: None, earlier: Vec::new(), later: Vec::new() }
    }

    /// Whether both count as one bug. Failures that only pass on a panic differ as those panics do.
    pub(crate) fn is_same_bug(&self, other: &Self) -> bool {
        // Beside misused memory, a panic that aborts is most likely one of std's checks of it.
        let may_corrupt =
            |it: &Self| it.corrupts_memory() || matches!(it.cause, Cause::FatalPanic(_));
        self.cause == other.cause && self.origin() == other.origin()
            || self.corrupts_memory() && may_corrupt(other)
            || other.corrupts_memory() && may_corrupt(self)
    }

    /// Whether it shows that memory was misused. One such bug shows in many ways, by what the heap
    /// happens to hold, so hypo cannot tell two apart.
    pub(crate) fn corrupts_memory(&self) -> bool {
        matches!(self.cause, Cause::Corruption | Cause::DeadValue)
    }

    /// The place of the panic that this failure only passes on. Threads race to panic first, so of
    /// several places the least stands for all.
    fn origin(&self) -> Option<&SourceLocation> {
        let is_origin = |panic: &&Panic| match panic.thread {
            PanicThread::Own => is_second_hand(&self.message) || self.message.contains(".is_ok()"),
            PanicThread::Other => true,
            PanicThread::Unknown => false,
        };
        let panics = self.earlier.iter().filter(is_origin);
        panics
            .filter(|panic| !is_second_hand(&panic.message))
            .filter_map(|panic| panic.location.as_ref())
            .min()
    }

    /// How many bytes it asked for in vain, if it ran out of memory.
    pub(crate) fn refused_bytes(&self) -> Option<u64> {
        match self.cause {
            Cause::Allocation => self.message.split(' ').find_map(|word| word.parse().ok()),
            _ => (self.message == "capacity overflow").then_some(u64::MAX),
        }
    }

    /// This failure, of an example that was allowed `limit` bytes of memory.
    pub(crate) fn under_limit(mut self, limit: u64) -> Self {
        if self.cause == Cause::Allocation {
            self.cause = Cause::MemoryLimit(limit);
            self.message += &format!(", past the memory limit of {} MB", limit / 1_000_000);
        }
        self
    }

    /// The limit on memory that the example went past, if that is how it failed.
    pub(crate) fn memory_limit(&self) -> Option<u64> {
        if let Cause::MemoryLimit(bytes) = self.cause { Some(bytes) } else { None }
    }

    /// Where the panic behind it began, if that is known.
    pub(crate) fn location(&self) -> Option<&SourceLocation> {
        match &self.cause {
            Cause::Panic(location) | Cause::FatalPanic(location) => {
                self.origin().or(location.as_ref())
            }
            _ => self.origin(),
        }
    }

    pub(crate) fn is_slow(&self) -> bool {
        self.cause == Cause::Deadline
    }

    /// Whether it ended its process, or would not end.
    pub(crate) fn is_fatal(&self) -> bool {
        !matches!(
            self.cause,
            Cause::Panic(_)
                | Cause::Error(_)
                | Cause::Race(_)
                | Cause::DeadValue
                | Cause::Leak
                | Cause::PowerLoss
                | Cause::Deadline
        )
    }

    pub(crate) fn is_hang(&self) -> bool {
        self.cause == Cause::Hang
    }

    /// Whether each run of it takes long, or takes a process.
    pub(crate) fn is_costly(&self) -> bool {
        self.is_slow() || self.is_fatal()
    }
}

impl From<Panic> for ExampleFailure {
    fn from(Panic { location, message, backtrace, .. }: Panic) -> Self {
        Self { backtrace, ..Self::new(Cause::Panic(location), message) }
    }
}

/// It reads on from the word "it", as in "panicked at ..". Each further panic adds a sentence.
impl Display for ExampleFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for panic in &self.earlier {
            write!(f, "{panic}\n{}\nThen it ", panic.thread.remark())?;
        }
        let message = &self.message;
        match &self.cause {
            Cause::Panic(location) => panicked(f, location, message),
            Cause::Error(_) => write!(f, "returned Err({message})"),
            _ => f.write_str(message),
        }?;
        self.later
            .iter()
            .try_for_each(|panic| write!(f, "\nThen it {panic}\n{}", panic.thread.remark()))
    }
}

impl Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        panicked(f, &self.location, &self.message)
    }
}

fn panicked(
    f: &mut fmt::Formatter<'_>,
    location: &Option<SourceLocation>,
    message: &str,
) -> fmt::Result {
    match location {
        Some(location) => write!(f, "panicked at {location}:\n{message}"),
        None => write!(f, "panicked:\n{message}"),
    }
}

impl PanicThread {
    /// Says why a panic on this thread did not end the example.
    pub(crate) fn remark(self) -> &'static str {
        match self {
            Self::Own => "(A task or `catch_unwind` absorbed that panic.)",
            Self::Other => "(That panic was on another thread of the example.)",
            Self::Unknown => {
                "(That panic was on another thread, which may have worked for this example.)"
            }
        }
    }
}
