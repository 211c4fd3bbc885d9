//! The modules of some crates, read from their source, and what the names in them mean.

pub mod cfg;
mod imports;
mod modules;
mod resolve;
mod syntax;

pub use imports::{Import, imports};
pub use modules::{ItemId, Tree};
pub use resolve::Meaning;
pub use syntax::{
    Namespace, arguments, attributes, declared, last, segments, string, type_arguments,
};
