//! `cargo hypo corpus`: has workers prune, import or export a corpus.

use std::path::Path;
use std::sync::mpsc::channel;

use anyhow::{Result, anyhow, bail, ensure};
use hypo_core::cli::fuzz::Task;

use super::args::CorpusCommand;
use super::session::targets;
use super::shared::{self, Exchange};
use super::target::Target;
use super::worker::{End, Orders, Worker};
use crate::instrument::Purpose;
use crate::suite::{self, Filter};
use crate::text::{counted, visible};
use crate::workspace::{Selection, Workspace};

pub fn run(selection: &Selection, command: CorpusCommand) -> Result<()> {
    let workspace = Workspace::load(selection)?;
    match command {
        CorpusCommand::Import { test, folder } => {
            ensure!(folder.is_dir(), "{} is not a folder", folder.display());
            println!("Imported {}", transfer(&workspace, test, &folder, Task::Import)?);
        }
        CorpusCommand::Export { test, folder } => {
            let summary = transfer(&workspace, test, &folder, Task::Export)?;
            println!("Wrote {summary} to {}", folder.display());
        }
        CorpusCommand::Prune { filter, instrument, max_memory, shared } => {
            let server = shared.as_deref().map(shared::server).transpose()?;
            let targets = targets(&workspace, Purpose::Fuzz, &instrument, &filter)?;
            let (warnings, received) = channel();
            let exchange = server.map(|server| Exchange::start(server, &targets, warnings));
            let exchange = exchange.transpose()?;
            let prune = |target: &Target| prune(target, max_memory);
            let lines = suite::in_parallel("Pruning", &targets, |t| t.name().to_owned(), prune)?;
            lines.iter().for_each(|line| println!("{}", visible(line)));
            exchange.map_or(Ok(()), Exchange::finish)?;
            received.try_iter().for_each(|warning| eprintln!("hypo: warning: {warning}"));
        }
    }
    Ok(())
}

/// Imports or exports the inputs of the one property that `test` names, and gives the summary.
fn transfer(workspace: &Workspace, test: String, folder: &Path, task: Task) -> Result<String> {
    let filter = Filter { test: Some(test.clone()), exact: false };
    let mut targets = targets(workspace, Purpose::Fuzz, &[], &filter)?;
    if targets.iter().any(|target| target.name() == test) {
        targets.retain(|target| target.name() == test);
    }
    if let [first, second, ..] = &targets[..] {
        let [first, second] = [first, second].map(|target| {
            format!("`{}` ({})", target.name(), suite::target_label(&target.property.key))
        });
        bail!("`{test}` could be {first} or {second}; give the whole name");
    }
    let argument = std::path::absolute(folder)?.into_os_string().into_encoded_bytes();
    let (worker, status) =
        Worker::run(targets[0].assignment(), task, &Orders { argument, ..Orders::new() })?;
    worker.end(status)?.summary().map_err(|cause| anyhow!(visible(&cause)))
}

/// Prunes one property's corpus and kept inputs, and gives the line to print.
fn prune(target: &Target, max_memory: Option<u64>) -> Result<String> {
    let size = || anyhow::Ok(target.folder.corpus()?.examples().len());
    let (name, before, mut kept) = (target.name(), size()?, String::new());
    // The generated inputs are pruned among themselves first, so that no private one replaces them.
    for uses_private in [false, true] {
        let orders = Orders { uses_private, max_memory, ..Orders::new() };
        let (worker, status) = Worker::run(target.assignment(), Task::Prune, &orders)?;
        match worker.end(status)? {
            End::Skipped(reason) => return Ok(format!("{name}: skipped, since {reason}")),
            end => {
                kept += &end.summary().map_err(|cause| anyhow!("cannot prune {name}: {cause}"))?
            }
        }
    }
    let kept = if kept.is_empty() { kept } else { format!(", and the database keeps {kept}") };
    Ok(format!("{name}: {} of {} left{kept}", size()?, counted(before, "input")))
}
