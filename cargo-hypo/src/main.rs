//! `cargo hypo`. Each command is a module with an `Args` and a `run`.

mod cli;
mod codemod;
mod databases;
mod db;
mod files;
mod fuzz;
mod init;
#[cfg(unix)]
mod instrument;
mod list;
mod manifest;
mod pin;
mod progress;
mod race;
mod report;
mod source;
mod suite;
mod text;
mod tree;
mod trial;
mod workspace;
mod write;

use std::io::ErrorKind;
use std::process::ExitCode;

use cli::Command;

fn main() -> ExitCode {
    #[cfg(unix)]
    instrument::wrap_rustc_if_asked();
    match run(cli::parse()) {
        Ok(code) => code,
        // The reader has all it wants, as in `cargo hypo write mycrate | head`.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: cli::Cli) -> anyhow::Result<ExitCode> {
    let selection = &cli.selection;
    match cli.command {
        Command::List(args) => list::run(selection, args),
        Command::Init(args) => init::run(selection, args),
        Command::Db(args) => db::run(selection, args),
        Command::Pin(args) => pin::run(selection, args),
        Command::Report(args) => report::run(selection, args),
        Command::Fuzz(args) => fuzz::run(selection, args),
        Command::Corpus(args) => fuzz::run_corpus(selection, args),
        Command::Race(args) => race::run(selection, args),
        Command::Write(args) => write::run(selection, args),
        Command::Codemod(args) => codemod::run(selection, args),
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe)
}
