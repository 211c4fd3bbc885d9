//! `cargo hypo db show`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use hypo_core::cli::database::Row;

use super::rows::{kept_line, title};
use super::{git, orphans};
use crate::databases::{self, Entry};
use crate::suite::{self, Filter, Replay, Status};
use crate::text::{counted, shortened, visible};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  cargo hypo db show         Every stored example
  cargo hypo db show parse   Those of the tests with `parse` in their names";

/// Show stored examples as values, with their dates and whether they still fail
///
/// Each example is run, in a process of its own. Nothing is changed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
}

pub fn run(workspace: &Workspace, Args { filter }: Args) -> Result<()> {
    let mut properties = suite::matching(workspace, &Filter::default())?;
    let mut entries = databases::entries(workspace, &properties)?;
    let mut kept = databases::kept(workspace, &properties)?;
    let orphans = orphans::find(workspace, &properties, (&entries, &kept), &filter);
    properties.retain(|property| filter.admits(&property.key.path));
    let owner = |entry: &Entry| properties.iter().find(|property| entry.is_of(property));
    entries.retain(|entry| owner(entry).is_some() || filter.admits(&entry.row.key.path));
    kept.retain(|entry| filter.admits(&entry.kept.key.path));
    if let (Some(test), [], [], []) = (&filter.test, &properties[..], &entries[..], &kept[..]) {
        bail!("no property or stored example matches `{test}`; `cargo hypo list` shows them all");
    }
    let replay =
        |entry: &Entry| owner(entry).map(|owner| suite::replay(owner, &entry.row)).transpose();
    let replays = suite::in_parallel("Replaying", &entries, |entry| title(&entry.row), replay)?;

    let mut out = io::stdout().lock();
    let shown: Vec<_> = entries.iter().map(|entry| &entry.row).zip(&replays).collect();
    for test in shown.chunk_by(|(a, _), (b, _)| a.test_hash == b.test_hash) {
        writeln!(out, "{}", title(test[0].0))?;
        for (row, replay) in test {
            write!(out, "{}", visible(&describe(row, replay.as_ref())))?;
        }
        writeln!(out)?;
    }
    for entry in &kept {
        let is_owned = properties.iter().any(|property| entry.is_of(property));
        let note = if is_owned { "" } else { ", orphaned: no such property was built" };
        writeln!(out, "{}{note}", kept_line(&entry.kept))?;
    }
    writeln!(out, "{}", counted(entries.len(), "stored example"))?;
    Ok(orphans::print(&mut out, &orphans)?)
}

fn describe(row: &Row, replay: Option<&Replay>) -> String {
    let date = row.created_at.as_deref().unwrap_or_default().replace('T', " ").replace('Z', " UTC");
    let Some(replay) = replay else {
        let values = indented(git::values(row).lines());
        return format!("  {date}  orphaned: no such property was built\n{values}");
    };
    let drift = replay
        .drift
        .as_ref()
        .map(|why| format!(", drifted: no longer fits the strategies ({why})"));
    let marks = [
        (drift.is_some(), drift.as_deref().unwrap_or_default()),
        (!row.shrunk, ", not fully shrunk"),
        (replay.is_pinned, ", pinned"),
    ];
    let marks: String =
        marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
    let values = indented(replay.values.iter().map(String::as_str));
    let reason = match &replay.status {
        Status::Passes => String::new(),
        Status::Fails(reason) | Status::Unusable(reason) => {
            let start: Vec<_> = reason.lines().take(2).collect();
            format!("    -> {}\n", shortened(&start.join(" "), 200))
        }
    };
    format!("  {date}  {}{marks}\n{values}{reason}", replay.status)
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("    {}\n", shortened(line, 2000))).collect()
}
