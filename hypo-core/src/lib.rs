//! The engine of hypo. Use it through the `hypo-test` package: nothing here is a stable interface.

pub mod choice;
