//! Takes apart what a producer or a constructor returned, and completes its line in the report.

use std::ops::{Deref, DerefMut};

use hypo_core::Data;
use hypo_core::property::{retract_line, show_line, showing};

/// What a producer or a constructor returned. Its methods take off a `Result` and then an `Option`,
/// and where the type is neither, `Deref` leads to those of `Plain`, as with `Probe`.
pub struct Product<T>(pub(super) Plain<T>);

/// The methods of a [`Product`] that has nothing to take off.
pub struct Plain<T> {
    pub(super) value: Option<T>,
    /// How often the report calls `unwrap` to get here.
    pub(super) unwraps: usize,
}

impl<T> Product<T> {
    /// Wraps `value`.
    pub fn of(value: T) -> Self {
        Self(Plain { value: Some(value), unwraps: 0 })
    }

    /// The value, once an `Err` has been ruled out.
    pub fn into_value(self) -> T {
        self.0.value.expect("the result was `Ok`")
    }

    /// Adds an `unwrap` to the last line of the report, if a `Result` was taken off.
    pub fn show_unwraps(&self, data: &mut Data) {
        Binding::unwrapping(String::new(), self.0.unwraps).show(data);
    }

    /// Has `add` put the parts of a tuple into their bundles, and shows how they are bound.
    pub fn split<const N: usize>(
        self,
        data: &mut Data,
        add: impl FnOnce(&mut Data, T) -> [Binding; N],
    ) {
        let mut parts = self.0.value.map_or(Vec::new(), |tuple| add(data, tuple).into());
        if !showing(data) {
            return;
        }
        // A part that is not simply a member gets a variable, and a statement that takes it apart.
        let mut statements = Vec::new();
        for (index, part) in parts.iter_mut().enumerate() {
            if part.pattern.is_empty() {
                part.pattern = "_".to_owned();
            } else if !part.after.is_empty() {
                let variable = format!("part_{index}");
                statements.push(part.statement(&variable));
                part.pattern = variable;
            }
        }
        let patterns: Vec<_> = parts.into_iter().map(|part| part.pattern).collect();
        let pattern =
            if patterns.is_empty() { String::new() } else { format!("({})", patterns.join(", ")) };
        Binding::unwrapping(pattern, self.0.unwraps).show(data);
        statements.into_iter().for_each(|statement| show_line(data, statement));
    }
}

impl<T> Deref for Product<T> {
    type Target = Plain<T>;

    fn deref(&self) -> &Plain<T> {
        &self.0
    }
}

impl<T> DerefMut for Product<T> {
    fn deref_mut(&mut self) -> &mut Plain<T> {
        &mut self.0
    }
}

impl<T, E> Product<Result<T, E>> {
    /// The value, and the outcome of the call.
    pub fn hypo_result(&mut self) -> (Product<T>, Result<(), E>) {
        let mut value = None;
        let outcome = self.0.value.take().transpose().map(|ok| value = ok);
        (Product(Plain { value, unwraps: 1 }), outcome)
    }
}

impl<T> Product<Option<T>> {
    /// The value, if there is one.
    pub fn hypo_option(&mut self) -> Product<T> {
        let value = self.0.value.take().flatten();
        Product(Plain { unwraps: self.0.unwraps + usize::from(value.is_some()), value })
    }
}

impl<T> Plain<T> {
    pub fn hypo_result(&mut self) -> (Product<T>, ()) {
        (self.hypo_option(), ())
    }

    pub fn hypo_option(&mut self) -> Product<T> {
        Product(Self { value: self.value.take(), unwraps: self.unwraps })
    }
}

/// How the report gets new members out of an expression: `let PATTERN = BEFORE expression AFTER;`.
#[derive(Default)]
pub struct Binding {
    /// Empty if nothing is bound.
    pub(super) pattern: String,
    pub(super) before: &'static str,
    pub(super) after: String,
}

impl Binding {
    pub(super) fn unwrapping(pattern: String, unwraps: usize) -> Self {
        Self { pattern, before: "", after: ".unwrap()".repeat(unwraps) }
    }

    fn statement(&self, expression: &str) -> String {
        let Self { pattern, before, after } = self;
        let start = if pattern.is_empty() { String::new() } else { format!("let {pattern} = ") };
        format!("{start}{before}{expression}{after};")
    }

    /// Applies this to the last line of the report, which is the call.
    pub fn show(self, data: &mut Data) {
        if let Some(line) = showing(data).then(|| retract_line(data)).flatten() {
            show_line(data, self.statement(line.trim_end_matches(';')));
        }
    }
}
