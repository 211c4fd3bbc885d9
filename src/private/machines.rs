//! Constructs state machines, runs their futures, and prints their programs.

use std::pin::{Pin, pin};

use hypo_core::Data;
use hypo_core::property::{note_once, retract_line, show_line, showing};

use super::bundles::{Held, release};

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

/// Drops a machine whose program has passed. The report shows the `drop` only if it panics.
pub fn drop_machine<T>(data: &mut Data, machine: Held<T>) {
    if showing(data) {
        show_line(data, "drop(state);".to_owned());
    }
    drop(release(machine));
    if showing(data) {
        retract_line(data);
    }
}

/// Turns a precondition that is not a `bool` into a plain type error.
#[inline(always)]
pub fn holds(precondition: bool) -> bool {
    precondition
}

/// Runs a future to its end on a new runtime.
pub type BlockOn<'a> = &'a dyn Fn(Pin<&mut dyn Future<Output = ()>>);

/// Runs an `async` program.
pub fn block_on(runtime: BlockOn<'_>, program: impl Future<Output = ()>) {
    runtime(pin!(program));
}

/// The argument that is called `name`, in a printed program. Without a `literal`, its `Debug` text
/// is the next best thing.
pub fn argument_text(
    name: &str,
    borrow: &str,
    literal: Option<String>,
    debug: impl FnOnce() -> Option<String>,
) -> String {
    let value = literal.or_else(|| {
        note_once(format!("This program is only a description: hypo cannot write {name} as Rust."));
        debug()
    });
    format!("{borrow}{}", value.as_deref().unwrap_or("/* not Debug */"))
}

/// Shows the statement that has `arguments` between `start` and `end`.
pub fn show_call(data: &mut Data, start: &str, arguments: &[String], end: &str) {
    show_line(data, format!("{start}{}{end}", arguments.join(", ")));
}
