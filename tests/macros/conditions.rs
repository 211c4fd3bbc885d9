//! `cfg` and `cfg_attr` wherever hypo reads attributes. `cfg(test)` holds, and `cfg(any())` does not.

use std::collections::BTreeSet;

use hypo::prelude::*;

use crate::support::{report, values};

#[given(n = 1..=3, absent = no_such_strategy(), #[cfg(any())] wide = neither())]
#[example(n = 2, absent = nothing, wide = 0, #[cfg(test)] small = true)]
#[settings(#[cfg(any())] max_examples = nothing, #[cfg(test)] max_examples = 20)]
fn parameters(
    #[cfg(test)] n: u8,
    #[cfg(any())] absent: NoSuchType,
    #[cfg(any())] wide: u32,
    #[cfg(not(any()))] wide: u64,
    #[cfg_attr(test, fixture(7))] fixed: u8,
    #[cfg_attr(any(), fixture(nothing))] small: bool,
) {
    let _: (u64, bool) = (wide, small);
    assert!((1..=3).contains(&n) && fixed == 7);
}

#[given]
#[hypo::types(T = [u8, #[cfg(any())] Missing<A, B>, #[cfg(test)] Result<u8, bool>])]
fn listed_types<T: Ord>(a: T) {
    assert!(a.cmp(&a).is_eq());
}

struct Conditional(u8);

#[state_machine]
impl Conditional {
    #[cfg(any())]
    #[init]
    fn new() -> Self {
        nothing
    }

    #[cfg(test)]
    #[init(start = 1..=2, absent = nothing)]
    fn new(start: u8, #[cfg(any())] absent: u8) -> Self {
        Self(start)
    }

    #[cfg_attr(test, rule, produces(numbers))]
    #[cfg_attr(any(), precondition(nothing))]
    fn make(&self) -> u8 {
        self.0
    }

    #[rule]
    fn read(&self, #[cfg_attr(test, uses(numbers))] number: &u8) {
        assert_eq!(*number, self.0);
        hypo::cover(50.0, true, "read");
    }

    #[rule]
    #[cfg_attr(test, cfg_attr(test, weight(0)))]
    fn never(&self) {
        unreachable!();
    }

    #[rule]
    #[cfg_attr(test, cfg(any()))]
    fn absent(&self) {
        nothing
    }

    #[cfg_attr(any(), invariant)]
    #[allow(dead_code)]
    fn is_false(&self) {
        unreachable!();
    }
}

#[test]
fn a_pin_knows_a_rule_that_has_a_twin_under_another_cfg() {
    #![allow(unnameable_test_items)]
    thread_local!(static PIN: std::cell::Cell<&'static str> = const { std::cell::Cell::new("") });
    macro_rules! twins {
        ($($attribute:tt)*) => {{
            #[derive(Default)]
            struct Twins;

            #[state_machine]
            #[settings(database = None)]
            $($attribute)*
            impl Twins {
                #[cfg(any())]
                #[rule]
                fn step(&self) {}

                #[cfg(test)]
                #[rule]
                fn step(&self) { panic!() }
            }
            report(twins)
        }};
    }
    PIN.set(twins!().leak().split('"').nth(1).unwrap());
    assert!(twins!(#[example_buffer(PIN.get())]).starts_with("Falsifying explicit example"));
}

#[test]
fn arms_of_one_of() {
    let seen = |strategy: hypo::BoxedStrategy<u8>| {
        Vec::from_iter(BTreeSet::from_iter(values(strategy, 100)))
    };
    let plain = st::one_of![
        #[cfg(any())]
        nothing(),
        0..2,
        #[cfg(test)]
        5..7,
        #[cfg_attr(test, cfg(any()))]
        9..
    ];
    assert_eq!(seen(plain.boxed()), [0, 1, 5, 6]);
    let weight = 2;
    let weighted =
        st::one_of![#[cfg(any())] nothing => nothing(), #[cfg(test)] weight => 3..4, 1 => 8..9];
    assert_eq!(seen(weighted.boxed()), [3, 8]);
}

#[test]
fn an_arm_of_weight_0_is_never_looked_at() {
    let none: Vec<u8> = Vec::new();
    let strategy = st::one_of![
        none.len() as u32 => st::sampled_from(none.clone()),
        0 => st::just(none[0]),
        1 => st::just(4),
    ];
    assert_eq!(values(strategy, 10), [4]);
}

#[given]
#[settings(timeout = "1h30m", deadline = "off", max_shrink_time = "2s")]
fn durations_may_be_text(_n: u8) {}

#[test]
fn text_that_is_no_duration_names_its_line() {
    #[given]
    #[rust_analyzer::test]
    #[settings(timeout = "soon")]
    fn property(_n: u8) {}
    let (report, line) = (report(property), line!() - 2);
    assert!(report.starts_with("Invalid setting:"), "{report}");
    assert!(report.contains(&format!("{}:{line}", file!())), "{report}");
}
