//! `--coverage`: which lines of the workspace no property has reached.
//!
//! The tests are built again, unoptimised, and each property lists the blocks of code that its
//! known inputs run. `lines` maps those to the source, and `source` adds the functions that are in
//! no binary at all.

mod lines;
mod source;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::mpsc::channel;
use std::time::Duration;

use anyhow::Result;
use hypo_core::cli::fuzz::{Stage, Task};
use lines::Lines;

use super::target::Target;
use super::worker::Worker;
use crate::suite;
use crate::text::{counted, shortened, visible};
use crate::workspace::Workspace;
use crate::{files, progress};

const TICK: Duration = Duration::from_millis(10);

/// Prints the lines that none of `targets` reaches.
pub fn show(workspace: &Workspace, targets: &[Target]) -> Result<()> {
    let blocks = suite::in_parallel("Replaying", targets, |t| t.name().to_owned(), blocks_of)?;
    let mut by_binary = BTreeMap::<_, Vec<_>>::new();
    for (target, blocks) in targets.iter().zip(blocks) {
        by_binary.entry(&target.property.binary.path).or_default().extend(blocks);
    }
    let spinner = progress::spinner("Reading");
    let mut lines = Lines::new();
    for (binary, blocks) in by_binary {
        lines::add(&mut lines, binary, workspace.root(), &blocks)?;
    }
    let sources = source::read(workspace, lines);
    drop(spinner);

    let (mut out, mut reached, mut all) = (io::stdout().lock(), 0, 0);
    for source::File { path, text, lines } in sources {
        let (path, own) = (files::shown(&path), lines.values().filter(|&&is| is).count());
        (reached, all) = (reached + own, all + lines.len());
        if own < lines.len() {
            writeln!(out, "\n{path}: {own} of {} reached", counted(lines.len(), "line"))?;
        }
        let lines: Vec<_> = lines.into_iter().collect();
        for run in lines.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1) {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let to = if last > first { format!("-{last}") } else { String::new() };
            writeln!(
                out,
                "  {path}:{first}{to}  {}",
                visible(&shortened(text[first - 1].trim(), 80))
            )?;
        }
    }
    let (properties, percent) = (counted(targets.len(), "property"), reached * 100 / all.max(1));
    Ok(writeln!(out, "\n{properties} reached {reached} of {} ({percent}%)", counted(all, "line"))?)
}

/// The addresses of the blocks that the property's known inputs run.
fn blocks_of(target: &Target) -> Result<Vec<Range<u64>>> {
    let mut worker = Worker::start(0, target.for_worker(), Task::Cover, None, channel().0)?;
    while worker.status()?.is_none() {
        std::thread::sleep(TICK);
        worker.poll(TICK, target.property.timeout);
    }
    let cause = match worker.state.stage() {
        Stage::Done => None,
        Stage::Failed => Some(worker.state.report()?),
        _ => Some("an input crashed or hung".to_owned()),
    };
    if let Some(cause) = cause {
        eprintln!("hypo: warning: the coverage of {} is not complete: {cause}", target.name());
    }
    let list = std::fs::read_to_string(worker.state.blocks_file()).unwrap_or_default();
    worker.state.remove();
    let ends = list.lines().filter_map(|line| line.split_once(' '));
    Ok(ends.filter_map(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?)).collect())
}
