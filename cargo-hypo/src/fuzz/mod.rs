//! `cargo hypo fuzz` and `cargo hypo corpus`, which build the tests with coverage counters and run
//! the engine's fuzzing workers in them.

pub mod history;

#[cfg(unix)]
mod corpus;
#[cfg(unix)]
mod coverage;
#[cfg(unix)]
mod dictionary;
#[cfg(unix)]
mod display;
#[cfg(unix)]
mod mirror;
#[cfg(unix)]
mod schedule;
#[cfg(unix)]
mod session;
#[cfg(unix)]
mod shared;
#[cfg(unix)]
mod target;
#[cfg(unix)]
mod worker;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use crate::suite::Filter;
use crate::workspace::Selection;

const EXAMPLES: &str = "\
Examples:
  cargo hypo fuzz                            Fuzz every property until Ctrl-C
  cargo hypo fuzz parse --time 10m --jobs 4  Those with `parse` in their names
  cargo hypo fuzz --instrument serde_json    Follow the coverage of a dependency too
  cargo hypo fuzz --coverage                 Show the lines that no property has reached
  cargo hypo fuzz --shared redis://cache     Work together with other machines";

/// Search for failures with code coverage as a guide
///
/// A failure is shrunk and stored, so that cargo test replays it. The other properties go on, and
/// the command exits with 1. The corpus stays in .hypo/fuzz for the next run, and a small set of
/// passing inputs is kept in the database, for cargo test to run.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[cfg_attr(not(unix), allow(dead_code))]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// How long to fuzz in all, such as 30s, 10m or 2h [default: until Ctrl-C]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// How many processes fuzz at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// A dependency whose coverage counts too; may be repeated
    #[arg(long, value_name = "CRATE", value_delimiter = ',')]
    instrument: Vec<String>,
    /// A libFuzzer dictionary whose words are tried too; may be repeated
    #[arg(long, value_name = "FILE")]
    dict: Vec<PathBuf>,
    /// A Redis or Valkey server through which to exchange corpus and failures; rediss:// uses TLS
    #[arg(long, value_name = "redis://HOST")]
    shared: Option<String>,
    /// Show the lines that no property has reached; with --time, after fuzzing for that long
    #[arg(long)]
    coverage: bool,
    /// Fuzz the `#[ignore]` properties too
    #[arg(long)]
    include_ignored: bool,
}

const CORPUS_EXAMPLES: &str = "\
Examples:
  cargo hypo corpus import parses fuzz/corpus/parse   Start from cargo-fuzz's inputs
  cargo hypo corpus export parses inputs              Write a file for each input
  cargo hypo corpus prune --instrument serde_json     Remove the inputs that add nothing";

/// Import, export or prune the fuzzer's inputs
#[derive(clap::Args)]
#[command(after_help = CORPUS_EXAMPLES)]
#[cfg_attr(not(unix), allow(dead_code))]
pub struct CorpusArgs {
    #[command(subcommand)]
    command: CorpusCommand,
}

#[derive(clap::Subcommand)]
#[cfg_attr(not(unix), allow(dead_code))]
enum CorpusCommand {
    /// Add each file of a folder to the corpus of a property of bytes or text
    Import {
        /// The property's name, or a part of it
        test: String,
        /// A folder with a file for each input
        folder: PathBuf,
    },
    /// Write each input of a property of bytes or text to a file
    Export {
        /// The property's name, or a part of it
        test: String,
        /// The folder to write to, which is made if need be
        folder: PathBuf,
    },
    /// Remove the inputs that add nothing in today's build, from the corpus and the database
    Prune {
        #[command(flatten)]
        filter: Filter,
        /// A dependency whose coverage counts too, as when you fuzz; may be repeated
        #[arg(long, value_name = "CRATE", value_delimiter = ',')]
        instrument: Vec<String>,
        /// A server whose corpus is pruned too
        #[arg(long, value_name = "redis://HOST")]
        shared: Option<String>,
    },
}

const IS_SUPPORTED: bool = cfg!(all(
    any(target_os = "linux", target_os = "macos"),
    any(target_arch = "x86_64", target_arch = "aarch64")
));

#[cfg_attr(not(unix), allow(unused_variables))]
pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    match IS_SUPPORTED {
        #[cfg(unix)]
        true => session::run(selection, args),
        _ => Err(unsupported()),
    }
}

#[cfg_attr(not(unix), allow(unused_variables))]
pub fn run_corpus(selection: &Selection, args: CorpusArgs) -> Result<ExitCode> {
    match IS_SUPPORTED {
        #[cfg(unix)]
        true => corpus::run(selection, args.command).map(|()| ExitCode::SUCCESS),
        _ => Err(unsupported()),
    }
}

fn unsupported() -> anyhow::Error {
    use std::env::consts::{ARCH, OS};
    anyhow::anyhow!(
        "fuzzing is supported on Linux and macOS, on x86_64 and aarch64, and this is {OS} on \
         {ARCH}; for a long search without coverage, run `cargo test` with HYPO_MAX_TIME=10m"
    )
}
