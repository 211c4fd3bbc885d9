//! Turns the user's values into text, which may take a deep stack, or panic.

use std::any::type_name;
use std::fmt::{self, Debug};
use std::mem::discriminant;

use crate::draw::example::with_stack;
use crate::util::panics;

/// Types that hide an error of another type, and print it for `{:#?}`.
const WRAPPERS: [&str; 5] =
    ["alloc::boxed::Box<", "alloc::sync::Arc<", "alloc::rc::Rc<", "anyhow::", "eyre::"];

/// Runs `print` with enough stack for a deep value. A panic in it is caught and its message
/// returned, because an example is printed only on its last run, which must end as the earlier runs
/// did.
pub fn printing<T>(print: impl FnOnce() -> T) -> Result<T, String> {
    with_stack(|| panics::caught(print))
}

/// The value's `Debug` output, or the message of the panic that printing it caused.
pub fn debug_text(value: &dyn Debug) -> String {
    printing(|| format!("{value:?}"))
        .unwrap_or_else(|message| format!("<its Debug panicked: {message}>"))
}

/// The text of a `note!`.
pub fn note_text(text: fmt::Arguments<'_>) -> String {
    printing(|| text.to_string())
        .unwrap_or_else(|message| format!("<Debug or Display panicked in a note: {message}>"))
}

/// An `Err` from a property or a rule.
#[derive(Default)]
pub struct ReturnedError {
    pub(crate) debug: String,
    /// Two errors count as one bug if this text is equal. It names the variant, and never the
    /// values inside.
    pub(crate) variant: String,
}

impl ReturnedError {
    /// Describes `error`.
    pub fn of<E: Debug>(error: &E) -> Self {
        let variant = if WRAPPERS.iter().any(|wrapper| type_name::<E>().starts_with(wrapper)) {
            constructor(&printing(|| format!("{error:#?}")).unwrap_or_default()).to_owned()
        } else {
            // All values of a type that is not an enum have one discriminant.
            format!("{:?}", discriminant(error))
        };
        Self { debug: debug_text(error), variant }
    }
}

/// The name of the variant or struct, if `debug` looks like the output of `#[derive(Debug)]`.
fn constructor(debug: &str) -> &str {
    let end = debug.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(debug.len());
    let (name, rest) = debug.split_at(end);
    let is_derived = rest.is_empty() || rest.starts_with("(\n") || rest.starts_with(" {\n");
    if is_derived && name.starts_with(char::is_uppercase) { name } else { "" }
}
