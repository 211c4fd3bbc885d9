//! The strategy of a `&str` parameter, which any kind of string may supply.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy};

/// The strategy of [`strings`]. Its `Strategy` impl has no bound on `S`, so that a wrong `S` is
/// reported only once.
pub struct Strings<S>(AnyStrings<S>);

/// What [`Strings`] falls back on, by autoderef specialisation, for a type of string that is not
/// [`FromText`] and so has no inverse.
pub struct AnyStrings<S> {
    strategy: S,
    draw: fn(&S, &mut Data) -> String,
}

/// The strategy of a `&str` parameter.
pub fn strings<S: IntoStrategy<Value: AsRef<str>>>(strategy: S) -> Strings<S> {
    Strings(AnyStrings {
        strategy,
        draw: |strategy, data| strategy.draw_from(data).as_ref().into(),
    })
}

impl<S> Strategy for Strings<S> {
    type Value = String;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> String {
        (self.0.draw)(&self.0.strategy, data)
    }
}

impl<S> Deref for Strings<S> {
    type Target = AnyStrings<S>;

    fn deref(&self) -> &AnyStrings<S> {
        &self.0
    }
}

impl<S: IntoStrategy<Value: FromText>> Strings<S> {
    /// The same strategy, with its inverse.
    pub fn hypo_two_way(&self) -> TwoWay<'_, S> {
        TwoWay(&self.0, |strategy, text, out| out.value(strategy, &FromText::from_text(text)))
    }
}

impl<S> AnyStrings<S> {
    pub fn hypo_two_way(&self) -> TwoWay<'_, S> {
        TwoWay(self, |_, _, out| {
            out.one_way("&str", "give the parameter the type that its strategy has")
        })
    }
}

pub struct TwoWay<'a, S>(&'a AnyStrings<S>, fn(&S, &str, &mut Choices) -> Inverted);

impl<S> Strategy for TwoWay<'_, S> {
    type Value = String;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> String {
        (self.0.draw)(&self.0.strategy, data)
    }

    fn __invert(&self, text: &String, out: &mut Choices) -> Inverted {
        (self.1)(&self.0.strategy, text, out)
    }
}

/// A kind of string that can be made from a pinned one.
pub trait FromText {
    fn from_text(text: &str) -> Self;
}

macro_rules! owners {
    ($($type:ty),*) => {$(
        impl FromText for $type {
            fn from_text(text: &str) -> Self {
                text.to_owned().into()
            }
        }
    )*};
}
owners!(String, Cow<'_, str>, Box<str>, Rc<str>, Arc<str>);

// The text is leaked, once for each pinned example that is shrunk or fuzzed.
impl FromText for &str {
    fn from_text(text: &str) -> Self {
        text.to_owned().leak()
    }
}
