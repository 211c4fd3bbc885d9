//! Naming, listing and removing rows, for several `db` commands.

use std::io::{self, Write};

use anyhow::Result;
use hypo_core::cli::database::{Database, Kept, Row, TestKey};

use crate::databases::Entry;
use crate::suite::target_label;
use crate::text::{counted, visible};

/// A row's test, with its package and target.
pub fn title(row: &Row) -> String {
    title_of(&row.key)
}

pub fn title_of(key: &TestKey) -> String {
    visible(&format!("{} ({})", key.path, target_label(key)))
}

/// A test, with its number of kept inputs.
pub fn kept_line(kept: &Kept) -> String {
    format!("{}: {}", title_of(&kept.key), counted(kept.inputs.len(), "kept input"))
}

/// Prints each test among `entries`, with its number of examples.
pub fn print_tests(entries: &[&Entry]) -> io::Result<()> {
    for test in entries.chunk_by(|a, b| a.row.test_hash == b.row.test_hash) {
        writeln!(io::stdout(), "  {}: {}", title(&test[0].row), counted(test.len(), "example"))?;
    }
    Ok(())
}

/// Removes the entries, in one transaction for each file.
pub fn remove_all(entries: &[&Entry]) -> Result<()> {
    let mut entries = entries.to_vec();
    entries.sort_by_key(|entry| &entry.file);
    for together in entries.chunk_by(|a, b| a.file == b.file) {
        let database = Database::at(&together[0].file);
        database.edit(|edit| together.iter().try_for_each(|entry| edit.remove(&entry.row)))?;
    }
    Ok(())
}
