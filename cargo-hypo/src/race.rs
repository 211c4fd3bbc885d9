//! `cargo hypo race`: builds the tests with scheduling points, and runs the concurrent ones.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use crate::suite::Filter;
use crate::workspace::Selection;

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
    /// How long to search in all, such as 30s, 10m or 2h [default: 10s for each test]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Run the `#[ignore]` tests too
    #[arg(long)]
    include_ignored: bool,
}

#[cfg(target_os = "linux")]
pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    use std::io::{self, Write};

    use anyhow::ensure;
    use hypo_core::cli::protocol::Request;

    use crate::instrument::{self, Purpose};
    use crate::suite::{self, Property};
    use crate::text::{counted, visible};

    ensure!(cfg!(any(target_arch = "x86_64", target_arch = "aarch64")), unsupported());
    ensure!(args.time != Some(Duration::ZERO), "--time must be longer than zero");
    let workspace = crate::workspace::Workspace::load(selection)?;
    let binaries = instrument::build(&workspace, Purpose::Race, &[])?;
    let mut tests = suite::properties(&workspace, &binaries, &args.filter)?;
    args.filter.require_match(&tests)?;
    tests.retain(|test| test.is_concurrent);
    ensure!(!tests.is_empty(), "there are no #[hypo::concurrent] tests to run");
    tests.retain(|test| args.include_ignored || !test.ignored);
    ensure!(!tests.is_empty(), "those tests are all ignored; add --include-ignored");

    let rounds = tests.len().div_ceil(suite::processors()) as u32;
    let share = args.time.map_or(Duration::from_secs(10), |time| time / rounds);
    let search = |test: &Property| {
        let mut command = test.command();
        command.env("HYPO_MAX_TIME", format!("{}ms", share.as_millis().max(1)));
        command.envs(std::env::var_os("HYPO_REPLAY").map(|text| ("HYPO_REPLAY", text)));
        let answer = suite::ask(command, &Request::Run, None)?;
        let warnings = answer.output.lines().filter(|line| line.starts_with("hypo: warning: "));
        warnings.for_each(|line| eprintln!("{}", visible(line)));
        Ok(answer.failure())
    };
    let failures = suite::in_parallel("Racing", &tests, |test| test.key.path.clone(), search)?;
    let mut out = io::stdout();
    for (test, failure) in tests.iter().zip(&failures) {
        let (name, place) = (&test.key.path, suite::target_label(&test.key));
        match failure {
            Some(report) => {
                writeln!(out, "\n---- {name} ({place}) FAILED ----\n{}\n", visible(report))?
            }
            None => writeln!(out, "{name} ({place}): no race found")?,
        }
    }
    let failed = failures.iter().flatten().count();
    writeln!(out, "{}, {failed} failed", counted(tests.len(), "concurrent test"))?;
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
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
