//! The workspace's test binaries and the properties in them.

mod ask;
mod binaries;
mod discover;
mod environment;
mod replay;

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use hypo_core::database::TestKey;

pub use ask::{Answer, ask};
pub use binaries::{Binary, build, compile};
pub use discover::properties;
pub use replay::{Replay, Status, replay};

use crate::progress;
use crate::workspace::Workspace;

/// A `#[given]` test, a state machine, or one case of an rstest.
#[derive(Clone)]
pub struct Property {
    pub binary: Arc<Binary>,
    /// Its `path` is the name that libtest knows.
    pub key: TestKey,
    /// The name of the function, or of the test that a machine makes.
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
    pub pinned: usize,
    pub ignored: bool,
    pub timeout: Option<Duration>,
    /// The file that holds its examples, even where this run's settings turn it off.
    pub database: PathBuf,
}

impl Property {
    /// A command that runs this test alone. Its report repeats `--include-ignored`, if that is given.
    pub fn command(&self) -> Command {
        let mut command = self.binary.command();
        command.args(["--exact", &self.key.path]).args(self.ignored.then_some("--include-ignored"));
        command
    }
}

/// The TEST argument.
#[derive(clap::Args, Default)]
#[command(about = None, long_about = None)]
pub struct Filter {
    /// Only the properties whose names contain this, as in cargo test
    #[arg(value_name = "TEST")]
    pub test: Option<String>,
    /// Take TEST as the whole name
    #[arg(long, requires = "test")]
    pub exact: bool,
}

impl Filter {
    pub fn admits(&self, name: &str) -> bool {
        self.test
            .as_ref()
            .is_none_or(|test| if self.exact { name == test } else { name.contains(test) })
    }

    /// It is an error if TEST is given and none of the properties was `found`.
    pub fn require_match(&self, found: &[Property]) -> Result<()> {
        if let (Some(test), []) = (&self.test, found) {
            bail!("no property matches `{test}`; `cargo hypo list` shows them all");
        }
        Ok(())
    }
}

/// Builds the tests and finds the properties. It is an error if TEST is given and matches none.
pub fn matching(workspace: &Workspace, filter: &Filter) -> Result<Vec<Property>> {
    let found = properties(workspace, &build(workspace, &|_| {})?, filter)?;
    filter.require_match(&found)?;
    Ok(found)
}

/// A test's package and target, as cargo's options would name them.
pub fn place(key: &TestKey) -> String {
    format!("{} --{}", key.package, key.target.replacen(':', " ", 1))
}

/// Does the work on every processor, under a progress bar, and keeps the order of `items`.
pub fn in_parallel<T: Sync, R: Send>(
    verb: &'static str,
    items: &[T],
    label: impl Fn(&T) -> String + Sync,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (bar, next) = (progress::bar(verb, items.len()), AtomicUsize::new(0));
    let worker = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            bar.set_message(label(item));
            done.push((index, work(item)));
            bar.inc(1);
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|w| w.join().expect("the work does not panic")).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
