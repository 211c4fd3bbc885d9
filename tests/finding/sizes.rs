//! A stated range of sizes is covered to its end, and some examples are large while that is quick.

use std::thread::sleep;
use std::time::Duration;

use hypo::prelude::*;

use crate::{finds, settings, values};

#[test]
fn a_stated_greatest_size_comes_up() {
    assert_eq!(finds(100, st::vecs(st::booleans()).size(..=1000), |xs| xs.len() == 1000), 10);
    assert_eq!(finds(100, st::binary().size(0..=16_384), |bytes| bytes.len() == 16_384), 10);
    assert_eq!(finds(100, st::text().size(..=20_000), |text| text.chars().count() == 20_000), 10);
}

#[test]
fn the_middle_of_a_stated_range_comes_up() {
    let lists = st::vecs(st::booleans()).size(0..10_000);
    assert_eq!(finds(100, lists, |xs| (3000..7000).contains(&xs.len())), 10);
    let bytes = st::binary().size(..=100_000);
    assert_eq!(finds(100, bytes, |bytes| (40_000..80_000).contains(&bytes.len())), 10);
}

#[test]
fn a_stated_range_is_covered_inside_a_list() {
    let packets = st::vecs(st::binary().size(..=9000));
    assert_eq!(finds(100, packets, |all| all.iter().any(|packet| packet.len() > 4500)), 10);
}

#[test]
fn nested_stated_ranges_do_not_multiply() {
    let rows = st::vecs(st::vecs(st::booleans()).size(..=2000)).size(..=2000);
    assert!(values(100, rows).iter().all(|rows| rows.iter().flatten().count() < 20_000));
}

#[test]
fn a_set_gets_large_and_full() {
    assert_eq!(finds(100, st::btree_sets(0..1024).size(0..1024), |set| set.len() > 512), 10);
    assert_eq!(finds(100, st::btree_sets(0..26).size(..=26), |set| set.len() == 26), 10);
    assert_eq!(finds(100, st::btree_sets(0..26), |set| set.len() == 26), 10);
}

/// With no deadline, an example is slow only after a quarter of a second.
fn patient(examples: u64) -> Settings {
    settings(0, examples).deadline(None)
}

#[test]
fn nested_lists_add_up_as_a_plain_generators_do() {
    let total = |rows: &Vec<Vec<u8>>| rows.iter().map(Vec::len).sum::<usize>();
    let mut totals = Vec::new();
    hypo::check(&patient(300), st::any(), |rows| totals.push(total(&rows))).unwrap();
    assert!(totals.iter().filter(|&&total| total > 1000).count() >= 25, "{totals:?}");
    assert!(totals.iter().all(|&total| total < 12_000));
}

#[test]
fn text_and_bytes_pass_the_sizes_of_buffers() {
    let mut longest = [0; 2];
    let note = |(text, bytes): (String, Vec<u8>)| {
        longest = [longest[0].max(text.len()), longest[1].max(bytes.len())];
    };
    hypo::check(&patient(1000), st::any(), note).unwrap();
    assert!(longest.iter().all(|&len| len > 1 << 16), "{longest:?}");
}

#[test]
fn a_slow_example_ends_the_growth_and_is_no_failure() {
    for seed in 0..3 {
        let (mut slow, mut longest) = (0, 0);
        let settings = settings(seed, 1000).deadline(Duration::from_millis(200));
        // Only one mode is slow, so a step that was quick in another mode would prove nothing.
        let property = |(bytes, mode): (Vec<u8>, u8)| {
            if bytes.len() > 4400 && mode % 2 == 0 {
                (slow, longest) = (slow + 1, longest.max(bytes.len()));
                sleep(Duration::from_millis(210));
            }
        };
        assert!(hypo::check(&settings, st::any(), property).is_ok());
        assert!(slow <= 4 && longest <= 10_240, "{slow} examples of up to {longest} bytes");
    }
}
