use hypo::prelude::*;

#[given]
#[rust_analyzer::test]
fn returns_bool(x: u8) -> bool {
    x > 0
}

struct NoConstructor;

#[state_machine]
impl NoConstructor {
    #[rule]
    fn step(&mut self) {}
}

fn main() {}
