//! Interns names that were read at run time, so that they can be `&'static str` like those in the
//! binary.

use std::sync::{Mutex, PoisonError};

use fnv::{FnvBuildHasher, FnvHashSet};

/// A copy of `text` that lasts as long as the process. Each text is copied once.
pub(crate) fn intern(text: &str) -> &'static str {
    static KNOWN: Mutex<FnvHashSet<&str>> =
        Mutex::new(FnvHashSet::with_hasher(FnvBuildHasher::new()));
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.get(text).copied().unwrap_or_else(|| {
        let text = &*String::from(text).leak();
        known.insert(text);
        text
    })
}
