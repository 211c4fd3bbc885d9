//! The built-in strategies of hypo. Use them through the `hypo-test` package.
//!
//! The draws that a strategy makes, in their order, are a stored format: `tests/strategies/golden.rs`
//! pins them. Weights and hints only shape the distribution, and may change.

#![warn(unnameable_types)]

#[cfg(all(feature = "sql", target_family = "wasm"))]
compile_error!("hypo's feature `sql` needs SQLite, which it leaves out on wasm; turn it off there");

#[cfg(feature = "abnf")]
mod abnf;
mod arbitrary;
mod choice;
#[cfg(feature = "serde")]
mod from_serde;
#[cfg(feature = "regex")]
mod grammar;
mod hints;
mod integrations;
mod internet;
mod items;
#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(any(feature = "abnf", feature = "json-schema", feature = "serde"))]
mod labels;
mod literal;
mod numbers;
mod one_of;
#[cfg(feature = "regex")]
mod regex;
mod sets;
pub mod st;
mod text;
mod unique;
mod vecs;

pub use crate::arbitrary::Arbitrary;
pub use crate::literal::Literal;

/// What hypo's macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use hypo_macros::one_of;

    #[cfg(feature = "arrow")]
    pub use crate::integrations::arrow::cells::Cell;
    pub use crate::literal::{Place, Scope, Writer, expression};
    pub use crate::one_of::{arm, equally, no_arm, pair, uncompiled_arm, weighted, weights};
}
