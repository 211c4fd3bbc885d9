//! [`Tracked`]: a value that notices a second drop, and that can panic.

use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::ledger::Serial;
use super::panicking::panic_point;

/// A value from [`Faults::tracked`](super::Faults::tracked).
///
/// A second drop, or a use after the drop, fails the example and leaves the value inside untouched.
/// Inside [`Faults::panicking`](super::Faults::panicking), its `clone`, its `drop`, a comparison or
/// its hash may panic.
pub struct Tracked<T> {
    serial: Serial,
    /// Only `drop` takes it, once the ledger has confirmed that the value is alive.
    value: ManuallyDrop<Option<T>>,
}

impl<T> Tracked<T> {
    pub(super) fn new(serial: Serial, value: T) -> Self {
        Self { serial, value: ManuallyDrop::new(Some(value)) }
    }

    fn alive(&self, used: &str) -> Option<&T> {
        if self.serial.check(used, false) { self.value.as_ref() } else { None }
    }

    /// Both values, for a comparison. It is a point at which to panic.
    fn both<'a>(&'a self, other: &'a Self) -> Option<(&'a T, &'a T)> {
        let both = self.alive("compared").zip(other.alive("compared"));
        panic_point("a comparison of tracked values", None);
        both
    }
}

#[cold]
fn dead() -> ! {
    panic!("a tracked value was used after it was dropped")
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.alive("read").unwrap_or_else(|| dead())
    }
}

impl<T> Drop for Tracked<T> {
    fn drop(&mut self) {
        if self.serial.check("dropped", true) {
            drop(self.value.take());
            panic_point("the `drop` of a tracked value", None);
        }
    }
}

impl<T: Clone> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        let value = self.alive("cloned").unwrap_or_else(|| dead());
        panic_point("the `clone` of a tracked value", None);
        let value = value.clone();
        Self::new(self.serial.of_clone(), value)
    }
}

impl<T: PartialEq> PartialEq for Tracked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.both(other).is_some_and(|(own, other)| own == other)
    }
}

impl<T: Eq> Eq for Tracked<T> {}

impl<T: PartialOrd> PartialOrd for Tracked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.both(other).map_or(Some(Ordering::Equal), |(own, other)| own.partial_cmp(other))
    }
}

impl<T: Ord> Ord for Tracked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.both(other).map_or(Ordering::Equal, |(own, other)| own.cmp(other))
    }
}

impl<T: Hash> Hash for Tracked<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if let Some(value) = self.alive("hashed") {
            panic_point("the hash of a tracked value", None);
            value.hash(state);
        }
    }
}

impl<T: Debug> Debug for Tracked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.alive("printed") {
            Some(value) => value.fmt(f),
            None => f.write_str("<dropped>"),
        }
    }
}
