//! How `cargo hypo` talks to a test binary. It is private: only the two sides' [`VERSION`] ties them.
//!
//! The tool finds properties by their [`MARKER`]s, writes a [`Request`] into a new folder, names the
//! folder in [`VARIABLE`], and runs those tests alone. Each appends JSON lines to [`REPLY_FILE`] as
//! it goes, so what it said before a crash is not lost. Every line has `version`, `test` and `kind`:
//!
//! | request | kind | other fields |
//! |---|---|---|
//! | any | `failure` | `text`: the test's report or error |
//! | describe | `property` | `package`, `target`, `name`, `file`, `line`, `arguments`, `draws`, `pinned`, `buffers`, `concurrent`, `durable`, `database`, `timeout` |
//! | replay | `input` | `values`, `is_whole`, `drift`, `buffer` (upgraded), `comment`, `pin`, `buffer_pin`, `attempts`; a later one overrides |
//! | replay | `pinned` | none: an attribute has this input already |
//! | replay | `verdict` | `verdict` (`passed`, `failed` or `unusable`), `text` |

mod replay;
mod reply;

use std::path::{Path, PathBuf};

use reply::Replies;

use crate::choice::buffer::Buffer;
use crate::config::settings::Config;
use crate::config::{PinInput, Property, Shape};
use crate::draw::context;
use crate::draw::data::Data;
use crate::os;
pub use crate::process::role::TOOL_VARIABLE as VARIABLE;

/// Changes with any change to the requests or the replies.
pub const VERSION: u32 = 2;
/// In a test binary, this comes before each property's module path and name, and a zero byte after.
pub const MARKER: &str = "\0hypo-property-1\0";
/// Holds [`Request::to_text`].
pub const REQUEST_FILE: &str = "request";
/// Receives the replies.
pub const REPLY_FILE: &str = "replies";

/// What the tool wants of a property.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Say what it is, and run nothing.
    Describe,
    /// Run this one example, and store nothing.
    Replay(Buffer),
    /// Run as usual, and pass on the report of a failure.
    Run,
}

impl Request {
    /// The version, a word, and any buffer.
    pub fn to_text(&self) -> String {
        match self {
            Self::Describe => format!("{VERSION} describe"),
            Self::Replay(buffer) => format!("{VERSION} replay {}", buffer.to_text()),
            Self::Run => format!("{VERSION} run"),
        }
    }

    fn from_text(text: &str) -> Option<Self> {
        match text.strip_prefix(&format!("{VERSION} "))? {
            "describe" => Some(Self::Describe),
            "run" => Some(Self::Run),
            other => Buffer::from_text(other.strip_prefix("replay ")?).ok().map(Self::Replay),
        }
    }
}

/// Answers the request in `folder`, and tells whether that takes the place of the test.
pub(crate) fn serve(
    folder: &Path,
    property: &Property,
    config: &Config,
    example: &mut dyn FnMut(&mut Data),
) -> bool {
    os::end_with_parent();
    let replies = Replies::new(folder, property);
    let text = std::fs::read_to_string(folder.join(REQUEST_FILE)).unwrap_or_default();
    match Request::from_text(&text) {
        Some(Request::Run) => return false,
        Some(Request::Describe) => describe(property, config, &replies),
        Some(Request::Replay(buffer)) => replay::run(property, config, example, &buffer, &replies),
        None => replies.send("failure", |reply| {
            reply.string("text", "cargo-hypo and this hypo-test are of different versions");
        }),
    }
    true
}

/// Passes the report of a failed test on to the tool, if it is listening.
pub(crate) fn tell_failure(property: &Property, report: &str) {
    if let Some(folder) = folder() {
        Replies::new(&folder, property).send("failure", |reply| _ = reply.string("text", report));
    }
}

/// A property inside another's example is not the one that is being asked.
fn folder() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).filter(|_| !context::in_example()).map(PathBuf::from)
}

fn describe(property: &Property, config: &Config, replies: &Replies) {
    let (identity, key) = (&property.identity, property.identity.key());
    let items = property.pins.iter().map(|pin| match pin.input {
        PinInput::Values { count } => count,
        PinInput::Buffer(_) => 1,
    });
    replies.send("property", |reply| {
        reply.string("package", &key.package).string("target", &key.target);
        reply.string("name", identity.function()).string("file", identity.file);
        reply.number("line", identity.line.into()).number("pinned", items.sum::<usize>() as f64);
        let mut buffers = reply.array("buffers");
        for pin in &property.pins {
            if let PinInput::Buffer(text) = pin.input {
                buffers.string(text);
            }
        }
        drop(buffers);
        let mut arguments = reply.array("arguments");
        property.arguments.iter().for_each(|name| _ = arguments.string(name));
        drop(arguments);
        reply.bool("draws", property.shape != Shape::Plain);
        reply.bool("concurrent", property.shape == Shape::Concurrent);
        reply.bool("durable", property.shape == Shape::Durable);
        if let Some(file) = &config.database {
            reply.string("database", &file.to_string_lossy());
        }
        if let Some(timeout) = config.timeout {
            reply.number("timeout", timeout.as_secs_f64());
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_requests_of_this_version_are_understood() {
        for request in [Request::Describe, Request::Run, Request::Replay(Buffer::default())] {
            assert_eq!(Request::from_text(&request.to_text()), Some(request));
        }
        assert_eq!(Request::from_text(&format!("{} run", VERSION + 1)), None);
    }
}
