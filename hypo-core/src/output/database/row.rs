//! A row of the `examples` table.

use super::{Stored, TestKey};
use crate::choice::buffer::{Buffer, BufferError};

/// One stored example, as the file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The key by which a test looks up its examples: [`TestKey::hash`] as 16 hexadecimal digits.
    pub test_hash: String,
    /// The names behind the hash.
    pub key: TestKey,
    /// The encoded [`Buffer`], which may be damaged or of a newer format.
    pub buffer: Vec<u8>,
    /// In UTC, as `2025-01-31T23:59:59Z`. `None` until the row is stored.
    pub created_at: Option<String>,
    /// See [`Stored::shrunk`].
    pub shrunk: bool,
    /// See [`Stored::fatal`].
    pub fatal: bool,
    /// The values as they printed when stored, or nothing. It is for people: no test reads it.
    pub shown: String,
}

impl Row {
    /// A row that is yet to be stored.
    pub fn new(key: TestKey, example: &Stored) -> Self {
        let Stored { buffer, shrunk, fatal } = example;
        let (test_hash, buffer) = (hash_text(&key), buffer.to_bytes());
        Self {
            test_hash,
            key,
            buffer,
            created_at: None,
            shrunk: *shrunk,
            fatal: *fatal,
            shown: String::new(),
        }
    }

    /// The example, unless its bytes cannot be read.
    pub fn decode(&self) -> Result<Stored, BufferError> {
        let buffer = Buffer::from_bytes(&self.buffer)?;
        Ok(Stored { buffer, shrunk: self.shrunk, fatal: self.fatal })
    }

    /// Whether the test of this key replays the row.
    pub fn belongs_to(&self, key: &TestKey) -> bool {
        self.test_hash == hash_text(key)
    }

    /// Whether both rows hold the same example of the same test.
    pub fn is_same_example(&self, other: &Self) -> bool {
        self.test_hash == other.test_hash && self.buffer == other.buffer
    }

    /// Whether storing `other` would add nothing to this row.
    pub fn covers(&self, other: &Self) -> bool {
        self.is_same_example(other)
            && self.shrunk >= other.shrunk
            && self.fatal >= other.fatal
            && (!self.shown.is_empty() || other.shown.is_empty())
    }

    /// The same example, for another test.
    pub fn moved_to(&self, key: TestKey) -> Self {
        Self { test_hash: hash_text(&key), key, ..self.clone() }
    }
}

pub(super) fn hash_text(key: &TestKey) -> String {
    format!("{:016x}", key.hash())
}
