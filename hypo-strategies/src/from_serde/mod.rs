//! Values of any type that serde can read.
//!
//! `trace` learns the type's shape by asking its `Deserialize` one question at a time, and `infer`
//! fills in from samples what that does not tell. `shape` draws a `Tree` of that shape, from which
//! serde reads the value.

mod infer;
mod probe;
mod shape;
mod trace;
mod tree;
mod write;

use std::any::type_name;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::panic::Location;
use std::rc::Rc;

use hypo_core::draw::{self, Site};
use hypo_core::strategy::{Choices, Inverted, of};
use hypo_core::{BoxedStrategy, Data, IntoStrategy, Strategy, impl_or};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::shape::Model;
use self::tree::{Error, Tree};
use crate::arbitrary::any;

type Serializer<T> = fn(&T) -> Result<Tree, Error>;

/// The strategy of [`from_serde`].
#[must_use]
pub struct FromSerde<T> {
    /// The strategies of [`with`](Self::with), by the names of their types.
    given: HashMap<String, BoxedStrategy<Tree>>,
    samples: Vec<Tree>,
    serialize: Option<Serializer<T>>,
    /// Made at the first draw, once the options are known.
    model: Rc<OnceCell<Model>>,
    site: Site,
}

/// Values of any type that implements serde's `Deserialize`, with no derive of hypo's.
///
/// A field that has a default is sometimes left out. A type that refuses some inputs, as with
/// `try_from`, gets others until it takes one. If it takes none, as a date that is parsed from a
/// string would not, the error names it: give it a strategy by [`with`](FromSerde::with). Flattened
/// fields, and enums that are not tagged in the default way, need [`like`](FromSerde::like).
///
/// ```
/// use hypo::prelude::*;
///
/// #[derive(Debug, PartialEq, serde::Deserialize)]
/// enum Filter {
///     Older { years: u8 },
///     Not(Box<Filter>),
/// }
///
/// let filters = st::from_serde::<Filter>();
/// let negated = hypo::find(&Settings::default().seed(1), filters, |f| matches!(f, Filter::Not(_)));
/// assert_eq!(negated, Some(Filter::Not(Box::new(Filter::Older { years: 0 }))));
/// ```
#[track_caller]
pub fn from_serde<T: DeserializeOwned>() -> FromSerde<T> {
    let (given, samples, model) = Default::default();
    // These are the types of std that serde parses from strings.
    FromSerde { given, samples, serialize: None, model, site: Location::caller() }
        .with::<IpAddr>(any::<IpAddr>())
        .with::<Ipv4Addr>(any::<Ipv4Addr>())
        .with::<Ipv6Addr>(any::<Ipv6Addr>())
        .with::<SocketAddr>(any::<SocketAddr>())
        .with::<SocketAddrV4>(any::<SocketAddrV4>())
        .with::<SocketAddrV6>(any::<SocketAddrV6>())
}

fn refuse(site: Site, cause_and_remedy: impl fmt::Display) -> ! {
    draw::invalid(site, format_args!("`st::from_serde` {cause_and_remedy}"))
}

fn unserializable(site: Site, error: Error) -> ! {
    refuse(site, format_args!("was given a value that cannot be serialized: {error}"))
}

impl<T: DeserializeOwned> FromSerde<T> {
    /// Wherever a `U` is needed, reads it from a value of `strategy`. That may be a `U` itself, or
    /// what a `U` is read from, such as a `String`.
    #[track_caller]
    pub fn with<U: ?Sized>(
        mut self,
        strategy: impl IntoStrategy<Value: Serialize + DeserializeOwned> + 'static,
    ) -> Self {
        let site = Location::caller();
        let trees = of(strategy).map_invertible(
            move |value| write::tree(&value).unwrap_or_else(|error| unserializable(site, error)),
            |tree| serde::Deserialize::deserialize(tree).ok(),
        );
        self.given.insert(tree::plain_name(type_name::<U>()).to_owned(), trees.boxed());
        Self { model: Rc::default(), ..self }
    }

    /// Learns from `samples` the shapes that serde does not tell: flattened fields, and untagged,
    /// internally tagged and adjacently tagged enums. Only the variants in the samples come up.
    ///
    /// It includes [`serializable`](Self::serializable).
    #[track_caller]
    pub fn like(mut self, samples: impl IntoIterator<Item = T>) -> Self
    where
        T: Serialize,
    {
        let site = Location::caller();
        let trees = samples.into_iter().map(|sample| write::tree(&sample));
        self.samples
            .extend(trees.map(|tree| tree.unwrap_or_else(|error| unserializable(site, error))));
        Self { model: Rc::default(), ..self.serializable() }
    }

    /// The same values. It can take them apart by `Serialize`, as `hypo::shrink` and `st::near` need.
    pub fn serializable(self) -> Self
    where
        T: Serialize,
    {
        Self { serialize: Some(write::tree), ..self }
    }

    fn model(&self) -> &Model {
        self.model.get_or_init(|| {
            trace::trace(probe::ask::<T>, &self.given, &self.samples, self.site)
                .unwrap_or_else(|cause| refuse(self.site, cause))
        })
    }
}

impl<T: DeserializeOwned> Strategy for FromSerde<T> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        let model = self.model();
        draw::attempt(data, self.site, |data| T::deserialize(&model.draw_unchecked(data, 0)).ok())
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| match self.serialize {
            Some(serialize) => {
                self.model().invert(0, &serialize(value).or(Err(out.outside()))?, out)
            }
            None => out.one_way("st::from_serde", "add `.serializable()` to it"),
        })
    }
}

impl<T> Clone for FromSerde<T> {
    fn clone(&self) -> Self {
        let (given, samples) = (self.given.clone(), self.samples.clone());
        Self { given, samples, model: Rc::clone(&self.model), ..*self }
    }
}

impl<T> Debug for FromSerde<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromSerde").finish_non_exhaustive()
    }
}

impl_or!([T] FromSerde<T>);
