//! The strategies of proptest.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::panic::Location;

use hypo_core::draw::{self, Site};
use hypo_core::{Data, Strategy, impl_or};
use proptest::strategy::{Strategy as Foreign, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// How many trees a strategy keeps between the runs of a shrink.
const KEPT: usize = 1024;

/// The proptest value trees that are being shrunk, by seed, each with the steps that it has taken.
/// Without this cache, every run of a shrink would repeat all the steps before it.
type Trees<T> = HashMap<u64, (T, Vec<u32>)>;

/// The strategy of [`from_proptest`].
#[must_use]
pub struct FromProptest<S: Foreign> {
    strategy: S,
    site: Site,
    trees: RefCell<Trees<S::Tree>>,
}

/// The values of a proptest strategy, with its distribution and its shrinking.
///
/// A stored example gives the same value for as long as the strategy and proptest's version stay
/// the same.
///
/// ```
/// use hypo::prelude::*;
///
/// let lists = st::from_proptest(proptest::collection::vec(0..1000, 0..50));
/// let found = hypo::find(&Settings::default(), lists, |list| list.iter().any(|&n| n >= 500));
/// assert_eq!(found, Some(vec![500]));
/// ```
#[track_caller]
pub fn from_proptest<S: Foreign>(strategy: S) -> FromProptest<S> {
    FromProptest { strategy, site: Location::caller(), trees: RefCell::default() }
}

impl<S: Foreign> FromProptest<S> {
    fn new_tree(&self, seed: u64) -> S::Tree {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        // These settings decide what a stored step does, so they are fixed here, whatever the
        // `PROPTEST_` variables say. proptest's own shrinking ends after 1,024 runs, so a
        // `flat_map` needs no more regenerations than that.
        let config = Config {
            cases: 256,
            max_flat_map_regens: 1024,
            failure_persistence: None,
            ..Config::default()
        };
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &key);
        self.strategy.new_tree(&mut TestRunner::new_with_rng(config, rng)).unwrap_or_else(|why| {
            let remedy = "loosen its filters, or raise PROPTEST_MAX_LOCAL_REJECTS";
            draw::invalid(self.site, format_args!("proptest made no value: {why}; {remedy}"))
        })
    }

    /// Step `n` is one `simplify` and then `n` times `complicate`.
    fn follow(&self, seed: u64, steps: &[u32]) -> Result<S::Value, usize> {
        if steps.is_empty() {
            return Ok(self.new_tree(seed).current());
        }
        let kept = self.trees.borrow_mut().remove(&seed);
        let (mut tree, taken) = kept
            .filter(|(_, taken)| leads_to(taken, steps))
            .unwrap_or_else(|| (self.new_tree(seed), Vec::new()));
        for (index, &step) in steps.iter().enumerate().skip(taken.len().saturating_sub(1)) {
            let begun = taken.get(index).copied().or_else(|| tree.simplify().then_some(0));
            if !begun.is_some_and(|done| (done..step).all(|_| tree.complicate())) {
                return Err(index);
            }
        }
        let (value, mut trees) = (tree.current(), self.trees.borrow_mut());
        if trees.len() == KEPT {
            trees.clear();
        }
        trees.insert(seed, (tree, steps.to_vec()));
        Ok(value)
    }
}

/// Whether a cached tree that has `taken` some steps can reach `steps` without starting again.
fn leads_to(taken: &[u32], steps: &[u32]) -> bool {
    taken.split_last().is_none_or(|(last, before)| {
        steps.starts_with(before) && steps.get(before.len()) >= Some(last)
    })
}

impl<S: Foreign> Strategy for FromProptest<S> {
    type Value = S::Value;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> S::Value {
        draw::foreign(data, |seed, steps| self.follow(seed, steps))
    }
}

impl<S: Foreign + Clone> Clone for FromProptest<S> {
    fn clone(&self) -> Self {
        Self { strategy: self.strategy.clone(), site: self.site, trees: RefCell::default() }
    }
}

impl<S: Foreign> Debug for FromProptest<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FromProptest").field(&self.strategy).finish()
    }
}

impl_or!([S: Foreign] FromProptest<S>);
