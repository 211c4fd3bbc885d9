//! Turns one piece of source into hypo. `rewriter` collects the edits, `visit` walks the syntax, and
//! the other files hold the cases. All write hypo's names in full (`hypo::st::vecs`); `imports`
//! shortens them.

mod any;
mod arbitrary;
mod blocks;
mod bridge;
mod combinators;
mod config;
mod derive;
mod domain;
mod fields;
mod findings;
mod functions;
mod given;
mod macros;
mod marked;
mod rewriter;
mod runner;
mod scalars;
mod settings;
mod strategies;
mod syntax;
mod types;
mod verdicts;
mod visit;
mod wrapper;

pub use blocks::TestBlock;
pub use findings::{Findings, Header, Pin, Problem, Style};
pub use rewriter::Rewriter;
pub use settings::Shared;
pub use syntax::Composite;
