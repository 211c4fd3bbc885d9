//! A file mapped as atomic words. Other processes see each write at once, and a kill loses none.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicU64;

use libc::{MAP_SHARED, PROT_READ, PROT_WRITE, mmap, munmap};

/// A whole file, mapped.
pub(crate) struct Mapping {
    start: *mut c_void,
    words: usize,
}

impl Mapping {
    /// `file` must be open for reading and writing.
    pub(crate) fn of(file: &File) -> io::Result<Self> {
        let (words, fd) = (file.metadata()?.len() as usize / 8, file.as_raw_fd());
        // SAFETY: a new mapping at an address of the system's choice touches no memory in use.
        let start = unsafe {
            mmap(std::ptr::null_mut(), words * 8, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
        };
        if start.addr() == usize::MAX {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { start, words })
    }
}

impl Deref for Mapping {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, this long, and lasts until `self` is dropped. Every
        // process reaches it through atomics, and hypo never shortens the file.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.words) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `of` made, and no borrow of it is left.
        unsafe { munmap(self.start, self.words * 8) };
    }
}
