//! The engine of hypo. Use it through the `hypo-test` package: nothing here is a stable interface.

pub mod buffer;
mod check;
pub mod choice;
mod context;
#[cfg(all(target_os = "linux", any(feature = "fuzz", hypo_instrumented)))]
mod coverage;
mod crash;
pub mod data;
pub mod database;
pub mod draw;
pub mod exec;
mod explain;
#[cfg(all(target_os = "linux", any(feature = "fuzz", hypo_instrumented)))]
pub mod fuzz;
mod generate;
pub mod isolate;
pub mod literals;
mod mutate;
mod observe;
pub mod property;
pub mod protocol;
pub mod report;
pub mod runner;
pub mod sample;
pub mod search;
pub mod sections;
mod seed;
pub mod settings;
pub mod shrink;
mod sorting;
mod statistics;
mod stop;
pub mod strategy;
mod target;
pub mod terminal;
mod wire;
#[cfg(feature = "toml")]
mod workspace;

pub use check::{Failure, check, find};
pub use context::{assume, event, target, target_labelled};
pub use data::Data;
pub use settings::{HealthCheck, Phase, Settings, Verbosity};
pub use strategy::{BoxedStrategy, IntoStrategy, Strategy};
