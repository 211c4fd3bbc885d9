//! Checks the types of a property's strategies and of its result.
//!
//! These functions return opaque types, so that a strategy of the wrong type is one compile error,
//! where it is written, and not another at each use.

use std::any::type_name;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::fmt::Debug;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use hypo_core::property::ReturnedError;
use hypo_core::strategy::{Choices, Inverted, Of, USE_PLAIN_VALUES, of};
use hypo_core::{Data, IntoStrategy, Strategy, draw};
use hypo_strategies::Arbitrary;

/// The strategy of a parameter of type `T`.
#[inline(always)]
pub fn typed<T, S: IntoStrategy<Value = T>>(strategy: S) -> Typed<T, S> {
    Typed { strategy, draw: S::draw_from, invert: S::__invert_value }
}

/// A strategy whose `Strategy` impl has no bound on `S`, so that a wrong `S` is reported only once.
pub struct Typed<T, S> {
    strategy: S,
    draw: fn(&S, &mut Data) -> T,
    invert: fn(&S, &T, &mut Choices) -> Inverted,
}

impl<T, S> Strategy for Typed<T, S> {
    type Value = T;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> T {
        (self.draw)(&self.strategy, data)
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        (self.invert)(&self.strategy, value, out)
    }
}

/// The strategy of a parameter of type `T` that names none.
#[inline(always)]
pub fn arbitrary<T: Arbitrary>() -> impl IntoStrategy<Value = T> {
    T::strategy()
}

/// Keeps the user's import of [`Strategy`] from being reported as unused. The macros emit
/// `T`, with the span that the macro gives this name. The compiler reports a missing [`Arbitrary`]
/// at the type and at the call, and merges the two errors only if their spans are equal.
pub type Same<T> = T;

/// `UseImport.__alternatives()`, which resolves to the trait's method if the trait is in scope, and
/// otherwise through `Deref` to a method of `NoImport`.
pub struct UseImport;

/// What [`UseImport`] falls back on.
pub struct NoImport;

impl Strategy for UseImport {
    type Value = ();

    fn generate(&self, _: &mut Data) {}
}

impl Deref for UseImport {
    type Target = NoImport;

    fn deref(&self) -> &NoImport {
        &NoImport
    }
}

impl NoImport {
    pub fn __alternatives(&self) {}
}

/// A type that a parameter borrows.
pub trait Lend {
    /// What is generated for it.
    type Owned;
}

impl<T> Lend for T {
    type Owned = T;
}

impl Lend for Path {
    type Owned = PathBuf;
}

impl Lend for OsStr {
    type Owned = OsString;
}

impl Lend for CStr {
    type Owned = CString;
}

/// What a property, a rule or an invariant returns.
#[diagnostic::on_unimplemented(
    message = "a property cannot return `{Self}`",
    label = "expected `()` or `Result<(), E>`, where `E` is `Debug`",
    note = "a property fails by panicking or by returning `Err`; to check a `bool`, use `assert!`"
)]
pub trait Outcome {
    fn error(self) -> Option<ReturnedError>;
}

#[diagnostic::do_not_recommend]
impl Outcome for () {
    fn error(self) -> Option<ReturnedError> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<E: Debug> Outcome for Result<(), E> {
    #[inline]
    fn error(self) -> Option<ReturnedError> {
        match self {
            Ok(()) => None,
            Err(error) => Some(ReturnedError::of(&error)),
        }
    }
}

/// The error, if `outcome` is one.
#[inline(always)]
pub fn error_of(outcome: impl Outcome) -> Option<ReturnedError> {
    outcome.error()
}

/// Calls a body as a closure, so that its `return` and `?` leave only the body.
#[inline(always)]
pub fn call<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// The macros call this under `if false`, so that lints see `values` as used.
pub const fn diverge<T>(_values: T) -> ! {
    unreachable!()
}

/// The macros return this under `if false`, so that lints do not take the body's result for a
/// constant.
pub const fn never<T>() -> T {
    unreachable!()
}

/// The strategy of a `#[composite]` function.
#[derive(Clone)]
pub struct Composite<F>(F);

/// Makes the strategy of a `#[composite]` function from its body.
#[inline(always)]
#[track_caller]
pub fn composite<T, F: Fn(&mut Data) -> T>(body: F) -> Of<Composite<F>> {
    of(Composite(body))
}

impl<T, F: Fn(&mut Data) -> T> Strategy for Composite<F> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        draw::nest(data, type_name::<F>(), &self.0)
    }

    fn __invert(&self, _: &T, out: &mut Choices) -> Inverted {
        out.one_way("#[composite]", USE_PLAIN_VALUES)
    }
}
