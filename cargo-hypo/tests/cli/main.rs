//! Each command, run on temporary projects.

mod selection;
mod support;
