//! Constants, options and results.

use std::any::type_name;
use std::marker::PhantomData;
use std::panic::Location;

use hypo_core::draw::{self, Branches, Site};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};

/// The strategy of [`just`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Just<T>(T, Site);

/// Always a clone of `value`.
#[track_caller]
pub fn just<T: Clone>(value: T) -> Just<T> {
    Just(value, Location::caller())
}

impl<T: PartialEq> Just<T> {
    /// Gives the same values, and uses `==` to recognise one that you supply, as `hypo::shrink` and
    /// `st::near` need.
    pub fn comparable(self) -> Comparable<Self> {
        Comparable(self)
    }
}

impl<T: Clone> Strategy for Just<T> {
    type Value = T;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, _: &mut Data) -> T {
        self.0.clone()
    }

    fn __invert(&self, _: &T, out: &mut Choices) -> Inverted {
        // A type of no size has only one value.
        if size_of::<T>() == 0 { Ok(()) } else { incomparable("st::just", self.1, out) }
    }
}

/// The strategy of a `comparable` method: it picks among given values, and can recognise each by
/// `==`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Comparable<S>(pub(crate) S);

/// The error for inverting a strategy on which `comparable` was not called.
pub(crate) fn incomparable(strategy: &'static str, site: Site, out: &mut Choices) -> Inverted {
    out.at(site, |out| out.one_way(strategy, "add `.comparable()` to it"))
}

/// A strategy that picks among values which the user gave. It has an inverse if they are
/// `PartialEq`.
pub trait Given: Strategy {
    #[doc(hidden)]
    fn look_up(&self, value: &Self::Value, out: &mut Choices) -> Inverted;
}

impl<T: Clone + PartialEq> Given for Just<T> {
    fn look_up(&self, value: &T, out: &mut Choices) -> Inverted {
        out.at(self.1, |out| out.require(*value == self.0))
    }
}

impl<S: Given> Strategy for Comparable<S> {
    type Value = S::Value;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> S::Value {
        self.0.generate(data)
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        self.0.look_up(value, out)
    }
}

/// The strategy of [`none`].
#[derive(Debug)]
#[must_use]
pub struct Nones<T>(PhantomData<fn() -> T>);

/// Always `None`, also of a type that is not `Clone`.
///
/// ```
/// use hypo::prelude::*;
///
/// let limits = st::none() | st::just(Some(10));
/// assert_eq!(hypo::find(&Settings::default(), limits, |_| true), Some(None));
/// ```
pub fn none<T>() -> Nones<T> {
    Nones(PhantomData)
}

impl<T> Clone for Nones<T> {
    fn clone(&self) -> Self {
        none()
    }
}

impl<T> Strategy for Nones<T> {
    type Value = Option<T>;

    hypo_core::built_in!();

    fn generate(&self, _: &mut Data) -> Option<T> {
        None
    }

    fn __invert(&self, value: &Option<T>, out: &mut Choices) -> Inverted {
        out.require(value.is_none())
    }
}

/// The strategy of [`options`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options<E>(E);

/// `None`, which is simpler, or `Some` value of `some`.
///
/// ```
/// use hypo::prelude::*;
///
/// let port = hypo::find(&Settings::default().seed(1), st::options(1024..), Option::is_some);
/// assert_eq!(port, Some(Some(1024_u16)));
/// ```
#[inline(always)]
pub fn options<E: IntoStrategy>(some: E) -> Options<E> {
    Options(some)
}

impl<E: IntoStrategy> Strategy for Options<E> {
    type Value = Option<E::Value>;

    hypo_core::built_in!();

    #[inline]
    fn generate(&self, data: &mut Data) -> Self::Value {
        let branches = Branches { label: type_name::<Self>(), count: 2, weights: None, exit: 0 };
        draw::branch(data, &branches, |data, index| match index {
            0 => None,
            _ => Some(self.0.draw_from(data)),
        })
    }

    fn __invert(&self, value: &Self::Value, out: &mut Choices) -> Inverted {
        invert_option(&self.0, value.as_ref(), out)
    }
}

/// The inverse of [`options`], for a value that is only borrowed.
pub(crate) fn invert_option<E: IntoStrategy>(
    some: &E,
    value: Option<&E::Value>,
    out: &mut Choices,
) -> Inverted {
    out.index(value.is_some().into())?;
    value.map_or(Ok(()), |value| out.value(some, value))
}

/// The strategy of [`results`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Results<T, E>(T, E);

/// `Ok` with a value of `ok`, which is simpler, or `Err` with a value of `err`.
///
/// ```
/// use hypo::prelude::*;
///
/// let replies = st::results(200..300, 400..600);
/// assert_eq!(hypo::find(&Settings::default().seed(1), replies, Result::is_err), Some(Err(400)));
/// ```
pub fn results<T: IntoStrategy, E: IntoStrategy>(ok: T, err: E) -> Results<T, E> {
    Results(ok, err)
}

impl<T: IntoStrategy, E: IntoStrategy> Strategy for Results<T, E> {
    type Value = Result<T::Value, E::Value>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        let branches = Branches { label: type_name::<Self>(), count: 2, weights: None, exit: 0 };
        draw::branch(data, &branches, |data, index| match index {
            0 => Ok(self.0.draw_from(data)),
            _ => Err(self.1.draw_from(data)),
        })
    }

    fn __invert(&self, value: &Self::Value, out: &mut Choices) -> Inverted {
        out.index(value.is_err().into())?;
        match value {
            Ok(value) => out.value(&self.0, value),
            Err(error) => out.value(&self.1, error),
        }
    }
}

impl_or!([T] Just<T>);
impl_or!([S] Comparable<S>);
impl_or!([T] Nones<T>);
impl_or!([E] Options<E>);
impl_or!([T, E] Results<T, E>);
