//! The engine of hypo. Use it through the `hypo-test` package: nothing here is a stable interface.

pub mod buffer;
mod check;
pub mod choice;
mod context;
pub mod data;
pub mod database;
pub mod draw;
pub mod literals;
pub mod property;
pub mod sample;
pub mod settings;
pub mod shrink;
mod stop;
pub mod strategy;
pub mod terminal;
#[cfg(feature = "toml")]
mod workspace;

pub use context::{assume, event, target, target_labelled};
pub use data::Data;
pub use settings::{HealthCheck, Phase, Settings, Verbosity};
pub use strategy::{BoxedStrategy, IntoStrategy, Strategy};
