//! Which database files the chosen packages use, and what is in them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use hypo_core::cli::database::{Database, Row};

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

/// The examples in the files of the chosen packages and of `properties`, by test and then by age.
pub fn entries(workspace: &Workspace, properties: &[Property]) -> Result<Vec<Entry>> {
    let mut files: BTreeSet<PathBuf> =
        workspace.packages.iter().map(database_file).collect::<Result<_>>()?;
    files.extend(properties.iter().map(|property| property.database.clone()));
    // Packages may share a file.
    let members = workspace.metadata.workspace_packages();
    let is_left_out = |name: &str| {
        members.iter().any(|member| member.name == name)
            && !workspace.packages.iter().any(|chosen| chosen.name == name)
    };
    let mut entries = Vec::new();
    for file in files {
        let rows =
            Database::at(&file).rows()?.into_iter().filter(|row| !is_left_out(&row.key.package));
        entries.extend(rows.map(|row| Entry { file: file.clone(), row }));
    }
    entries.sort_by(|a, b| a.row.key.cmp(&b.row.key));
    Ok(entries)
}
