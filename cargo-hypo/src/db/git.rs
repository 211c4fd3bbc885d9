//! The merge and diff drivers that `cargo hypo init` gives to git.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use hypo_core::cli::Choice;
use hypo_core::cli::buffer::Section;
use hypo_core::cli::database::{Database, Kept, Row, TestKey};

use super::rows::{kept_line, title};
use crate::text::{shortened, visible};

/// Merge two versions of a database, as git's merge driver
#[derive(clap::Args)]
pub struct MergeArgs {
    /// The common ancestor, empty if there is none
    base: PathBuf,
    /// Our version, which receives the result
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
}

/// Print a database as text, for git to compare
#[derive(clap::Args)]
pub struct DiffArgs {
    file: PathBuf,
}

/// Applies their additions and removals to our version. What either side removed stays removed.
pub fn merge(args: MergeArgs) -> Result<()> {
    let (base, theirs) = (Database::at(&args.base).rows()?, Database::at(&args.theirs).rows()?);
    let ours = Database::at(&args.ours);
    let (own, merged) = (ours.rows()?, merge_kept(&args)?);
    let has = |rows: &[Row], row: &Row| rows.iter().any(|other| other.is_same_example(row));
    Ok(ours.edit(|edit| {
        for row in base.iter().filter(|row| !has(&theirs, row)) {
            edit.remove(row)?;
        }
        for row in theirs.iter().filter(|row| !has(&base, row) || has(&own, row)) {
            edit.add(row)?;
        }
        merged.iter().try_for_each(|Kept { key, inputs }| edit.set_kept(key, inputs))
    })?)
}

/// The merged inputs of each test whose kept inputs they have changed.
fn merge_kept(args: &MergeArgs) -> Result<Vec<Kept>> {
    let mut tests = BTreeMap::<TestKey, [Vec<Vec<u8>>; 3]>::new();
    for (side, file) in [&args.base, &args.ours, &args.theirs].into_iter().enumerate() {
        for Kept { key, inputs } in Database::at(file).kept()? {
            tests.entry(key).or_default()[side] = inputs;
        }
    }
    let changed = tests.into_iter().filter(|(_, [base, _, theirs])| base != theirs);
    let merged = changed.map(|(key, sides)| {
        let mut inputs = Kept::interleave(&sides[1], &sides[2]);
        let [base, ours, theirs] = sides.map(HashSet::<_>::from_iter);
        inputs.retain(|input| {
            !base.contains(input) || ours.contains(input) && theirs.contains(input)
        });
        Kept { key, inputs }
    });
    Ok(merged.collect())
}

/// One line for each example, in an order that does not depend on the file's history.
pub fn diff(args: DiffArgs) -> Result<()> {
    let mut out = io::stdout().lock();
    let mut rows = match Database::at(&args.file).rows() {
        Ok(rows) => rows,
        // A failing driver would stop `git log -p` at the first bad version.
        Err(error) => return Ok(writeln!(out, "{error}")?),
    };
    rows.sort_by(|a, b| {
        (&a.key, &a.created_at, &a.buffer).cmp(&(&b.key, &b.created_at, &b.buffer))
    });
    for row in rows {
        let date = row.created_at.as_deref().unwrap_or_default();
        let values = values(&row).replace(";\n", "; ").replace('\n', ", ");
        let buffer = row.decode().map(|stored| stored.buffer.to_text()).unwrap_or_default();
        writeln!(out, "{}  {}", title(&row), visible(&format!("{values}  [{date} {buffer}]")))?;
    }
    for kept in Database::at(&args.file).kept().unwrap_or_default() {
        // The hash shows a change that leaves their number as it was.
        let mut hasher = DefaultHasher::new();
        kept.inputs.hash(&mut hasher);
        writeln!(out, "{}  [{:08x}]", kept_line(&kept), hasher.finish() >> 32)?;
    }
    Ok(())
}

/// Describes an example without running its test: the text stored with it, or else its choices.
pub fn values(row: &Row) -> String {
    match row.decode() {
        Ok(_) if !row.shown.is_empty() => row.shown.clone(),
        Ok(stored) => stored.buffer.sections.iter().map(choices).collect::<Vec<_>>().join("\n"),
        Err(error) => error.to_string(),
    }
}

fn choices(section: &Section) -> String {
    let words = section.choices.iter().filter_map(|choice| match *choice {
        Choice::Bool(value) => Some(value.to_string()),
        Choice::Int(value) => Some(value.to_string()),
        Choice::Float(bits) => Some(format!("{:?}", f64::from_bits(bits))),
        Choice::Char(value) => Some(format!("{value:?}")),
        Choice::Name(name) => Some(name.escape_debug().to_string()),
        Choice::Annotation(_) => None,
    });
    let name = if section.name.is_empty() { "draws" } else { &section.name };
    format!("{name}: choices {}", shortened(&words.collect::<Vec<_>>().join(" "), 500))
}
