//! One byte for each edge of the instrumented code, which counts how often it ran.

use std::sync::atomic::Ordering::Relaxed;

use super::runtime::RUNTIME;

/// Most counters stay zero, so they are first looked at this many at a time.
const BLOCK: usize = 128;

/// The counters of this process.
pub(crate) struct Counters {
    start: *mut u8,
    len: usize,
}

impl Counters {
    pub(crate) fn new() -> Self {
        let [start, end] = RUNTIME.counters.each_ref().map(|bound| bound.load(Relaxed));
        Self { start, len: end.addr() - start.addr() }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Visits each edge that has run since the last call, with its count, and resets it.
    #[inline]
    pub(crate) fn drain(&mut self, mut visit: impl FnMut(usize, u8)) {
        let whole = self.len - self.len % BLOCK;
        for at in (0..whole).step_by(BLOCK) {
            // SAFETY: the block lies inside the counters' section, which is writable and lasts as
            // long as the process. No Rust reference points there. Another thread's instrumented
            // code may count meanwhile, which at worst loses that count: any byte is valid.
            let word =
                |index| unsafe { self.start.add(at).cast::<u64>().add(index).read_unaligned() };
            if (0..BLOCK / 8).fold(0, |any, index| any | word(index)) == 0 {
                continue;
            }
            let block = self.take(at);
            for (index, word) in block.into_iter().enumerate() {
                let mut word = word.to_le();
                while word != 0 {
                    let shift = word.trailing_zeros() / 8 * 8;
                    visit(at + index * 8 + shift as usize / 8, (word >> shift) as u8);
                    word &= !(0xff << shift);
                }
            }
        }
        for at in whole..self.len {
            // SAFETY: as above.
            let count = unsafe { self.start.add(at).replace(0) };
            if count != 0 {
                visit(at, count);
            }
        }
    }

    /// Reads and resets a whole block. Inlined, it would make the scan copy every block.
    #[inline(never)]
    fn take(&self, at: usize) -> [u64; BLOCK / 8] {
        assert!(at + BLOCK <= self.len);
        // SAFETY: as in `drain`.
        unsafe {
            let block = self.start.add(at).cast::<[u64; BLOCK / 8]>().read_unaligned();
            self.start.add(at).write_bytes(0, BLOCK);
            block
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_count_is_told_once_wherever_it_lies() {
        let hit = [(0, 1), (7, 255), (8, 2), (BLOCK * 2 - 1, 3), (BLOCK * 3 + 4, 128)];
        let mut bytes = vec![0; BLOCK * 3 + 6];
        hit.iter().for_each(|&(at, count)| bytes[at + 1] = count);
        let mut counters = Counters { start: bytes[1..].as_mut_ptr(), len: BLOCK * 3 + 5 };
        let mut told = Vec::new();
        for _ in 0..2 {
            counters.drain(|at, count| told.push((at, count)));
        }
        assert_eq!(told, hit);
    }
}
