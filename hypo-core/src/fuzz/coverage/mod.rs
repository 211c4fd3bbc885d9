//! What an instrumented test binary can tell about the code that an example ran.
//!
//! The compiler's callbacks are in a small object file that `cargo hypo fuzz` links into everything
//! it builds (`cargo-hypo/src/instrument`), so programs that do not use hypo still link.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod blocks;
mod compares;
mod counters;
mod runtime;

#[cfg(target_os = "linux")]
pub(crate) use blocks::Blocks;
pub(crate) use compares::{ByteCompare, Compare, Comparisons, Site};
pub(crate) use counters::Counters;
