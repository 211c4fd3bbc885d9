//! Ways for an example to end early without failing.

use std::fmt::{self, Display};
use std::panic::{Location, resume_unwind};

use crate::choice::MAX_CHOICES;
use crate::context;
use crate::data::MAX_DEPTH;

/// A place in the user's code.
pub type Site = &'static Location<'static>;

/// What threw an example away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rejector {
    /// A false `assume`.
    Assume,
    /// A `filter` or `filter_map` that took none of its tries.
    Filter,
    /// A collection that could not find enough distinct elements.
    Duplicates,
}

impl Display for Rejector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Assume => "the `assume`",
            Self::Filter => "the `filter`",
            Self::Duplicates => "a collection with too few distinct elements",
        })
    }
}

/// A stated limit on the size of an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`MAX_CHOICES`](crate::choice::MAX_CHOICES).
    Choices,
    /// [`MAX_DEPTH`](crate::data::MAX_DEPTH).
    Depth,
}

impl Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choices => write!(f, "the limit of {MAX_CHOICES} choices in one example"),
            Self::Depth => write!(f, "the limit of {MAX_DEPTH} levels of nesting depth"),
        }
    }
}

/// The payload that unwinds out of an example.
pub(crate) enum Stop {
    Rejected(Rejector, Site),
    TooLarge(Limit),
    Invalid(String),
}

impl Stop {
    /// Unwinds without running the panic hook, which is quick and prints nothing.
    #[cold]
    pub(crate) fn raise(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

/// Ends the test with an `Invalid strategy:` error that points to `site`.
#[cold]
pub fn invalid(site: Site, cause_and_remedy: impl Display) -> ! {
    let message = format!("Invalid strategy: {cause_and_remedy}\n  at {site}");
    if context::in_example() { Stop::Invalid(message).raise() } else { panic!("{message}") }
}
