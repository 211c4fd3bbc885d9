//! Small tools that know nothing of properties.

pub(crate) mod clock;
pub(crate) mod intern;
pub(crate) mod libtest;
pub(crate) mod panics;
pub(crate) mod platform;
pub(crate) mod rng;
pub(crate) mod seen;
pub(crate) mod sorting;
pub(crate) mod terminal;
pub(crate) mod wire;
#[cfg(feature = "toml")]
pub(crate) mod workspace;
