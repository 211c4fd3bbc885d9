//! The fingerprints of the examples that have run.

/// An open-addressing set of well-mixed hashes. `HashSet` costs more than a whole example in the
/// debug profile.
#[derive(Default)]
pub(crate) struct Seen {
    slots: Box<[u64]>,
    /// One less than the number of slots.
    mask: usize,
    /// How many more hashes fit before half of the slots are taken.
    room: usize,
    /// If the set is kept elsewhere, the function that adds a hash to it. `room` then stays 0, so
    /// the usual path needs no check of this.
    elsewhere: Option<fn(u64) -> bool>,
}

impl Seen {
    pub(crate) fn kept_by(insert: fn(u64) -> bool) -> Self {
        Self { elsewhere: Some(insert), ..Self::default() }
    }

    /// Adds `hash`, and tells whether it is new.
    pub(crate) fn insert(&mut self, hash: u64) -> bool {
        if self.room == 0 {
            if let Some(insert) = self.elsewhere {
                return insert(hash);
            }
            self.grow();
        }
        let (slots, hash) = (&mut *self.slots, hash | 1 << 63);
        let mut at = hash as usize & self.mask;
        loop {
            let slot = &mut slots[at & self.mask];
            if *slot == 0 {
                *slot = hash;
                self.room -= 1;
                return true;
            } else if *slot == hash {
                return false;
            }
            at += 1;
        }
    }

    /// Makes room. At its greatest size the set is emptied instead, so that memory stays bounded.
    fn grow(&mut self) {
        if self.slots.len() >= 1 << 20 {
            self.room = self.slots.len() / 2;
            return self.slots.fill(0);
        }
        let len = (self.slots.len() * 4).max(256);
        let new =
            Self { slots: vec![0; len].into(), mask: len - 1, room: len / 2, elsewhere: None };
        let (old, mut at) = (std::mem::replace(self, new), 0);
        while at < old.slots.len() {
            if old.slots[at] != 0 {
                self.insert(old.slots[at]);
            }
            at += 1;
        }
    }
}
