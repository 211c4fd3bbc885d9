//! The store of a build without the `database` feature, or for wasm.

use std::path::Path;

use super::{Stored, TestKey};
use crate::choice::buffer::Buffer;

/// Keeps nothing.
#[derive(Clone, Debug)]
pub struct Store(());

impl Store {
    /// Touches no file.
    pub fn new(_file: &Path, _key: TestKey) -> Self {
        Self(())
    }

    /// Always empty.
    pub fn load(&self) -> Vec<Stored> {
        Vec::new()
    }

    /// Always empty.
    pub fn kept(&self) -> Vec<Vec<u8>> {
        Vec::new()
    }

    /// Always `false`.
    pub fn set_kept(&self, _inputs: &[Vec<u8>]) -> bool {
        false
    }

    /// Always `false`.
    pub fn save(&self, _new: &Stored) -> bool {
        false
    }

    pub(crate) fn renew(&self, _old: &Buffer, _new: &Stored) -> bool {
        false
    }

    pub(crate) fn remove(&self, _buffer: &Buffer) {}

    /// Does nothing.
    pub fn label(&self, _example: &Stored, _shown: &str) {}

    /// Always `false`.
    pub fn replace(&self, _old: &Buffer, _new: &Stored) -> bool {
        false
    }
}
