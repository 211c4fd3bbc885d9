//! Ways for an example to end early without failing.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::panic::{Location, resume_unwind};
use std::sync::{Mutex, PoisonError};

use crate::choice::Limit;
use crate::draw::context;
use crate::util::platform::PANIC_IS_FINAL;

/// A place in the user's code.
pub type Site = &'static Location<'static>;

/// A place in source code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SourceLocation {
    /// As `file!()` gives it.
    pub(crate) file: Cow<'static, str>,
    /// From 1.
    pub(crate) line: u32,
    /// From 1.
    pub(crate) column: u32,
}

impl From<Site> for SourceLocation {
    fn from(site: Site) -> Self {
        Self { file: site.file().into(), line: site.line(), column: site.column() }
    }
}

impl Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// What threw an example away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rejector {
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

/// The payload that unwinds out of an example.
#[derive(Clone)]
pub(crate) enum Stop {
    Rejected(Rejector, Site),
    TooLarge(Limit),
    Invalid(String),
}

impl Stop {
    /// Unwinds without running the panic hook, which is quick and prints nothing.
    #[cold]
    pub(crate) fn raise(self) -> ! {
        if PANIC_IS_FINAL {
            let cause = match self {
                Self::Rejected(rejector, site) => {
                    format!("{rejector} at {site} rejected an example")
                }
                Self::TooLarge(_) => "an example is too large".to_owned(),
                Self::Invalid(error) => panic!("{error}"),
            };
            panic!(
                "Invalid strategy: {cause}, and wasm cannot unwind to try another; use a strategy \
                 that gives only valid inputs, or return early from the body"
            );
        }
        context::remark(|example| _ = example.stop.get_or_insert_with(|| self.clone()));
        resume_unwind(Box::new(self))
    }
}

/// Ends the test with an `Invalid strategy:` error that points to `site`.
#[cold]
pub fn invalid(site: Site, cause_and_remedy: impl Display) -> ! {
    let message = format!("Invalid strategy: {cause_and_remedy}\n  at {site}");
    if context::in_example() { Stop::Invalid(message).raise() } else { panic!("{message}") }
}

/// Prints a warning about the strategy at `site`, once in each process.
#[cold]
pub fn warn_once(site: Site, message: impl Display) {
    static PRINTED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let warning = format!("{message}\n  at {site}");
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    if !printed.contains(&warning) {
        crate::util::terminal::warn(&warning);
        printed.push(warning);
    }
}
