//! `cargo hypo db`: looks at and changes the stored examples.

mod git;
mod merge;
pub mod orphans;
mod remove;
mod rename;
mod rows;
mod show;

use std::process::ExitCode;

use anyhow::Result;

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
    // git's drivers must not load the workspace: during a merge, Cargo.toml may not parse.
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
