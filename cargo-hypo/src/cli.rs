//! The command line. A command's options and examples are in its own module.

use clap::{Parser, Subcommand};

use crate::workspace::Selection;

const EXAMPLES: &str = "\
Examples:
  cargo hypo list                    List the properties
  cargo hypo db show                 Show the stored failures as values
  cargo hypo pin                     Write them into the source
  cargo hypo init --commit           Share them through git
  cargo hypo report -o report.html   See what was tested
  cargo hypo fuzz --time 10m         Search with coverage as a guide
  cargo hypo race                    Search the schedules of threads
  cargo hypo write mycrate::encode   Print tests for a function
  cargo hypo codemod                 Move from proptest or quickcheck
  cargo hypo help write              Read more about one command";

/// Tools for hypo's property tests
#[derive(Parser)]
#[command(name = "cargo-hypo", bin_name = "cargo hypo", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Subcommand)]
pub enum Command {
    List(crate::list::Args),
    Init(crate::init::Args),
    Db(crate::db::Args),
    Pin(crate::pin::Args),
    Report(crate::report::Args),
    Fuzz(crate::fuzz::Args),
    Corpus(crate::fuzz::CorpusArgs),
    Race(crate::race::Args),
    Write(crate::write::Args),
    Codemod(crate::codemod::Args),
}

/// Reads the arguments, or exits with a message.
pub fn parse() -> Cli {
    let mut args: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's name on; a direct call does not.
    if args.get(1).is_some_and(|first| first == "hypo") {
        args.remove(1);
    }
    Cli::parse_from(args)
}
