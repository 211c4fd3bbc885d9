//! The interface of the linked runtime. `fuzz::VERSION` covers its layout.

use std::sync::atomic::AtomicPtr;

/// What the runtime exports.
#[repr(C)]
pub(super) struct Runtime {
    /// The first edge counter, and one past the last. Both are null if nothing is instrumented.
    pub(super) counters: [AtomicPtr<u8>; 2],
    /// Likewise the ends of the table that tells where the code of each counter is.
    pub(super) blocks: [AtomicPtr<[usize; 2]>; 2],
    /// Receives the comparisons, unless it is null.
    pub(super) listener: AtomicPtr<Callbacks>,
}

/// The runtime never calls these from within one another. `site` is the caller's address.
#[repr(C)]
pub(super) struct Callbacks {
    /// Only the low `bits` of `a` and `b` mean anything.
    pub(super) numbers: extern "C" fn(a: u64, b: u64, site: usize, bits: u32),
    /// `cases` points to the number of cases, their width in bits, and the cases.
    pub(super) switch: unsafe extern "C" fn(value: u64, cases: *const u64, site: usize),
    /// The arguments of `memcmp`.
    pub(super) bytes: unsafe extern "C" fn(a: *const u8, b: *const u8, len: usize, site: usize),
}

// SAFETY: the build that sets this cfg also links the runtime, which defines the symbol with the
// layout above. All of its fields are atomic.
#[cfg(hypo_instrumented)]
unsafe extern "C" {
    #[link_name = "hypo_coverage_runtime"]
    pub(super) safe static RUNTIME: Runtime;
}

/// A build that is not instrumented has no counters, and nothing calls its listener.
#[cfg(not(hypo_instrumented))]
pub(super) static RUNTIME: Runtime = Runtime {
    counters: [const { AtomicPtr::new(std::ptr::null_mut()) }; 2],
    blocks: [const { AtomicPtr::new(std::ptr::null_mut()) }; 2],
    listener: AtomicPtr::new(std::ptr::null_mut()),
};
