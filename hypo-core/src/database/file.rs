//! Reading and changing the file, each in one transaction.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};

use super::trouble::Cause;
use super::{TestKey, Trouble, schema};
use crate::buffer::{Buffer, MAX_BYTES};

/// One stored example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// What a test finds its examples by: [`TestKey::hash`] as 16 hexadecimal digits.
    pub test_hash: String,
    /// The names behind the hash.
    pub key: TestKey,
    /// The encoded [`Buffer`], which may be damaged or of a newer format.
    pub buffer: Vec<u8>,
    /// In UTC, as `2025-01-31T23:59:59Z`. `None` until the row is stored.
    pub created_at: Option<String>,
}

impl Row {
    /// A row that is yet to be stored.
    pub fn new(key: TestKey, buffer: &Buffer) -> Self {
        Self { test_hash: hash_text(&key), key, buffer: buffer.to_bytes(), created_at: None }
    }

    /// Whether the test of this key replays the row.
    pub fn belongs_to(&self, key: &TestKey) -> bool {
        self.test_hash == hash_text(key)
    }

    /// The same example, for another test.
    pub fn moved_to(&self, key: TestKey) -> Self {
        Self { test_hash: hash_text(&key), key, ..self.clone() }
    }
}

fn hash_text(key: &TestKey) -> String {
    format!("{:016x}", key.hash())
}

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
    pub fn rows(&self) -> Result<Vec<Row>, Trouble> {
        let query = "SELECT CAST(test_hash AS TEXT), package, target, test, CAST(buffer AS BLOB),
                     CAST(created_at AS TEXT) FROM examples ORDER BY created_at, rowid";
        self.select(query, [], |row| {
            let key = TestKey { package: row.get(1)?, target: row.get(2)?, path: row.get(3)? };
            Ok(Row { test_hash: row.get(0)?, key, buffer: row.get(4)?, created_at: row.get(5)? })
        })
    }

    /// One test's buffers, oldest first. One that is over the limit is cut just past it.
    pub(super) fn buffers(&self, key: &TestKey) -> Result<Vec<Vec<u8>>, Trouble> {
        let query = "SELECT ifnull(substr(CAST(buffer AS BLOB), 1, ?2), x'') FROM examples
                     WHERE test_hash = ?1 ORDER BY created_at, rowid";
        self.select(query, params![hash_text(key), MAX_BYTES as i64 + 1], |row| row.get(0))
    }

    /// Makes all of `work`'s changes or none, and creates the file and its folder if need be.
    pub fn edit<T>(&self, work: impl FnOnce(&Edit) -> Result<T, Trouble>) -> Result<T, Trouble> {
        let mut connection = self.naming_file(|| self.open_to_write())?;
        // A transaction that reads first and then asks to write fails at once if another writes.
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate);
        let transaction = self.naming_file(|| Ok(transaction?))?;
        self.naming_file(|| schema::prepare_to_write(&transaction, &self.file))?;
        let result = work(&Edit { database: self, connection: &transaction })?;
        self.naming_file(|| Ok(transaction.commit()?))?;
        Ok(result)
    }

    fn select<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Trouble> {
        self.naming_file(|| {
            if !self.exists()? {
                return Ok(Vec::new());
            }
            // Only a connection that may write can roll back what a killed writer left.
            let mut connection = self.open(OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            let transaction = connection.transaction()?;
            if !schema::is_present(&transaction, &self.file)? {
                return Ok(Vec::new());
            }
            let mut statement = transaction.prepare(query)?;
            Ok(statement.query_map(parameters, read)?.collect::<Result<_, _>>()?)
        })
    }

    fn exists(&self) -> Result<bool, Cause> {
        use io::ErrorKind::{NotADirectory, NotFound};
        match self.file.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(true),
            Ok(_) => Err(Cause::NotAFile),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    fn open_to_write(&self) -> Result<Connection, Cause> {
        if let (false, Some(folder)) = (self.exists()?, self.file.parent()) {
            fs::create_dir_all(folder)?;
        }
        let connection =
            self.open(OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        // People remove an example because it is private, and then commit the file.
        connection.pragma_update(None, "secure_delete", true)?;
        Ok(connection)
    }

    fn open(&self, flags: OpenFlags) -> Result<Connection, Cause> {
        // A relative path could be taken for a URI or for `:memory:`.
        let connection = Connection::open_with_flags(std::path::absolute(&self.file)?, flags)?;
        connection.busy_timeout(self.wait)?;
        Ok(connection)
    }

    fn naming_file<T>(&self, work: impl FnOnce() -> Result<T, Cause>) -> Result<T, Trouble> {
        work().map_err(|cause| Trouble { file: self.file.clone(), cause })
    }
}

/// A change in progress.
pub struct Edit<'a> {
    database: &'a Database,
    connection: &'a Connection,
}

impl Edit<'_> {
    /// Adds the row and returns `true`, unless its test has that buffer already.
    pub fn add(&self, row: &Row) -> Result<bool, Trouble> {
        let TestKey { package, target, path } = &row.key;
        self.changes_a_row(
            "INSERT INTO examples (test_hash, buffer, created_at, package, target, test)
             SELECT ?1, ?2, ifnull(?3, strftime('%Y-%m-%dT%H:%M:%SZ', 'now')), ?4, ?5, ?6
             WHERE NOT EXISTS (SELECT 1 FROM examples WHERE test_hash = ?1 AND buffer = ?2)",
            params![row.test_hash, row.buffer, row.created_at, package, target, path],
        )
    }

    /// Removes the row, and tells whether it was there.
    pub fn remove(&self, row: &Row) -> Result<bool, Trouble> {
        self.changes_a_row(
            "DELETE FROM examples WHERE test_hash = ?1 AND CAST(buffer AS BLOB) = ?2",
            params![row.test_hash, row.buffer],
        )
    }

    /// Removes an example, and returns its date if it was there.
    pub(super) fn remove_buffer(
        &self,
        key: &TestKey,
        buffer: &Buffer,
    ) -> Result<Option<String>, Trouble> {
        let row = Row::new(key.clone(), buffer);
        let date = self.connection.query_row(
            "SELECT CAST(created_at AS TEXT) FROM examples WHERE test_hash = ?1 AND buffer = ?2",
            params![row.test_hash, row.buffer],
            |found| found.get(0),
        );
        let date = self.database.naming_file(|| Ok(date.optional()?))?;
        self.remove(&row)?;
        Ok(date)
    }

    fn changes_a_row(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<bool, Trouble> {
        self.database.naming_file(|| Ok(self.connection.execute(sql, parameters)? > 0))
    }
}
