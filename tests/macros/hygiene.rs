//! Expansions neither see nor disturb the user's names.
#![allow(dead_code, non_upper_case_globals)]
#![no_implicit_prelude]

mod hypo {}
mod core {}
mod std {}
struct Vec;
struct String;
struct Option;
struct Some;
struct None;
const state: u8 = 0;
const steps: u8 = 0;
const out: u8 = 0;

#[::hypo::given(data = 1..=1, body = data..=data, __hypo_data = body..=body, property = 1..=1)]
#[::hypo::example(1, 1, 1, 1, "", 0)]
#[::hypo::examples([(1, 1, 1, 1, "", 0)])]
fn property(data: u8, body: u8, __hypo_data: u8, property: u8, value: &str, __hypo_argument_0: u8) {
    ::std::assert!([data, body, __hypo_data, property] == [1; 4] && value.is_char_boundary(0));
}

#[derive(::hypo::Arbitrary)]
enum Fields {
    Named {
        #[strategy(1..=1)]
        data: u8,
        #[strategy(::hypo::st::just(data))]
        variant: u8,
    },
    #[weight(2)]
    Unit,
}

#[::hypo::composite]
fn sum(source: &mut ::hypo::Data, data: u8, value: u8) -> u8 {
    source.draw(data..=data) + value
}

struct Machine;

#[::hypo::state_machine]
impl Machine {
    #[init(sum(1, 2))]
    fn new(data: u8) -> Self {
        ::std::assert_eq!(data, 3);
        Self
    }

    #[rule]
    fn rule(&mut self, data: Fields) {
        ::std::assert!(::std::matches!(data, Fields::Unit | Fields::Named { data: 1, variant: 1 }));
    }
}
