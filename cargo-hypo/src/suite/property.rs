//! A property in a test binary, and the argument that chooses among them.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use hypo_core::cli::database::TestKey;

use super::binaries::Binary;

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
    /// The names of its generated parameters.
    pub arguments: Vec<String>,
    /// Whether its body draws too, as that of every machine does.
    pub draws: bool,
    pub pinned: usize,
    pub ignored: bool,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub is_concurrent: bool,
    #[cfg_attr(not(unix), allow(dead_code))]
    pub is_durable: bool,
    pub timeout: Option<Duration>,
    /// The file that holds its examples, even where this run's settings turn it off.
    pub database: PathBuf,
}

impl Property {
    /// A command that runs this test alone. Only an ignored test gets `--include-ignored`, since a
    /// report's `Replay it:` line repeats that option.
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

/// A test's package and target, as cargo's options would name them.
pub fn target_label(key: &TestKey) -> String {
    format!("{} --{}", key.package, key.target.replacen(':', " ", 1).replace("r#", ""))
}
