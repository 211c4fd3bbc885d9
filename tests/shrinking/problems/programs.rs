//! Sequences of operations: as state machines, as lists of an enum, and drawn in a loop.
#![allow(unnameable_test_items, reason = "the machines fail, and only their problems run them")]

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::catch_unwind;

use hypo::prelude::*;

use super::{Problem, Run, problem};

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

/// The problem of a state machine with these rules. `minimum` lists its calls.
macro_rules! machine {
    ($name:literal, $budget:literal, $minimum:literal, $state:ty, $($rules:tt)*) => {{
        #[derive(Default)]
        struct Machine($state);

        #[state_machine]
        #[settings(seed = SEED.get(), max_examples = 10_000, database = None, deadline = None)]
        #[settings(source_literals = false)]
        impl Machine { $($rules)* }

        let run = |seed| shrunk_program(Machine::__hypo_test, seed, $minimum);
        Problem { name: $name, budget: $budget, run: Box::new(run) }
    }};
}

/// Reads the program and the number of runs from the report of `test`.
fn shrunk_program(test: fn(), seed: u64, minimum: &str) -> Option<Run> {
    SEED.set(seed);
    let mut report = None;
    // Inside another property, a test prints no report.
    let once = Settings::default().max_examples(1).deadline(None);
    hypo::check(&once, st::just(()), |()| report = catch_unwind(test).err()).ok()?;
    let report = report?.downcast::<String>().ok()?;
    let calls = report.lines().filter_map(|line| line.strip_prefix("    ")?.split_once("state."));
    let value =
        Vec::from_iter(calls.map(|(_, call)| call.replace("()", "").replace(';', ""))).join(" ");
    let calls = report.split_once("shrunk in ")?.1.split(' ').next()?.parse().ok()?;
    Some(Run { is_minimum: value == minimum, value, calls })
}

/// Large withdrawals go wrong.
fn account() -> Problem {
    machine! { "account", 200, "deposit(501) deposit(1000) withdraw(1501)", i64,
        #[rule(amount = 1..=1000)]
        fn deposit(&mut self, amount: i64) { self.0 += amount }

        #[rule(amount = 1..=self.0)]
        #[precondition(self.0 > 0)]
        fn withdraw(&mut self, amount: i64) { self.0 -= amount; assert!(amount <= 1500) }
    }
}

/// Reading a handle after it was closed goes wrong, if it was ever written to.
fn handles() -> Problem {
    machine! { "handles", 60, "open write(0) close(0) read(0)", Vec<(bool, bool)>,
        #[rule]
        fn open(&mut self) { self.0.push((false, false)) }

        #[rule(file = 0..self.0.len())]
        #[precondition(!self.0.is_empty())]
        fn write(&mut self, file: usize) { self.0[file].0 |= !self.0[file].1 }

        #[rule(file = 0..self.0.len())]
        #[precondition(!self.0.is_empty())]
        fn close(&mut self, file: usize) { self.0[file].1 = true }

        #[rule(file = 0..self.0.len())]
        #[precondition(!self.0.is_empty())]
        fn read(&self, file: usize) { assert_ne!(self.0[file], (true, true)) }
    }
}

/// Two rules make things, and linking a marked thing to a plain one goes wrong.
fn links() -> Problem {
    machine! { "links", 60, "plain marked link(1, 0)", Vec<bool>,
        #[rule]
        fn plain(&mut self) { self.0.push(false) }

        #[rule]
        fn marked(&mut self) { self.0.push(true) }

        #[rule(a = 0..self.0.len(), b = 0..self.0.len())]
        #[precondition(!self.0.is_empty())]
        fn link(&self, a: usize, b: usize) { assert!(!self.0[a] || self.0[b]) }
    }
}

/// A ring of three slots goes wrong when it is full after wrapping around.
fn ring() -> Problem {
    machine! { "ring", 50, "push(0) push(0) push(0) pop push(0)", (VecDeque<u8>, bool),
        #[rule]
        #[precondition(self.0.0.len() < 3)]
        fn push(&mut self, item: u8) {
            let (queue, has_popped) = &mut self.0;
            queue.push_back(item);
            assert!(!*has_popped || queue.len() < 3);
        }

        #[rule]
        #[precondition(!self.0.0.is_empty())]
        fn pop(&mut self) { self.0.1 = self.0.0.pop_front().is_some() }
    }
}

fn counter() -> Problem {
    machine! { "counter", 40, "up up up up up", i32,
        #[rule]
        fn up(&mut self) { self.0 += 1; assert!(self.0 < 5) }

        #[rule]
        #[precondition(self.0 > 0)]
        fn down(&mut self) { self.0 -= 1 }

        #[rule]
        fn reset(&mut self) { self.0 = 0 }
    }
}

#[derive(Clone, Debug)]
enum Op {
    Put(u8, i32),
    Remove(u8),
    Get(u8),
    Flush,
}

fn ops() -> impl Strategy<Value = Vec<Op>> {
    let key = || st::of(0..50);
    st::vecs(st::one_of![
        (key(), st::integers()).map(|(key, value)| Op::Put(key, value)),
        key().map(Op::Remove),
        key().map(Op::Get),
        st::just(Op::Flush),
    ])
}

/// A store whose removal forgets what was flushed.
fn resurrects(ops: &[Op]) -> bool {
    let (mut model, mut memory, mut disk) = ([None; 50], [None; 50], [None; 50]);
    ops.iter().any(|op| {
        match *op {
            Op::Put(key, value) => {
                (model[key as usize], memory[key as usize]) = (Some(value), Some(value))
            }
            Op::Remove(key) => (model[key as usize], memory[key as usize]) = (None, None),
            Op::Get(key) => {
                return model[key as usize] != memory[key as usize].or(disk[key as usize]);
            }
            Op::Flush => disk = std::array::from_fn(|key| memory[key].take().or(disk[key])),
        }
        false
    })
}

fn holds_three_keys(ops: &[Op]) -> bool {
    let mut keys = std::collections::HashSet::new();
    ops.iter().any(|op| {
        match *op {
            Op::Put(key, _) => keys.insert(key),
            Op::Remove(key) => keys.remove(&key),
            _ => false,
        };
        keys.len() == 3
    })
}

/// A loop that picks each operation with an integer, as a test's body might.
fn plain_stack(data: &mut Data) -> Option<String> {
    let (mut stack, mut calls, mut broken) = (Vec::new(), Vec::new(), false);
    for _ in 0..data.draw(0..=20) {
        match data.draw(0..3) {
            0 => stack.push(data.draw(0..=1000)),
            1 => {
                broken |= stack.pop() > Some(500);
                calls.push("pop".into());
                continue;
            }
            _ => stack.clear(),
        }
        calls.push(stack.last().map_or("clear".into(), |top| format!("push({top})")));
    }
    broken.then(|| calls.join(" "))
}

pub fn problems() -> Vec<Problem> {
    vec![
        account(),
        handles(),
        links(),
        ring(),
        counter(),
        problem(
            "resurrection",
            170,
            ops(),
            |ops| resurrects(ops),
            "[Put(0, 0), Flush, Remove(0), Get(0)]",
        ),
        problem(
            "three_keys",
            200,
            ops(),
            |ops| holds_three_keys(ops),
            "[Put(0, 0), Put(1, 0), Put(2, 0)]",
        ),
        problem(
            "plain_stack",
            90,
            st::from_fn(plain_stack),
            Option::is_some,
            r#"Some("push(501) pop")"#,
        ),
    ]
}
