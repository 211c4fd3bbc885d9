//! Every call of the operating system that std does not make for us.
//!
//! `unix`, `windows` and `unsupported` give the same items, and one of them is the `platform`. The
//! other modules hold what the platforms share.

#![allow(unsafe_code)]

pub(crate) mod binary;
mod child;
pub(crate) mod clock;
#[cfg(feature = "durable")]
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    not(miri),
))]
pub(crate) mod intercept;
mod sanitizer;
pub(crate) mod spawn;
pub(crate) mod split;
pub(crate) mod stack;
pub(crate) mod threads;

#[cfg_attr(all(unix, not(miri)), path = "unix/mod.rs")]
#[cfg_attr(all(windows, not(miri)), path = "windows/mod.rs")]
#[cfg_attr(any(miri, not(any(unix, windows))), path = "unsupported.rs")]
mod platform;

pub use child::Child;
pub(crate) use child::{Channel, Group};
#[cfg(all(unix, any(feature = "fuzz", hypo_instrumented)))]
pub(crate) use platform::Mapping;
pub(crate) use platform::{
    SharedMemory, crash_quietly, die, end_with_parent, limit_memory, name_overflows, quit,
    signal_name, signals, take_channel, termination,
};

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Termination {
    /// A stack overflow, where the status tells of one.
    Overflow,
    /// A signal, or on Windows the code of an exception.
    Signal(i32),
    /// `exit` or `_exit`, with this status.
    Exit(i32),
    /// hypo killed it, because an example ran past its timeout.
    Hang,
}

impl Termination {
    /// Another process asked for the end. The number is the same on every Unix.
    pub(crate) const SIGTERM: Self = Self::Signal(15);
}

/// Has the C runtime call `$function` before `main`, and before the program's own constructors.
#[doc(hidden)]
#[macro_export]
macro_rules! before_main {
    ($function:expr) => {
        #[cfg(all(any(unix, windows), not(miri)))]
        const _: () = {
            // With glibc, std learns the arguments in the constructor numbered 99.
            #[used]
            #[cfg_attr(
                all(unix, not(target_vendor = "apple")),
                unsafe(link_section = ".init_array.00101")
            )]
            #[cfg_attr(
                target_vendor = "apple",
                unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
            )]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCT"))]
            static CONSTRUCTOR: extern "C" fn() = {
                extern "C" fn constructor() {
                    ($function)()
                }
                constructor
            };
        };
    };
}
