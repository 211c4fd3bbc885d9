//! Builds the text of an expression.

use std::fmt::{Display, Write};

use hypo_core::property::printing;

use super::Literal;

/// Where an expression will be pasted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In `#[example]`, where a string literal is accepted for a `String`.
    Pin,
    /// In a call that takes a `&str`.
    Str,
    /// In any other call, or in a field.
    Argument,
    /// Next to an operator, so that an operator of its own needs parentheses.
    Operand,
}

/// What is known to be in scope at a property's `#[example]`.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The property's module.
    module: &'static str,
    /// The names of types that its signature and strategies use without a path.
    names: &'static [&'static str],
}

impl Scope {
    /// The scope of the property in `module`. If `is_nested`, a macro made `module` inside the
    /// module that the user wrote.
    pub fn new(module: &'static str, is_nested: bool, names: &'static [&'static str]) -> Self {
        let outer = module.rsplit_once("::").filter(|_| is_nested);
        Self { module: outer.map_or(module, |(outer, _)| outer), names }
    }
}

/// An expression that is being written.
pub struct Writer {
    text: String,
    pub(super) place: Place,
    /// `None` outside `#[example]`, where only plain Rust will do.
    scope: Option<Scope>,
}

/// `value` as an expression for `place`.
pub fn expression(value: &dyn Literal, place: Place, scope: Option<Scope>) -> Option<String> {
    let out = Writer { text: String::new(), place, scope };
    printing(|| out.apart(place, value)).ok()?
}

impl Writer {
    /// The text that `write` gives by itself: the body of [`Literal::literal`].
    pub fn standalone(write: impl FnOnce(&mut Self) -> Option<()>) -> Option<String> {
        let mut out = Self { text: String::new(), place: Place::Argument, scope: None };
        write(&mut out).map(|()| out.text)
    }

    /// Adds text as it is.
    pub fn text(&mut self, text: impl Display) -> Option<()> {
        write!(self.text, "{text}").ok()
    }

    /// Starts a value of the derived type `name`, which `module` defines. If the test may not have
    /// imported the type, this writes the prefix `_::`, for which `#[example]` infers the type. A
    /// full path would not do, since `module` may be private.
    ///
    /// If the test may not have imported the type, no path is sure to work either, since the module
    /// may be private. So this writes `_::`, for which `#[example]` infers the type.
    pub fn derived(&mut self, module: &str, name: &str) -> &mut Self {
        if self.scope.is_some_and(|scope| scope.module != module && !scope.names.contains(&name)) {
            self.text.push_str("_::");
        }
        self
    }

    /// Writes a value of a type with `#[hypo(via)]` as a call of the `function` that makes it.
    /// After the prefix `_::`, the call uses the `short` name and needs no `unwrap`.
    pub fn constructed(
        &mut self,
        (module, name, short): (&str, &str, &str),
        function: &str,
        arguments: &[&dyn Literal],
        is_fallible: bool,
    ) -> Option<()> {
        let start = self.text.len();
        // A free function is in scope only in its own module, even where the type is imported.
        let named = if function == short { name } else { "" };
        if self.derived(module, named).text.len() > start {
            self.call(short, arguments)
        } else if is_fallible {
            self.unwrapped_call(function, arguments)
        } else {
            self.call(function, arguments)
        }
    }

    /// Writes `function(a, b)`.
    pub fn call(&mut self, function: &str, arguments: &[&dyn Literal]) -> Option<()> {
        self.text(function)?;
        self.list(("(", ")"), Place::Argument, arguments.iter().copied())
    }

    /// Writes `function(a, b).unwrap()`.
    pub fn unwrapped_call(&mut self, function: &str, arguments: &[&dyn Literal]) -> Option<()> {
        self.call(function, arguments)?;
        self.text(".unwrap()")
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

    /// Adds a user's expression, in parentheses if it might bind more loosely than an operator.
    pub(super) fn any_expression(&mut self, text: &str) -> Option<()> {
        if self.place == Place::Operand {
            self.text(format_args!("({text})"))
        } else {
            self.text(text)
        }
    }

    /// Gives the text of `value` without adding it to the expression.
    pub(super) fn apart(&self, place: Place, value: &dyn Literal) -> Option<String> {
        let mut out = Self { text: String::new(), place, scope: self.scope };
        value.hypo_write(&mut out).map(|()| out.text)
    }

    pub(crate) fn at(&mut self, place: Place, value: &dyn Literal) -> Option<()> {
        let outer = std::mem::replace(&mut self.place, place);
        let written = value.hypo_write(self);
        self.place = outer;
        written
    }

    pub(crate) fn list<'a>(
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

    /// The place of the items of a `vec!`, array, tuple, `Some`, `Ok` or `Err`. `#[example]`
    /// converts the string literals inside those, and no others.
    pub(super) fn item_place(&self) -> Place {
        if self.place == Place::Pin { Place::Pin } else { Place::Argument }
    }

    /// Writes one of the forms that [`item_place`](Self::item_place) lists.
    pub(super) fn items<'a>(
        &mut self,
        brackets: (&str, &str),
        items: impl IntoIterator<Item = &'a dyn Literal>,
    ) -> Option<()> {
        self.list(brackets, self.item_place(), items)
    }

    /// Writes `left operator right`.
    pub(super) fn operation(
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
