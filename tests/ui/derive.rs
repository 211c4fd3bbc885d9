use hypo::prelude::*;

#[derive(Arbitrary)]
enum Empty {}

#[derive(Arbitrary)]
enum AllSkipped {
    #[weight(0)]
    Only,
}

#[derive(Arbitrary)]
union Overlapping {
    byte: u8,
}

#[derive(Arbitrary)]
enum Misplaced {
    #[strategy(0..3)]
    Variant(u8),
    Field(#[weight(2)] u8),
}

#[derive(Arbitrary)]
struct Malformed(#[strategy] u8, #[strategy(0..1)] #[strategy(0..2)] u8);

fn the_type_still_has_a_strategy() -> impl Strategy<Value = Malformed> {
    st::any()
}

fn main() {}
