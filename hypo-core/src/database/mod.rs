//! The SQLite file that keeps failures between runs. docs/database.md describes its format.
//!
//! A test uses [`Store`], which turns all trouble into one warning. `cargo hypo` uses `Database`,
//! which returns it.

#[cfg(feature = "database")]
mod file;
mod key;
#[cfg(feature = "database")]
mod row;
#[cfg(feature = "database")]
mod schema;
#[cfg_attr(not(feature = "database"), path = "no_store.rs")]
mod store;
#[cfg(feature = "database")]
mod trouble;

#[cfg(feature = "database")]
pub use file::{Database, Edit};
pub use key::TestKey;
#[cfg(feature = "database")]
pub use row::Row;
pub use store::Store;
#[cfg(feature = "database")]
pub use trouble::Trouble;

/// An example, and what is known of the failure that it was stored for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// Its choices.
    pub buffer: crate::buffer::Buffer,
    /// Whether shrinking finished. Until it has, a simpler example may take this one's place.
    pub shrunk: bool,
    /// Whether it crashed or hung, and so must be replayed in a child process.
    pub fatal: bool,
}
