//! The values that an example compared.
//!
//! The callbacks never allocate or wait: they may be called from an allocator that holds its lock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::{ptr, slice};

use super::runtime::{Callbacks, RUNTIME};

/// Names a comparison in the code. It is a hash, and the same in each run of one binary.
pub(crate) type Site = u16;

const SITES: usize = 1 << Site::BITS;

/// Only this many comparisons of each site are kept, so that a loop cannot crowd out the rest.
const PER_SITE: u8 = 32;
const MOST_NUMBERS: usize = 8192;
const MOST_STRINGS: usize = 256;
const MOST_CASES: usize = 64;
const LONGEST_STRING: usize = 128;

/// Two numbers that were compared, in whichever way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Compare {
    pub(crate) site: Site,
    /// How many comparisons its site had made before.
    pub(crate) nth: u8,
    pub(crate) bits: u8,
    /// Where one side is a constant, it is this one.
    pub(crate) a: u64,
    pub(crate) b: u64,
}

/// Two strings of one length that were found to differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ByteCompare {
    pub(crate) site: Site,
    len: usize,
    sides: [[u8; LONGEST_STRING]; 2],
}

impl ByteCompare {
    pub(crate) fn a(&self) -> &[u8] {
        &self.sides[0][..self.len]
    }

    pub(crate) fn b(&self) -> &[u8] {
        &self.sides[1][..self.len]
    }
}

/// Counts of the comparisons of one site.
#[derive(Clone, Copy, Default)]
pub(crate) struct SiteCounts {
    count: u8,
    /// How many were equal before the first that was not: how far a loop over a magic value got.
    pub(crate) streak: u8,
    pub(crate) any_equal: bool,
}

impl SiteCounts {
    /// The counts in `word`, if it was written in `round`.
    #[inline]
    fn unpack(word: u32, round: u16) -> Option<Self> {
        let [count, streak, ..] = word.to_le_bytes();
        let counts = Self { count, streak: streak >> 1, any_equal: streak & 1 == 1 };
        (word >> 16 == u32::from(round)).then_some(counts)
    }

    #[inline]
    fn pack(self, round: u16) -> u32 {
        let streak = self.streak << 1 | u8::from(self.any_equal);
        u32::from(round) << 16 | u32::from(streak) << 8 | u32::from(self.count)
    }
}

/// The comparisons of one example.
#[derive(Default)]
pub(crate) struct Comparisons {
    pub(crate) numbers: Vec<Compare>,
    pub(crate) strings: Vec<ByteCompare>,
    /// The sites that were reached.
    pub(crate) sites: Vec<Site>,
    site_counts: Vec<SiteCounts>,
}

/// Where the callbacks write. Threads that the example spawns write here too. A lock would cost
/// more than all the rest, so each word is read and written alone, and a race loses a comparison.
struct Recording {
    /// Counts the recordings, so that `counts` need not be cleared for each.
    round: AtomicU16,
    counts: [AtomicU32; SITES],
    sites: FixedVec<AtomicU16, SITES>,
    /// The site, place and width of each comparison, then its two sides.
    numbers: FixedVec<[AtomicU64; 3], MOST_NUMBERS>,
    strings: Mutex<Vec<ByteCompare>>,
}

struct FixedVec<T, const N: usize> {
    len: AtomicUsize,
    items: [T; N],
}

impl<T, const N: usize> FixedVec<T, N> {
    /// The place for one more item, unless it is full.
    #[inline]
    fn grow(&self) -> Option<&T> {
        let len = self.len.load(Relaxed);
        self.items.get(len).inspect(|_| self.len.store(len + 1, Relaxed))
    }

    fn drain(&self) -> impl Iterator<Item = &T> {
        self.items[..self.len.swap(0, Relaxed)].iter()
    }
}

static RECORDING: Recording = Recording::new();

static LISTENER: Callbacks = Callbacks { numbers, switch, bytes };

impl Comparisons {
    /// Replaces this trace with that of `work`, which must not unwind.
    pub(crate) fn record<T>(&mut self, work: impl FnOnce() -> T) -> T {
        RECORDING.begin();
        RUNTIME.listener.store(ptr::from_ref(&LISTENER).cast_mut(), Relaxed);
        let result = work();
        RUNTIME.listener.store(ptr::null_mut(), Relaxed);
        self.take_from(&RECORDING);
        result
    }

    fn take_from(&mut self, recording: &Recording) {
        self.site_counts.resize(SITES, SiteCounts::default());
        for site in self.sites.drain(..) {
            self.site_counts[usize::from(site)] = SiteCounts::default();
        }
        self.sites.extend(recording.sites.drain().map(|site| site.load(Relaxed)));
        for &site in &self.sites {
            self.site_counts[usize::from(site)] = recording.counts(site).unwrap_or_default();
        }
        self.numbers.clear();
        self.numbers.extend(recording.numbers.drain().map(|words| {
            let [head, a, b] = words.each_ref().map(|word| word.load(Relaxed));
            // A thread that outlives the example may have left a comparison half written.
            let bits = ((head >> 24) as u8).max(1);
            Compare { site: head as Site, nth: (head >> 16) as u8, bits, a, b }
        }));
        self.strings.clear();
        self.strings.append(&mut recording.strings.lock().unwrap_or_else(PoisonError::into_inner));
    }

    /// Removes the comparisons that were made at `site`.
    pub(crate) fn forget(&mut self, site: Site) {
        self.strings.retain(|string| string.site != site);
        self.numbers.retain(|compare| compare.site != site);
        self.site_counts[usize::from(site)] = SiteCounts::default();
    }

    pub(crate) fn counts(&self, site: Site) -> SiteCounts {
        self.site_counts[usize::from(site)]
    }
}

impl Recording {
    const fn new() -> Self {
        Self {
            round: AtomicU16::new(0),
            counts: [const { AtomicU32::new(0) }; SITES],
            sites: FixedVec {
                len: AtomicUsize::new(0),
                items: [const { AtomicU16::new(0) }; SITES],
            },
            numbers: FixedVec {
                len: AtomicUsize::new(0),
                items: [const { [const { AtomicU64::new(0) }; 3] }; MOST_NUMBERS],
            },
            strings: Mutex::new(Vec::new()),
        }
    }

    fn begin(&self) {
        let round = self.round.load(Relaxed).checked_add(1).unwrap_or_else(|| {
            self.counts.iter().for_each(|counts| counts.store(0, Relaxed));
            1
        });
        self.round.store(round, Relaxed);
        self.strings.lock().unwrap_or_else(PoisonError::into_inner).reserve(MOST_STRINGS);
    }

    #[inline]
    fn counts(&self, site: Site) -> Option<SiteCounts> {
        SiteCounts::unpack(self.counts[usize::from(site)].load(Relaxed), self.round.load(Relaxed))
    }

    #[inline(always)]
    fn add(&self, site: Site, bits: u8, a: u64, b: u64) {
        let mask = u64::MAX >> (64 - bits);
        let (a, b) = (a & mask, b & mask);
        let mut counts = self.counts(site).unwrap_or_else(|| {
            self.sites.grow().inspect(|place| place.store(site, Relaxed));
            SiteCounts::default()
        });
        if counts.count < PER_SITE {
            if let Some([head, left, right]) = self.numbers.grow() {
                let place = u64::from(counts.count) << 16 | u64::from(site);
                head.store(u64::from(bits) << 24 | place, Relaxed);
                left.store(a, Relaxed);
                right.store(b, Relaxed);
            }
            counts.streak += u8::from(a == b && counts.streak == counts.count);
            counts.count += 1;
        } else if counts.any_equal || a != b {
            return;
        }
        counts.any_equal |= a == b;
        self.counts[usize::from(site)].store(counts.pack(self.round.load(Relaxed)), Relaxed);
    }

    /// Strings also count as a loop over their bytes, for those that are computed from the input.
    fn add_strings(&self, site: Site, a: &[u8], b: &[u8]) {
        let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        if same < a.len()
            && self.counts(site).is_none_or(|counts| counts.count < PER_SITE)
            && let Ok(mut strings) = self.strings.try_lock()
            && strings.len() < strings.capacity()
        {
            let mut sides = [[0; LONGEST_STRING]; 2];
            sides[0][..a.len()].copy_from_slice(a);
            sides[1][..a.len()].copy_from_slice(b);
            strings.push(ByteCompare { site, len: a.len(), sides });
        }
        for (&a, &b) in a.iter().zip(b).take((same + 1).min(PER_SITE.into())) {
            self.add(site, 8, a.into(), b.into());
        }
    }
}

/// Hashes the address's offset in the binary, since the binary is loaded at a random address.
fn site_of(address: usize, case: usize) -> Site {
    let offset = address.wrapping_sub(ptr::from_ref(&RUNTIME).addr()) as u64;
    let hash = (offset ^ (case as u64) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (hash >> (64 - Site::BITS)) as Site
}

extern "C" fn numbers(a: u64, b: u64, site: usize, bits: u32) {
    RECORDING.add(site_of(site, 0), bits as u8, a, b);
}

unsafe extern "C" fn switch(value: u64, cases: *const u64, site: usize) {
    // SAFETY: LLVM passes a constant array of the count, the width and that many cases.
    let (bits, cases) =
        unsafe { (*cases.add(1), slice::from_raw_parts(cases.add(2), *cases as usize)) };
    for (index, &case) in cases.iter().enumerate().take(MOST_CASES) {
        RECORDING.add(site_of(site, index), bits.clamp(1, 64) as u8, case, value);
    }
}

unsafe extern "C" fn bytes(a: *const u8, b: *const u8, len: usize, site: usize) {
    let len = len.min(LONGEST_STRING);
    if len > 0 {
        // SAFETY: the caller of `memcmp` vouches for at least `len` readable bytes at each.
        let (a, b) = unsafe { (slice::from_raw_parts(a, len), slice::from_raw_parts(b, len)) };
        RECORDING.add_strings(site_of(site, 0), a, b);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(trace: &mut Comparisons, recording: &Recording, work: impl FnOnce(&Recording)) {
        recording.begin();
        work(recording);
        trace.take_from(recording);
    }

    #[test]
    fn a_streak_ends_at_the_first_difference_and_no_count_outlives_its_trace() {
        static OWN: Recording = Recording::new();
        let mut trace = Comparisons::default();
        record(&mut trace, &OWN, |recording| {
            recording.add_strings(7, b"magic", b"maxic");
            recording.add(7, 8, 0x101, 0x201);
        });
        assert_eq!((trace.counts(7).streak, trace.strings.len()), (2, 1));
        assert_eq!(trace.numbers[3], Compare { site: 7, nth: 3, bits: 8, a: 1, b: 1 });
        OWN.round.store(u16::MAX, Relaxed);
        record(&mut trace, &OWN, |recording| recording.add(7, 8, 1, 2));
        assert_eq!((trace.counts(7).any_equal, trace.numbers[0].nth), (false, 0));
    }

    #[test]
    fn a_long_loop_is_cut_short_but_its_late_match_counts() {
        static OWN: Recording = Recording::new();
        let mut trace = Comparisons::default();
        record(&mut trace, &OWN, |own| (0..1000).for_each(|value| own.add(1, 64, 999, value)));
        assert_eq!(trace.numbers.len(), usize::from(PER_SITE));
        assert!(trace.counts(1).any_equal);
    }

    #[test]
    fn a_full_recording_does_not_grow() {
        static OWN: Recording = Recording::new();
        let mut trace = Comparisons::default();
        record(&mut trace, &OWN, |own| {
            (0..=Site::MAX).for_each(|site| own.add_strings(site, b"a", b"b"))
        });
        assert_eq!((trace.numbers.len(), trace.strings.len()), (MOST_NUMBERS, MOST_STRINGS));
    }
}
