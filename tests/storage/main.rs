//! Settings, the codec of buffers, and the database.

mod codec;
#[cfg(feature = "database")]
mod crowds;
#[cfg(feature = "database")]
mod flaky;
mod golden;
mod golden_names;
#[cfg(feature = "database")]
mod kept;
mod names;
#[cfg(feature = "toml")]
mod settings;
#[cfg(feature = "database")]
mod store;
mod support;
#[cfg(feature = "database")]
mod trouble;
