//! Calls into the runtime of AddressSanitizer or its kin, if the program has one.

#![allow(dead_code, reason = "what is used depends on the platform")]

use std::ffi::c_void;
use std::mem::transmute;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

/// The address of a C function, or null if the program has none of that name.
///
/// On Linux the runtime is linked in and hidden from `dlsym`. That takes a weak reference, which
/// stable Rust has only in assembly.
macro_rules! optional {
    ($name:literal) => {{
        #[allow(unused_mut, unused_assignments)]
        let mut address: *mut c_void = null_mut();
        #[cfg(all(target_os = "linux", target_arch = "x86_64", not(miri)))]
        // SAFETY: it only reads an entry of the table of addresses that the linker made.
        unsafe {
            std::arch::asm!(
                concat!(".weak ", $name),
                concat!("mov {0}, qword ptr [rip + ", $name, "@GOTPCREL]"),
                out(reg) address,
            );
        }
        #[cfg(all(target_os = "linux", target_arch = "aarch64", not(miri)))]
        // SAFETY: as above.
        unsafe {
            std::arch::asm!(
                concat!(".weak ", $name),
                concat!("adrp {0}, :got:", $name),
                concat!("ldr {0}, [{0}, :got_lo12:", $name, "]"),
                out(reg) address,
            );
        }
        #[cfg(all(target_os = "macos", not(miri)))]
        // SAFETY: the name ends with a zero.
        unsafe {
            address = libc::dlsym(libc::RTLD_DEFAULT, concat!($name, "\0").as_ptr().cast());
        }
        address
    }};
}

type StartSwitch = unsafe extern "C" fn(*mut usize, usize, usize);
type FinishSwitch = unsafe extern "C" fn(usize, *mut usize, *mut usize);

/// Calls `switch`, which runs `work` on the `size` bytes of stack from `bottom` up.
///
/// AddressSanitizer must know of each switch. Otherwise a panic leaves its marks on the stack, and
/// it takes their next use for an overflow.
pub(crate) fn on_other_stack(
    (bottom, size): (usize, usize),
    switch: impl FnOnce(&mut dyn FnMut()),
    work: &mut dyn FnMut(),
) {
    let start = optional!("__sanitizer_start_switch_fiber");
    let finish = optional!("__sanitizer_finish_switch_fiber");
    if start.is_null() || finish.is_null() {
        return switch(work);
    }
    let (mut frames, mut old_bottom, mut old_size, mut result) = (0, 0, 0, Ok(()));
    // SAFETY: the types are those of `sanitizer/common_interface_defs.h`. Each switch stands between
    // one start and one finish, since no panic crosses it. Both stacks share the frames that the
    // sanitizer keeps apart, as the calls of one stack do.
    unsafe {
        let start = transmute::<*mut c_void, StartSwitch>(start);
        let finish = transmute::<*mut c_void, FinishSwitch>(finish);
        start(&mut frames, bottom, size);
        switch(&mut || {
            finish(frames, &mut old_bottom, &mut old_size);
            result = catch_unwind(AssertUnwindSafe(&mut *work));
            start(&mut frames, old_bottom, old_size);
        });
        finish(frames, null_mut(), null_mut());
    }
    result.unwrap_or_else(|payload| resume_unwind(payload));
}
