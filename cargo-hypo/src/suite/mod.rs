//! The workspace's test binaries and the properties in them.

mod ask;
mod binaries;
pub mod cargo_config;
mod discover;
mod environment;
mod parallel;
mod property;
mod replay;

use anyhow::Result;

pub use ask::ask;
#[cfg(target_os = "linux")]
pub use ask::ask_and_wait;
#[cfg(unix)]
pub use binaries::Binary;
pub use binaries::{build, compile};
pub use discover::properties;
pub use parallel::in_parallel;
#[cfg(target_os = "linux")]
pub use parallel::in_parallel_under;
#[cfg(unix)]
pub use parallel::processors;
pub use property::{Filter, Property, target_label};
pub use replay::{Replay, Status, replay};

use crate::workspace::Workspace;

/// Builds the tests and finds the properties. It is an error if TEST is given and matches none.
pub fn matching(workspace: &Workspace, filter: &Filter) -> Result<Vec<Property>> {
    let found = properties(workspace, &build(workspace, &|_| {})?, filter)?;
    filter.require_match(&found)?;
    Ok(found)
}
