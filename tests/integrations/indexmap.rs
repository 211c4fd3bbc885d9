use hypo::prelude::*;
use indexmap::{IndexMap, IndexSet};

use crate::GOLDEN;
use crate::support::*;

#[test]
fn order_is_part_of_the_value() {
    let unsorted = minimal(st::any::<IndexSet<u8>>(), |set| !set.iter().is_sorted());
    assert_eq!(Vec::from_iter(unsorted), [1, 0]);
    always(st::indexmap::index_maps(0..3, st::text()).size(3), |map| map.len() == 3);
    refused(|| st::indexmap::index_sets(st::booleans()).size(3), "too few distinct");
}

#[test]
fn golden() {
    GOLDEN.check("IndexSet", st::any::<IndexSet<u8>>().map(Vec::from_iter));
    GOLDEN.check("IndexMap", st::any::<IndexMap<u8, bool>>().map(Vec::from_iter));
}
