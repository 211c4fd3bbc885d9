//! Strategies made from another strategy or from a function.

use std::any::type_name;
use std::panic::Location;

use super::{Choices, IntoStrategy, Inverted, Strategy, USE_PLAIN_VALUES};
use crate::draw::Site;
use crate::draw::data::Data;
use crate::{draw, impl_or};

/// The strategy of [`Strategy::map`].
#[derive(Clone)]
#[must_use]
pub struct Map<S, F> {
    pub(super) source: S,
    pub(super) f: F,
    pub(super) site: Site,
}

impl<S: Strategy, T, F: Fn(S::Value) -> T> Strategy for Map<S, F> {
    type Value = T;

    crate::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> T {
        (self.f)(self.source.__draw(data))
    }

    fn __invert(&self, _: &T, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| {
            out.one_way(".map", "use `.map_invertible`, which also takes the way back")
        })
    }
}

/// The strategy of [`Strategy::map_invertible`].
#[derive(Clone)]
#[must_use]
pub struct MapInvertible<S, F, B> {
    pub(super) source: S,
    pub(super) forward: F,
    pub(super) backward: B,
}

impl<S: Strategy, T, F, B> Strategy for MapInvertible<S, F, B>
where
    F: Fn(S::Value) -> T,
    B: Fn(&T) -> Option<S::Value>,
{
    type Value = T;

    crate::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> T {
        (self.forward)(self.source.__draw(data))
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        out.value(&self.source, &(self.backward)(value).ok_or(out.outside())?)
    }
}

/// The strategy of [`Strategy::filter`].
#[derive(Clone)]
#[must_use]
pub struct Filter<S, F> {
    pub(super) source: S,
    pub(super) predicate: F,
    pub(super) site: Site,
}

impl<S: Strategy, F: Fn(&S::Value) -> bool> Strategy for Filter<S, F> {
    type Value = S::Value;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> S::Value {
        draw::attempt(data, self.site, |data| {
            let value = self.source.__draw(data);
            if (self.predicate)(&value) { Some(value) } else { None }
        })
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        // The predicate may rely on what the source ensures.
        out.value(&self.source, value)?;
        out.at(self.site, |out| out.require((self.predicate)(value)))
    }
}

/// The strategy of [`Strategy::filter_map`].
#[derive(Clone)]
#[must_use]
pub struct FilterMap<S, F> {
    pub(super) source: S,
    pub(super) f: F,
    pub(super) site: Site,
}

impl<S: Strategy, T, F: Fn(S::Value) -> Option<T>> Strategy for FilterMap<S, F> {
    type Value = T;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        draw::attempt(data, self.site, |data| (self.f)(self.source.__draw(data)))
    }

    fn __invert(&self, _: &T, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| out.one_way(".filter_map", USE_PLAIN_VALUES))
    }
}

/// The strategy of [`Strategy::flat_map`].
#[derive(Clone)]
#[must_use]
pub struct FlatMap<S, F> {
    pub(super) source: S,
    pub(super) f: F,
    pub(super) site: Site,
}

impl<S: Strategy, N: IntoStrategy, F: Fn(S::Value) -> N> Strategy for FlatMap<S, F> {
    type Value = N::Value;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> N::Value {
        draw::nest(data, type_name::<Self>(), |data| {
            let next = (self.f)(self.source.__draw(data));
            draw_at(data, self.site, &next)
        })
    }

    fn __invert(&self, _: &N::Value, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| out.one_way(".flat_map", USE_PLAIN_VALUES))
    }
}

/// Draws from `strategy`, blaming `site` if it is an empty range.
#[inline(always)]
pub(super) fn draw_at<S: IntoStrategy>(data: &mut Data, site: Site, strategy: &S) -> S::Value {
    let outer = data.site;
    data.site = site;
    let value = strategy.draw_from(data);
    data.site = outer;
    value
}

/// The strategy of [`of`].
#[derive(Clone)]
#[must_use]
pub struct Of<S> {
    source: S,
    site: Site,
}

/// Gives a range, or any strategy, the methods of [`Strategy`] and the `|` operator.
#[track_caller]
pub fn of<S: IntoStrategy>(source: S) -> Of<S> {
    Of { source, site: Location::caller() }
}

impl<S: IntoStrategy> Strategy for Of<S> {
    type Value = S::Value;

    crate::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> S::Value {
        draw_at(data, self.site, &self.source)
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| out.value(&self.source, value))
    }
}

/// The strategy of [`from_fn`] and of `#[composite]` functions.
#[derive(Clone)]
#[must_use]
pub struct FromFn<F> {
    f: F,
    site: Site,
}

/// The values that `f` builds from its draws.
#[track_caller]
pub fn from_fn<T, F: Fn(&mut Data) -> T>(f: F) -> FromFn<F> {
    FromFn { f, site: Location::caller() }
}

impl<T, F: Fn(&mut Data) -> T> Strategy for FromFn<F> {
    type Value = T;

    crate::built_in!();

    #[inline]
    fn generate(&self, data: &mut Data) -> T {
        draw::nest(data, type_name::<F>(), &self.f)
    }

    fn __invert(&self, _: &T, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| out.one_way("st::from_fn", USE_PLAIN_VALUES))
    }
}

impl_or!([S, F] Map<S, F>);
impl_or!([S, F, B] MapInvertible<S, F, B>);
impl_or!([S, F] Filter<S, F>);
impl_or!([S, F] FilterMap<S, F>);
impl_or!([S, F] FlatMap<S, F>);
impl_or!([S] Of<S>);
impl_or!([F] FromFn<F>);
