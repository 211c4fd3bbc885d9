//! Services that handle one failure of a mock, but not every one.

use std::collections::BTreeMap;

use hypo::Faults;

use crate::subject::{Bug, bug};

pub fn bugs() -> Vec<Bug> {
    vec![
        bug(
            "A cache that is written before its database",
            1,
            cache_matches_database,
        ),
        bug("A refund that may fail too", 2, no_money_is_lost),
        bug("A last retry with no idempotency key", 2, pays_at_most_once),
        bug(
            "A breaker that drops its batch at the third failure",
            3,
            batches_arrive,
        ),
    ]
}

fn cache_matches_database(writes: Vec<(u8, u8)>, faults: Faults) {
    let (mut cache, mut database) = (BTreeMap::new(), BTreeMap::new());
    for (key, value) in writes {
        let old = cache.insert(key, value);
        if !faults.fails("database") {
            database.insert(key, value);
        } else if old.is_none() {
            cache.remove(&key);
        }
    }
    assert_eq!(cache, database);
}

fn no_money_is_lost(amounts: Vec<u8>, faults: Faults) {
    let (mut from, mut to) = (0, 0);
    for amount in amounts.into_iter().map(i64::from) {
        if faults.fails("debit") {
            continue;
        }
        from -= amount;
        if !faults.fails("credit") {
            to += amount;
        } else if !faults.fails("refund") {
            from += amount;
        }
    }
    assert_eq!(from + to, 0);
}

fn pays_at_most_once(orders: Vec<u8>, faults: Faults) {
    for order in orders {
        let mut payments = Vec::new();
        for key in [Some(order), Some(order), None] {
            if faults.fails("request") {
                continue;
            }
            if key.is_none() || !payments.contains(&key) {
                payments.push(key);
            }
            if !faults.fails("reply") {
                break;
            }
        }
        assert!(payments.len() <= 1);
    }
}

fn batches_arrive(events: Vec<u8>, faults: Faults) {
    let (mut batch, mut sent, mut failures) = (Vec::new(), Vec::new(), 0);
    for &event in &events {
        batch.push(event);
        if batch.len() < 4 {
            continue;
        }
        failures = if faults.fails("send") {
            failures + 1
        } else {
            0
        };
        match failures {
            0 => sent.append(&mut batch),
            3 => batch = Vec::new(),
            _ => {}
        }
    }
    assert_eq!([sent, batch].concat(), events);
}
