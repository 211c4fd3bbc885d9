//! Where in the binary the code of each counter is. Only the build for `--coverage` knows.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::runtime::RUNTIME;

/// For each counter, the address of its block, and 1 if that is the first of a function.
pub(crate) struct Blocks {
    table: &'static [[usize; 2]],
    /// What the loader added to the addresses in the binary's file.
    offset: usize,
}

impl Blocks {
    pub(crate) fn new() -> Self {
        let [start, end] = RUNTIME.blocks.each_ref().map(|bound| bound.load(Relaxed));
        let len = (end.addr() - start.addr()) / size_of::<[usize; 2]>();
        // SAFETY: these are the ends of LLVM's constant table, which lasts as long as the process.
        let table =
            if len == 0 { &[][..] } else { unsafe { std::slice::from_raw_parts(start, len) } };
        Self { table, offset: load_offset() }
    }

    /// The addresses of a counter's block, as the binary's file has them. The end of a function's
    /// last block is not known, and is `usize::MAX`.
    pub(crate) fn addresses(&self, counter: usize) -> Option<Range<usize>> {
        let start = self.table.get(counter)?[0];
        let entry = self.table[..=counter].iter().rposition(|&[_, flags]| flags & 1 == 1)?;
        let others = self.table[entry + 1..].iter().take_while(|&&[_, flags]| flags & 1 == 0);
        let end = others.map(|&[address, _]| address).filter(|&address| address > start).min();
        Some(start.checked_sub(self.offset)?..end.map_or(usize::MAX, |end| end - self.offset))
    }
}

fn load_offset() -> usize {
    unsafe extern "C" fn first(info: *mut libc::dl_phdr_info, _: usize, out: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid `info`, and `out` is the `usize` below.
        unsafe { *out.cast() = (*info).dlpi_addr as usize };
        1
    }
    let mut offset = 0_usize;
    // SAFETY: `offset` outlives the call. The first object that is visited is the program.
    unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut offset).cast()) };
    offset
}
