//! The engine of hypo. Use it through the `hypo-test` package: nothing here is a stable interface.
//!
//! Each module below is a layer, and imports only from the layers declared before it.
//! `tests/layers.rs` checks that. The rest of this file lists what the other crates use.

#![warn(unreachable_pub)]
#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "nothing watches for crashes there"))]

mod os;

mod util;

pub mod choice;

mod sample;

pub mod draw;

mod config;

mod exec;

mod process;

mod scheduler;

mod race;

#[cfg(feature = "durable")]
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_pointer_width = "64",
        not(miri),
    )),
    path = "durable/unsupported.rs"
)]
mod durable;

mod phases;

mod output;

#[cfg(all(unix, any(feature = "fuzz", hypo_instrumented)))]
mod fuzz;

mod run;

pub use choice::buffer;
pub use config::settings::{self, HealthCheck, Phase, Settings, Verbosity};
pub use draw::data::Data;
pub use draw::faults::{AnyFaults, Faults, FaultyIo, Tracked};
pub use draw::remarks::{assume, cover, event, target, target_labelled};
pub use draw::strategy::{self, BoxedStrategy, IntoStrategy, Strategy};
pub use exec::choices_of;
pub use run::check::{Failure, ShrinkError, check, find, shrink};

/// All that `cargo hypo` needs from the engine.
#[doc(hidden)]
pub mod cli {
    pub use crate::choice::{Choice, buffer};
    pub use crate::config::settings::Config;
    pub use crate::os::Child;
    pub use crate::output::database;
    pub use crate::output::sizes::ExampleSizes;
    pub use crate::process::watchdog::Stopwatch;
    pub use crate::race::SCHEDULES_VARIABLE;
    pub use crate::run::protocol;

    /// The files through which `cargo hypo fuzz` talks to its workers.
    #[cfg(all(unix, any(feature = "fuzz", hypo_instrumented)))]
    pub mod fuzz {
        pub use crate::fuzz::*;
    }
}

/// What the macros tell the engine about a test, and the calls that its closure makes.
pub mod property {
    pub use crate::config::{Identity, Pin, PinInput, Property, Shape};
    pub use crate::draw::example::{
        argument, in_fixture, pinned, retract_line, returned_error, show_argument, show_line,
        showing, start_body, step_argument, with_stack,
    };
    pub use crate::draw::faults::made_faults_outside_example;
    pub use crate::draw::fields::{Fields, begin_fields, end_field, show_digest};
    pub use crate::draw::printing::{ReturnedError, debug_text, note_text, printing};
    pub use crate::draw::program::{Machine, Program, Rule, Take, run_program};
    pub use crate::draw::remarks::{note, note_once, noting};
    pub use crate::draw::strategy::invert::{invert_argument, inverting};
    #[cfg(feature = "durable")]
    pub use crate::durable::{DurableTest, EndOfRun, StoreRun, StoreSpec, TestFolder};
    pub use crate::process::before_main as supervise_property;
    pub use crate::race::*;
    pub use crate::run::run;
    pub use crate::util::panics::ignoring_panics;
}
