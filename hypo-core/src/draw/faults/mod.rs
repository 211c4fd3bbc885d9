//! Faults as inputs: [`Faults`], and the streams, futures and values that it disturbs.
//!
//! A *point* is a place in a run where a fault could happen, such as the second read of a stream. A
//! `Faults` value holds a *plan*: a list of faults, each aimed at one point or scattered over many.
//! The plan is drawn before the body runs, so it is stored and pinned like any other value. A run
//! logs the points that it reaches, and `phases::faults` aims new plans at them.

mod choices;
mod io;
mod ledger;
mod log;
mod panicking;
mod plan;
mod random;
mod source;
mod text;
mod tracked;
mod value;

pub use choices::AnyFaults;
pub(crate) use choices::{faults_in, has_plans, pin_tokens, with_faults};
pub use io::FaultyIo;
pub(crate) use ledger::DropError;
pub(crate) use log::{FaultTrace, Log, Point};
pub(crate) use plan::{Action, Address, Aimed, Fault, Operation, Target, severity};
pub use tracked::Tracked;
pub use value::{Faults, made_faults_outside_example};
