//! The primitive draws from which strategies are built.
//!
//! Which of these a strategy calls, and in what order, is its stored format. How they pick values
//! at random is not: that lives in `sample` and may change freely.

mod branches;
mod list;
mod numbers;
mod spans;
mod text;

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

pub(crate) use branches::extend;
pub use branches::{Branches, Steps, boolean, branch, index, weighted};
pub use list::{IntoSize, List, Size};
pub use numbers::{Integer, float, integer, integer_bounds, integer_hinted, integer_near};
pub use spans::{attempt, group, nest};
pub use text::{character, text};

pub use crate::choice::{CharSet, Float, FloatRange};
use crate::data::Data;
pub use crate::stop::{Site, invalid};

/// Random bits for choosing hints. They are not recorded, so they must never decide a value.
pub fn unrecorded(data: &mut Data) -> u64 {
    data.sampler.rng.next()
}

/// A range as it is written in Rust.
pub(crate) fn show_range<T: Debug>(range: &impl RangeBounds<T>) -> String {
    let start = match range.start_bound() {
        Bound::Included(start) => format!("{start:?}"),
        Bound::Excluded(start) => format!("{start:?} (excluded)"),
        Bound::Unbounded => String::new(),
    };
    match range.end_bound() {
        Bound::Included(end) => format!("{start}..={end:?}"),
        Bound::Excluded(end) => format!("{start}..{end:?}"),
        Bound::Unbounded => format!("{start}.."),
    }
}
