//! `cargo hypo race`: builds the tests with scheduling points, and runs the concurrent ones.

#[cfg(target_os = "linux")]
mod searching;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use crate::suite::Filter;
use crate::workspace::{Selection, Targets};

const EXAMPLES: &str = "\
Examples:
  cargo hypo race                   Search each #[hypo::concurrent] test for ten seconds
  cargo hypo race cache --time 10m  Those with `cache` in their names, for ten minutes in all";

/// Search for races, with the schedule of threads under hypo's control
///
/// A failure is shrunk and stored, so that this command and cargo test replay it. The other tests go
/// on, and the command exits with 1.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    targets: Targets,
    /// How long to search in all, such as 30s, 10m or 2h [default: 10s for each test]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Run the `#[ignore]` tests too
    #[arg(long)]
    include_ignored: bool,
}

#[cfg(target_os = "linux")]
pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    use anyhow::ensure;

    use crate::instrument::{self, Purpose};
    use crate::suite;

    ensure!(cfg!(any(target_arch = "x86_64", target_arch = "aarch64")), unsupported());
    ensure!(args.time != Some(Duration::ZERO), "--time must be longer than zero");
    let selection = Selection { targets: args.targets, ..selection.clone() };
    let workspace = crate::workspace::Workspace::load(&selection)?;
    let binaries = instrument::build(&workspace, Purpose::Race, &[])?;
    let mut tests = suite::properties(&workspace, &binaries, &args.filter)?;
    args.filter.require_match(&tests)?;
    tests.retain(|test| test.is_concurrent);
    ensure!(!tests.is_empty(), "there are no #[hypo::concurrent] tests to run");
    tests.retain(|test| args.include_ignored || !test.ignored);
    ensure!(!tests.is_empty(), "those tests are all ignored; add --include-ignored");

    let rounds = tests.len().div_ceil(suite::processors()) as u32;
    let share = args.time.map_or(Duration::from_secs(10), |time| time / rounds);
    searching::run(&tests, share)
}

#[cfg(not(target_os = "linux"))]
pub fn run(_: &Selection, _: Args) -> Result<ExitCode> {
    Err(unsupported())
}

fn unsupported() -> anyhow::Error {
    use std::env::consts::{ARCH, OS};
    anyhow::anyhow!(
        "hypo can control the schedule on Linux on x86_64 and aarch64, and this is {OS} on {ARCH}; \
         for a long search with free threads, run `cargo test` with HYPO_MAX_TIME=10m"
    )
}
