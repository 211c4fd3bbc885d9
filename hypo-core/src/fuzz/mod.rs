//! The fuzzing worker, which `cargo hypo fuzz` starts inside a test binary for one property.
//!
//! The two talk through files alone: a [`SharedState`] for each worker, and a [`Folder`] for each
//! property. A worker may therefore die at any moment, and another continues its work.
//!
//! ```text
//! campaign  shares the time among the ways of making inputs
//!   substitute, solve   make inputs that change how a comparison comes out
//!   evaluator           runs an input, and keeps it in the corpus if it has a new feature
//!     load              runs the pins, the kept inputs and the corpus on disk
//!     coverage          reads the edges and comparisons of instrumented code
//!     secrets           keeps credentials out of the inputs
//!     pace              times the inputs, and keeps slow ones from taking all the time
//! interim   reports the simplest input so far while a failure shrinks
//! keep      picks the inputs that plain `cargo test` runs
//! files     imports and exports inputs of bytes or text
//! reach     lists the code that the known inputs run, for `--coverage`
//! ```

pub(crate) mod campaign;
mod corpus;
mod corpus_file;
mod coverage;
mod equation;
pub(crate) mod evaluator;
mod features;
pub(crate) mod files;
mod folder;
pub(crate) mod interim;
pub(crate) mod keep;
mod load;
mod pace;
#[cfg(target_os = "linux")]
pub(crate) mod reach;
mod secrets;
mod shared_state;
mod solve;
mod substitute;

pub use corpus_file::{CorpusEntry, CorpusFile, Provenance};
pub use folder::Folder;
pub use shared_state::{Field, SharedState, Stage, Task};

pub use crate::process::role::FUZZ_VARIABLE as VARIABLE;

/// The version of the shared state and the runtime's interface.
pub const VERSION: u64 = 4;
