//! Synthetic bugs, each the condition under which a common kind of mistake shows.
//!
//! They check that what helps with the real bugs helps in general. They were written for hypo, with
//! its generator in mind, so they say little about how the libraries rank.

mod collections;
mod floats;
mod integers;
mod text;

use crate::Problem;

pub fn all() -> Vec<Problem> {
    [integers::all(), floats::all(), text::all(), collections::all()]
        .into_iter()
        .flatten()
        .collect()
}

macro_rules! problems {
    ($($name:ident: |$($argument:ident: $type:ty),*| $fails:expr;)*) => {
        pub fn all() -> Vec<crate::Problem> {
            vec![$(crate::problem!($name, |$($argument: $type),*| $fails)),*]
        }
    };
}
use problems;
