//! Planted bugs. A model wrote them, and their properties.

mod cancellation;
mod mocks;
mod panics;
mod streams;

use crate::subject::Bug;

pub fn bugs() -> Vec<Bug> {
    [streams::bugs, cancellation::bugs, panics::bugs, mocks::bugs]
        .iter()
        .flat_map(|of| of())
        .collect()
}
