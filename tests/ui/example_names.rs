use hypo::prelude::*;

#[given]
#[example(lenght = 1, width = 2)]
fn unknown(length: u8, width: u8) {}

#[example(x = 1, x = 2)]
#[given]
fn repeated(x: u8) {}

#[given]
#[example(x = 1)]
fn missing(x: u8, y: u8) {}

#[given]
#[example(x = 1)]
fn missing_pattern(x: u8, (a, b): (u8, u8)) {}

#[given]
#[example(1, 2, 3)]
fn too_many(x: u8, y: u8) {}

#[given]
#[example(1)]
fn only_draws(data: &mut Data) {}

#[given]
#[examples(1, 2)]
fn not_a_list(x: u8) {}

#[given]
#[example_buffer]
fn no_text(x: u8) {}

#[given]
#[reproduce_failure("a")]
#[reproduce_failure("b")]
fn two_reproductions(x: u8) {}

fn main() {}
