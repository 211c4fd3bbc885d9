//! `cargo hypo report`: runs the properties and shows what they tested on one page.

mod html;
mod page;
mod plots;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use hypo_core::cli::protocol::Request;

use crate::files;
use crate::suite::{self, Filter, Property};
use crate::text::counted;
use crate::workspace::{Selection, Workspace};
use page::Run;
use summary::Summary;

const EXAMPLES: &str = "\
Examples:
  cargo hypo report --output report.html
  HYPO_MAX_EXAMPLES=2000 cargo hypo report parse --output parse.html";

/// Run the properties, and write an HTML page of what they tested
///
/// The page is one file with no scripts. It is written even if a property fails, and the command
/// then exits with 1. As in cargo test, failures are stored and ignored properties are skipped.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// The page to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Run the `#[ignore]` properties too
    #[arg(long)]
    include_ignored: bool,
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    ensure!(!args.output.is_dir(), "{} is a folder; name a file", args.output.display());
    let workspace = Workspace::load(selection)?;
    let mut properties = suite::matching(&workspace, &args.filter)?;
    ensure!(!properties.is_empty(), "there are no properties to report on");
    properties.retain(|property| args.include_ignored || !property.ignored);
    ensure!(!properties.is_empty(), "those properties are all ignored; add --include-ignored");
    if let Some(folder) = args.output.parent() {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
    }

    let listed: Vec<&Property> = properties.iter().collect();
    let runs = suite::in_parallel("Running", &listed, |p| p.key.path.clone(), |p| observe(p))?;
    let names: Vec<&str> = workspace.packages.iter().map(|package| package.name.as_str()).collect();
    files::write(&args.output, page::render(&names.join(", "), &runs))?;

    let failed: Vec<_> = runs.iter().filter(|run| run.failure.is_some()).collect();
    let (file, all) = (args.output.display(), counted(runs.len(), "property"));
    writeln!(io::stdout(), "Wrote {file}: {all}, {} failed", failed.len())?;
    for run in &failed {
        eprintln!("error: {} failed; the page has its report", run.property.key.path);
    }
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs the property in a process of its own, so that a crash does not lose the others' results.
fn observe(property: &Property) -> Result<Run<'_>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let mut command = property.command();
    command.env("HYPO_OBSERVE", folder.path()).env("RUST_BACKTRACE", "0");
    let answer = suite::ask(command, &Request::Run, None)?;
    Ok(Run {
        property,
        failure: answer.failure(),
        summary: Summary::read(folder.path(), &property.key.path)?,
        coverage: crate::fuzz::history::read(property),
    })
}
