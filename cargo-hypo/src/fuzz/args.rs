//! The options of `cargo hypo fuzz` and `cargo hypo corpus`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use crate::suite::Filter;
use crate::workspace::Targets;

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
    pub(super) filter: Filter,
    #[command(flatten)]
    pub(super) targets: Targets,
    /// How long to fuzz in all, such as 30s, 10m or 2h [default: until Ctrl-C]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub(super) time: Option<Duration>,
    /// How many processes fuzz at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub(super) jobs: Option<NonZero<usize>>,
    /// How much one worker may allocate; an input that needs more is a failure [default: 2GB]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    pub(super) max_memory: Option<u64>,
    /// A dependency whose coverage counts too; may be repeated
    #[arg(long, value_name = "CRATE", value_delimiter = ',')]
    pub(super) instrument: Vec<String>,
    /// A libFuzzer dictionary whose words are tried too; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(super) dict: Vec<PathBuf>,
    /// A Redis or Valkey server through which to exchange corpus and failures; rediss:// uses TLS
    #[arg(long, value_name = "redis://HOST")]
    pub(super) shared: Option<String>,
    /// Show the lines that no property has reached; with --time, after fuzzing for that long
    #[arg(long)]
    pub(super) coverage: bool,
    /// Fuzz the `#[ignore]` properties too
    #[arg(long)]
    pub(super) include_ignored: bool,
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
    pub(super) command: CorpusCommand,
}

#[derive(clap::Subcommand)]
#[cfg_attr(not(unix), allow(dead_code))]
pub(super) enum CorpusCommand {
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
        /// How much one worker may allocate, as when you fuzz [default: 2GB]
        #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
        max_memory: Option<u64>,
        /// A server whose corpus is pruned too
        #[arg(long, value_name = "redis://HOST")]
        shared: Option<String>,
    },
}

/// The fuzzer's own tables and a small corpus take a part of this many bytes.
const LEAST_MEMORY: u64 = 32_000_000;

fn parse_memory(text: &str) -> Result<u64, String> {
    let bytes = text.parse::<bytesize::ByteSize>().map(|size| size.as_u64()).ok();
    let hint =
        || format!("give a size of at least {}MB, such as 500MB or 4GB", LEAST_MEMORY / 1_000_000);
    bytes.filter(|&bytes| bytes >= LEAST_MEMORY).ok_or_else(hint)
}
