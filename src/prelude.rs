//! What a test file needs: `use hypo::prelude::*;`.
//!
//! `#[fixture]` works without being imported. It is left out so that it does not clash with the
//! attribute of that name in `rstest::*`.

#[doc(no_inline)]
pub use crate::{
    Arbitrary, Data, HealthCheck, Phase, Settings, Strategy, Verbosity, assume, composite, event,
    example, example_buffer, examples, given, init, invariant, note, precondition,
    reproduce_failure, rule, seed, settings, st, state_machine, target,
};
