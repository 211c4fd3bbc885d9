//! `check`, `find` and `samples`.

use hypo::prelude::*;

fn settings() -> Settings {
    Settings::default().seed(7)
}

#[test]
fn find_gives_the_simplest_value_or_none() {
    let long = hypo::find(&settings(), st::vecs(st::integers()), |xs: &Vec<i32>| xs.len() > 2);
    assert_eq!(long, Some(vec![0, 0, 0]));
    assert_eq!(hypo::find(&settings(), 0..10, |&n| n > 10), None);
}

#[test]
fn check_gives_the_value_and_the_message() {
    let failure =
        hypo::check(&settings(), st::text(), |s| assert!(s.len() < 3, "long")).unwrap_err();
    assert_eq!(failure.message(), "long");
    assert_eq!(failure.to_string(), format!("Falsifying example: {:?}\nlong", failure.value()));
    assert!(failure.into_value().len() >= 3);
}

#[test]
#[should_panic(expected = "Unsatisfiable:")]
fn check_panics_on_a_usage_error() {
    let _ = hypo::check(&settings(), 0..1000, |_| assume(false));
}

#[test]
#[should_panic(expected = "broken predicate")]
fn find_passes_on_a_panic() {
    hypo::find(&settings(), 0..1000, |_| panic!("broken predicate"));
}

#[given(0..50)]
fn samples_gives_as_many_as_asked(count: usize) {
    let samples = st::integers::<u8>().filter(|n| n % 3 == 0).samples(count);
    assert_eq!(samples.len(), count);
    assert!(samples.iter().all(|n| n % 3 == 0));
}

#[test]
#[should_panic(expected = "Unsatisfiable:")]
fn samples_of_nothing_is_an_error() {
    st::booleans().filter(|_| false).samples(1);
}
