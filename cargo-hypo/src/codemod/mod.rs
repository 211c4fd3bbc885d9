//! `cargo hypo codemod`.

use std::process::ExitCode;

use crate::workspace::{Selection, Workspace};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(selection: &Selection, _args: Args) -> anyhow::Result<ExitCode> {
    Workspace::load(selection)?;
    anyhow::bail!("`codemod` is not built yet")
}
