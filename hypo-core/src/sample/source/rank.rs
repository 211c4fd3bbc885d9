//! Orders literals by how likely each is to trigger a bug that random values would miss.
//!
//! Each gets a cost, and the cheapest come first. One more point means about half as likely.

use std::collections::{HashMap, HashSet};

use super::value::Value;
use super::{Credentials, Literals};

/// The most literals kept of each type.
const MOST: usize = 4096;

/// What the code does with a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LiteralRole {
    /// Compares, matches or searches for it.
    Compared,
    /// Prints it, as in an error message.
    Message,
    Other,
}

/// How and where the code uses a literal.
pub(super) struct Usage {
    pub role: LiteralRole,
    /// How far its package is from the one under test.
    pub distance: u32,
    /// The constant that it helps to define.
    pub constant: Option<usize>,
    /// The brackets that hold it. One of many literals in a table matters less than a lone one.
    pub table: usize,
}

#[derive(Default)]
pub(super) struct Ranking {
    found: Vec<(Value, Usage)>,
    /// The number of literals in each table.
    tables: Vec<u32>,
    constants: HashMap<Vec<u8>, usize>,
    /// For each constant, whether the code compares it with something.
    compared: Vec<bool>,
}

impl Ranking {
    pub(crate) fn new_table(&mut self) -> usize {
        self.tables.push(0);
        self.tables.len() - 1
    }

    pub(crate) fn constant(&mut self, name: &[u8]) -> usize {
        *self.constants.entry(name.to_vec()).or_insert_with(|| {
            self.compared.push(false);
            self.compared.len() - 1
        })
    }

    pub(crate) fn compare_constant(&mut self, name: &[u8]) {
        let constant = self.constant(name);
        self.compared[constant] = true;
    }

    pub(crate) fn add(&mut self, value: Value, usage: Usage) {
        self.tables[usage.table] += 1;
        // Every strategy tries these anyway, and they are half of all literals.
        if !matches!(value, Value::Integer(-1..=2)) {
            self.found.push((value, usage));
        }
    }

    pub(crate) fn finish(self, credentials: &Credentials) -> Literals {
        // Costs are small, so buckets sort them, and keep the order of the source among equals.
        let mut buckets: Vec<Vec<&Value>> = Vec::new();
        for (value, usage) in &self.found {
            let cost = (self.cost(usage) + ordinariness(value)) as usize;
            buckets.resize_with(buckets.len().max(cost + 1), Vec::new);
            buckets[cost].push(value);
        }
        let mut seen = HashSet::new();
        let mut literals = Literals::default();
        for value in buckets.into_iter().flatten() {
            let Literals { integers, floats, strings, bytes, .. } = &mut literals;
            match value {
                Value::Integer(n) if credentials.include(*n) => {}
                Value::Text(text) if credentials.occur_in(text.as_bytes()) => {}
                Value::Bytes(bytes) if credentials.occur_in(bytes) => {}
                Value::Integer(n) if integers.len() < MOST && seen.insert(value) => {
                    integers.push(*n)
                }
                Value::Float(bits) if floats.len() < MOST && seen.insert(value) => {
                    floats.push(f64::from_bits(*bits));
                }
                Value::Text(s) if strings.len() < MOST && seen.insert(value) => {
                    strings.push(s.clone())
                }
                Value::Bytes(b) if bytes.len() < MOST && seen.insert(value) => {
                    bytes.push(b.clone())
                }
                _ => {}
            }
        }
        literals
    }

    fn cost(&self, usage: &Usage) -> u32 {
        let role = match (usage.role, usage.constant) {
            (LiteralRole::Compared, _) => 0,
            (_, Some(constant)) if self.compared[constant] => 0,
            (_, Some(_)) => 3,
            _ => 5,
        };
        let shared = (self.tables[usage.table] / 8 + 1).ilog2();
        role + shared + 2 * usage.distance
    }
}

/// Higher for a value that is generated anyway, or that reads like prose.
fn ordinariness(value: &Value) -> u32 {
    match value {
        Value::Integer(value) => match value.unsigned_abs() {
            0..=16 => 8,
            size if size.is_power_of_two() || (size + 1).is_power_of_two() => 5,
            17..256 => 3,
            _ => 0,
        },
        Value::Float(bits) => match f64::from_bits(*bits).abs() {
            0.0 | 0.5 | 1.0 | 2.0 => 8,
            _ => 0,
        },
        Value::Text(text) if text.len() == 1 => 3,
        Value::Text(text) if text.contains("{}") || text.split(' ').nth(3).is_some() => 4,
        Value::Text(_) | Value::Bytes(_) => 0,
    }
}
