//! Naming, listing and removing rows, for several `db` commands.

use std::io::{self, Write};

use anyhow::Result;
use hypo_core::cli::database::{Database, Row};

use crate::databases::Entry;
use crate::suite::target_label;
use crate::text::{counted, visible};

/// A row's test, with its package and target.
pub fn title(row: &Row) -> String {
    visible(&format!("{} ({})", row.key.path, target_label(&row.key)))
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
