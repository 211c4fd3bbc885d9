//! The file's format, and the checks that keep hypo from writing to a file it does not understand.

use std::path::Path;

use rusqlite::{Connection, params};

use super::error::Trouble;

/// The value of `PRAGMA user_version`.
pub(super) const FORMAT: i64 = 1;

const TABLES: &str = "
CREATE TABLE examples (
    test_hash  TEXT NOT NULL,
    buffer     BLOB NOT NULL,
    created_at TEXT NOT NULL,
    shrunk     INTEGER NOT NULL DEFAULT 1,
    fatal      INTEGER NOT NULL DEFAULT 0,
    shown      TEXT NOT NULL DEFAULT '',
    package    TEXT NOT NULL DEFAULT '',
    target     TEXT NOT NULL DEFAULT '',
    test       TEXT NOT NULL DEFAULT ''
);
CREATE INDEX examples_of_test ON examples (test_hash);
";

/// `true` if the file has hypo's tables, and `false` if it is empty. Any other file is an error.
///
/// Call this in a transaction, whose lock keeps other processes from changing the file's length.
pub(super) fn is_present(connection: &Connection, file: &Path) -> Result<bool, Trouble> {
    let number = |query| connection.query_row(query, params![], |row| row.get::<_, i64>(0));
    let format = number("PRAGMA user_version")?;
    if format > FORMAT {
        return Err(Trouble::Newer(format));
    }
    // A file that was cut off inside a page must be refused here, since SQLite would read the
    // missing end as zeros and write over it. The length comes from the path, because closing any
    // handle of the file would drop all of this process's POSIX locks on it.
    if !file.metadata()?.len().is_multiple_of(number("PRAGMA page_size")?.unsigned_abs()) {
        return Err(Trouble::Damaged);
    }
    if format == FORMAT && number("SELECT count(*) FROM sqlite_master WHERE name = 'examples'")? > 0
    {
        Ok(true)
    } else if format == 0 && number("SELECT count(*) FROM sqlite_master")? == 0 {
        Ok(false)
    } else {
        Err(Trouble::Foreign)
    }
}

/// Makes the tables if the file is new, and otherwise makes sure that it is whole.
pub(super) fn prepare_to_write(connection: &Connection, file: &Path) -> Result<(), Trouble> {
    if !is_present(connection, file)? {
        return Ok(connection.execute_batch(&format!("{TABLES} PRAGMA user_version = {FORMAT};"))?);
    }
    let check: String =
        connection.query_row("PRAGMA quick_check(1)", params![], |row| row.get(0))?;
    if check == "ok" { Ok(()) } else { Err(Trouble::Damaged) }
}
