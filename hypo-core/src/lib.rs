//! The engine of hypo. Use it through the `hypo-test` package: nothing here is a stable interface.

mod check;
pub mod choice;
mod context;
pub mod data;
pub mod draw;
pub mod property;
pub mod sample;
pub mod shrink;
mod stop;
pub mod strategy;

pub use context::{assume, event, target, target_labelled};
pub use data::Data;
pub use strategy::{BoxedStrategy, IntoStrategy, Strategy};
