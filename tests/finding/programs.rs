//! Lists of operations, whose bugs need the same key in several of them.

use hypo::prelude::*;

use crate::{finds, values};

#[derive(Arbitrary, Clone, Debug)]
enum Op {
    Put(u64, Vec<u8>),
    Rename { from: Vec<u8>, to: Vec<u8> },
    Get(Vec<u8>),
    Clear,
}

/// Whether a key is put, renamed to another and back, and read, with no `Clear` between.
fn goes_there_and_back(ops: &[Op]) -> bool {
    ops.split(|op| matches!(op, Op::Clear)).any(|ops| {
        (0..ops.len()).any(|start| {
            let (Op::Put(_, first), mut rest) = (&ops[start], ops[start..].iter()) else {
                return false;
            };
            let second = rest.find_map(|op| match op {
                Op::Rename { from, to } if from == first && to != first => Some(to),
                _ => None,
            });
            first.len() > 2
                && rest.any(|op| matches!(op, Op::Rename { from, to } if Some(from) == second && to == first))
                && rest.any(|op| matches!(op, Op::Get(key) if key == first))
        })
    })
}

#[test]
fn the_fields_of_operations_recur() {
    assert!(finds(100, st::any::<Vec<Op>>(), |ops| goes_there_and_back(ops)) >= 9);
}

#[test]
fn the_values_of_branches_recur() {
    let key = || st::binary().size(8..=8);
    let op = st::one_of![key().map(|key| Op::Put(0, key)), key().map(Op::Get), st::just(Op::Clear)];
    let meets = |ops: &Vec<Op>| {
        ops.windows(4).any(|ops| {
            matches!(ops, [Op::Put(_, a), Op::Put(_, b), Op::Get(c), Op::Get(d)] if a != b && (a, b) == (d, c))
        })
    };
    assert_eq!(finds(300, st::vecs(op), meets), 10);
}

#[test]
fn some_lists_still_have_many_distinct_values() {
    let distinct = |ops: &Vec<Op>| {
        let puts = ops.iter().filter_map(|op| if let Op::Put(n, _) = op { Some(n) } else { None });
        puts.collect::<std::collections::BTreeSet<_>>().len()
    };
    assert!(values(100, st::any::<Vec<Op>>()).iter().any(|ops| distinct(ops) > 40));
}
