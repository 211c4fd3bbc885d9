//! `cargo hypo fuzz`: builds the tests with coverage counters, and runs `hypo_core::cli::fuzz` workers.

pub mod history;

#[cfg(unix)]
mod coverage;
#[cfg(unix)]
mod display;
#[cfg(unix)]
mod mirror;
#[cfg(unix)]
mod schedule;
#[cfg(unix)]
mod shared;
#[cfg(unix)]
mod target;
#[cfg(unix)]
mod worker;

use std::num::NonZero;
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
/// the command exits with 1. The corpus is kept in .hypo/fuzz for the next run.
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
    /// A Redis or Valkey server through which to exchange corpus and failures
    #[arg(long, value_name = "redis://HOST")]
    shared: Option<String>,
    /// Show the lines that no property has reached; with --time, after fuzzing for that long
    #[arg(long)]
    coverage: bool,
    /// Fuzz the `#[ignore]` properties too
    #[arg(long)]
    include_ignored: bool,
}

#[cfg(unix)]
pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    use anyhow::ensure;

    use crate::instrument::{self, Purpose};

    ensure!(cfg!(any(target_os = "linux", target_os = "macos")), unsupported());
    ensure!(cfg!(any(target_arch = "x86_64", target_arch = "aarch64")), unsupported());
    ensure!(cfg!(target_os = "linux") || !args.coverage, "--coverage is supported only on Linux");
    let fuzzes = !args.coverage || args.time.is_some();
    ensure!(fuzzes || args.shared.is_none(), "with --coverage, --shared needs --time");
    let server = args.shared.as_deref().map(shared::server).transpose()?;
    let workspace = crate::workspace::Workspace::load(selection)?;
    let targets = |purpose, extra: &[String]| -> Result<Vec<_>> {
        let binaries = instrument::build(&workspace, purpose, extra)?;
        let mut properties = crate::suite::properties(&workspace, &binaries, &args.filter)?;
        args.filter.require_match(&properties)?;
        ensure!(!properties.is_empty(), "there are no properties to fuzz");
        properties.retain(|property| args.include_ignored || !property.ignored);
        ensure!(!properties.is_empty(), "those properties are all ignored; add --include-ignored");
        properties.into_iter().map(target::Target::new).collect()
    };

    let mut code = ExitCode::SUCCESS;
    if fuzzes {
        let jobs = args.jobs.map_or_else(crate::suite::processors, usize::from);
        code = schedule::run(targets(Purpose::Fuzz, &args.instrument)?, jobs, args.time, server)?;
    }
    if args.coverage {
        coverage::show(&workspace, &targets(Purpose::Cover, &[])?)?;
    }
    Ok(code)
}

#[cfg(not(unix))]
pub fn run(_: &Selection, _: Args) -> Result<ExitCode> {
    Err(unsupported())
}

fn unsupported() -> anyhow::Error {
    use std::env::consts::{ARCH, OS};
    anyhow::anyhow!(
        "fuzzing is supported on Linux and macOS, on x86_64 and aarch64, and this is {OS} on \
         {ARCH}; for a long search without coverage, run `cargo test` with HYPO_MAX_TIME=10m"
    )
}
