//! `#[hypo(via = ..)]`.

use std::panic::{AssertUnwindSafe, Location, catch_unwind};

use hypo_core::{Data, draw};
use hypo_strategies::Literal;

/// What came of a constructor.
pub struct Made<T> {
    /// `None` if it refused its arguments.
    pub value: Option<T>,
    /// Whether it returns an `Option` or a `Result`.
    pub is_fallible: bool,
}

/// What a constructor of `T` returns.
#[diagnostic::on_unimplemented(
    message = "the function of `via` returns `{Self}`",
    label = "expected `{T}`, or an `Option` or a `Result` of it"
)]
pub trait Returned<T> {
    fn made(self) -> Made<T>;
}

#[diagnostic::do_not_recommend]
impl<T> Returned<T> for T {
    fn made(self) -> Made<T> {
        Made { value: Some(self), is_fallible: false }
    }
}

#[diagnostic::do_not_recommend]
impl<T> Returned<T> for Option<T> {
    fn made(self) -> Made<T> {
        Made { value: self, is_fallible: true }
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Returned<T> for Result<T, E> {
    fn made(self) -> Made<T> {
        Made { value: self.ok(), is_fallible: true }
    }
}

/// What came of the constructor that gave `returned`.
pub fn made<T, R: Returned<T>>(returned: R) -> Made<T> {
    returned.made()
}

/// Draws the fields and calls the constructor, until it takes them.
#[track_caller]
pub fn until_made<T>(data: &mut Data, make: impl Fn(&mut Data) -> Made<T>) -> T {
    draw::attempt(data, Location::caller(), |data| make(data).value)
}

/// Gives `None` if `make` panics. A constructor may panic when it is called again on the fields of
/// its own result, and that must not spoil a report.
pub fn unless_panic<T>(make: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(make)).ok()
}

/// `Some` if both lists print alike. Unlike `==`, that needs no trait of the user's.
pub fn same_literals(a: &[&dyn Literal], b: &[&dyn Literal]) -> Option<()> {
    a.iter().zip(b).all(|(a, b)| a.literal() == b.literal()).then_some(())
}
