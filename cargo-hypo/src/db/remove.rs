//! `cargo hypo db rm`.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::rows::{kept_line, print_tests, remove_all, title};
use crate::databases::{self, Entry, KeptEntry};
use crate::suite::{self, Filter, Status};
use crate::text::counted;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  cargo hypo db rm parse                      The tests with `parse` in their names
  cargo hypo db rm --exact json::parse        That test alone
  cargo hypo db rm --orphans --all-features   List the examples whose tests are gone
  cargo hypo db rm --orphans --yes            Remove them
  cargo hypo db rm --drifted                  The examples that now give other values, and pass";

/// Remove the stored examples and kept inputs of some tests, or of those that are gone
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("test", |test| test.required_unless_present_any(["orphans", "drifted"])))]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// List the examples whose tests are not found. A test behind a feature looks orphaned too
    #[arg(long)]
    orphans: bool,
    /// With --orphans, remove them
    #[arg(long, short)]
    yes: bool,
    /// Remove only the examples that no longer give the values that failed, and do not fail now
    #[arg(long, conflicts_with = "orphans")]
    drifted: bool,
}

pub fn run(workspace: &Workspace, Args { filter, orphans, yes, drifted }: Args) -> Result<()> {
    if drifted {
        return remove_drifted(workspace, &filter);
    }
    let test = filter.test.as_deref().unwrap_or_default();
    ensure!(orphans || !test.is_empty(), "TEST is empty, which would remove every example");
    let built = suite::build(workspace, &|_| {});
    let properties =
        match built.and_then(|built| suite::properties(workspace, &built, &Filter::default())) {
            // Rows hold their tests' names. The build is needed only to find databases that a
            // test's settings name.
            Err(error) if !orphans => {
                eprintln!("warning: {error:#}; looking only in each package's own database");
                Vec::new()
            }
            result => result?,
        };
    let entries = databases::entries(workspace, &properties)?;
    let is_orphan = |entry: &Entry| !properties.iter().any(|property| entry.is_of(property));
    let is_chosen =
        |entry: &&Entry| filter.admits(&entry.row.key.path) && (!orphans || is_orphan(entry));
    let chosen: Vec<&Entry> = entries.iter().filter(is_chosen).collect();
    let mut kept = databases::kept(workspace, &properties)?;
    kept.retain(|entry| {
        filter.admits(&entry.kept.key.path)
            && !(orphans && properties.iter().any(|property| entry.is_of(property)))
    });
    let list = || {
        print_tests(&chosen)?;
        kept.iter().try_for_each(|entry| writeln!(io::stdout(), "  {}", kept_line(&entry.kept)))
    };
    let inputs = kept.iter().map(|entry| entry.kept.inputs.len()).sum();
    let what = match (counted(chosen.len(), "example"), counted(inputs, "kept input")) {
        (examples, _) if kept.is_empty() => examples,
        (_, inputs) if chosen.is_empty() => inputs,
        (examples, inputs) => format!("{examples} and {inputs}"),
    };

    let mut out = io::stdout();
    if chosen.is_empty() && kept.is_empty() {
        ensure!(orphans, "no stored example matches `{test}`; `cargo hypo db show` shows them all");
        return Ok(writeln!(out, "No orphaned examples.")?);
    }
    if orphans && !yes {
        writeln!(out, "No property was found for {what}:")?;
        list()?;
        return Ok(writeln!(
            out,
            "Nothing was changed. A test behind a feature or for another platform looks orphaned \
             too,\nand so does a renamed one (see `db mv`). To remove these, add --yes."
        )?);
    }
    remove_all(&chosen)?;
    kept.iter().try_for_each(KeptEntry::remove)?;
    writeln!(out, "Removed {what}:")?;
    Ok(list()?)
}

fn remove_drifted(workspace: &Workspace, filter: &Filter) -> Result<()> {
    let properties = suite::matching(workspace, filter)?;
    let entries = databases::entries(workspace, &properties)?;
    let owned = |entry| Some((properties.iter().find(|p| Entry::is_of(entry, p))?, entry));
    let owned: Vec<_> = entries.iter().filter_map(owned).collect();
    let replays = suite::in_parallel(
        "Replaying",
        &owned,
        |(_, entry)| title(&entry.row),
        |(property, entry)| suite::replay(property, &entry.row),
    )?;
    let chosen: Vec<&Entry> = (owned.iter().zip(replays))
        .filter(|(_, replay)| replay.drift.is_some() && !matches!(replay.status, Status::Fails(_)))
        .map(|((_, entry), _)| *entry)
        .collect();
    if chosen.is_empty() {
        return Ok(writeln!(io::stdout(), "No drifted examples, other than any that fail.")?);
    }
    remove_all(&chosen)?;
    writeln!(io::stdout(), "Removed {}:", counted(chosen.len(), "example"))?;
    Ok(print_tests(&chosen)?)
}
