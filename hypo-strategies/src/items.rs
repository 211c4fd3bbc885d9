//! Strategies over a given list of items.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::panic::Location;

use hypo_core::draw::{self, IntoSize, List, Site, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, impl_or};

use crate::choice::{Comparable, Given, incomparable};
use crate::hints;

/// An iterator or a collection. Unlike `IntoIterator`, a borrowed collection gives clones rather
/// than references. `Kind` keeps the implementations from overlapping.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of items",
    label = "expected an array, a slice, a `Vec`, a set or an iterator",
    note = "for any other collection, add `.into_iter()`"
)]
pub trait Items<Kind> {
    /// The type of the items.
    type Item: Clone;

    #[doc(hidden)]
    fn into_items(self) -> Vec<Self::Item>;
}

/// The `Kind` of [`Items`] for an iterator.
pub enum Iterated {}

/// The `Kind` of [`Items`] for a collection.
pub enum Collected {}

impl<I: Iterator<Item: Clone>> Items<Iterated> for I {
    type Item = I::Item;

    fn into_items(self) -> Vec<I::Item> {
        self.collect()
    }
}

macro_rules! collections {
    ($([$($generics:tt)*] $type:ty),* => |$items:ident| $iterator:expr) => {$(
        impl<T: Clone, $($generics)*> Items<Collected> for $type {
            type Item = T;

            fn into_items(self) -> Vec<T> {
                let $items = self;
                Vec::from_iter($iterator)
            }
        }
    )*};
}
collections! {
    [const N: usize] [T; N], [] Box<[T]>, [] Vec<T>, [] VecDeque<T>, [] BTreeSet<T>,
    [S] HashSet<T, S>
    => |items| items
}
collections! {
    [const N: usize] &[T; N], [] &[T], [] &Vec<T>, [] &VecDeque<T>, [] &BTreeSet<T>,
    [S] &HashSet<T, S>
    => |items| items.iter().cloned()
}

/// The strategy of [`sampled_from`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SampledFrom<T>(Vec<T>, Site);

/// A clone of one of `items`: an array, slice, vector, set or iterator. Earlier ones are simpler.
///
/// The items must come in the same order on every run. Those of a `HashSet` or `HashMap` do not:
/// sort them first.
///
/// ```
/// use hypo::prelude::*;
///
/// let methods = st::sampled_from(["GET", "POST", "PATCH"]);
/// assert_eq!(hypo::find(&Settings::default(), methods, |m| m.len() > 3), Some("POST"));
/// ```
#[track_caller]
pub fn sampled_from<Kind, I: Items<Kind>>(items: I) -> SampledFrom<I::Item> {
    let items = items.into_items();
    if items.is_empty() {
        draw::invalid(
            Location::caller(),
            "the items of `st::sampled_from` are empty; give it at least one",
        );
    }
    SampledFrom(items, Location::caller())
}

impl<T: Clone> Strategy for SampledFrom<T> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        self.0[draw::index(data, self.0.len())].clone()
    }

    fn __invert(&self, _: &T, out: &mut Choices) -> Inverted {
        incomparable("st::sampled_from", self.1, out)
    }
}

/// The strategy of [`permutations`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Permutations<T>(Vec<T>, Site);

/// All of `items`, in any order. The simplest is the given one.
///
/// ```
/// use hypo::prelude::*;
///
/// let orders = st::permutations([1, 2, 3]);
/// assert_eq!(hypo::find(&Settings::default(), orders, |xs| !xs.is_sorted()), Some(vec![1, 3, 2]));
/// ```
#[track_caller]
pub fn permutations<Kind, I: Items<Kind>>(items: I) -> Permutations<I::Item> {
    Permutations(items.into_items(), Location::caller())
}

impl<T: Clone> Strategy for Permutations<T> {
    type Value = Vec<T>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Vec<T> {
        let (mut items, len) = (self.0.clone(), self.0.len());
        draw::group(data, "permutation", |data| {
            for at in 0..len.saturating_sub(1) {
                items.swap(at, at + draw::index(data, len - at));
            }
        });
        items
    }

    fn __invert(&self, _: &Vec<T>, out: &mut Choices) -> Inverted {
        incomparable("st::permutations", self.1, out)
    }
}

/// The strategy of [`subsequences`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Subsequences<T> {
    items: Vec<T>,
    size: Size,
    site: Site,
}

/// Some of `items`, in their order. Fewer are simpler, then earlier ones.
///
/// ```
/// use hypo::prelude::*;
///
/// let flags = st::subsequences(["-a", "-l", "-r", "-t"]).size(2..);
/// let found = hypo::find(&Settings::default().seed(1), flags, |flags| flags.contains(&"-r"));
/// assert_eq!(found, Some(vec!["-a", "-r"]));
/// ```
#[track_caller]
pub fn subsequences<Kind, I: Items<Kind>>(items: I) -> Subsequences<I::Item> {
    let items = items.into_items();
    Subsequences { size: Size { min: 0, max: items.len() }, items, site: Location::caller() }
}

impl<T> Subsequences<T> {
    /// How many of the items: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        let (site, len) = (Location::caller(), self.items.len());
        let Size { min, max } = size.into_size(site);
        if min > len {
            draw::invalid(
                site,
                format_args!("a subsequence of {len} items cannot have size {min}; ask for fewer"),
            );
        }
        Self { size: Size { min, max: max.min(len) }, site, ..self }
    }
}

impl<T: Clone> Strategy for Subsequences<T> {
    type Value = Vec<T>;

    hypo_core::built_in!();

    // Positions are drawn, and not a flag for each item, so that a shorter subsequence takes fewer
    // choices.
    fn generate(&self, data: &mut Data) -> Vec<T> {
        let len = self.items.len();
        let mut taken = vec![false; len];
        let mut list = List::begin(data, self.size);
        while list.more(data) {
            let start = hints::below(data, len as u64) as usize;
            let free = (start..len).chain(0..start).find(|&at| !taken[at]).unwrap_or(0);
            let at = draw::integer_hinted(data, 0, len as i128 - 1, 0, &[free as i128]) as usize;
            if std::mem::replace(&mut taken[at], true) {
                list.discard(data, self.site);
            }
        }
        let chosen = self.items.iter().zip(taken).filter(|&(_, taken)| taken);
        chosen.map(|(item, _)| item.clone()).collect::<Box<[T]>>().into()
    }

    fn __invert(&self, _: &Vec<T>, out: &mut Choices) -> Inverted {
        incomparable("st::subsequences", self.site, out)
    }
}

macro_rules! comparable {
    ($($strategy:ident)*) => {$(
        impl<T: PartialEq> $strategy<T> {
            /// Gives the same values, and uses `==` to recognise one that you supply, as
            /// `hypo::shrink` and `st::near` need.
            pub fn comparable(self) -> Comparable<Self> {
                Comparable(self)
            }
        }
    )*};
}
comparable!(SampledFrom Permutations Subsequences);

impl<T> Comparable<Subsequences<T>> {
    /// How many of the items: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        Self(self.0.size(size))
    }
}

impl<T: Clone + PartialEq> Given for SampledFrom<T> {
    fn look_up(&self, value: &T, out: &mut Choices) -> Inverted {
        out.at(self.1, |out| out.position(self.0.iter().position(|item| item == value)))
    }
}

impl<T: Clone + PartialEq> Given for Permutations<T> {
    fn look_up(&self, value: &Vec<T>, out: &mut Choices) -> Inverted {
        out.at(self.1, |out| {
            let mut items = Vec::from_iter(&self.0);
            out.require(value.len() == items.len())?;
            for (at, wanted) in value.iter().enumerate() {
                let offset =
                    items[at..].iter().position(|item| *item == wanted).ok_or(out.outside())?;
                items.swap(at, at + offset);
                if at + 1 < items.len() {
                    out.index(offset)?;
                }
            }
            Ok(())
        })
    }
}

impl<T: Clone + PartialEq> Given for Subsequences<T> {
    fn look_up(&self, value: &Vec<T>, out: &mut Choices) -> Inverted {
        let mut later = self.items.iter().enumerate();
        out.at(self.site, |out| {
            out.list(self.size, value, |wanted, out| {
                out.position(later.find(|(_, item)| *item == wanted).map(|(at, _)| at))
            })
        })
    }
}

impl_or!([T] SampledFrom<T>);
impl_or!([T] Permutations<T>);
impl_or!([T] Subsequences<T>);
