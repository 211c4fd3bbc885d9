//! `cargo hypo fuzz` and `cargo hypo corpus`, which build the tests with coverage counters and run
//! the engine's fuzzing workers in them.

mod args;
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

use std::process::ExitCode;

use anyhow::Result;
pub use args::{Args, CorpusArgs};

use crate::workspace::Selection;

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
