//! The store of a build without the `database` feature.

use std::path::Path;

use super::TestKey;
use crate::buffer::Buffer;

/// Keeps nothing.
#[derive(Clone, Debug)]
pub struct Store(());

impl Store {
    /// Touches no file.
    pub fn new(_file: &Path, _key: TestKey) -> Self {
        Self(())
    }

    /// Always empty.
    pub fn load(&self) -> Vec<Buffer> {
        Vec::new()
    }

    /// Always `false`.
    pub fn save(&self, _new: &Buffer) -> bool {
        false
    }

    /// Always `false`.
    pub fn replace(&self, _old: &Buffer, _new: &Buffer) -> bool {
        false
    }
}
