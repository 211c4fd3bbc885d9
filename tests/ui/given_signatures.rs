use hypo::prelude::*;

#[given]
struct NotAFunction;

#[given]
fn nothing_to_generate() {}

#[given]
#[given]
fn twice(x: u8) {}

#[given]
fn generic<T>(x: T) {}

#[given]
fn opaque(x: impl Copy) {}

#[given]
unsafe fn not_safe(x: u8) {}

#[given]
fn two_sources(a: &mut Data, b: &mut Data) {}

#[given] // This is what `#[serial_test::serial]` makes of a function that stands below it.
fn below_serial() { serial_test::local_serial_core(vec![""], None, || {}); }

#[given]
fn case_without_rstest(#[case] n: u8, x: u8) {}

#[given]
fn empty_fixture(#[fixture] n: u8, x: u8) {}

#[given]
fn two_fixtures(#[fixture(1)] #[fixture(2)] n: u8, x: u8) {}

#[given]
#[should_panic(expect = "x")]
fn bad_should_panic(x: u8) {}

struct Type;

impl Type {
    #[given]
    fn method(&self, x: u8) {}
}

fn main() {}
