//! The time that a busy machine takes from a thread.

use std::time::Duration;

/// How long this thread has been ready to run but without a processor. Only Linux tells.
pub(crate) fn so_far() -> Duration {
    if cfg!(miri) || !cfg!(target_os = "linux") {
        return Duration::ZERO;
    }
    let stats = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanos = stats.split(' ').nth(1).and_then(|field| field.parse().ok());
    Duration::from_nanos(nanos.unwrap_or(0))
}
