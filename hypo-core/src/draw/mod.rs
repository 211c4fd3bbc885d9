//! The primitive draws from which strategies are built.
//!
//! Which of these a strategy calls, and in what order, is its stored format. How they pick values
//! at random is not: that lives in `sample` and may change freely.

mod branches;
pub(crate) mod calls;
pub(crate) mod context;
pub(crate) mod data;
mod depth;
mod digest;
pub(crate) mod example;
pub(crate) mod faults;
pub(crate) mod fields;
mod foreign;
mod list;
mod members;
mod numbers;
pub(crate) mod printing;
pub(crate) mod program;
mod ranges;
pub(crate) mod remarks;
pub(crate) mod rules;
mod spans;
mod steps;
pub(crate) mod stop;
pub mod strategy;
mod text;
pub(crate) mod turns;
mod versions;

pub(crate) use branches::extend;
pub use branches::{Branches, boolean, branch, index, named_branch, weighted};
pub use depth::{ending, limit_depth};
pub use foreign::{bits, foreign, raw_numbers};
pub use list::{IntoSize, List};
pub use numbers::{
    Integer, float, integer, integer_bounds, integer_elements, integer_hinted, integer_near,
    integer_with_room,
};
pub use spans::{attempt, group, nest};
pub use steps::Steps;
pub use text::{character, text};
pub use versions::versioned;

pub use crate::choice::{CharSet, Float, FloatRange, Size};
use crate::draw::data::Data;
pub use crate::draw::stop::{Site, invalid, warn_once};

/// Notes that the value being drawn keeps its elements in hash order, which no choice decides. A
/// failure that comes and goes can then be blamed on that.
pub fn in_hash_order(data: &mut Data) {
    data.stage.has_hash_order = true;
}

/// Random bits for choosing hints. They are not recorded, so they must never decide a value.
pub fn unrecorded(data: &mut Data) -> u64 {
    data.sampler.rng.next()
}
