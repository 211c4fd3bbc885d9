//! Memory that processes share.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU64;

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_WRITE, MEM_COMMIT, MapViewOfFile, PAGE_READWRITE, SEC_RESERVE,
    VirtualAlloc,
};

/// What a supervisor shares with the tests. It starts as zeroes, and is never unmapped.
#[derive(Clone, Copy)]
pub(crate) struct SharedMemory(*mut AtomicU64);

// SAFETY: the memory is reached only through atomics.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    /// Only the pages in use take memory.
    const WORDS: usize = if usize::BITS == 64 { 32 << 20 } else { 8 << 20 };

    /// Memory that a new program can [`inherit`](Self::inherit) by the number that comes with it.
    pub(in crate::os) fn inheritable() -> Option<(Self, usize)> {
        let inherited = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: null_mut(),
            bInheritHandle: 1,
        };
        let (flags, bytes) = (PAGE_READWRITE | SEC_RESERVE, Self::WORDS as u32 * 8);
        // SAFETY: `inherited` outlives the call, and the name may be null.
        let handle = unsafe {
            CreateFileMappingW(INVALID_HANDLE_VALUE, &inherited, flags, 0, bytes, null())
        };
        Some((Self::view(handle)?, handle.addr()))
    }

    pub(in crate::os) fn inherit(number: usize) -> Option<Self> {
        // SAFETY: the supervisor left the handle open for this process, and it is taken once.
        Self::view(unsafe { OwnedHandle::from_raw_handle(number as HANDLE) }.as_raw_handle())
    }

    /// The view stays valid when the handle is closed.
    fn view(handle: HANDLE) -> Option<Self> {
        // SAFETY: no memory is passed, and a null handle gives a null view.
        let start = unsafe { MapViewOfFile(handle, FILE_MAP_WRITE, 0, 0, Self::WORDS * 8) };
        (!start.Value.is_null()).then(|| Self(start.Value.cast()))
    }

    /// `None` if the range goes past the end, or the system has no memory for it.
    pub(crate) fn words(self, start: usize, len: usize) -> Option<&'static [AtomicU64]> {
        start.checked_add(len).filter(|&end| end <= Self::WORDS)?;
        let address = self.0.wrapping_add(start);
        // SAFETY: the range is inside the view, and any bytes are valid words. Committing leaves
        // the pages that are in use as they are.
        unsafe {
            let pages = VirtualAlloc(address.cast(), len * 8, MEM_COMMIT, PAGE_READWRITE);
            (!pages.is_null()).then(|| std::slice::from_raw_parts(address, len))
        }
    }
}
