//! Strategies: descriptions of the values that a property is tested with.
//!
//! | for | use |
//! |---|---|
//! | numbers | [`integers`], [`floats`], [`booleans`], or a bare range such as `1..=10` |
//! | text | [`chars`], [`text`], [`binary`], `from_regex`, [`emails`], [`urls`], [`domains`] |
//! | collections | [`vecs`], [`hash_sets`], [`btree_sets`], [`hash_maps`], [`btree_maps`], [`arrays`], or a tuple of strategies |
//! | choices | [`just`], [`none`], [`options`], [`results`], [`sampled_from`], [`permutations`], [`subsequences`], [`one_of!`], or `a \| b` |
//! | structure | [`any`], [`of`], [`from_fn`], [`recursive`], [`deferred`] |
//!
//! ```
//! use hypo::prelude::*;
//!
//! let orders = st::vecs((st::sampled_from(["tea", "milk"]), 1..=10_u32)).size(1..);
//! let large = hypo::find(&Settings::default().seed(1), orders, |order| order[0].1 > 3);
//! assert_eq!(large, Some(vec![("tea", 4)]));
//! ```

pub use hypo_core::strategy::{Recursive, deferred, from_fn, of, recursive};

#[doc(inline)]
pub use crate::__one_of as one_of;
pub use crate::arbitrary::any;
pub use crate::choice::{just, none, options, results};
pub use crate::internet::{domains, emails, urls};
pub use crate::items::{Subsequences, permutations, sampled_from, subsequences};
pub use crate::numbers::{Floats, Integers, booleans, floats, integers};
#[cfg(feature = "regex")]
pub use crate::regex::from_regex;
pub use crate::sets::{Maps, Sets, btree_maps, btree_sets, hash_maps, hash_sets};
pub use crate::text::{Chars, Text, chars, text};
pub use crate::unique::UniqueVecs;
pub use crate::vecs::{Vecs, arrays, binary, vecs};
