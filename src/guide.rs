//! Runs the Rust code of the manual as doctests.
