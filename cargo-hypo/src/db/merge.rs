//! `cargo hypo db merge`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use hypo_core::cli::database::{Database, Kept, Row, TestKey};

use crate::files;
use crate::text::{counted, visible};
use crate::workspace::{self, Workspace};

const EXAMPLES: &str = "\
Examples:
  cargo hypo db merge shard-1.db shard-2.db       Each example goes to its package's database
  cargo hypo db merge shards/*.db --into all.db   All go to one file";

/// Add the examples and kept inputs of other database files, such as those of CI shards
///
/// Nothing is built, nothing is added twice, and the given files are not changed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The files to read
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The file to add to, instead of each package's own
    #[arg(long, value_name = "FILE")]
    into: Option<PathBuf>,
}

pub fn run(workspace: &Workspace, args: Args) -> Result<()> {
    let members = workspace.metadata.workspace_packages();
    let takes_all = workspace.selection.package.is_empty();
    // Every file is read before any is written, so a bad one changes nothing.
    let mut by_destination: BTreeMap<PathBuf, (Vec<Row>, Vec<Kept>)> = BTreeMap::new();
    for file in &expanded(args.files) {
        ensure!(file.exists(), "{} does not exist", file.display());
        let destination = |key: &TestKey| {
            let package = members.iter().find(|member| member.name == key.package);
            if !takes_all && package.is_none_or(|package| !workspace.packages.contains(package)) {
                return Ok(None);
            }
            match (&args.into, package) {
                (Some(into), _) => Ok(Some(into.clone())),
                (None, Some(package)) => workspace::database_file(package).map(Some),
                (None, None) => bail!(
                    "{} has examples of `{}`, which is no package of this workspace; choose \
                     packages with -p, or a file with --into",
                    file.display(),
                    visible(&key.package)
                ),
            }
        };
        for row in Database::at(file).rows()? {
            if let Some(destination) = destination(&row.key)? {
                by_destination.entry(destination).or_default().0.push(row);
            }
        }
        for kept in Database::at(file).kept()? {
            if let Some(destination) = destination(&kept.key)? {
                by_destination.entry(destination).or_default().1.push(kept);
            }
        }
    }
    let mut out = io::stdout();
    if by_destination.is_empty() {
        writeln!(out, "There are no examples to add.")?;
    }
    for (file, (mut rows, kept)) in by_destination {
        // Of two copies of an example, the older gives the date.
        rows.sort_by(|a, b| a.created_at.cmp(&b.created_at));
        let added = Database::at(&file).add_all(&rows)?;
        let (examples, known) = (counted(added, "example"), rows.len() - added);
        writeln!(out, "Added {examples} to {} ({known} there already)", files::shown(&file))?;
        let inputs: usize = Database::at(&file)
            .edit(|edit| kept.iter().map(|kept| edit.add_kept(&kept.key, &kept.inputs)).sum())?;
        if inputs > 0 {
            writeln!(out, "Added {} to {}", counted(inputs, "kept input"), files::shown(&file))?;
        }
    }
    Ok(())
}

/// The shells of Windows leave wildcards to the program. No file's name can hold one there.
fn expanded(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let expand = |file: PathBuf| {
        let pattern = file.to_str().filter(|name| cfg!(windows) && name.contains('*'));
        let found = pattern.and_then(|pattern| glob::glob(pattern).ok());
        let found: Vec<_> = found.into_iter().flatten().flatten().collect();
        if found.is_empty() { vec![file] } else { found }
    };
    files.into_iter().flat_map(expand).collect()
}
