//! `map` and `from_fn` with an inverse, for the built-in strategies.

use hypo_core::strategy::{Choices, Inverted, from_fn};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};

/// A strategy that converts the values of another, and knows the way back.
#[derive(Clone)]
#[must_use]
pub struct Converted<S, F, B> {
    source: S,
    forward: F,
    back: B,
}

impl<S: IntoStrategy, T, F, B> Strategy for Converted<S, F, B>
where
    F: Fn(S::Value) -> T,
    B: Fn(&S, &T, &mut Choices) -> Inverted,
{
    type Value = T;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> T {
        (self.forward)(self.source.draw_from(data))
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        (self.back)(&self.source, value, out)
    }
}

impl_or!([S, F, B] Converted<S, F, B>);

pub(crate) trait Convert: IntoStrategy + Sized {
    /// As `map`. `back` is given this strategy, and writes its choices for a converted value.
    #[inline(always)]
    fn convert_with<T, F, B>(self, forward: F, back: B) -> Converted<Self, F, B>
    where
        F: Fn(Self::Value) -> T,
        B: Fn(&Self, &T, &mut Choices) -> Inverted,
    {
        Converted { source: self, forward, back }
    }

    /// As `map`, for a `wrap` whose result holds its argument where `inner` finds it.
    #[inline(always)]
    fn wrapped<T, F: Fn(Self::Value) -> T>(
        self,
        wrap: F,
        inner: impl Fn(&T) -> Option<&Self::Value>,
    ) -> Converted<Self, F, impl Fn(&Self, &T, &mut Choices) -> Inverted> {
        self.convert_with(wrap, move |source, value, out| {
            out.value(source, inner(value).ok_or(out.outside())?)
        })
    }
}

impl<S: IntoStrategy> Convert for S {}

/// As `from_fn`. `back` writes the choices by which `draw` gives a value.
#[inline(always)]
pub(crate) fn drawn<T, F: Fn(&mut Data) -> T>(
    draw: F,
    back: impl Fn(&T, &mut Choices) -> Inverted,
) -> impl Strategy<Value = T> {
    from_fn(draw).convert_with(|value| value, move |_, value, out| back(value, out))
}
