//! Runs the Rust code of the manual as doctests.

#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../docs/pinning.md")]
mod pinning {}

#[doc = include_str!("../docs/properties.md")]
mod properties {}
