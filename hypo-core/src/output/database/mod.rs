//! The SQLite file that holds failures and kept inputs between runs. docs/database.md describes its format.
//!
//! A test uses [`Store`], which turns any error into one warning. `cargo hypo` uses `Database`,
//! which returns it.

#[cfg(all(feature = "database", not(target_family = "wasm")))]
mod error;
#[cfg(all(feature = "database", not(target_family = "wasm")))]
mod file;
#[cfg(all(feature = "database", not(target_family = "wasm")))]
mod kept;
#[cfg(all(feature = "database", not(target_family = "wasm")))]
mod row;
#[cfg(all(feature = "database", not(target_family = "wasm")))]
mod schema;
#[cfg_attr(any(not(feature = "database"), target_family = "wasm"), path = "no_store.rs")]
mod store;

#[cfg(all(feature = "database", not(target_family = "wasm")))]
pub use error::DatabaseError;
#[cfg(all(feature = "database", not(target_family = "wasm")))]
pub use file::{Database, Edit};
#[cfg(all(feature = "database", not(target_family = "wasm")))]
pub use kept::Kept;
#[cfg(all(feature = "database", not(target_family = "wasm")))]
pub use row::Row;
pub use store::Store;

pub use crate::config::TestKey;

/// The most bytes that one test's kept inputs take in the file.
pub const KEPT_BYTES: usize = 60 << 10;

/// The bytes that the kept input `buffer` takes in the file.
pub fn kept_size(buffer: &[u8]) -> usize {
    size_of::<u16>() + buffer.len()
}

/// An example, and what is known of the failure that it was stored for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// Its choices.
    pub buffer: crate::choice::buffer::Buffer,
    /// Whether shrinking finished. Until it has, a simpler example may take this one's place.
    pub shrunk: bool,
    /// Whether it crashed or hung, and so must be replayed in a child process.
    pub fatal: bool,
}
