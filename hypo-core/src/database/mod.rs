//! The SQLite file that keeps failures between runs. docs/database.md describes its format.
//!
//! A test uses [`Store`], which turns all trouble into one warning. `cargo hypo` uses `Database`,
//! which returns it.

#[cfg(feature = "database")]
mod file;
mod key;
#[cfg(feature = "database")]
mod schema;
#[cfg_attr(not(feature = "database"), path = "no_store.rs")]
mod store;
#[cfg(feature = "database")]
mod trouble;

#[cfg(feature = "database")]
pub use file::{Database, Edit, Row};
pub use key::TestKey;
pub use store::Store;
#[cfg(feature = "database")]
pub use trouble::Trouble;
