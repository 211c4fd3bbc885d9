//! Reading and changing the file, each in one transaction.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rusqlite::types::ToSql;
use rusqlite::{Connection, OpenFlags, params};

use super::error::Trouble;
use super::{DatabaseError, Row, TestKey, row, schema};
use crate::choice::buffer::MAX_BYTES;

/// A database file, which need not exist yet.
#[derive(Clone, Debug)]
pub struct Database {
    file: PathBuf,
    wait: Duration,
}

impl Database {
    /// Touches no file yet.
    pub fn at(file: &Path) -> Self {
        Self { file: file.to_owned(), wait: Duration::from_secs(30) }
    }

    /// Sets how long to wait for another writer.
    pub(super) fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// Every example, oldest first.
    pub fn rows(&self) -> Result<Vec<Row>, DatabaseError> {
        self.read(&|connection| select(connection, "TRUE", params![]))
    }

    /// One test's examples, oldest first.
    pub fn rows_of(&self, key: &TestKey) -> Result<Vec<Row>, DatabaseError> {
        self.read(&|connection| select(connection, "test_hash = ?1", params![row::hash_text(key)]))
    }

    /// Adds all the rows or none, and tells how many were new.
    pub fn add_all(&self, rows: &[Row]) -> Result<usize, DatabaseError> {
        self.edit(|edit| rows.iter().map(|row| edit.add(row).map(usize::from)).sum())
    }

    /// Makes all of `work`'s changes or none, and creates the file and its folder if need be.
    pub fn edit<T>(
        &self,
        work: impl FnOnce(&Edit) -> Result<T, DatabaseError>,
    ) -> Result<T, DatabaseError> {
        let connection = self.begin_to_write().map_err(|cause| self.error(cause))?;
        let result = work(&Edit { database: self, connection: &connection })?;
        connection.execute_batch("COMMIT").map_err(|error| self.error(error.into()))?;
        Ok(result)
    }

    /// What `query` finds, or nothing if the file is missing or empty.
    pub(super) fn read<T>(
        &self,
        query: &dyn Fn(&Connection) -> Result<Vec<T>, Trouble>,
    ) -> Result<Vec<T>, DatabaseError> {
        let read = || {
            if !self.exists()? {
                return Ok(Vec::new());
            }
            // The file is opened for writing because only such a connection can roll back the
            // journal that a killed writer left.
            let connection = self.open(OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.execute_batch("BEGIN")?;
            if !schema::is_present(&connection, &self.file)? {
                return Ok(Vec::new());
            }
            query(&connection)
        };
        read().map_err(|cause| self.error(cause))
    }

    fn exists(&self) -> Result<bool, Trouble> {
        use io::ErrorKind::{NotADirectory, NotFound};
        match self.file.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(true),
            Ok(_) => Err(Trouble::NotAFile),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    fn begin_to_write(&self) -> Result<Connection, Trouble> {
        if let (false, Some(folder)) = (self.exists()?, self.file.parent()) {
            fs::create_dir_all(folder)?;
        }
        let connection =
            self.open(OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        // People remove an example because it is private, and then commit the file, so deleted
        // bytes must be overwritten.
        connection.query_row("PRAGMA secure_delete = ON", params![], |_| Ok(()))?;
        // A transaction that reads first and then asks to write fails at once if another writes.
        connection.execute_batch("BEGIN IMMEDIATE")?;
        schema::prepare_to_write(&connection, &self.file)?;
        Ok(connection)
    }

    fn open(&self, flags: OpenFlags) -> Result<Connection, Trouble> {
        // A relative path could be taken for a URI or for `:memory:`.
        let connection = Connection::open_with_flags(std::path::absolute(&self.file)?, flags)?;
        // `Connection::busy_timeout` would do, but in recent releases of rusqlite it links only with
        // SQLite 3.44 or later, and the system's may be older.
        let wait = self.wait.as_millis().min(i32::MAX as u128);
        connection.query_row(&format!("PRAGMA busy_timeout = {wait}"), params![], |_| Ok(()))?;
        Ok(connection)
    }

    pub(super) fn error(&self, cause: Trouble) -> DatabaseError {
        DatabaseError { file: self.file.clone(), cause }
    }
}

/// A change in progress.
pub struct Edit<'a> {
    pub(super) database: &'a Database,
    pub(super) connection: &'a Connection,
}

impl Edit<'_> {
    /// Adds the row and returns `true`. If its test has that buffer already, adds only what that row lacks.
    pub fn add(&self, row: &Row) -> Result<bool, DatabaseError> {
        let Row { test_hash, key, buffer, created_at, shrunk, fatal, shown } = row;
        let TestKey { package, target, path } = key;
        self.changes_a_row(
            "UPDATE examples SET shrunk = max(shrunk, ?3), fatal = max(fatal, ?4),
                 shown = CASE shown WHEN '' THEN ?5 ELSE shown END
             WHERE test_hash = ?1 AND buffer = ?2
                 AND (shrunk < ?3 OR fatal < ?4 OR shown = '' AND ?5 != '')",
            params![test_hash, buffer, shrunk, fatal, shown],
        )?;
        self.changes_a_row(
            "INSERT INTO examples
                 (test_hash, buffer, shrunk, fatal, created_at, package, target, test, shown)
             SELECT ?1, ?2, ?3, ?4, ifnull(?5, strftime('%Y-%m-%dT%H:%M:%SZ', 'now')), ?6, ?7, ?8, ?9
             WHERE NOT EXISTS (SELECT 1 FROM examples WHERE test_hash = ?1 AND buffer = ?2)",
            params![test_hash, buffer, shrunk, fatal, created_at, package, target, path, shown],
        )
    }

    /// Removes the row, if it is there.
    pub fn remove(&self, row: &Row) -> Result<(), DatabaseError> {
        self.changes_a_row(
            &format!("DELETE FROM examples WHERE test_hash = ?1 AND {} = ?2", buffer_column()),
            params![row.test_hash, row.buffer],
        )
        .map(drop)
    }

    /// The row of this test that holds these bytes.
    pub(super) fn find(&self, key: &TestKey, buffer: &[u8]) -> Result<Option<Row>, DatabaseError> {
        let (condition, hash) = ("test_hash = ?1 AND buffer = ?2", row::hash_text(key));
        let rows = select(self.connection, condition, params![hash, buffer]);
        Ok(rows.map_err(|cause| self.database.error(cause))?.pop())
    }

    pub(super) fn changes_a_row(
        &self,
        sql: &str,
        parameters: &[&dyn ToSql],
    ) -> Result<bool, DatabaseError> {
        let changed = self.connection.execute(sql, parameters);
        Ok(changed.map_err(|error| self.database.error(error.into()))? > 0)
    }
}

/// SQLite lets any column hold any type. Text of the wrong type reads as empty, so that one odd row
/// does not hide the others.
fn select(
    connection: &Connection,
    condition: &str,
    parameters: &[&dyn ToSql],
) -> Result<Vec<Row>, Trouble> {
    let sql = format!(
        "SELECT test_hash, package, target, test, created_at, {}, shrunk IS TRUE, fatal IS TRUE, shown
         FROM examples WHERE {condition} ORDER BY created_at, rowid",
        buffer_column()
    );
    let mut statement = connection.prepare(&sql)?;
    let rows = statement.query_map(parameters, |found| {
        let text = |column: usize| found.get::<_, String>(column).unwrap_or_default();
        Ok(Row {
            test_hash: text(0),
            key: TestKey { package: text(1), target: text(2), path: text(3) },
            created_at: Some(text(4)),
            buffer: found.get(5)?,
            shrunk: found.get(6)?,
            fatal: found.get(7)?,
            shown: text(8),
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The SQL that reads the `buffer` column as bytes. An oversized buffer is cut one byte past the
/// limit, so that it is refused without being loaded whole.
fn buffer_column() -> String {
    format!("ifnull(substr(CAST(buffer AS BLOB), 1, {}), x'')", MAX_BYTES + 1)
}
