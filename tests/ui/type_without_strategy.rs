use hypo::prelude::*;

struct Opaque;

#[given]
#[rust_analyzer::test]
fn parameter(_x: u8, _opaque: Opaque) {}

#[derive(Arbitrary)]
struct Field(Opaque);

fn main() {}
