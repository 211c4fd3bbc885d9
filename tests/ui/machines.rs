use hypo::prelude::*;

#[state_machine]
struct NotABlock;

struct NoRules;

#[state_machine]
impl NoRules {}

struct Generic<T>(T);

#[state_machine(max_steps = 5)]
#[example(1)]
impl<T> Generic<T> {
    #[rule]
    fn step(&mut self) {}
}

trait Steps {
    fn step(&mut self);
}

#[state_machine]
impl Steps for NoRules {
    #[rule]
    fn step(&mut self) {}
}

struct Methods;

#[state_machine]
impl Methods {
    #[init]
    fn returns_nothing() {}

    #[init]
    fn second(&self) -> Self {
        Self
    }

    #[rule(amuont = 1..3)]
    fn misspelt(&mut self, amount: u8) {}

    #[rule]
    fn consuming(self) {}

    #[rule]
    async fn not_blocking(&mut self) {}

    #[rule]
    fn with_fixture(&mut self, #[fixture(1)] n: u8) {}

    #[rule]
    #[invariant]
    fn two_roles(&self) {}

    #[precondition(true)]
    fn no_role(&self) {}

    #[invariant]
    fn with_parameter(&self, n: u8) {}
}

fn main() {}
