//! Knows which tracked values are alive.
//!
//! Faulty code may hand over a value that was dropped, or memory that never held one. So a value
//! holds only a [`Serial`] by which it is looked up, and no pointer is followed before that.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use fnv::{FnvBuildHasher, FnvHashSet};

use super::log::Log;
use crate::draw::stop::Site;
use crate::util::rng::mix;

/// How an example mishandled a tracked value.
pub(crate) struct DropError {
    /// Whether it never dropped the value. Otherwise it went on to use or drop a dead one.
    pub(crate) is_leak: bool,
    pub(crate) message: String,
}

/// Names a tracked value.
#[derive(Clone, Copy)]
pub(super) struct Serial {
    ledger: u64,
    index: u32,
    /// Tells a real serial from zeroed or reused memory.
    checksum: u32,
}

/// The tracked values of one example.
struct Ledger {
    number: u64,
    values: Vec<Entry>,
    /// The first use of a dead value.
    misuse: Option<String>,
}

struct Entry {
    /// The call of `tracked` that made this value, or the value of which it is a clone.
    site: Site,
    is_clone: bool,
    is_alive: bool,
}

/// The tracked values of the whole process.
struct Books {
    /// The ledgers of the examples that are running.
    open: Vec<Ledger>,
    /// The live values that have outlived their example or never had one, by ledger and index.
    loose: FnvHashSet<(u64, u32)>,
}

fn books() -> MutexGuard<'static, Books> {
    static BOOKS: Mutex<Books> = Mutex::new(Books {
        open: Vec::new(),
        loose: FnvHashSet::with_hasher(FnvBuildHasher::new()),
    });
    BOOKS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn new_number() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

/// Opens the ledger of an example, and gives its number.
pub(super) fn open() -> u64 {
    let number = new_number();
    books().open.push(Ledger { number, values: Vec::new(), misuse: None });
    number
}

/// Closes the ledger of an example that has ended.
pub(super) fn close(number: u64, allows_leaks: bool) -> Option<DropError> {
    let Books { open, loose } = &mut *books();
    let at = open.iter().position(|ledger| ledger.number == number)?;
    let Ledger { values, misuse, .. } = open.swap_remove(at);
    let alive = Vec::from_iter((0..values.len()).filter(|&index| values[index].is_alive));
    loose.extend(alive.iter().map(|&index| (number, index as u32)));
    if let Some(message) = misuse {
        return Some(DropError { is_leak: false, message });
    }
    let (&first, others) = alive.split_first().filter(|_| !allows_leaks)?;
    let more =
        if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
    let message = format!(
        "A tracked value was never dropped: {}{more}.\nIf the code drops its values later, call \
         `faults.allow_leaks()`.",
        values[first].describe(first)
    );
    Some(DropError { is_leak: true, message })
}

impl Entry {
    fn describe(&self, index: usize) -> String {
        let origin = if self.is_clone { "a clone of one made" } else { "made" };
        format!("value {}, {origin} at {}", index + 1, self.site)
    }
}

impl Books {
    fn ledger(&mut self, number: u64) -> Option<&mut Ledger> {
        self.open.iter_mut().find(|ledger| ledger.number == number)
    }

    fn add_loose(&mut self) -> Serial {
        let number = new_number();
        self.loose.insert((number, 0));
        Serial::at(number, 0)
    }
}

impl Ledger {
    fn add(&mut self, site: Site, is_clone: bool) -> Serial {
        self.values.push(Entry { site, is_clone, is_alive: true });
        Serial::at(self.number, self.values.len() as u32 - 1)
    }
}

impl Serial {
    fn at(ledger: u64, index: u32) -> Self {
        Self { ledger, index, checksum: mix(ledger.rotate_left(32) ^ u64::from(index)) as u32 | 1 }
    }

    /// The serial for a value made at `site`, in `ledger` if that is open.
    pub(super) fn new(ledger: Option<u64>, site: Site) -> Self {
        let mut books = books();
        match ledger.and_then(|number| books.ledger(number)) {
            Some(ledger) => ledger.add(site, false),
            None => books.add_loose(),
        }
    }

    /// The serial for a clone of this value, which is alive.
    pub(super) fn of_clone(self) -> Self {
        let mut books = books();
        match books.ledger(self.ledger) {
            Some(ledger) => ledger.add(ledger.values[self.index as usize].site, true),
            None => books.add_loose(),
        }
    }

    /// Whether the value is alive. If this `is_drop`, the value is dead from now on.
    ///
    /// A dead value fails its example, with a message that says how the value was `used`. That
    /// happens at the example's end, since a panic here could abort or be caught. Outside any
    /// example, a dead value panics.
    pub(super) fn check(self, used: &str, is_drop: bool) -> bool {
        let (key, mut guard) = ((self.ledger, self.index), books());
        if self.checksum == Self::at(self.ledger, self.index).checksum {
            if let Some(Ledger { values, misuse, .. }) = guard.ledger(self.ledger) {
                let entry = &mut values[self.index as usize];
                if !entry.is_alive {
                    let when = if is_drop { "twice" } else { "after it was dropped" };
                    let which = entry.describe(self.index as usize);
                    misuse.get_or_insert(format!("A tracked value was {used} {when}: {which}."));
                    return false;
                }
                entry.is_alive = !is_drop;
                return true;
            } else if if is_drop { guard.loose.remove(&key) } else { guard.loose.contains(&key) } {
                return true;
            }
        }
        drop(guard);
        let message = format!(
            "A tracked value was {used}, but it is dead: it was dropped before, or its memory was freed \
             or never initialised."
        );
        let number = Log::current().map(|log| log.ledger);
        if let Some(ledger) = books().ledger(number.unwrap_or_default()) {
            ledger.misuse.get_or_insert(message);
            return false;
        }
        assert!(std::thread::panicking(), "{message}");
        false
    }
}
