//! Vectors and arrays.

use std::hash::Hash;
use std::panic::Location;

use hypo_core::draw::{IntoSize, List, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};

use crate::numbers::{Integers, integers};
use crate::unique::{ByKey, ByValue, UniqueVecs};

/// The strategy of [`vecs`] and [`binary`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Vecs<E> {
    element: E,
    size: Size,
}

/// Vectors of `element`: mostly short, sometimes long, often with repeats. The simplest is empty.
///
/// ```
/// use hypo::prelude::*;
///
/// let lists = st::vecs(st::integers::<i32>());
/// let unsorted = hypo::find(&Settings::default().seed(1), lists, |xs| !xs.is_sorted());
/// assert_eq!(unsorted, Some(vec![0, -1]));
///
/// let hand = st::vecs(0..52).size(5).unique();
/// assert_eq!(hypo::find(&Settings::default(), hand, |_| true), Some(vec![0, 1, 2, 3, 4]));
/// ```
#[inline(always)]
pub fn vecs<E: IntoStrategy>(element: E) -> Vecs<E> {
    Vecs { element, size: Size::ANY }
}

/// Vectors of bytes.
///
/// ```
/// use hypo::prelude::*;
///
/// let settings = Settings::default().seed(1);
/// let garbled = hypo::find(&settings, st::binary(), |bytes| str::from_utf8(bytes).is_err());
/// assert_eq!(garbled, Some(vec![0x80]));
/// ```
pub fn binary() -> Vecs<Integers<u8>> {
    vecs(integers())
}

impl<E: IntoStrategy> Vecs<E> {
    /// The number of elements: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        Self { size: size.into_size(Location::caller()), ..self }
    }

    /// No two elements are equal.
    #[track_caller]
    pub fn unique(self) -> UniqueVecs<E, ByValue<()>>
    where
        E::Value: Eq + Hash,
    {
        UniqueVecs::new(self.element, self.size).unique()
    }

    /// No two elements have the same `key`.
    #[track_caller]
    pub fn unique_by<K: Eq + Hash, F: Fn(&E::Value) -> K>(
        self,
        key: F,
    ) -> UniqueVecs<E, ByKey<(), F>> {
        UniqueVecs::new(self.element, self.size).unique_by(key)
    }

    /// The inverse, for elements that need not be in a `Vec`.
    pub(crate) fn invert_all<'a>(
        &self,
        elements: impl IntoIterator<Item = &'a E::Value>,
        out: &mut Choices,
    ) -> Inverted
    where
        E::Value: 'a,
    {
        out.list(self.size, elements, |element, out| out.value(&self.element, element))
    }
}

impl<E: IntoStrategy> Strategy for Vecs<E> {
    type Value = Vec<E::Value>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        let mut list = List::begin(data, self.size);
        let mut elements = Vec::with_capacity(list.expected());
        self.element.__draw_list(data, &mut list, &mut elements);
        while list.more(data) {
            elements.push(self.element.draw_from(data));
        }
        // A replay and a pin must give the same capacity as the example that was found.
        elements.shrink_to_fit();
        elements
    }

    fn __invert(&self, value: &Self::Value, out: &mut Choices) -> Inverted {
        self.invert_all(value, out)
    }
}

/// The strategy of [`arrays`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Arrays<E, const N: usize> {
    element: E,
}

/// Arrays of `element`. The type that is wanted gives the length.
///
/// ```
/// use hypo::prelude::*;
///
/// let rolls: Vec<[u8; 3]> = st::arrays(1..=6).samples(10);
/// assert!(rolls.iter().flatten().all(|die| (1..=6).contains(die)));
/// ```
#[track_caller]
pub fn arrays<E: IntoStrategy, const N: usize>(element: E) -> Arrays<E, N> {
    N.into_size(Location::caller());
    Arrays { element }
}

impl<E: IntoStrategy, const N: usize> Strategy for Arrays<E, N> {
    type Value = [E::Value; N];

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        let mut list = List::begin(data, Size::exactly(N));
        let elements = std::array::from_fn(|_| {
            list.more(data);
            self.element.draw_from(data)
        });
        list.more(data);
        elements
    }

    fn __invert(&self, value: &Self::Value, out: &mut Choices) -> Inverted {
        out.list(Size::ANY, value, |element, out| out.value(&self.element, element))
    }
}

impl_or!([E] Vecs<E>);
impl_or!([E, const N: usize] Arrays<E, N>);
