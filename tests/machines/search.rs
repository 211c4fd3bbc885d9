//! What random programs find.

use std::cell::Cell;
use std::panic::catch_unwind;

use hypo::prelude::*;

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

/// On how many seeds of ten `test` fails.
fn finds(test: fn()) -> usize {
    let fails = |&seed: &u64| {
        SEED.set(seed);
        catch_unwind(test).is_err()
    };
    (0..10).filter(fails).count()
}

/// A lock that opens after the digits of `CODE`, and starts again at a wrong one.
#[derive(Default)]
struct Lock(usize);

const CODE: [u8; 9] = [2, 0, 3, 3, 1, 0, 2, 1, 3];

impl Lock {
    fn press(&mut self, digit: u8) {
        self.0 = if CODE[self.0] == digit { self.0 + 1 } else { 0 };
        assert!(self.0 < CODE.len());
    }
}

/// Defines a machine for the lock, which does `$tell` with the digits that are right so far.
macro_rules! lock_machine {
    ($name:ident, $tell:expr) => {
        #[derive(Default)]
        struct $name(Lock);

        #[state_machine]
        #[settings(seed = SEED.get(), database = None, phases = [Phase::Generate], max_examples = 300)]
        #[ignore = "`programs_go_on_from_rare_events_and_best_scores` runs it"]
        impl $name {
            #[rule(digit = 0..4)]
            fn press(&mut self, digit: u8) {
                self.0.press(digit);
                ($tell)(self.0.0);
            }
        }
    };
}
lock_machine!(Silent, |_| {});
lock_machine!(Eventful, event);
lock_machine!(Scored, |right| hypo::target(right as f64));

#[derive(Arbitrary, Debug)]
enum Op {
    Press(#[strategy(0..4)] u8),
    Wait,
}

#[given]
#[settings(seed = SEED.get(), database = None, phases = [Phase::Generate], max_examples = 300)]
#[ignore = "the next test runs it"]
fn listed(ops: Vec<Op>) {
    let mut lock = Lock::default();
    for op in ops {
        if let Op::Press(digit) = op {
            lock.press(digit);
            event(lock.0);
        }
    }
}

#[test]
fn programs_go_on_from_rare_events_and_best_scores() {
    let found = [silent, eventful, scored, listed].map(finds);
    assert!(found[0] <= 3 && found[1..].iter().all(|&found| found >= 8), "{found:?}");
}

#[derive(Default)]
struct Stages(Lock);

#[state_machine]
#[settings(seed = SEED.get(), database = None, phases = [Phase::Generate], max_examples = 500)]
#[ignore = "the next test runs it"]
impl Stages {
    #[rule(digit = 0..4)]
    fn press(&mut self, digit: u8) {
        self.0.press(digit);
    }

    #[rule]
    #[precondition(self.0.0 == 4)]
    fn fourth(&self) {}

    #[rule]
    #[precondition(self.0.0 == 6)]
    fn sixth(&self) {}

    #[rule]
    #[precondition(self.0.0 == 8)]
    fn eighth(&self) {}
}

#[test]
fn programs_go_on_from_rules_that_are_seldom_ready() {
    let found = finds(stages);
    assert!(found >= 7, "{found}");
}

/// The keys that have been put, and those deleted since the last sync.
#[derive(Default)]
struct Keys(Vec<(u64, String)>, Vec<(u64, String)>);

#[state_machine]
#[settings(seed = SEED.get(), database = None, phases = [Phase::Generate])]
#[ignore = "the next test runs it"]
impl Keys {
    #[rule]
    fn put(&mut self, _value: u8, key: (u64, String)) {
        self.0.push(key);
    }

    #[rule]
    fn delete(&mut self, data: &mut Data) {
        let key = data.draw(st::any());
        self.1.extend(Some(key).filter(|key| self.0.contains(key)));
    }

    #[rule]
    fn get(&self, key: (u64, String)) {
        assert!(!self.1.contains(&key) || key.0 < 1 << 20 || key.1.len() < 2);
    }

    #[rule]
    fn sync(&mut self) {
        self.1.clear();
    }
}

#[test]
fn arguments_of_wide_types_recur_across_rules() {
    assert_eq!(finds(keys), 10);
}
