use hypo::prelude::*;

#[derive(Default)]
struct Counter(u32);

#[hypo::concurrent(threads = 1)]
impl Counter {
    #[rule]
    fn changes(&mut self) {}

    #[rule]
    #[precondition(self.0 > 0)]
    fn waits(&self) {}

    #[rule]
    #[produces(ids)]
    fn produces(&self) -> u32 {
        0
    }

    #[rule(n = 0..self.0)]
    fn reads_the_state(&self, n: u32) {}
}

#[derive(Default)]
struct Service;

#[hypo::concurrent]
impl Service {
    #[rule]
    async fn has_no_runtime(&self) {}
}

#[derive(Default)]
struct Opaque;

#[hypo::concurrent]
impl Opaque {
    #[rule]
    fn cannot_be_compared(&self) -> Opaque {
        Opaque
    }
}

#[derive(Default)]
struct Marked;

#[hypo::concurrent(one_thread)]
impl Marked {
    #[rule]
    #[cancellable]
    fn is_plain(&self) {}

    #[rule]
    #[blocking]
    fn has_no_thread(&self) {}

    #[rule]
    #[blocking(always)]
    #[spurious]
    #[thread(1)]
    fn is_miswritten(&self) {}

    #[invariant]
    #[blocking]
    fn is_no_rule(&self) {}
}

#[derive(Default)]
struct Sequential;

#[state_machine]
impl Sequential {
    #[rule]
    #[blocking]
    fn waits(&self) {}
}

#[derive(Default)]
struct Handles(std::cell::Cell<u8>, Option<std::sync::mpsc::Receiver<u8>>, std::rc::Rc<u8>);

#[hypo::concurrent]
impl Handles {
    #[rule]
    fn get(&self) -> u8 {
        self.0.get()
    }
}

fn main() {}
