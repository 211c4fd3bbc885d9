//! `cargo hypo write`.

use std::process::ExitCode;

use crate::workspace::{Selection, Workspace};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(selection: &Selection, _args: Args) -> anyhow::Result<ExitCode> {
    Workspace::load(selection)?;
    anyhow::bail!("`write` is not built yet")
}
