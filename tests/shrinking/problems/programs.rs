//! Sequences of operations: as lists of an enum, and drawn step by step as state machines are.

use std::collections::VecDeque;

use hypo::__private::Steps;
use hypo::{Data, Strategy, st};

use super::{Problem, problem};

/// The calls that a machine made, if they broke it.
type Program = Option<String>;

/// Runs `step` with each rule that is drawn. It gives the call's text, and whether all is well.
fn machine<M: Default + 'static, const N: usize>(
    name: &'static str,
    budget: u64,
    met: fn(&M) -> [bool; N],
    step: fn(&mut M, usize, &mut Data) -> (String, bool),
    minimum: &str,
) -> Problem {
    let strategy = st::from_fn(move |data| -> Program {
        let (mut state, mut calls, mut broken) = (M::default(), Vec::new(), false);
        let mut steps = Steps::begin(data);
        while let Some(rule) = steps.next(data, &met(&state)) {
            let (call, holds) = step(&mut state, rule, data);
            calls.push(call);
            broken |= !holds;
        }
        broken.then(|| calls.join(" "))
    });
    problem(name, budget, strategy, Option::is_some, &format!("{:?}", Some(minimum)))
}

/// Large withdrawals go wrong.
fn account(balance: &mut i64, rule: usize, data: &mut Data) -> (String, bool) {
    let amount = data.draw(1..=if rule == 0 { 1000 } else { *balance });
    *balance += if rule == 0 { amount } else { -amount };
    (format!("{}({amount})", ["deposit", "withdraw"][rule]), rule == 0 || amount <= 1500)
}

/// Reading a handle after it was closed goes wrong, if it was ever written to.
fn handles(files: &mut Vec<(bool, bool)>, rule: usize, data: &mut Data) -> (String, bool) {
    if rule == 0 {
        files.push((false, false));
        return ("open".into(), true);
    }
    let index = data.draw(0..files.len());
    let (written, closed) = &mut files[index];
    *written |= rule == 1 && !*closed;
    *closed |= rule == 2;
    (
        format!("{}({index})", ["", "write", "close", "read"][rule]),
        !(rule == 3 && *written && *closed),
    )
}

/// Two rules make things, and linking a marked thing to a plain one goes wrong.
fn links(things: &mut Vec<bool>, rule: usize, data: &mut Data) -> (String, bool) {
    if rule < 2 {
        things.push(rule == 1);
        return (["plain", "marked"][rule].into(), true);
    }
    let (a, b) = (data.draw(0..things.len()), data.draw(0..things.len()));
    (format!("link({a}, {b})"), !things[a] || things[b])
}

/// A ring of three slots goes wrong when it is full after wrapping around.
fn ring(
    (queue, popped): &mut (VecDeque<u8>, bool),
    rule: usize,
    data: &mut Data,
) -> (String, bool) {
    let call = if rule == 0 {
        queue.push_back(data.draw(st::integers()));
        format!("push({})", queue[queue.len() - 1])
    } else {
        *popped = queue.pop_front().is_some();
        "pop".into()
    };
    (call, !(*popped && queue.len() == 3))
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
fn plain_stack(data: &mut Data) -> Program {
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
    let counter = |count: &mut i32, rule: usize, _: &mut Data| {
        *count = [*count + 1, *count - 1, 0][rule];
        (["up", "down", "reset"][rule].to_owned(), *count < 5)
    };
    vec![
        machine(
            "account",
            200,
            |&balance| [true, balance > 0],
            account,
            "deposit(501) deposit(1000) withdraw(1501)",
        ),
        machine(
            "handles",
            60,
            |files: &Vec<_>| [true, !files.is_empty(), !files.is_empty(), !files.is_empty()],
            handles,
            "open write(0) close(0) read(0)",
        ),
        machine(
            "links",
            60,
            |things: &Vec<_>| [true, true, !things.is_empty()],
            links,
            "plain marked link(1, 0)",
        ),
        machine(
            "ring",
            50,
            |(queue, _): &(VecDeque<_>, _)| [queue.len() < 3, !queue.is_empty()],
            ring,
            "push(0) push(0) push(0) pop push(0)",
        ),
        machine("counter", 40, |&count| [true, count > 0, true], counter, "up up up up up"),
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
