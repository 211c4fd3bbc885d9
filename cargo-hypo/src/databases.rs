//! Which database files the chosen packages use, and what is in them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use hypo_core::cli::database::{Database, Kept, Row};

use crate::suite::Property;
use crate::workspace::{Workspace, database_file};

/// A row and the file that holds it.
pub struct Entry {
    pub file: PathBuf,
    pub row: Row,
}

impl Entry {
    /// Whether `property` replays this example.
    pub fn is_of(&self, property: &Property) -> bool {
        self.file == property.database && self.row.belongs_to(&property.key)
    }
}

/// One test's kept inputs, and the file that holds them.
pub struct KeptEntry {
    pub file: PathBuf,
    pub kept: Kept,
}

impl KeptEntry {
    /// Whether `property` runs these inputs.
    pub fn is_of(&self, property: &Property) -> bool {
        self.file == property.database && self.kept.key == property.key
    }

    pub fn remove(&self) -> Result<()> {
        Ok(Database::at(&self.file).edit(|edit| edit.set_kept(&self.kept.key, &[]))?)
    }
}

/// The examples in the files of the chosen packages and of `properties`, by test and then by age.
pub fn entries(workspace: &Workspace, properties: &[Property]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for file in files(workspace, properties)? {
        let rows = Database::at(&file).rows()?.into_iter();
        let rows = rows.filter(|row| !is_left_out(workspace, &row.key.package));
        entries.extend(rows.map(|row| Entry { file: file.clone(), row }));
    }
    entries.sort_by(|a, b| a.row.key.cmp(&b.row.key));
    Ok(entries)
}

/// The kept inputs in the same files.
pub fn kept(workspace: &Workspace, properties: &[Property]) -> Result<Vec<KeptEntry>> {
    let mut entries = Vec::new();
    for file in files(workspace, properties)? {
        let all = Database::at(&file).kept()?.into_iter();
        let all = all.filter(|kept| !is_left_out(workspace, &kept.key.package));
        entries.extend(all.map(|kept| KeptEntry { file: file.clone(), kept }));
    }
    Ok(entries)
}

fn files(workspace: &Workspace, properties: &[Property]) -> Result<BTreeSet<PathBuf>> {
    let mut files: BTreeSet<PathBuf> =
        workspace.packages.iter().map(database_file).collect::<Result<_>>()?;
    files.extend(properties.iter().map(|property| property.database.clone()));
    Ok(files)
}

/// Whether `package` is a member that was not chosen. Packages may share a file.
fn is_left_out(workspace: &Workspace, package: &str) -> bool {
    workspace.metadata.workspace_packages().iter().any(|member| member.name == package)
        && !workspace.packages.iter().any(|chosen| chosen.name == package)
}
