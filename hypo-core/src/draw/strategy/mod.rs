//! [`Strategy`], and the strategies that the engine itself must know.

mod adapters;
mod apart;
mod boxed;
pub(crate) mod invert;
mod near;
mod or;
mod ranges;
mod recursive;
mod samples;
mod tuples;

use std::any::type_name;
use std::panic::Location;

pub use adapters::{Filter, FilterMap, FlatMap, FromFn, Map, MapInvertible, Of, from_fn, of};
pub use apart::search;
pub use boxed::BoxedStrategy;
pub use invert::{Choices, Inverted, NoChoices, USE_PLAIN_VALUES};
pub use near::{Near, near};
pub use or::{Or, or};
pub use ranges::Ranged;
pub use recursive::{Deferred, Recursive, deferred, recursive};

use crate::draw::List;
use crate::draw::data::Data;

/// A description of values to generate. Whatever is built from strategies shrinks by itself.
///
/// Most strategies are put together from those in `st`. To write one as a type of its own, implement
/// [`generate`](Self::generate). It then shrinks, and may recurse, just as `st::from_fn` does.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a strategy",
    label = "expected a strategy, such as `st::integers()` or `st::just(value)`"
)]
pub trait Strategy {
    /// The type of the values.
    type Value;

    /// Makes one value. It must depend on nothing but the draws from `data`.
    ///
    /// Use another strategy, or this one again, through [`Data::draw`]. Calling `generate` directly
    /// hides from hypo where that value starts and ends, and how deep a recursion has gone.
    fn generate(&self, data: &mut Data) -> Self::Value;

    /// Applies `f` to each value.
    #[track_caller]
    fn map<T, F: Fn(Self::Value) -> T>(self, f: F) -> Map<Self, F>
    where
        Self: Sized,
    {
        Map { source: self, f, site: Location::caller() }
    }

    /// As [`map`](Self::map), for a strategy that can still start from a value, as `hypo::shrink`,
    /// `#[example(.., shrink)]`, `st::near` and the fuzzer do.
    ///
    /// `backward` undoes `forward`. It returns `None` for a value that `forward` never gives.
    fn map_invertible<T, F, B>(self, forward: F, backward: B) -> MapInvertible<Self, F, B>
    where
        Self: Sized,
        F: Fn(Self::Value) -> T,
        B: Fn(&T) -> Option<Self::Value>,
    {
        MapInvertible { source: self, forward, backward }
    }

    /// Keeps the values that meet `predicate`. It should keep a good share of them.
    #[track_caller]
    fn filter<F: Fn(&Self::Value) -> bool>(self, predicate: F) -> Filter<Self, F>
    where
        Self: Sized,
    {
        Filter { source: self, predicate, site: Location::caller() }
    }

    /// Applies `f` to each value, and keeps the results that are `Some`.
    #[track_caller]
    fn filter_map<T, F: Fn(Self::Value) -> Option<T>>(self, f: F) -> FilterMap<Self, F>
    where
        Self: Sized,
    {
        FilterMap { source: self, f, site: Location::caller() }
    }

    /// Draws a value, then draws from the strategy that `f` makes of it.
    #[track_caller]
    fn flat_map<S: IntoStrategy, F: Fn(Self::Value) -> S>(self, f: F) -> FlatMap<Self, F>
    where
        Self: Sized,
    {
        FlatMap { source: self, f, site: Location::caller() }
    }

    /// Hides the strategy's type, so that a function can return it from several arms, or recurse.
    fn boxed(self) -> BoxedStrategy<Self::Value>
    where
        Self: Sized + 'static,
    {
        BoxedStrategy::new(self)
    }

    /// Some random values, to see what the strategy gives. They differ from call to call.
    #[track_caller]
    fn samples(&self, count: usize) -> Vec<Self::Value> {
        let mut values = Vec::new();
        samples::draw(count, &mut |data| values.push(self.__draw(data)));
        values
    }

    /// Calls [`generate`](Self::generate) inside a span, which shrinking treats as one value and
    /// which limits recursion. hypo's own strategies make their own spans: see `built_in!`.
    #[doc(hidden)]
    #[inline]
    fn __draw(&self, data: &mut Data) -> Self::Value {
        crate::draw::nest(data, type_name::<Self>(), |data| self.generate(data))
    }

    /// Draws the elements of a new `list` at once, if that is quicker than one by one.
    #[doc(hidden)]
    #[inline(always)]
    fn __draw_elements(&self, _data: &mut Data, _list: &mut List, _into: &mut Vec<Self::Value>)
    where
        Self: Sized,
    {
    }

    /// How many alternatives this is in a chain of `|`.
    #[doc(hidden)]
    fn __alternatives(&self) -> usize {
        1
    }

    /// Makes a value of one of those alternatives.
    #[doc(hidden)]
    fn __generate_alternative(&self, data: &mut Data, _index: usize) -> Self::Value {
        self.__draw(data)
    }

    /// Writes the choices by which [`generate`](Self::generate) gives `value`.
    #[doc(hidden)]
    fn __invert(&self, _value: &Self::Value, out: &mut Choices) -> Inverted {
        invert::unknown::<Self>(out)
    }

    /// The same for one of the alternatives of a chain of `|`.
    #[doc(hidden)]
    fn __invert_alternative(
        &self,
        value: &Self::Value,
        out: &mut Choices,
        _index: usize,
    ) -> Inverted {
        self.__invert(value, out)
    }
}

/// Put this inside each `impl Strategy` of hypo's own. It leaves out the span that is put around a
/// user's strategy, since built-in ones open the spans that they need.
#[macro_export]
macro_rules! built_in {
    () => {
        #[inline(always)]
        fn __draw(&self, data: &mut $crate::Data) -> <Self as $crate::Strategy>::Value {
            $crate::Strategy::generate(self, data)
        }
    };
}

impl<S: Strategy + ?Sized> Strategy for &S {
    type Value = S::Value;

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> S::Value {
        (**self).generate(data)
    }

    #[inline(always)]
    fn __draw(&self, data: &mut Data) -> S::Value {
        (**self).__draw(data)
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        (**self).__invert(value, out)
    }
}

/// What can stand where a strategy is taken: any [`Strategy`], and ranges of integers, floats and
/// characters.
///
/// Ranges are not strategies themselves, because `(0..3).map(..)` would then be ambiguous.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a strategy",
    label = "expected a strategy or a range, such as `st::just(value)` or `1..=10`"
)]
pub trait IntoStrategy {
    /// The type of the values.
    type Value;

    #[doc(hidden)]
    fn draw_from(&self, data: &mut Data) -> Self::Value;

    #[doc(hidden)]
    #[inline(always)]
    fn __draw_list(&self, _data: &mut Data, _list: &mut List, _into: &mut Vec<Self::Value>) {}

    #[doc(hidden)]
    fn __invert_value(&self, _value: &Self::Value, out: &mut Choices) -> Inverted {
        invert::unknown::<Self>(out)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Strategy> IntoStrategy for S {
    type Value = S::Value;

    #[doc(hidden)]
    #[inline(always)]
    fn draw_from(&self, data: &mut Data) -> S::Value {
        self.__draw(data)
    }

    #[doc(hidden)]
    #[inline(always)]
    fn __draw_list(&self, data: &mut Data, list: &mut List, into: &mut Vec<S::Value>) {
        self.__draw_elements(data, list, into);
    }

    #[doc(hidden)]
    fn __invert_value(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        self.__invert(value, out)
    }
}
