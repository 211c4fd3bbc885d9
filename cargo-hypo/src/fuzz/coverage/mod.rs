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

use anyhow::Result;
use hypo_core::cli::fuzz::{Field, Task};
use lines::Lines;

use super::display;
use super::target::Target;
use super::worker::{End, Orders, Worker};
use crate::suite;
use crate::text::{counted, shortened, visible};
use crate::workspace::Workspace;
use crate::{files, instrument, progress};

/// A property's replay goes on past this many inputs that end the process.
const MOST_DEATHS: usize = 8;

/// What a property's known inputs did.
#[derive(Default)]
struct Replayed {
    /// The addresses of the blocks that they ran.
    blocks: Vec<Range<u64>>,
    /// The report of an input that crashed or hung, as one may where the fuzzer's optimised build did not.
    failure: Option<String>,
}

/// Prints the lines that none of `targets` reaches, and tells whether no input crashed or hung. The
/// lines of the dependencies named in `extra` count too.
pub fn show(
    workspace: &Workspace,
    extra: &[String],
    targets: &[Target],
    orders: &Orders,
) -> Result<bool> {
    let replay = |target: &Target| replay(target, orders);
    let all = suite::in_parallel("Replaying", targets, |t| t.name().to_owned(), replay)?;
    let (mut by_binary, mut has_passed) = (BTreeMap::<_, Vec<_>>::new(), true);
    for (target, Replayed { blocks, failure }) in targets.iter().zip(all) {
        by_binary.entry(&target.property.binary.path).or_default().extend(blocks);
        has_passed &= failure.inspect(|report| display::print_failure(target, report)).is_none();
    }
    let spinner = progress::spinner("Reading");
    let mut lines = Lines::new();
    for (binary, blocks) in by_binary {
        lines::add(&mut lines, binary, workspace.root(), &blocks)?;
    }
    let sources = source::read(workspace, &instrument::dependencies(workspace, extra)?, lines);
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
    writeln!(out, "\n{properties} reached {reached} of {} ({percent}%)", counted(all, "line"))?;
    Ok(has_passed)
}

fn replay(target: &Target, orders: &Orders) -> Result<Replayed> {
    let (mut replayed, mut target) = (Replayed::default(), target.clone());
    let mut cause = "inputs keep crashing or hanging".to_owned();
    for _ in 0..=MOST_DEATHS {
        let (worker, status) = Worker::run(target.assignment(), Task::Cover, orders)?;
        let list = std::fs::read_to_string(worker.state.blocks_file()).unwrap_or_default();
        let ends = list.lines().filter_map(|line| line.split_once(' '));
        let blocks = ends.filter_map(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        replayed.blocks.extend(blocks);
        target.runs += worker.state.get(Field::Runs);
        if replayed.failure.is_some() && worker.is_in_example() {
            worker.state.remove();
            continue;
        }
        let task = match worker.end(status)? {
            End::Done(_) => return Ok(replayed),
            End::Failed(report) | End::Skipped(report) => {
                cause = report;
                break;
            }
            End::Hung => Task::CheckHang,
            End::Died(_) => Task::Check,
        };
        let (worker, status) = Worker::run(target.assignment(), task, orders)?;
        if let End::Failed(report) = worker.end(status)? {
            replayed.failure = Some(report);
        }
        // Each further hang would take the whole timeout.
        if task == Task::CheckHang {
            break;
        }
    }
    eprintln!("hypo: warning: the coverage of {} is not complete: {cause}", target.name());
    Ok(replayed)
}
