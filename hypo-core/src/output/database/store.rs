//! One test's view of the database. An error here is a warning, and never changes a verdict.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Database, DatabaseError, Row, Stored, TestKey};
use crate::choice::buffer::Buffer;
use crate::util::terminal;

const LONGEST_LABEL: usize = 2000;

/// The files that this process has warned about.
static WARNED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The stored examples of one test. It holds no connection, so a child process can use the file.
#[derive(Clone, Debug)]
pub struct Store {
    file: PathBuf,
    key: TestKey,
}

impl Store {
    /// Touches no file yet.
    pub fn new(file: &Path, key: TestKey) -> Self {
        Self { file: file.to_owned(), key }
    }

    /// The test's examples, oldest first. This creates nothing and changes nothing.
    pub fn load(&self) -> Vec<Stored> {
        let rows = self.or_warn(self.database().rows_of(&self.key)).unwrap_or_default();
        let decode = |row: &Row| {
            row.decode().map_err(|error| {
                let (test, file) = (&self.key.path, self.file.display());
                self.warn(format_args!(
                    "an example of {test} in {file} is skipped, since {error}. \
                     `cargo hypo db rm {test}` removes this test's examples."
                ));
            })
        };
        rows.iter().flat_map(decode).collect()
    }

    /// The encoded buffers of the inputs that `cargo hypo fuzz` kept for the test.
    pub fn kept(&self) -> Vec<Vec<u8>> {
        self.or_warn(self.database().kept_of(&self.key)).unwrap_or_default()
    }

    /// Replaces the test's kept inputs, and tells whether that succeeded.
    pub fn set_kept(&self, inputs: &[Vec<u8>]) -> bool {
        self.or_warn(self.database().edit(|edit| edit.set_kept(&self.key, inputs))).is_some()
    }

    /// Adds an example. If the file has it already, adds only the flags that its row lacks. Tells
    /// whether the example is now in the file.
    pub fn save(&self, new: &Stored) -> bool {
        self.add(Row::new(self.key.clone(), new))
    }

    /// Stores the example's printed values in its row, for `git diff` to show, unless the row has
    /// them already. Long text is cut.
    pub fn label(&self, example: &Stored, shown: &str) {
        let shown = match shown.char_indices().nth(LONGEST_LABEL) {
            Some((end, _)) => format!("{}…", &shown[..end]),
            None => shown.to_owned(),
        };
        self.add(Row { shown, ..Row::new(self.key.clone(), example) });
    }

    fn add(&self, row: Row) -> bool {
        let database = self.database();
        // Reading first avoids taking a write lock for nothing, which a read-only checkout would
        // refuse.
        let saved = database.rows_of(&self.key).and_then(|rows| {
            if !rows.iter().any(|stored| stored.covers(&row)) {
                database.edit(|edit| edit.add(&row))?;
            }
            Ok(())
        });
        self.or_warn(saved).is_some()
    }

    /// As [`save`](Self::save), and in the same step removes `old`, unless it was fully shrunk.
    pub fn replace(&self, old: &Buffer, new: &Stored) -> bool {
        self.supersede(old, new, |old| !old.shrunk)
    }

    /// As [`replace`](Self::replace), where `new` is the same example with today's names and digests.
    /// Nothing is lost then, so `old` is removed even if it was fully shrunk.
    pub(crate) fn renew(&self, old: &Buffer, new: &Stored) -> bool {
        self.supersede(old, new, |_| true)
    }

    fn supersede(&self, old: &Buffer, new: &Stored, may_go: fn(&Row) -> bool) -> bool {
        if *old == new.buffer {
            return self.save(new);
        }
        let replaced = self.database().edit(|edit| {
            let mut row = Row::new(self.key.clone(), new);
            if let Some(old) = edit.find(&self.key, &old.to_bytes())?.filter(may_go) {
                edit.remove(&old)?;
                (row.created_at, row.shrunk) = (old.created_at, row.shrunk || old.shrunk);
            }
            edit.add(&row)
        });
        self.or_warn(replaced).is_some()
    }

    /// Removes the row of `buffer`, unless it was fully shrunk.
    pub(crate) fn remove(&self, buffer: &Buffer) {
        self.or_warn(self.database().edit(|edit| {
            let row = edit.find(&self.key, &buffer.to_bytes())?.filter(|row| !row.shrunk);
            row.map_or(Ok(()), |row| edit.remove(&row).map(drop))
        }));
    }

    fn database(&self) -> Database {
        let database = Database::at(&self.file);
        // A lock that was never released must not cost each later test the whole wait.
        if warned().contains(&self.file) { database.wait(Duration::from_secs(2)) } else { database }
    }

    fn or_warn<T>(&self, result: Result<T, DatabaseError>) -> Option<T> {
        result.map_err(|error| self.warn(format_args!("{error} Tests go on without it."))).ok()
    }

    fn warn(&self, message: impl Display) {
        let mut warned = warned();
        if !warned.contains(&self.file) {
            warned.push(self.file.clone());
            terminal::warn(message);
        }
    }
}

fn warned() -> MutexGuard<'static, Vec<PathBuf>> {
    WARNED.lock().unwrap_or_else(PoisonError::into_inner)
}
