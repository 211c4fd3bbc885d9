use hypo::prelude::*;

#[given]
#[settings(max_exmaples = 5)]
fn unknown(x: u8) {}

#[given]
#[seed(1)]
#[settings(seed = 2)]
fn repeated(x: u8) {}

#[given]
#[settings(derandomize)]
fn no_value(x: u8) {}

#[given]
#[seed]
fn no_seed(x: u8) {}

hypo::register_profile!("slow", dead_line = None);
hypo::register_profile!(max_examples = 5);

fn main() {}
