//! Vectors without duplicates.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::panic::Location;

use hypo_core::draw::{IntoSize, List, Site, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};

/// The strategy of [`Vecs::unique`](crate::st::Vecs::unique) and
/// [`Vecs::unique_by`](crate::st::Vecs::unique_by). Each further call adds a condition.
#[derive(Clone, Debug)]
#[must_use]
pub struct UniqueVecs<E, R> {
    element: E,
    size: Size,
    rules: R,
    site: Site,
}

impl<E> UniqueVecs<E, ()> {
    #[track_caller]
    pub(crate) fn new(element: E, size: Size) -> Self {
        Self { element, size, rules: (), site: Location::caller() }
    }
}

impl<E: IntoStrategy, R> UniqueVecs<E, R> {
    /// The number of elements: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        let site = Location::caller();
        Self { size: size.into_size(site), site, ..self }
    }

    /// No two elements are equal.
    pub fn unique(self) -> UniqueVecs<E, ByValue<R>>
    where
        E::Value: Eq + Hash,
    {
        let Self { element, size, rules, site } = self;
        UniqueVecs { element, size, rules: ByValue(rules), site }
    }

    /// No two elements have the same `key`.
    pub fn unique_by<K: Eq + Hash, F: Fn(&E::Value) -> K>(
        self,
        key: F,
    ) -> UniqueVecs<E, ByKey<R, F>> {
        let Self { element, size, rules, site } = self;
        UniqueVecs { element, size, rules: ByKey(rules, key), site }
    }
}

impl<E: IntoStrategy, R: Rules<E::Value>> Strategy for UniqueVecs<E, R> {
    type Value = Vec<E::Value>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        let mut list = List::begin(data, self.size);
        let mut kept = Vec::with_capacity(list.expected());
        let mut seen = R::Seen::default();
        while list.more(data) {
            let element = self.element.draw_from(data);
            if self.rules.admit(&mut seen, &kept, &element) {
                kept.push(element);
            } else {
                list.discard(data, self.site);
            }
        }
        kept.shrink_to_fit();
        kept
    }

    fn __invert(&self, value: &Self::Value, out: &mut Choices) -> Inverted {
        let mut seen = R::Seen::default();
        out.list(self.size, value.iter().enumerate(), |(at, element), out| {
            out.value(&self.element, element)?;
            out.at(self.site, |out| out.require(self.rules.admit(&mut seen, &value[..at], element)))
        })
    }
}

/// The ways in which the elements of a [`UniqueVecs`] must differ.
pub trait Rules<T> {
    #[doc(hidden)]
    type Seen: Default;

    /// Whether `element` differs enough from those in `kept`. If so, this also adds it to `seen`.
    #[doc(hidden)]
    fn admit(&self, seen: &mut Self::Seen, kept: &[T], element: &T) -> bool;
}

impl<T> Rules<T> for () {
    type Seen = ();

    fn admit(&self, (): &mut (), _: &[T], _: &T) -> bool {
        true
    }
}

/// Elements must not be equal, and must meet the earlier rules `R`.
#[derive(Clone, Debug)]
pub struct ByValue<R>(R);

impl<T: Eq + Hash, R: Rules<T>> Rules<T> for ByValue<R> {
    /// The positions of the kept elements, by their hash. A set of the elements themselves would
    /// need them to be `Clone`.
    type Seen = (R::Seen, HashMap<u64, Vec<usize>>);

    fn admit(&self, (earlier, positions): &mut Self::Seen, kept: &[T], element: &T) -> bool {
        let hash = positions.hasher().hash_one(element);
        let alike = positions.entry(hash).or_default();
        let admitted =
            alike.iter().all(|&at| kept[at] != *element) && self.0.admit(earlier, kept, element);
        if admitted {
            alike.push(kept.len());
        }
        admitted
    }
}

/// Elements must not have the same key from `F`, and must meet the earlier rules `R`.
#[derive(Clone, Debug)]
pub struct ByKey<R, F>(R, F);

impl<T, R: Rules<T>, K: Eq + Hash, F: Fn(&T) -> K> Rules<T> for ByKey<R, F> {
    type Seen = (R::Seen, HashSet<K>);

    fn admit(&self, (earlier, keys): &mut Self::Seen, kept: &[T], element: &T) -> bool {
        let key = (self.1)(element);
        !keys.contains(&key) && self.0.admit(earlier, kept, element) && keys.insert(key)
    }
}

impl_or!([E, R] UniqueVecs<E, R>);
