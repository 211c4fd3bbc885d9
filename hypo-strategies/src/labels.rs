//! Labels for the spans of strategies that are put together at run time.

use std::sync::{Mutex, PoisonError};

/// Labels are never freed, so only this many are made, and then they are reused. A clash only costs
/// the shrinker a few more tries.
const COUNT: usize = 10_000;

/// A label that differs from those of nearby numbers.
pub(crate) fn numbered(number: usize) -> &'static str {
    static LABELS: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut labels = LABELS.lock().unwrap_or_else(PoisonError::into_inner);
    while labels.len() <= number % COUNT {
        let label = format!("#{:04}", labels.len());
        labels.push(label.leak());
    }
    labels[number % COUNT]
}
