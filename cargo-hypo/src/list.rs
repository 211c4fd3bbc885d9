//! `cargo hypo list`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use crate::databases;
use crate::db::orphans;
use crate::suite::{self, Filter};
use crate::text::counted;
use crate::workspace::{Selection, Workspace};

const EXAMPLES: &str = "\
Examples:
  cargo hypo list                    The properties of the current package
  cargo hypo list --workspace parse  Those of any package with `parse` in their names";

/// List the properties, with their numbers of pinned and stored examples and of kept inputs
///
/// It also names the examples whose test is gone, with the `db mv` that fits if it was renamed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    let workspace = Workspace::load(selection)?;
    let mut properties = suite::matching(&workspace, &Filter::default())?;
    let entries = databases::entries(&workspace, &properties)?;
    let kept = databases::kept(&workspace, &properties)?;
    let orphans = orphans::find(&workspace, &properties, (&entries, &kept), &args.filter);
    properties.retain(|property| args.filter.admits(&property.key.path));
    if orphans.is_empty() {
        args.filter.require_match(&properties)?;
    }
    let width = properties.iter().map(|p| p.key.path.chars().count()).max().unwrap_or_default();
    let mut out = std::io::stdout().lock();
    for target in
        properties.chunk_by(|a, b| suite::target_label(&a.key) == suite::target_label(&b.key))
    {
        writeln!(out, "{}", suite::target_label(&target[0].key))?;
        for property in target {
            let (name, pinned) = (&property.key.path, property.pinned);
            let stored = entries.iter().filter(|entry| entry.is_of(property)).count();
            let kept = kept.iter().find(|entry| entry.is_of(property));
            let kept = kept
                .map_or_else(String::new, |entry| format!("  {:>4} kept", entry.kept.inputs.len()));
            let note = if property.ignored { "  (ignored)" } else { "" };
            writeln!(out, "  {name:width$}  {pinned:>3} pinned  {stored:>3} stored{kept}{note}")?;
        }
    }
    writeln!(out, "{}", counted(properties.len(), "property"))?;
    orphans::print(&mut out, &orphans)?;
    Ok(ExitCode::SUCCESS)
}
