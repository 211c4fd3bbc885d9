//! Strategies: descriptions of the values that a property is tested with.
//!
//! | for | use |
//! |---|---|
//! | numbers | [`integers`], [`floats`], [`booleans`], or a bare range such as `1..=10` |
//! | text | [`chars`], [`text`], [`binary`], `from_regex`, `bytes_from_regex`, [`emails`], [`urls`], [`domains`] |
//! | collections | [`vecs`], [`hash_sets`], [`btree_sets`], [`hash_maps`], [`btree_maps`], [`arrays`], or a tuple of strategies |
//! | choices | [`just`], [`none`], [`options`], [`results`], [`sampled_from`], [`permutations`], [`subsequences`], [`one_of!`], or `a \| b` |
//! | structure | [`any`], [`of`], [`from_fn`], [`recursive`], [`deferred`] |
//! | what you have | [`near`], `from_serde`, `from_json_schema`, `from_abnf` |
//!
//! Optional features of `hypo-test` add `from_proptest`, `from_quickcheck`, `from_rng` and
//! `from_arbitrary`, and a module for each of `ndarray`, `arrow`, `sql`, `jiff`, `chrono`, `time`, `http`,
//! `smallvec`,
//! `serde_json`, `uuid`, `bytes`, `indexmap`, `url`, `num-bigint` and `rust_decimal`.
//!
//! ```
//! use hypo::prelude::*;
//!
//! let orders = st::vecs((st::sampled_from(["tea", "milk"]), 1..=10_u32)).size(1..);
//! let large = hypo::find(&Settings::default().seed(1), orders, |order| order[0].1 > 3);
//! assert_eq!(large, Some(vec![("tea", 4)]));
//! ```

pub mod parts;

pub use hypo_core::strategy::{
    Deferred, Filter, FilterMap, FlatMap, FromFn, Map, MapInvertible, Near, Of, Or, Recursive,
    deferred, from_fn, near, of, recursive,
};

#[doc(inline)]
pub use crate::__one_of as one_of;
#[cfg(feature = "abnf")]
pub use crate::abnf::{FromAbnf, from_abnf};
pub use crate::arbitrary::{Any, any};
pub use crate::choice::{Comparable, Just, Nones, Options, Results, just, none, options, results};
#[cfg(feature = "serde")]
pub use crate::from_serde::{FromSerde, from_serde};
#[cfg(feature = "arrow")]
pub use crate::integrations::arrow;
#[cfg(feature = "bytes")]
pub use crate::integrations::bytes;
#[cfg(feature = "chrono")]
pub use crate::integrations::chrono;
#[cfg(feature = "arbitrary")]
pub use crate::integrations::from_arbitrary::{FromArbitrary, from_arbitrary};
#[cfg(feature = "proptest")]
pub use crate::integrations::from_proptest::{FromProptest, from_proptest};
#[cfg(any(feature = "quickcheck", feature = "quickcheck09"))]
pub use crate::integrations::from_quickcheck::FromQuickcheck;
#[cfg(feature = "quickcheck")]
pub use crate::integrations::from_quickcheck::from_quickcheck;
#[cfg(feature = "quickcheck09")]
pub use crate::integrations::from_quickcheck::from_quickcheck09;
#[cfg(any(feature = "rand08", feature = "rand09", feature = "rand010"))]
pub use crate::integrations::from_rng::{ChoiceRng, FromRng, from_rng};
#[cfg(feature = "http")]
pub use crate::integrations::http;
#[cfg(feature = "indexmap")]
pub use crate::integrations::indexmap;
#[cfg(feature = "jiff")]
pub use crate::integrations::jiff;
#[cfg(feature = "ndarray")]
pub use crate::integrations::ndarray;
#[cfg(feature = "num-bigint")]
pub use crate::integrations::num_bigint;
#[cfg(feature = "rust_decimal")]
pub use crate::integrations::rust_decimal;
#[cfg(feature = "serde_json")]
pub use crate::integrations::serde_json;
#[cfg(feature = "smallvec")]
pub use crate::integrations::smallvec;
#[cfg(feature = "sql")]
pub use crate::integrations::sql;
#[cfg(feature = "time")]
pub use crate::integrations::time;
#[cfg(feature = "url")]
pub use crate::integrations::url;
#[cfg(feature = "uuid")]
pub use crate::integrations::uuid;
pub use crate::internet::{Addresses, domains, emails, urls};
pub use crate::items::{
    Permutations, SampledFrom, Subsequences, permutations, sampled_from, subsequences,
};
#[cfg(feature = "json-schema")]
pub use crate::json_schema::{FromJsonSchema, from_json_schema};
pub use crate::numbers::{Booleans, Floats, Integers, booleans, floats, integers};
pub use crate::one_of::OneOf;
#[cfg(feature = "regex")]
pub use crate::regex::{BytesFromRegex, FromRegex, bytes_from_regex, from_regex};
pub use crate::sets::{Maps, Sets, btree_maps, btree_sets, hash_maps, hash_sets};
pub use crate::text::{Chars, Text, chars, text};
pub use crate::unique::UniqueVecs;
pub use crate::vecs::{Arrays, Vecs, arrays, binary, vecs};
