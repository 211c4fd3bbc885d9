//! The callbacks of LLVM's SanitizerCoverage, as one object file that is linked into every program
//! of a fuzzing build. `hypo_core::fuzz::coverage::runtime` declares the same two structs.
//!
//! With the cfg `wrapped`, the names start with `__wrap_` and the linker sends the calls here, so
//! they do not clash with libFuzzer's. Apple's linker cannot do that. There they have their own
//! names, and `memcmp` takes the place of the system's.

#![no_std]
// Else the loop in `compare` could become a call of `memcmp`.
#![no_builtins]

use core::arch::naked_asm;
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

#[repr(C)]
pub struct Runtime {
    counters: [AtomicPtr<u8>; 2],
    blocks: [AtomicPtr<[usize; 2]>; 2],
    listener: AtomicPtr<Listener>,
}

#[repr(C)]
pub struct Listener {
    numbers: extern "C" fn(u64, u64, usize, u32),
    switch: unsafe extern "C" fn(u64, *const u64, usize),
    bytes: unsafe extern "C" fn(*const u8, *const u8, usize, usize),
}

#[unsafe(export_name = "hypo_coverage_runtime")]
pub static RUNTIME: Runtime = Runtime {
    counters: [AtomicPtr::new(null_mut()), AtomicPtr::new(null_mut())],
    blocks: [AtomicPtr::new(null_mut()), AtomicPtr::new(null_mut())],
    listener: AtomicPtr::new(null_mut()),
};

#[cfg(wrapped)]
macro_rules! symbol {
    ($name:ident) => {
        concat!("__wrap_", stringify!($name))
    };
}

#[cfg(not(wrapped))]
macro_rules! symbol {
    ($name:ident) => {
        stringify!($name)
    };
}

/// Each instrumented crate calls this with the ends of the one section that they all share.
#[unsafe(export_name = symbol!(__sanitizer_cov_8bit_counters_init))]
pub extern "C" fn counters(start: *mut u8, end: *mut u8) {
    RUNTIME.counters[0].store(start, Relaxed);
    RUNTIME.counters[1].store(end, Relaxed);
}

#[unsafe(export_name = symbol!(__sanitizer_cov_pcs_init))]
pub extern "C" fn blocks(start: *mut [usize; 2], end: *mut [usize; 2]) {
    RUNTIME.blocks[0].store(start, Relaxed);
    RUNTIME.blocks[1].store(end, Relaxed);
}

fn listener() -> Option<&'static Listener> {
    // SAFETY: hypo stores nothing here but null and the address of a static.
    unsafe { RUNTIME.listener.load(Relaxed).as_ref() }
}

extern "C" fn numbers<const BITS: u32>(a: u64, b: u64, site: usize) {
    if let Some(listener) = listener() {
        (listener.numbers)(a, b, site, BITS);
    }
}

unsafe extern "C" fn switch(value: u64, cases: *const u64, site: usize) {
    if let Some(listener) = listener() {
        // SAFETY: the arguments are LLVM's, passed on.
        unsafe { (listener.switch)(value, cases, site) }
    }
}

#[cfg(wrapped)]
unsafe extern "C" {
    #[link_name = "__real_memcmp"]
    fn compare(a: *const u8, b: *const u8, len: usize) -> i32;
}

#[cfg(not(wrapped))]
unsafe fn compare(a: *const u8, b: *const u8, len: usize) -> i32 {
    for at in 0..len {
        // SAFETY: the caller of `memcmp` vouches for `len` readable bytes at each.
        let difference = unsafe { i32::from(*a.add(at)) - i32::from(*b.add(at)) };
        if difference != 0 {
            return difference;
        }
    }
    0
}

unsafe extern "C" fn bytes(a: *const u8, b: *const u8, len: usize, site: usize) -> i32 {
    // SAFETY: the arguments are those of a call of `memcmp`, passed on.
    unsafe {
        if let Some(listener) = listener() {
            (listener.bytes)(a, b, len, site);
        }
        compare(a, b, len)
    }
}

/// Defines `$name` as `$function` with one more argument, in the given register: the address that
/// it was called from. Stable Rust has no other way to learn that.
macro_rules! with_caller {
    ($($name:ident => $function:expr, $x86:literal, $arm:literal;)*) => {$(
        // SAFETY: the register is that of the next argument, so the caller keeps nothing in it, and
        // the jump leaves the stack as a call of `$function` would have it.
        #[unsafe(naked)]
        #[unsafe(export_name = symbol!($name))]
        pub unsafe extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            naked_asm!(concat!("mov ", $x86, ", [rsp]"), "jmp {}", sym $function);
            #[cfg(target_arch = "aarch64")]
            naked_asm!(concat!("mov ", $arm, ", x30"), "b {}", sym $function);
        }
    )*};
}

with_caller! {
    __sanitizer_cov_trace_cmp1 => numbers::<8>, "rdx", "x2";
    __sanitizer_cov_trace_cmp2 => numbers::<16>, "rdx", "x2";
    __sanitizer_cov_trace_cmp4 => numbers::<32>, "rdx", "x2";
    __sanitizer_cov_trace_cmp8 => numbers::<64>, "rdx", "x2";
    __sanitizer_cov_trace_const_cmp1 => numbers::<8>, "rdx", "x2";
    __sanitizer_cov_trace_const_cmp2 => numbers::<16>, "rdx", "x2";
    __sanitizer_cov_trace_const_cmp4 => numbers::<32>, "rdx", "x2";
    __sanitizer_cov_trace_const_cmp8 => numbers::<64>, "rdx", "x2";
    __sanitizer_cov_trace_switch => switch, "rdx", "x2";
    memcmp => bytes, "rcx", "x3";
    bcmp => bytes, "rcx", "x3";
}
