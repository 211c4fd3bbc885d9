//! Runs this binary's ignored tests as if they were another package's.

#[path = "../support/subjects.rs"]
mod subjects;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A temporary folder that stands in for a package's root.
pub struct Root(TempDir);

impl Root {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), contents).unwrap();
        self
    }

    pub fn database(&self) -> PathBuf {
        self.path(".hypo/examples.db")
    }

    /// Runs the ignored tests whose names contain `filter`.
    pub fn command(&self, filter: &str) -> Command {
        self.command_through(&std::env::current_exe().unwrap(), &[], filter)
    }

    pub fn command_through(&self, program: &Path, args: &[&str], filter: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let is_of = |tool| name.to_string_lossy().starts_with(tool);
            if name == "CI" || is_of("HYPO_") || is_of("NEXTEST") {
                command.env_remove(name);
            }
        }
        command.args(args).args([filter, "--ignored", "--nocapture"]).current_dir(self.0.path());
        command
            .env("CARGO_PKG_NAME", env!("CARGO_PKG_NAME"))
            .env("CARGO_MANIFEST_DIR", self.0.path());
        command.env("RUST_BACKTRACE", "0");
        command
    }
}

/// Whether the command succeeded, and all that it printed.
pub fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.success(), text)
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
