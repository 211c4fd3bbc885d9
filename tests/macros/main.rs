//! The attributes and the derive, as users write them.

mod borrowed;
mod composite;
mod conditions;
mod derive;
mod derive_options;
mod fixtures;
mod given;
mod hygiene;
mod lints;
mod literals;
mod paste;
mod pins;
mod runtimes;
mod strict;
mod subjects;
mod support;
mod types;
mod ui;
