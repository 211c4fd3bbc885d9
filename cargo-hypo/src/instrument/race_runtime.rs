//! One object file that is linked into every program of a `cargo hypo race` build. It defines the
//! atomics that LLVM's ThreadSanitizer pass calls, and the system functions that the linker
//! reroutes. Each calls hypo's scheduler, whose `hooks` module declares the same struct.

#![no_std]

use core::cell::UnsafeCell;
use core::ffi::{c_int, c_long, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use core::sync::atomic::{AtomicPtr, AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};

/// What a hook gives in order to leave the call to the system.
const PASS: c_long = c_long::MIN;

const FUTEX: c_long = if cfg!(target_arch = "x86_64") { 202 } else { 98 };
const CLOCK_MONOTONIC: c_int = 1;

type Pointer = *mut c_void;

#[repr(C)]
pub struct Hooks {
    before_atomic: extern "C" fn(usize),
    after_atomic: extern "C" fn(bool),
    give_way: extern "C" fn() -> c_long,
    futex: unsafe extern "C" fn(usize, c_int, u32, usize) -> c_long,
    sleep: unsafe extern "C" fn(c_int, c_int, Pointer) -> c_long,
    adjust_clock: unsafe extern "C" fn(c_int, Pointer),
    create: unsafe extern "C" fn(Pointer, Pointer, Pointer, Pointer) -> c_long,
    join: extern "C" fn(usize),
}

#[unsafe(export_name = "hypo_race_hooks")]
pub static HOOKS: AtomicPtr<Hooks> = AtomicPtr::new(null_mut());

fn hooks() -> Option<&'static Hooks> {
    // SAFETY: hypo stores nothing here but the address of a static.
    unsafe { HOOKS.load(Relaxed).as_ref() }
}

fn hooked(hook: impl FnOnce(&Hooks) -> c_long, real: impl FnOnce() -> c_long) -> c_long {
    hooks().map(hook).filter(|&result| result != PASS).unwrap_or_else(real)
}

/// Defines the atomic operations of one width. The memory orders that follow their arguments are
/// ignored: all are sequentially consistent.
macro_rules! atomics {
    ($($bits:literal $atomic:ty, $number:ty;)*) => {$(
        atomics! { $bits $atomic, $number,
            "load" |atomic| atomic.load(SeqCst);
            "store" |atomic, new| { atomic.store(new, SeqCst); 0 };
            "exchange" |atomic, new| atomic.swap(new, SeqCst);
            "fetch_add" |atomic, other| atomic.fetch_add(other, SeqCst);
            "fetch_sub" |atomic, other| atomic.fetch_sub(other, SeqCst);
            "fetch_and" |atomic, other| atomic.fetch_and(other, SeqCst);
            "fetch_or" |atomic, other| atomic.fetch_or(other, SeqCst);
            "fetch_xor" |atomic, other| atomic.fetch_xor(other, SeqCst);
            "fetch_nand" |atomic, other| atomic.fetch_nand(other, SeqCst);
            "compare_exchange_val" |atomic, old, new| {
                atomic.compare_exchange(old, new, SeqCst, SeqCst).unwrap_or_else(|found| found)
            };
        }
    )*};
    ($bits:literal $atomic:ty, $number:ty, $($name:literal |$own:ident $(, $argument:ident)*| $body:expr;)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("__tsan_atomic", $bits, "_", $name))]
            pub extern "C" fn operation($own: &$atomic $(, $argument: $number)*) -> $number {
                let Some(hooks) = hooks() else { return $body };
                (hooks.before_atomic)(core::ptr::from_ref($own).addr());
                let (old, result) = ($own.load(Relaxed), $body);
                (hooks.after_atomic)($own.load(Relaxed) != old);
                result
            }
        };
    )*};
}

atomics! {
    8 AtomicU8, u8;
    16 AtomicU16, u16;
    32 AtomicU32, u32;
    64 AtomicU64, u64;
    128 AtomicU128, u128;
}

/// Stable Rust has no such type, but crates reach the instructions through intrinsics.
#[repr(C, align(16))]
pub struct AtomicU128(UnsafeCell<u128>);

/// Defines methods that replace the value by a function of the `old` one and an argument.
macro_rules! updates {
    ($($name:ident |$old:pat_param, $other:ident| $new:expr;)*) => {$(
        fn $name(&self, $other: u128, _: Ordering) -> u128 {
            let mut seen = self.load(SeqCst);
            while let Err(found) = self.compare_exchange(seen, { let $old = seen; $new }, SeqCst, SeqCst) {
                seen = found;
            }
            seen
        }
    )*};
}

impl AtomicU128 {
    #[cfg(target_arch = "x86_64")]
    fn compare_exchange(
        &self,
        old: u128,
        new: u128,
        _: Ordering,
        _: Ordering,
    ) -> Result<u128, u128> {
        let (mut low, mut high) = (old as u64, (old >> 64) as u64);
        // SAFETY: this call stands for that very instruction, on that address. The compiler reserves
        // `rbx`, so it is put back.
        unsafe {
            core::arch::asm!(
                "xchg rsi, rbx",
                "lock cmpxchg16b [rdi]",
                "mov rbx, rsi",
                in("rdi") self.0.get(),
                inout("rsi") new as u64 => _,
                in("rcx") (new >> 64) as u64,
                inout("rax") low,
                inout("rdx") high,
            );
        }
        let found = u128::from(high) << 64 | u128::from(low);
        if found == old { Ok(found) } else { Err(found) }
    }

    /// Every access that calls this runtime takes the lock, so they are atomic among themselves.
    #[cfg(not(target_arch = "x86_64"))]
    fn compare_exchange(
        &self,
        old: u128,
        new: u128,
        _: Ordering,
        _: Ordering,
    ) -> Result<u128, u128> {
        static LOCK: AtomicU8 = AtomicU8::new(0);
        while LOCK.swap(1, SeqCst) == 1 {}
        // SAFETY: the address is that of an atomic operation, and the lock is held.
        let found = unsafe { *self.0.get() };
        if found == old && new != old {
            // SAFETY: as above.
            unsafe { *self.0.get() = new };
        }
        LOCK.store(0, SeqCst);
        if found == old { Ok(found) } else { Err(found) }
    }

    fn load(&self, _: Ordering) -> u128 {
        self.compare_exchange(0, 0, SeqCst, SeqCst).unwrap_or_else(|found| found)
    }

    fn store(&self, new: u128, _: Ordering) {
        self.swap(new, SeqCst);
    }

    updates! {
        swap |_, new| new;
        fetch_add |old, other| old.wrapping_add(other);
        fetch_sub |old, other| old.wrapping_sub(other);
        fetch_and |old, other| old & other;
        fetch_or |old, other| old | other;
        fetch_xor |old, other| old ^ other;
        fetch_nand |old, other| !(old & other);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn __tsan_atomic_thread_fence() {
    fence(SeqCst);
}

#[unsafe(no_mangle)]
pub extern "C" fn __tsan_atomic_signal_fence() {}

unsafe extern "C" {
    fn __real_syscall(number: c_long, ...) -> c_long;
    fn __real_sched_yield() -> c_int;
    fn __real_nanosleep(time: Pointer, left: Pointer) -> c_int;
    fn __real_clock_nanosleep(clock: c_int, flags: c_int, time: Pointer, left: Pointer) -> c_int;
    fn __real_clock_gettime(clock: c_int, time: Pointer) -> c_int;
    fn __real_pthread_create(
        handle: Pointer,
        attributes: Pointer,
        start: Pointer,
        argument: Pointer,
    ) -> c_int;
    fn __real_pthread_join(handle: usize, result: Pointer) -> c_int;
}

// SAFETY, for each function below: its arguments are those of the one that it stands for, and are
// only passed on. On x86_64 and aarch64 Linux, variadic integers are passed as fixed ones are.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_syscall(
    number: c_long,
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> c_long {
    hooked(
        |hooks| {
            if number == FUTEX {
                unsafe { (hooks.futex)(a, b as c_int, c as u32, d) }
            } else {
                PASS
            }
        },
        || unsafe { __real_syscall(number, a, b, c, d, e, f) },
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_sched_yield() -> c_int {
    hooked(|hooks| (hooks.give_way)(), || unsafe { __real_sched_yield() }.into()) as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_nanosleep(time: Pointer, left: Pointer) -> c_int {
    hooked(
        |hooks| unsafe { (hooks.sleep)(CLOCK_MONOTONIC, 0, time) },
        || unsafe { __real_nanosleep(time, left) }.into(),
    ) as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_clock_nanosleep(
    clock: c_int,
    flags: c_int,
    time: Pointer,
    left: Pointer,
) -> c_int {
    hooked(
        |hooks| unsafe { (hooks.sleep)(clock, flags, time) },
        || unsafe { __real_clock_nanosleep(clock, flags, time, left) }.into(),
    ) as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_clock_gettime(clock: c_int, time: Pointer) -> c_int {
    let result = unsafe { __real_clock_gettime(clock, time) };
    if let (0, Some(hooks)) = (result, hooks()) {
        unsafe { (hooks.adjust_clock)(clock, time) };
    }
    result
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_pthread_create(
    handle: Pointer,
    attributes: Pointer,
    start: Pointer,
    argument: Pointer,
) -> c_int {
    hooked(
        |hooks| unsafe { (hooks.create)(handle, attributes, start, argument) },
        || unsafe { __real_pthread_create(handle, attributes, start, argument) }.into(),
    ) as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_pthread_join(handle: usize, result: Pointer) -> c_int {
    if let Some(hooks) = hooks() {
        (hooks.join)(handle);
    }
    unsafe { __real_pthread_join(handle, result) }
}
