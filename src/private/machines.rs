//! Constructs state machines and prints their programs.

use hypo_core::Data;
use hypo_core::property::show_line;

/// A machine that needs no `#[init]`.
#[diagnostic::on_unimplemented(
    message = "hypo cannot construct the state machine `{Self}`",
    label = "this has no `Default` and no `#[init]`",
    note = "derive `Default`, or mark a constructor with `#[init]`"
)]
pub trait DefaultMachine {
    fn make() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> DefaultMachine for T {
    fn make() -> Self {
        T::default()
    }
}

/// Constructs a machine that has no `#[init]`.
pub fn default_machine<T: DefaultMachine>() -> T {
    T::make()
}

/// Makes a precondition of the wrong type a plain error.
#[inline(always)]
pub fn holds(precondition: bool) -> bool {
    precondition
}

/// An argument in a printed program. `Debug` text is often Rust too, and is the next best thing.
pub fn argument_text(
    borrow: &str,
    literal: Option<String>,
    debug: impl FnOnce() -> Option<String>,
) -> String {
    let value = literal.or_else(debug);
    format!("{borrow}{}", value.as_deref().unwrap_or("/* not Debug */"))
}

/// Shows a statement that calls `callee`, and fails if a `fallible` one gives `Err`.
pub fn show_call(data: &mut Data, callee: &str, arguments: &[String], fallible: bool) {
    let check = if fallible { ".unwrap()" } else { "" };
    show_line(data, format!("{callee}({}){check};", arguments.join(", ")));
}
