//! Starts threads from boxed closures. `std::thread::spawn` is generic, and a copy of it for each
//! closure would slow users' builds.

use std::io;
use std::thread::{Builder, JoinHandle};

/// Runs `work` on the thread that `builder` describes.
pub(crate) fn spawn(
    builder: Builder,
    work: Box<dyn FnOnce() + Send>,
) -> io::Result<JoinHandle<()>> {
    builder.spawn(work)
}

/// As [`std::thread::spawn`].
pub(crate) fn spawn_or_panic(work: Box<dyn FnOnce() + Send>) -> JoinHandle<()> {
    spawn(Builder::new(), work).expect("failed to spawn thread")
}
