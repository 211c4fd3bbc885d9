//! Runs one stored example, in a process of its own, since it may crash or hang.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use hypo_core::cli::buffer::Buffer;
use hypo_core::cli::database::Row;
use hypo_core::cli::protocol::Request;

use super::ask::ask;
use super::property::Property;

/// The wait for an example that is known to have crashed or hung.
const SHORT_WAIT: Duration = Duration::from_secs(10);
/// Added to a test's own `timeout`, for starting the process.
const START_UP: Duration = Duration::from_secs(3);

/// The result of running a stored example against the current code.
pub struct Replay {
    /// `n = 4242` for each argument, then the body's draws or a machine's statements.
    pub values: Vec<String>,
    /// Why it no longer gives the values that it was stored for, if it does not.
    pub drift: Option<String>,
    /// The attribute that pins it: by its values if they can be written.
    pub pin: String,
    /// The attribute that pins it by its buffer.
    pub buffer_pin: String,
    /// Its values on one line, for a comment beside `buffer_pin`.
    pub comment: String,
    /// The text of its buffer in the newest format, if it ran to its end.
    pub upgraded: Option<String>,
    /// For a flaky failure: the `attempts` that a pin needs, if the test has fewer.
    pub attempts: Option<u64>,
    /// Whether an attribute of the test has this input already.
    pub is_pinned: bool,
    pub status: Status,
}

pub enum Status {
    Passes,
    /// It panics, crashes or hangs, with this message.
    Fails(String),
    /// It is no valid input, for this reason.
    Unusable(String),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passes => "passes",
            Self::Fails(_) => "still fails",
            Self::Unusable(_) => "unusable",
        })
    }
}

impl Replay {
    fn new(status: Status) -> Self {
        let [pin, buffer_pin, comment] = Default::default();
        let (values, drift, upgraded, attempts, is_pinned) = Default::default();
        Self { values, drift, pin, buffer_pin, comment, upgraded, attempts, is_pinned, status }
    }
}

impl Property {
    /// The text of each of its `#[example_buffer]` pins.
    pub fn buffer_pins(&self) -> Result<Vec<String>> {
        let answer = ask(self.command(), &Request::Describe, None)?;
        let texts = answer.of_kind("property").filter_map(|reply| reply["buffers"].as_array());
        Ok(texts.flatten().filter_map(|text| Some(text.as_str()?.to_owned())).collect())
    }

    /// Runs one example that is in no database.
    pub fn replay(&self, buffer: Buffer) -> Result<Replay> {
        replay_buffer(self, buffer, None)
    }
}

pub fn replay(property: &Property, row: &Row) -> Result<Replay> {
    let mut replay = match row.decode() {
        Ok(stored) => replay_buffer(property, stored.buffer, row.fatal.then_some(SHORT_WAIT))?,
        Err(error) => Replay::new(Status::Unusable(error.to_string())),
    };
    // A crash loses the body's draws. The text stored with the example still has them.
    if replay.comment.is_empty() && !row.shown.is_empty() {
        replay.values = row.shown.lines().map(str::to_owned).collect();
    }
    Ok(replay)
}

/// Runs `buffer` for at most `wait`, or the test's own timeout if that is shorter.
fn replay_buffer(property: &Property, buffer: Buffer, wait: Option<Duration>) -> Result<Replay> {
    let mut replay = Replay::new(Status::Passes);
    replay.buffer_pin = format!("#[example_buffer(\"{}\")]", buffer.to_text());
    replay.pin.clone_from(&replay.buffer_pin);

    let limits = [property.timeout.map(|timeout| timeout + START_UP), wait];
    let limit = limits.into_iter().flatten().min();
    let answer = ask(property.command(), &Request::Replay(buffer), limit)?;
    if let Some(input) = answer.of_kind("input").last() {
        let text = |field: &str| input[field].as_str().unwrap_or_default().to_owned();
        replay.values = text("values").lines().map(str::to_owned).collect();
        (replay.pin, replay.buffer_pin) = (text("pin"), text("buffer_pin"));
        if input["is_whole"] == true {
            replay.comment = text("comment");
            replay.upgraded = input["buffer"].as_str().map(str::to_owned);
        }
        replay.drift = Some(text("drift")).filter(|drift| !drift.is_empty());
        replay.attempts = input["attempts"].as_u64();
    }
    replay.is_pinned = answer.of_kind("pinned").next().is_some();
    replay.status = match (answer.of_kind("verdict").next(), answer.status) {
        (Some(verdict), _) => {
            let text = verdict["text"].as_str().unwrap_or_default().to_owned();
            match verdict["verdict"].as_str() {
                Some("passed") => Status::Passes,
                Some("failed") => Status::Fails(text),
                _ => Status::Unusable(text),
            }
        }
        (None, Some(status)) => Status::Fails(format!("crashed: the process ended with {status}")),
        (None, None) => {
            let seconds = limit.unwrap_or_default().as_secs();
            Status::Fails(format!("hangs: it was still running after {seconds} s"))
        }
    };
    Ok(replay)
}
