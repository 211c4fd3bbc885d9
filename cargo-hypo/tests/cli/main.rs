//! Each command, run on temporary projects. The ignored tests need Redis or Chromium: `.ci/run`
//! installs those, and runs them.

mod codemod;
#[cfg(unix)]
mod corpus;
mod database;
#[cfg(unix)]
mod environment;
mod features;
#[cfg(unix)]
mod fuzz;
mod git;
mod imports;
mod pin;
#[cfg(target_os = "linux")]
mod race;
mod report;
mod selection;
#[cfg(unix)]
mod shared;
mod support;
mod write;
