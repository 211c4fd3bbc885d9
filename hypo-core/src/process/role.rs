//! The roles that a test binary can take.

use std::path::PathBuf;

use crate::util::libtest;

/// Names the folder through which `cargo hypo` asks questions.
pub const TOOL_VARIABLE: &str = "HYPO_INTERNAL_TOOL";

/// Names the file of state that a fuzzing worker shares with `cargo hypo fuzz`.
#[cfg_attr(not(all(unix, feature = "fuzz")), allow(unreachable_pub))]
pub const FUZZ_VARIABLE: &str = "HYPO_INTERNAL_FUZZ";

pub(super) const WORKER: &str = "worker ";
pub(super) const RESCUE: &str = "rescue";

/// What this process was started for.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Runs its tests as usual.
    Test,
    /// Runs the examples of the property at this path, for a parent that outlives their crashes.
    Worker(&'static str),
    /// Reports the properties that were running when the tests crashed or hung.
    Rescue,
    /// Fuzzes for `cargo hypo fuzz`.
    Fuzz(PathBuf),
    /// Answers `cargo hypo`.
    Tool(PathBuf),
}

impl Role {
    pub(crate) fn current() -> Self {
        let path = |variable| std::env::var_os(variable).map(PathBuf::from);
        (libtest::role().and_then(|role| role.strip_prefix(WORKER)).map(Self::Worker))
            .or_else(|| (libtest::role() == Some(RESCUE)).then_some(Self::Rescue))
            .or_else(|| path(FUZZ_VARIABLE).map(Self::Fuzz))
            .or_else(|| path(TOOL_VARIABLE).map(Self::Tool))
            .unwrap_or(Self::Test)
    }
}
