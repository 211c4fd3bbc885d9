//! Gives a test binary that has a property a supervisor.

/// Has the C runtime tell the engine of the property called `$name`, before `main`. A program or a
/// library that merely links hypo is left alone.
#[doc(hidden)]
#[macro_export]
macro_rules! __supervise {
    ($name:expr) => {
        #[cfg(test)]
        $crate::__private::before_main! {
            || $crate::__private::supervise_property($crate::__private::std::module_path!(), $name)
        }
    };
}
