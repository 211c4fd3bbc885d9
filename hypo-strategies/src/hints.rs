//! Randomness for making the hints of `draw::integer_hinted`.
//!
//! It is not recorded and differs on replay, so it must never decide a value or a later draw.

use hypo_core::{Data, draw};

/// A number below `count`.
pub(crate) fn below(data: &mut Data, count: u64) -> u64 {
    ((u128::from(draw::unrecorded(data)) * u128::from(count)) >> 64) as u64
}

/// One of `items`.
pub(crate) fn pick<T: Copy>(data: &mut Data, items: &[T]) -> T {
    items[below(data, items.len() as u64) as usize]
}

/// A number of up to `bits` bits, as likely to be short as long.
pub(crate) fn magnitude(data: &mut Data, bits: u64) -> i128 {
    let width = 1 + below(data, bits);
    (draw::unrecorded(data) >> (64 - width)).into()
}

/// A second in nanoseconds.
pub(crate) const SECOND: i128 = 1_000_000_000;

/// Hints for a duration in nanoseconds: whole units such as days, and a number of seconds at the
/// limit of an integer type.
pub(crate) fn lengths_of_time(data: &mut Data) -> [i128; 4] {
    let units = [1_000, 1_000_000, SECOND, 60 * SECOND, 3_600 * SECOND, 86_400 * SECOND];
    let limits = [1 << 31, 1 << 32, 1 << 63, 1 << 64];
    [
        pick(data, &units),
        pick(data, &units) * magnitude(data, 10),
        SECOND * magnitude(data, 34),
        pick(data, &units[..3]) * pick(data, &limits),
    ]
}
