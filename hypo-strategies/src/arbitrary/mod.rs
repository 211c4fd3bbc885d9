//! [`Arbitrary`], and its implementations for the standard library.

mod collections;
mod faults;
pub(crate) mod io;
mod net;
mod numbers;
mod strings;
mod time;
mod two_way;
mod wrappers;

use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, impl_or};

pub(crate) use self::two_way::{Convert, drawn};

/// A type with a default strategy, which `#[given]` uses for a parameter that names none.
///
/// Derive it, or implement it where the type has rules of its own:
///
/// ```
/// use hypo::prelude::*;
///
/// #[derive(Debug, PartialEq)]
/// struct Percent(u8);
///
/// impl Arbitrary for Percent {
///     fn strategy() -> impl Strategy<Value = Self> {
///         st::of(0..=100).map(Percent)
///     }
/// }
///
/// let most = hypo::find(&Settings::default().seed(1), st::any::<Percent>(), |p| p.0 > 50);
/// assert_eq!(most, Some(Percent(51)));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no default strategy",
    label = "hypo does not know how to generate this",
    note = "for a type of your own, add `#[derive(Arbitrary)]` or implement `hypo::Arbitrary`",
    note = "or name a strategy: `#[given(name = ..)]` for a parameter, `#[strategy(..)]` on a field",
    note = "the types of some other crates need the feature of hypo-test that is named after the crate"
)]
pub trait Arbitrary: Sized {
    /// The default strategy.
    fn strategy() -> impl Strategy<Value = Self>;
}

/// Implements [`Arbitrary`] for each `[generics] Type => strategy;`.
macro_rules! arbitrary {
    ($([$($generics:tt)*] $type:ty => $strategy:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Arbitrary for $type {
            #[inline(always)]
            fn strategy() -> impl hypo_core::Strategy<Value = Self> {
                $strategy
            }
        }
    )*};
}
pub(crate) use arbitrary;

/// The strategy of [`any`].
#[must_use]
pub struct Any<S> {
    strategy: S,
    /// Builds the strategy again for `clone`, since `S` need not be `Clone`.
    build: fn() -> S,
}

/// The default strategy of `T`: see [`Arbitrary`].
///
/// ```
/// use hypo::prelude::*;
///
/// let first = hypo::find(&Settings::default(), st::any::<(bool, Option<u8>, String)>(), |_| true);
/// assert_eq!(first, Some((false, None, String::new())));
/// ```
#[inline(always)]
pub fn any<T: Arbitrary>() -> Any<impl Strategy<Value = T>> {
    Any { strategy: T::strategy(), build: T::strategy }
}

impl<S> Clone for Any<S> {
    fn clone(&self) -> Self {
        Self { strategy: (self.build)(), build: self.build }
    }
}

impl<S: Strategy> Strategy for Any<S> {
    type Value = S::Value;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> S::Value {
        self.strategy.__draw(data)
    }

    #[inline(always)]
    fn __draw_elements(
        &self,
        data: &mut Data,
        list: &mut hypo_core::draw::List,
        into: &mut Vec<S::Value>,
    ) {
        self.strategy.__draw_elements(data, list, into);
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        out.value(&self.strategy, value)
    }
}

impl_or!([S] Any<S>);
