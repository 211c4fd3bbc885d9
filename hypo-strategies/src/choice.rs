//! Constants, options and results.

use std::any::type_name;
use std::marker::PhantomData;

use hypo_core::draw::{self, Branches};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};

/// The strategy of [`just`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Just<T>(T);

/// Always a clone of `value`.
pub fn just<T: Clone>(value: T) -> Just<T> {
    Just(value)
}

impl<T: Clone> Strategy for Just<T> {
    type Value = T;

    #[inline(always)]
    fn generate(&self, _: &mut Data) -> T {
        self.0.clone()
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

    fn generate(&self, _: &mut Data) -> Option<T> {
        None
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

    #[inline]
    fn generate(&self, data: &mut Data) -> Self::Value {
        let branches = Branches { label: type_name::<Self>(), count: 2, weights: None, exit: 0 };
        draw::branch(data, &branches, |data, index| match index {
            0 => None,
            _ => Some(self.0.draw_from(data)),
        })
    }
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

    fn generate(&self, data: &mut Data) -> Self::Value {
        let branches = Branches { label: type_name::<Self>(), count: 2, weights: None, exit: 0 };
        draw::branch(data, &branches, |data, index| match index {
            0 => Ok(self.0.draw_from(data)),
            _ => Err(self.1.draw_from(data)),
        })
    }
}

impl_or!([T] Just<T>);
impl_or!([T] Nones<T>);
impl_or!([E] Options<E>);
impl_or!([T, E] Results<T, E>);
