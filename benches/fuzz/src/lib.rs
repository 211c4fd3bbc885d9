//! What the two fuzzers' harnesses share. hypo's is in `tests`, and cargo-fuzz's in `fuzz`.

use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;

/// With `KEEP_GOING` set, failures are swallowed, so that a run lasts long enough to be timed.
static KEEP_GOING: LazyLock<bool> = LazyLock::new(|| {
    let is_set = std::env::var_os("KEEP_GOING").is_some();
    if is_set {
        panic::set_hook(Box::new(|_| {}));
    }
    is_set
});

pub fn run(property: impl FnOnce()) {
    if *KEEP_GOING {
        let _ = panic::catch_unwind(AssertUnwindSafe(property));
    } else {
        property();
    }
}
