use hypo::prelude::*;

#[example(x = 1)]
#[settings(max_examples = 5)]
#[test]
fn without_given(x: u8) {}

#[hypo::fixture]
fn not_a_parameter() {}

struct Machine;

impl Machine {
    #[rule]
    #[precondition(true)]
    fn without_state_machine(&mut self) {}
}

fn main() {}
