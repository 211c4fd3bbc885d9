use hypo::prelude::*;

#[given(x = 5_u8)]
#[rust_analyzer::test]
fn not_a_strategy(x: u8) {
    assert!(x > 0);
}

#[given(x = st::just('c'))]
#[rust_analyzer::test]
fn wrong_values(x: u8) {
    assert!(x > 0);
}

fn main() {}
