//! What the macros expand to. None of it is a stable interface.

mod arguments;
mod bundles;
mod derived;
mod machines;
mod pins;
mod probe;
mod products;
mod profiles;
mod races;
mod rstest;
mod strings;
mod supervise;
mod via;

pub use std;

pub use crate::__supervise as supervise;
pub use arguments::{
    Lend, Same, UseImport, arbitrary, call, composite, diverge, error_of, never, typed,
};
pub use bundles::{Bundle, Held, clear, release};
pub use derived::{
    Derive, copy_field, derived, field, invert_field, invert_variant, kept, limit_depth, variant,
    weights,
};
pub use hypo_core::before_main;
pub use hypo_core::draw::ending;
pub use hypo_core::property::supervise_property;
pub use hypo_core::property::{
    ConcurrentRule, Identity, Machine, Pin, PinInput, Property, Race, ReturnedError, Rule, Shape,
    Take, argument, in_fixture, invert_argument, inverting, note, note_text, noting, pinned,
    retract_line, returned_error, run, run_program, show_argument, showing, start_body,
    step_argument, unless_stuck,
};
#[cfg(feature = "durable")]
pub use hypo_core::property::{DurableTest, EndOfRun, StoreSpec, TestFolder};
pub use hypo_core::property::{Fields, begin_fields, end_field, show_digest};
pub use hypo_core::settings::{Profile, inventory};
pub use hypo_core::strategy::{Choices, Inverted, Of};
pub use hypo_macros::{resume_given, resume_machine, rstest_case};
pub use hypo_strategies::__private::{Place, Scope, Writer};
pub use hypo_strategies::Literal;
pub use machines::{
    BlockOn, argument_text, block_on, default_machine, drop_machine, holds, show_call,
};
pub use pins::{
    Construct, Examples, construct, from_literal, items, map_rows, string, string_items, vec_of,
    written_rows,
};
pub use probe::Probe;
pub use products::Product;
pub use races::{
    NotSend, SendProbe, any_value, async_job, in_runtime, job, on_threads, task, type_of,
};
pub use rstest::Case;
pub use strings::strings;
pub use via::{made, same_literals, unless_panic, until_made};
