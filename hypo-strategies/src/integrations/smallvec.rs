//! Vectors of the `smallvec` crate. `SmallVec` is [`Arbitrary`].

use std::marker::PhantomData;
use std::panic::Location;

use hypo_core::draw::{self, IntoSize, List, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};
use smallvec::{Array, SmallVec};

use crate::arbitrary::{Arbitrary, arbitrary};
use crate::literal::{Literal, literal};

/// The strategy of [`small_vecs`].
#[derive(Debug)]
#[must_use]
pub struct SmallVecs<E, A> {
    element: E,
    size: Size,
    array: PhantomData<fn() -> A>,
}

/// Vectors of `element`. Many just fill the inline array, or just spill out of it. The simplest is
/// empty.
///
/// ```
/// use hypo::prelude::*;
///
/// let lists = st::smallvec::small_vecs::<_, [u8; 64]>(1..=9);
/// let spilled = hypo::find(&Settings::default().seed(1), lists, |list| list.spilled());
/// assert_eq!(spilled.unwrap()[..], [1; 65]);
/// ```
pub fn small_vecs<E: IntoStrategy, A: Array<Item = E::Value>>(element: E) -> SmallVecs<E, A> {
    SmallVecs { element, size: Size::ANY, array: PhantomData }
}

impl<E, A> SmallVecs<E, A> {
    /// The number of elements: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        Self { size: size.into_size(Location::caller()), ..self }
    }
}

impl<E: Clone, A> Clone for SmallVecs<E, A> {
    fn clone(&self) -> Self {
        Self { element: self.element.clone(), ..*self }
    }
}

impl<E: IntoStrategy, A: Array<Item = E::Value>> Strategy for SmallVecs<E, A> {
    type Value = SmallVec<A>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> SmallVec<A> {
        draw::group(data, "small vec", |data| {
            // Whether to stay at the edge of the inline array is itself a choice, so that the
            // shrinker can turn it off and then delete elements.
            let within = |len: usize| len.clamp(self.size.min, self.size.max);
            let at_edge = Size { min: within(A::size()), max: within(A::size() + 1) };
            let size = if draw::weighted(data, 0.25) { at_edge } else { self.size };
            let (mut list, mut values) = (List::begin(data, size), SmallVec::new());
            while list.more(data) {
                values.push(self.element.draw_from(data));
            }
            values
        })
    }

    fn __invert(&self, values: &SmallVec<A>, out: &mut Choices) -> Inverted {
        out.boolean(false)?;
        out.list(self.size, values, |value, out| out.value(&self.element, value))
    }
}

impl_or!([E, A] SmallVecs<E, A>);

arbitrary! {
    [A: Array<Item: Arbitrary>] SmallVec<A> => small_vecs(A::Item::strategy());
}

literal! {
    [A: Array<Item: Literal>] SmallVec<A> => |values, out| {
        out.call("smallvec::SmallVec::from_vec", &[&Slice(values)])
    };
    [T: Literal] Slice<'_, T> => |Slice(values), out| <[T]>::hypo_write(values, out);
}

/// A slice, which is unsized and so cannot be a `dyn Literal` itself.
struct Slice<'a, T>(&'a [T]);
