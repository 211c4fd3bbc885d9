//! What the engine must do without on some platforms.

/// Whether there may be no clock, files or processes.
pub(crate) const IS_SANDBOXED: bool = cfg!(any(miri, target_family = "wasm"));

/// Whether the first panic ends the test, with no process left to report it.
pub(crate) const PANIC_IS_FINAL: bool = cfg!(all(target_family = "wasm", panic = "abort"));

/// The variables of the environment. On wasm32-unknown-unknown there are none, and asking std would
/// panic.
pub(crate) fn variables() -> impl Iterator<Item = (std::ffi::OsString, std::ffi::OsString)> {
    let has_any = !cfg!(all(target_family = "wasm", target_os = "unknown"));
    has_any.then(std::env::vars_os).into_iter().flatten()
}
