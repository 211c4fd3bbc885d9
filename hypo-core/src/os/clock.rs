//! The monotonic clock, in nanoseconds from some moment in the past.

/// Simulators and tools such as turmoil define a `clock_gettime` of their own in the test binary,
/// which std then calls. This asks the C library for the real one.
#[cfg(all(target_os = "linux", not(miri)))]
pub(crate) fn nanoseconds() -> u64 {
    use std::ffi::{c_int, c_void};
    use std::sync::LazyLock;

    type GetTime = unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> c_int;
    // SAFETY: the name ends with a zero, and the C library's function has this type.
    static REAL: LazyLock<Option<GetTime>> = LazyLock::new(|| unsafe {
        let address = libc::dlsym(libc::RTLD_NEXT, c"clock_gettime".as_ptr());
        std::mem::transmute::<*mut c_void, Option<GetTime>>(address)
    });
    // SAFETY: zeroes are a valid time, and it outlives the call that fills it in.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        match *REAL {
            Some(real) => _ = real(libc::CLOCK_MONOTONIC, &mut time),
            // A static binary has no C library to ask.
            None => _ = libc::syscall(libc::SYS_clock_gettime, libc::CLOCK_MONOTONIC, &mut time),
        }
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// On `wasm32-unknown-unknown`, where std's clock panics, this one stands still.
#[cfg(not(all(target_os = "linux", not(miri))))]
pub(crate) fn nanoseconds() -> u64 {
    use std::sync::LazyLock;
    use std::time::Instant;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return 0;
    }
    START.elapsed().as_nanos() as u64
}
