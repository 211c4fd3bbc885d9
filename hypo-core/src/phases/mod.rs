//! The phases of a test. They share a [`search::Search`], which runs inputs and keeps the failures.

pub(crate) mod archive;
pub(crate) mod explain;
pub(crate) mod faults;
pub(crate) mod from_value;
pub(crate) mod generate;
pub(crate) mod kept;
pub(crate) mod mutate;
pub(crate) mod patterns;
pub(crate) mod search;
pub(crate) mod shrink;
pub(crate) mod target;
