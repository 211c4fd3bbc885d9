//! Settings: what a user may choose, where they may say it, and which of those places wins.

mod builder;
mod config;
#[cfg(feature = "toml")]
mod file;
mod names;
mod parse;
mod profile;
mod variables;

pub use builder::{OptionalPath, Settings};
pub use config::Config;
pub use inventory;
pub(crate) use names::PHASES;
pub use names::{HealthCheck, Phase, Verbosity};
pub use profile::Profile;
pub(crate) use variables::variables_turn_off_supervision;

/// The whole text of an error: what is wrong, and where it was said.
fn invalid(cause: impl std::fmt::Display, place: impl std::fmt::Display) -> String {
    format!("Invalid setting: {cause}\n  at {place}")
}
