use hypo::prelude::*;

#[given]
async fn no_runtime(x: u8) {}

#[given]
#[rust_analyzer::test]
async fn not_a_runtime(x: u8) {}

fn main() {}
