//! Hands the profile of a `register_profile!` to inventory.

/// `inventory::submit!`, without its warning.
///
/// From 0.3.26, inventory picks the linker section of its constructor with a `cfg_attr` that names
/// QNX. Compilers that do not know that name warn in the user's crate, and only an `allow` at the
/// crate's root silences them. So where the section is known, that one item is replaced here: the
/// `used` tokens stand just before it.
#[cfg(any(target_os = "linux", target_os = "macos", windows))]
#[doc(hidden)]
#[macro_export]
macro_rules! __submit_profile {
    ($profile:expr) => {
        $crate::__private::inventory::__do_submit! {
            used={
                #[used]
                #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
                #[cfg_attr(
                    target_os = "macos",
                    unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
                )]
                #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
                static CONSTRUCTOR: unsafe extern "C" fn() = __ctor;
                #[cfg(false)]
            }
            $profile
        }
    };
}

/// `inventory::submit!`.
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __submit_profile {
    ($profile:expr) => {
        $crate::__private::inventory::submit!($profile);
    };
}
