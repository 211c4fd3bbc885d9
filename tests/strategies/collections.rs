use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;

use hypo::prelude::*;

use crate::support::*;

fn distinct<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

#[given(min = 0..20, max = min..20, set = st::btree_sets(0..40).size(min..=max))]
#[settings(database = None)]
fn any_size_holds(min: usize, max: usize, set: BTreeSet<u8>) {
    assert!((min..=max).contains(&set.len()));
}

#[test]
fn every_form_of_size() {
    let lists = || st::vecs(st::booleans());
    always(lists().size(0), Vec::is_empty);
    always(lists().size(..=2), |xs| xs.len() <= 2);
    always(lists().size(..2), |xs| xs.len() < 2);
    always(lists().size(2..), |xs| xs.len() >= 2);
    sometimes(lists().size(..), |xs| xs.len() > 30);
    sometimes(lists().size(..=usize::MAX), Vec::is_empty);
    refused(|| lists().size(..0), "..0 is empty");
    refused(|| lists().size(usize::MAX), "limit of");
}

#[test]
fn ten_thousand_elements() {
    let lists = st::vecs(st::integers::<i32>()).size(10_000);
    hypo::check(&seeded(0).max_examples(5), lists, |xs| assert_eq!(xs.len(), 10_000)).unwrap();
}

#[test]
fn an_impossible_size_is_refused() {
    let cause = "too few distinct elements";
    refused(|| st::hash_sets(st::booleans()).size(3), cause);
    refused(|| st::btree_sets(st::integers::<u8>()).size(257..), cause);
    refused(|| st::hash_maps(st::just(0), st::text()).size(2), cause);
    refused(|| st::btree_maps(0..3, 0..3).size(4..9), cause);
    refused(|| st::vecs(0..3).size(4).unique(), cause);
    refused(|| st::vecs(0..100_u8).unique_by(|n| n % 2).size(3), cause);
}

#[test]
fn a_size_that_takes_every_value_is_met() {
    always(st::hash_sets(st::booleans()).size(2), |set| set.len() == 2);
    always(st::btree_sets(0..20).size(20), |set| set.len() == 20);
    assert_eq!(simplest(st::vecs(0..4).unique().size(4)), [0, 1, 2, 3]);
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct NotClone(u8, u8);

#[composite]
fn pairs(data: &mut Data) -> NotClone {
    NotClone(data.draw(0..5), data.draw(0..5))
}

#[test]
fn unique_holds_while_shrinking() {
    let found = minimal(st::vecs(pairs()).unique(), |xs| {
        assert!(distinct(xs));
        xs.len() >= 3
    });
    assert_eq!(found, [NotClone(0, 0), NotClone(0, 1), NotClone(0, 2)]);
}

#[test]
fn conditions_of_uniqueness_add_up() {
    let lists = || st::vecs(pairs()).unique().unique_by(|pair| pair.0).unique_by(|pair| pair.1);
    always(lists(), |xs| distinct(xs.iter().map(|p| p.0)) && distinct(xs.iter().map(|p| p.1)));
    always(lists().size(5), |xs| xs.len() == 5);
}

#[test]
fn collections_shrink() {
    let integers = st::integers::<i32>;
    assert_eq!(minimal(st::vecs(integers()), |xs| xs.len() > 1 && xs[0] != xs[1]), [0, 1]);
    assert_eq!(minimal(st::btree_sets(integers()), |set| set.len() > 2), [-1, 0, 1].into());
    let maps = st::hash_maps(integers(), st::text()).map(BTreeMap::from_iter);
    assert_eq!(minimal(maps, |map| map.values().any(|s| !s.is_empty())), [(0, "0".into())].into());
    assert_eq!(minimal(st::arrays(integers()), |xs| xs.iter().any(|&x| x > 5)), [0, 0, 6]);
}

#[test]
fn arrays_of_any_length() {
    assert_eq!(simplest(st::arrays::<_, 0>(0..1)), [0; 0]);
    always(st::arrays::<_, 100>(1..=6), |dice| dice.iter().all(|die| (1..=6).contains(die)));
}

/// A pin has none either, so it fails as the example did.
#[test]
fn strings_and_vectors_have_no_spare_capacity() {
    fn is_tight<S: Strategy>(strategy: S, sizes: impl Fn(&S::Value) -> (usize, usize)) -> bool {
        // A long value counts as a failure, so that the shrinker's replays are seen too.
        let mut is_tight = true;
        let mut is_long = |value: &S::Value| {
            let (len, capacity) = sizes(value);
            is_tight &= len == capacity;
            len >= 12
        };
        hypo::find(&seeded(0), strategy, &mut is_long).is_some() && is_tight
    }
    let of_text = |text: &String| (text.len(), text.capacity());
    assert!(is_tight(st::text(), of_text));
    assert!(is_tight(st::text().alphabet(st::chars()), of_text));
    assert!(is_tight(st::from_regex("(é|bc)+"), of_text));
    assert!(is_tight(st::urls(), of_text));
    let of_list = |list: &Vec<u8>| (list.len(), list.capacity());
    assert!(is_tight(st::binary(), of_list));
    assert!(is_tight(st::binary().unique(), of_list));
    assert!(is_tight(st::subsequences(0..=20), of_list));
    let of_path = |path: &std::path::PathBuf| (path.as_os_str().len(), path.capacity());
    assert!(is_tight(st::any(), of_path));
}
