//! The `kept` table: for each test, the passing inputs that `cargo hypo fuzz` kept.
//!
//! The table is made when it is first needed. A release that does not know it leaves it alone.

use std::collections::HashSet;

use rusqlite::types::ToSql;
use rusqlite::{Connection, params};

use super::error::Trouble;
use super::row::hash_text;
use super::{Database, DatabaseError, Edit, KEPT_BYTES, TestKey, kept_size};

const TABLE: &str = "
CREATE TABLE IF NOT EXISTS kept (
    test_hash TEXT NOT NULL,
    package   TEXT NOT NULL,
    target    TEXT NOT NULL,
    test      TEXT NOT NULL,
    inputs    BLOB NOT NULL
)";

/// The kept inputs of one test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    /// The test.
    pub key: TestKey,
    /// The encoded buffers, the most valuable first.
    pub inputs: Vec<Vec<u8>>,
}

impl Kept {
    /// The inputs of both lists without repeats, taken in turns so that the most valuable stay first.
    pub fn interleave(ours: &[Vec<u8>], theirs: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let turns = (0..ours.len().max(theirs.len())).flat_map(|at| [ours.get(at), theirs.get(at)]);
        let mut seen = HashSet::new();
        turns.flatten().filter(|input| seen.insert(*input)).cloned().collect()
    }
}

impl Database {
    /// The kept inputs of every test.
    pub fn kept(&self) -> Result<Vec<Kept>, DatabaseError> {
        self.read(&|connection| select(connection, "TRUE", params![]))
    }

    /// The kept inputs of one test.
    pub fn kept_of(&self, key: &TestKey) -> Result<Vec<Vec<u8>>, DatabaseError> {
        self.read(&|connection| inputs_of(connection, key))
    }
}

impl Edit<'_> {
    /// Replaces a test's kept inputs with as many of `inputs` as fit, from the first on.
    pub fn set_kept(&self, key: &TestKey, inputs: &[Vec<u8>]) -> Result<(), DatabaseError> {
        let mut blob = Vec::new();
        for input in inputs {
            if blob.len() + kept_size(input) <= KEPT_BYTES {
                blob.extend((input.len() as u16).to_be_bytes());
                blob.extend(input);
            }
        }
        let (hash, TestKey { package, target, path }) = (hash_text(key), key);
        self.changes_a_row(TABLE, params![])?;
        self.changes_a_row("DELETE FROM kept WHERE test_hash = ?1", params![hash])?;
        if !blob.is_empty() {
            let values = params![hash, package, target, path, blob];
            self.changes_a_row("INSERT INTO kept VALUES (?1, ?2, ?3, ?4, ?5)", values)?;
        }
        Ok(())
    }

    /// Adds to a test's kept inputs, and tells how many it has gained.
    pub fn add_kept(&self, key: &TestKey, inputs: &[Vec<u8>]) -> Result<usize, DatabaseError> {
        let read = || inputs_of(self.connection, key).map_err(|cause| self.database.error(cause));
        let old = read()?;
        let known: HashSet<_> = old.iter().collect();
        if inputs.iter().all(|input| known.contains(input)) {
            return Ok(0);
        }
        self.set_kept(key, &Kept::interleave(&old, inputs))?;
        Ok(read()?.iter().filter(|input| !known.contains(input)).count())
    }
}

fn inputs_of(connection: &Connection, key: &TestKey) -> Result<Vec<Vec<u8>>, Trouble> {
    let mut found = select(connection, "test_hash = ?1", params![hash_text(key)])?;
    Ok(found.pop().map(|kept| kept.inputs).unwrap_or_default())
}

fn select(
    connection: &Connection,
    condition: &str,
    parameters: &[&dyn ToSql],
) -> Result<Vec<Kept>, Trouble> {
    let tables = "SELECT count(*) FROM sqlite_master WHERE name = 'kept'";
    if connection.query_row(tables, params![], |row| row.get::<_, i64>(0))? == 0 {
        return Ok(Vec::new());
    }
    let mut statement = connection.prepare(&format!(
        "SELECT package, target, test, ifnull(substr(CAST(inputs AS BLOB), 1, {KEPT_BYTES}), x'')
         FROM kept WHERE {condition} ORDER BY package, target, test"
    ))?;
    let rows = statement.query_map(parameters, |found| {
        let text = |column: usize| found.get::<_, String>(column).unwrap_or_default();
        let key = TestKey { package: text(0), target: text(1), path: text(2) };
        Ok(Kept { key, inputs: split(&found.get::<_, Vec<u8>>(3)?) })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Each input follows its length, which is two bytes, big-endian.
fn split(mut blob: &[u8]) -> Vec<Vec<u8>> {
    let mut inputs = Vec::new();
    while let Some((len, rest)) = blob.split_first_chunk()
        && let Some((input, rest)) = rest.split_at_checked(u16::from_be_bytes(*len).into())
    {
        inputs.push(input.to_vec());
        blob = rest;
    }
    inputs
}
