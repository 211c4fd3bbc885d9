//! Durations and times. Each is one count of nanoseconds, so that it shrinks to a threshold exactly.

use std::time::{Duration, SystemTime};

use hypo_core::strategy::from_fn;
use hypo_core::{Data, draw};

use super::arbitrary;
use crate::hints::{self, SECOND};

arbitrary! {
    [] Duration => from_fn(duration);
    [] SystemTime => from_fn(system_time);
}

fn from_nanos(nanos: i128) -> Duration {
    Duration::new((nanos / SECOND) as u64, (nanos % SECOND) as u32)
}

fn duration(data: &mut Data) -> Duration {
    let hints = hints::lengths_of_time(data);
    from_nanos(draw::integer_hinted(data, 0, Duration::MAX.as_nanos() as i128, 0, &hints))
}

fn system_time(data: &mut Data) -> SystemTime {
    // The years 1601 to 9999, which every platform can hold.
    let (first, last) = (-11_644_473_600 * SECOND, 253_402_300_800 * SECOND - 1);
    let [.., whole, limit] = hints::lengths_of_time(data);
    let recent = hints::below(data, SECOND as u64 * (1 << 32)).into();
    let nanos = draw::integer_hinted(data, first, last, 0, &[whole, -whole, limit, recent]);
    if nanos < 0 {
        SystemTime::UNIX_EPOCH - from_nanos(-nanos)
    } else {
        SystemTime::UNIX_EPOCH + from_nanos(nanos)
    }
}
