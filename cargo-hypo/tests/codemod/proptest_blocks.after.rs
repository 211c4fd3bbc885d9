use proptest::prelude::*;
use hypo::{Data, Settings, assume, composite, given, settings, st};

/// A list and an index into it.
#[composite]
fn indexed(data: &mut Data, most: usize) -> (Vec<i8>, usize) {
    let xs = data.draw(st::vecs(st::any::<i8>()).size(1..most));
    let i = data.draw(0..xs.len());
    let xs = data.draw(st::just(xs)); (xs, i) }

fn is_small(n: u8) -> Result<(), Box<dyn std::error::Error>> {
    assert!(n < 9);
    Ok(())
}

// This comment stays.
#[given(indexed(5), 0..9_u8, st::any::<bool>())]
fn runs_256_cases((xs, i): (Vec<i8>, usize), n: &u8, flag: bool) {
    assert!(i < xs.len(), "index {}", i); // So does this one.
    assert_eq!(*n < 9, true);
    assert_ne!(flag, !flag);
}

#[given(n = 0..1000_u32)]
fn assumes(n: u32) {
    assume(n % 50 == 7);
    if n == 7 {
        return;
    }
    assert!(n > 7);
}

#[given(n = 0..9_u8)]
fn returns_errors(n: u8) -> Result<(), Box<dyn std::error::Error>> {
    is_small(n)?;
    if n > 8 {
        return Err(<Box<dyn std::error::Error>>::from("too large"));
    }
    u8::try_from(1_u32).map_err(|e| e.to_string()).map_err(<Box<dyn std::error::Error>>::from)?;
    Ok(())
}

#[given]
fn a_name_does_not_hide_a_function(data: &mut Data) {
    let (indexed, other) = data.draw((indexed(3), indexed(3)));
    assert!(indexed.1 + other.1 < 4);
}

fn is_called_by_hand() { hypo::check(&Settings::default().max_examples(768).deadline(None), 0..9_u8, |n| {
    assert!(n < 9);
}).unwrap() }

#[given]
#[settings(max_examples = 60)]
fn has_a_named_configuration(n: u8) { is_called_by_hand(); let _ = n; }

#[given]
#[settings(
    max_examples = 3 * (if cfg!(miri) { 2 } else { 30 }) as u64,
    max_shrink_time = core::time::Duration::from_millis(500),
    database = None,
    seed = 7,
)]
fn has_many_settings(_n: u8) {}

fn computed(factor: u32) -> ProptestConfig {
    ProptestConfig::with_cases(10 * factor)
}

#[given]
#[settings(max_examples = 3 * u64::from(computed(3).cases))]
fn has_a_computed_configuration(_n: u8) {}

#[given(n = 0..9_u8)]
#[settings(max_examples = 30)]
fn is_one_closure(n: u8) {
    assert!(n < 9);
}

#[test]
fn has_a_closure_among_other_code() {
    let limit = 9_u8;
    hypo::check(&Settings::default().max_examples(768).deadline(None), (0..limit, st::any::<bool>()), |(n, _flag)| assert!(n < limit)).unwrap();
}

#[test]
fn has_a_runner() {
    hypo::check(&Settings::default().max_examples(30).deadline(None), 0..9_u8, |n| {
            assert!(n < 9);
        }).unwrap();
    hypo::check(&Settings::default().max_examples(30).deadline(None), 0..9_u8, |n| (|| -> Result<(), Box<dyn std::error::Error>> { is_small(n) })().unwrap()).unwrap();
}
