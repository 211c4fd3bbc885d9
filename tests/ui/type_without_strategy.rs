use hypo::prelude::*;

struct Opaque;

#[given]
#[rust_analyzer::test]
fn parameter(_x: u8, _opaque: Opaque) {}

#[given]
#[rust_analyzer::test]
fn inside(_list: Vec<Opaque>, _lent: &Opaque) {}

#[derive(Arbitrary)]
struct Field(Option<Opaque>);

fn main() {}
