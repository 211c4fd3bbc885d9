//! The tool's side of the protocol, which `hypo_core::cli::protocol` describes.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hypo_core::cli::Child;
use hypo_core::cli::protocol::{self, Request};
use serde_json::Value;

/// How much of the end of a binary's output is kept.
const OUTPUT_KEPT: u64 = 64 << 10;

/// What a test binary did when asked.
pub struct Answer {
    /// What it wrote before it ended, however it ended.
    pub replies: Vec<Value>,
    /// `None` if it was killed at the time limit.
    pub status: Option<ExitStatus>,
    /// The end of its stdout and stderr.
    pub output: String,
}

impl Answer {
    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.replies.iter().filter(move |reply| reply["kind"] == kind)
    }

    /// The report of a test that was run, if it failed.
    pub fn failure(&self) -> Option<String> {
        if let Some(reply) = self.of_kind("failure").last() {
            return reply["text"].as_str().map(str::to_owned);
        }
        let status = self.status.filter(|status| !status.success())?;
        // After a crash, the report comes from another process, and only as output.
        Some(match self.output.find("Falsifying ") {
            Some(start) => self.output[start..].trim_end().to_owned(),
            None => format!("The test ended with {status}:\n{}", self.output.trim()),
        })
    }
}

/// Sends `request` to each property that `command` runs.
pub fn ask(command: Command, request: &Request, limit: Option<Duration>) -> Result<Answer> {
    ask_and_wait(command, request, &|child| child.wait(limit))
}

/// As [`ask`]. The binary is killed when `wait` returns, with its status or without one.
pub fn ask_and_wait(
    mut command: Command,
    request: &Request,
    wait: &dyn Fn(&Child) -> io::Result<Option<ExitStatus>>,
) -> Result<Answer> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    fs::write(folder.path().join(protocol::REQUEST_FILE), request.to_text())?;
    // A pipe would have to be drained, and a process that the test leaves behind would hold it.
    let log = folder.path().join("output");
    let output = File::create(&log)?;
    command.env(protocol::VARIABLE, folder.path()).stdout(output.try_clone()?).stderr(output);
    let name = command.get_program().display().to_string();
    let child = Child::spawn(&mut command).with_context(|| format!("cannot run {name}"))?;
    let status = wait(&child)?;
    drop(child);

    let text = fs::read(folder.path().join(protocol::REPLY_FILE)).unwrap_or_default();
    let lines = text.split(|&byte| byte == b'\n');
    let replies: Vec<Value> = lines.flat_map(serde_json::from_slice).collect();
    ensure!(
        replies.iter().all(|reply| reply["version"] == protocol::VERSION),
        "{name} was built with a hypo that this cargo-hypo cannot talk to; install the \
         cargo-hypo of the same version as your hypo-test"
    );
    Ok(Answer { replies, status, output: tail(&log)? })
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_KEPT)))?;
    file.take(OUTPUT_KEPT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
