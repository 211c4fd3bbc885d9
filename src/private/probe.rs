//! Uses `Debug`, `Clone` and [`Literal`] if a type has them, without requiring them.
//!
//! This is autoderef specialisation: a method call skips an impl whose bounds do not hold, and goes
//! on through `Deref` to the method of the same name in [`Fallback`]. It works only on concrete
//! types, so the macros make these calls in the user's crate.

use std::fmt::Debug;
use std::ops::Deref;

use hypo_core::property::debug_text;
use hypo_strategies::__private::{Place, Scope, expression};
use hypo_strategies::Literal;

/// A value whose type may or may not have a trait.
pub struct Probe<'a, T>(Fallback<'a, T>);

/// The methods of a [`Probe`] whose type lacks the trait.
pub struct Fallback<'a, T>(&'a T);

impl<'a, T> Probe<'a, T> {
    /// Wraps `value`.
    #[inline(always)]
    pub fn of(value: &'a T) -> Self {
        Self(Fallback(value))
    }
}

impl<'a, T> Deref for Probe<'a, T> {
    type Target = Fallback<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Debug> Probe<'_, T> {
    /// The value's `Debug` text.
    pub fn hypo_debug(&self) -> Option<String> {
        Some(debug_text(self.0.0))
    }
}

impl<'a, T: Literal> Probe<'a, T> {
    /// The value as a Rust expression.
    pub fn hypo_literal(&self, place: Place) -> Option<String> {
        expression(self.0.0, place, None)
    }

    /// The value as an argument of an `#[example]` in `scope`.
    pub fn hypo_pin(&self, scope: Scope) -> Option<String> {
        expression(self.0.0, Place::Pin, Some(scope))
    }

    /// The value as part of a larger expression.
    pub fn hypo_part(&self) -> Option<&'a dyn Literal> {
        Some(self.0.0)
    }
}

impl<T: Clone> Probe<'_, T> {
    /// A clone of the value.
    pub fn hypo_copy(&self) -> T {
        self.0.0.clone()
    }

    /// A clone of the value, where a reference would not do.
    pub fn hypo_clone(&self) -> Option<T> {
        Some(self.hypo_copy())
    }
}

impl<'a, T> Fallback<'a, T> {
    pub fn hypo_debug(&self) -> Option<String> {
        None
    }

    pub fn hypo_literal(&self, _: Place) -> Option<String> {
        None
    }

    pub fn hypo_pin(&self, _: Scope) -> Option<String> {
        None
    }

    pub fn hypo_part(&self) -> Option<&'a dyn Literal> {
        None
    }

    pub fn hypo_clone(&self) -> Option<T> {
        None
    }

    pub fn hypo_copy(&self) -> &'a T {
        self.0
    }
}
