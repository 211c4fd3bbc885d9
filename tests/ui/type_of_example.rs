use hypo::prelude::*;

#[given]
#[example(_x = true)]
#[rust_analyzer::test]
fn wrong_value(_x: u8) {}

#[given]
#[example(_x = "1")]
#[rust_analyzer::test]
fn string_for_a_number(_x: u8) {}

const LETTERS: [char; 1] = ['a'];

#[given]
#[examples(LETTERS)]
#[rust_analyzer::test]
fn wrong_list(_x: u8) {}

fn main() {}
