//! Prints values as Rust expressions, for `Pin it:` lines and the programs of state machines.
//!
//! An expression is pasted where its type is known, so it names no type arguments. It uses full
//! paths for whatever is not in the prelude, so it needs no imports.

mod collections;
mod scalars;
mod strings;
mod system;
mod wrappers;

use std::fmt::{Display, Write};

use hypo_core::property::with_stack;

/// A type whose values can be written in Rust. An unsized type writes its owned form.
pub trait Literal {
    /// Writes an expression that gives this value, or fails if there is none.
    fn hypo_write(&self, out: &mut Writer) -> Option<()>;
}

/// Where an expression is to stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Where `#[example]` takes a string literal for a `String`.
    Pin,
    /// In a call, or in a field.
    Argument,
    /// Next to an operator, where one of its own needs parentheses.
    Operand,
}

/// An expression that is being written.
pub struct Writer {
    text: String,
    place: Place,
}

/// `value` as an expression for `place`.
pub fn expression(value: &dyn Literal, place: Place) -> Option<String> {
    let mut out = Writer { text: String::new(), place };
    with_stack(|| value.hypo_write(&mut out))?;
    Some(out.text)
}

impl Writer {
    /// Adds text as it is.
    pub fn text(&mut self, text: impl Display) -> Option<()> {
        write!(self.text, "{text}").ok()
    }

    /// Writes `function(a, b)`.
    pub fn call(&mut self, function: &str, arguments: &[&dyn Literal]) -> Option<()> {
        self.text(function)?;
        self.list(("(", ")"), Place::Argument, arguments.iter().copied())
    }

    /// Writes `Name { a: 1, b: 2 }`.
    pub fn record(&mut self, name: &str, fields: &[(&str, &dyn Literal)]) -> Option<()> {
        self.text(format_args!("{name} {{"))?;
        for (index, (field, value)) in fields.iter().enumerate() {
            self.text(format_args!("{} {field}: ", if index == 0 { "" } else { "," }))?;
            self.at(Place::Argument, *value)?;
        }
        self.text(if fields.is_empty() { "}" } else { " }" })
    }

    fn at(&mut self, place: Place, value: &dyn Literal) -> Option<()> {
        let outer = std::mem::replace(&mut self.place, place);
        let written = value.hypo_write(self);
        self.place = outer;
        written
    }

    fn list<'a>(
        &mut self,
        (open, close): (&str, &str),
        place: Place,
        items: impl IntoIterator<Item = &'a dyn Literal>,
    ) -> Option<()> {
        self.text(open)?;
        for (index, item) in items.into_iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " })?;
            self.at(place, item)?;
        }
        self.text(close)
    }

    /// A list of one of the forms that `#[example]` looks into for string literals.
    fn open_list<'a>(
        &mut self,
        brackets: (&str, &str),
        items: impl IntoIterator<Item = &'a dyn Literal>,
    ) -> Option<()> {
        let place = if self.place == Place::Pin { Place::Pin } else { Place::Argument };
        self.list(brackets, place, items)
    }

    /// Writes `left operator right`.
    fn operation(
        &mut self,
        left: Option<&dyn Literal>,
        operator: &str,
        right: Option<&dyn Literal>,
    ) -> Option<()> {
        let (open, close) = if self.place == Place::Operand { ("(", ")") } else { ("", "") };
        self.list((open, operator), Place::Operand, left)?;
        self.list(("", close), Place::Operand, right)
    }
}

/// Text that is an expression already.
struct Verbatim<T>(T);

impl<T: Display> Literal for Verbatim<T> {
    fn hypo_write(&self, out: &mut Writer) -> Option<()> {
        out.text(&self.0)
    }
}

/// Implements [`Literal`] for each `[generics] Type => |value, out| body;`.
macro_rules! literal {
    ($([$($generics:tt)*] $type:ty => |$value:pat_param, $out:ident| $body:expr;)*) => {$(
        impl<$($generics)*> $crate::literal::Literal for $type {
            fn hypo_write(&self, $out: &mut $crate::literal::Writer) -> Option<()> {
                let $value = self;
                $body
            }
        }
    )*};
}
use literal;
