//! Property-based testing in the manner of Hypothesis.

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod guide;
mod literal;
pub mod prelude;

pub use hypo_core::{
    BoxedStrategy, Data, Failure, HealthCheck, IntoStrategy, Phase, Settings, Strategy, Verbosity,
    assume, check, event, find, target, target_labelled,
};
pub use hypo_macros::{
    Arbitrary, composite, example, example_buffer, examples, fixture, given, init, invariant,
    precondition, register_profile, reproduce_failure, rule, seed, settings, state_machine,
};
pub use hypo_strategies::{Arbitrary, st};

/// Adds a line to the report, if this example is the one reported. It takes what `format!` takes.
#[macro_export]
macro_rules! note {
    ($($format:tt)+) => {
        if $crate::__private::noting() {
            $crate::__private::note(::std::format!($($format)+));
        }
    };
}
