//! `cargo hypo db`: looks at and changes the stored examples.

mod git;
mod merge;
mod remove;
mod rename;
mod show;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use hypo_core::database::{Database, Row};

use crate::databases::Entry;
use crate::suite::place;
use crate::text::{counted, visible};
use crate::workspace::{Selection, Workspace};

const EXAMPLES: &str = "\
Examples:
  cargo hypo db show                  Every stored example, and whether it still fails
  cargo hypo db rm merge_sorted       Forget one test's examples
  cargo hypo db rm --orphans          List the examples whose tests are gone
  cargo hypo db mv old_name new_name  Follow a renamed test
  cargo hypo db merge shards/*.db     Take in what CI found";

/// Show, remove, move and merge stored examples
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Show(show::Args),
    Rm(remove::Args),
    Mv(rename::Args),
    Merge(merge::Args),
    #[command(hide = true)]
    GitMerge(git::MergeArgs),
    #[command(hide = true)]
    GitDiff(git::DiffArgs),
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    // The drivers do without it: in mid-merge, even Cargo.toml may not parse.
    let workspace = || Workspace::load(selection);
    match args.command {
        Command::Show(args) => show::run(&workspace()?, args),
        Command::Rm(args) => remove::run(&workspace()?, args),
        Command::Mv(args) => rename::run(&workspace()?, args),
        Command::Merge(args) => merge::run(&workspace()?, args),
        Command::GitMerge(args) => git::merge(args),
        Command::GitDiff(args) => git::diff(args),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// A row's test, with its package and target.
fn title(row: &Row) -> String {
    visible(&format!("{} ({})", row.key.path, place(&row.key)))
}

/// Prints each test among `entries`, with its number of examples.
fn print_tests(entries: &[&Entry]) -> io::Result<()> {
    for test in entries.chunk_by(|a, b| a.row.test_hash == b.row.test_hash) {
        writeln!(io::stdout(), "  {}: {}", title(&test[0].row), counted(test.len(), "example"))?;
    }
    Ok(())
}

/// Removes the entries, in one transaction for each file.
fn remove_all(entries: &[&Entry]) -> Result<()> {
    let mut entries = entries.to_vec();
    entries.sort_by_key(|entry| &entry.file);
    for together in entries.chunk_by(|a, b| a.file == b.file) {
        let database = Database::at(&together[0].file);
        database.edit(|edit| together.iter().try_for_each(|entry| edit.remove(&entry.row)))?;
    }
    Ok(())
}
