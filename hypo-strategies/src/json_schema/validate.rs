//! Whether a value meets a demand.
//!
//! Validators differ on the edges of formats, and on multiples of a fraction. So there are two
//! questions: whether every validator takes a value, and whether any might. A value breaks a node
//! only if none might take it.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::logic::{Demand, Id, Rule, Schema, type_of};
use super::{Version, numbers};
use crate::grammar::Grammar;

/// Equality in JSON Schema, where `1` is `1.0`.
pub(super) fn equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => numbers::compare(one, other).is_eq(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| equal(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            let is_shared =
                |(key, one)| other.get::<String>(key).is_some_and(|own| equal(one, own));
            one.len() == other.len() && one.iter().all(is_shared)
        }
        _ => one == other,
    }
}

impl Schema {
    /// A user's document gets the benefit of the doubt, and a generated one does not.
    pub(super) fn meets(&self, Demand { id, met }: Demand, value: &Value) -> bool {
        self.validation().takes(id, value, met != (self.version == Version::Given)) == met
    }

    /// The nodes for which no validator takes `document`, each with the part that it refuses.
    pub(super) fn refusals(&self, document: &Value) -> Vec<(Id, *const Value)> {
        let validation = Validation { refusals: Some(RefCell::default()), ..self.validation() };
        validation.takes(self.root, document, false);
        validation.refusals.unwrap_or_default().into_inner()
    }

    /// The first of `demands` that `value` does not meet.
    pub(super) fn unmet(&self, demands: &[Demand], value: &Value) -> Option<Demand> {
        demands.iter().copied().find(|&demand| !self.meets(demand, value))
    }

    pub(super) fn matches(&self, pattern: Id, text: &str) -> bool {
        matches!(&self.rules[pattern], Rule::Pattern { exact, .. } if matches!(exact.parse(text.as_bytes()), Ok(Some(_))))
    }

    fn validation(&self) -> Validation<'_> {
        Validation { schema: self, known: RefCell::default(), refusals: None }
    }

    /// Whether the keyword `id` evaluates the item at `at`, whatever that is.
    pub(super) fn covers_item(&self, id: Id, at: usize) -> bool {
        match self.rules[id] {
            Rule::Item(own, _) => own == at,
            Rule::Items { from, .. } => from <= at,
            Rule::Unevaluated { of, .. } => of == super::logic::ARRAY,
            _ => false,
        }
    }

    /// Whether the keyword `id` evaluates a property. `matches` tells which patterns its name meets.
    pub(super) fn covers_property(
        &self,
        id: Id,
        name: Option<&str>,
        matches: &dyn Fn(Id) -> bool,
    ) -> bool {
        match &self.rules[id] {
            Rule::Property(own, _) => Some(&**own) == name,
            Rule::PatternProperties { pattern, .. } => matches(*pattern),
            Rule::AdditionalProperties { .. } => true,
            Rule::Unevaluated { of, .. } => *of == super::logic::OBJECT,
            _ => false,
        }
    }
}

/// The check of one value and its parts.
struct Validation<'a> {
    schema: &'a Schema,
    /// The answers of shared nodes. Without them, the work could double at each level.
    known: RefCell<HashMap<(Id, *const Value, bool), bool>>,
    /// If wanted, the innermost refusals that no enclosing node has overruled.
    refusals: Option<RefCell<Vec<(Id, *const Value)>>>,
}

impl Validation<'_> {
    /// Whether every validator takes `value`, or if not `surely`, whether any might.
    fn takes(&self, id: Id, value: &Value, surely: bool) -> bool {
        let Some(refusals) = &self.refusals else { return self.recall(id, value, surely) };
        let earlier = refusals.borrow().len();
        let takes = self.recall(id, value, surely);
        let mut refusals = refusals.borrow_mut();
        if takes || surely {
            refusals.truncate(earlier);
        } else if refusals.len() == earlier {
            refusals.push((id, value));
        }
        takes
    }

    fn recall(&self, id: Id, value: &Value, surely: bool) -> bool {
        if !self.schema.is_shared[id] {
            return self.decide(id, value, surely);
        }
        let key = (id, std::ptr::from_ref(value), surely);
        let known = self.known.borrow().get(&key).copied();
        let takes = known.unwrap_or_else(|| self.decide(id, value, surely));
        self.known.borrow_mut().insert(key, takes);
        takes
    }

    fn decide(&self, id: Id, value: &Value, surely: bool) -> bool {
        let takes = |&id: &Id| self.takes(id, value, surely);
        let refuses = |&id: &Id| !self.takes(id, value, !surely);
        let rule = &self.schema.rules[id];
        match (rule, value) {
            (Rule::All(ids), _) => ids.iter().all(takes),
            (Rule::Any(ids), _) => ids.iter().any(takes),
            (Rule::One(ids), _) => (0..ids.len()).any(|at| {
                takes(&ids[at])
                    && self.schema.tag(id, at).is_none_or(|tag| !surely || takes(&tag))
                    && ids[..at].iter().chain(&ids[at + 1..]).all(refuses)
            }),
            (Rule::Not(id), _) => refuses(id),
            (Rule::If([test, then, otherwise]), _) => {
                takes(test) && takes(then) || refuses(test) && takes(otherwise)
            }
            (Rule::Types(types), _) => types & type_of(value) != 0,
            (Rule::Values(values), _) => values.iter().any(|own| equal(own, value)),
            _ if rule.applies_to() & type_of(value) == 0 => true,
            (Rule::Bound { limit, lower, exclusive }, Value::Number(number)) => {
                match numbers::compare(number, limit) {
                    Ordering::Equal => !exclusive,
                    side => side.is_gt() == *lower,
                }
            }
            (Rule::MultipleOf(step), Value::Number(n)) => numbers::is_multiple(n, step, surely),
            (&Rule::Count { limit, lower, .. }, _) => {
                let count = match value {
                    Value::String(text) => text.chars().count(),
                    Value::Array(items) => items.len(),
                    _ => value.as_object().map_or(0, Map::len),
                };
                if lower { count >= limit } else { count <= limit }
            }
            (Rule::Pattern { exact, wide, loose }, Value::String(text)) => {
                let has = |grammar: &Grammar| {
                    grammar.parse(text.as_bytes()).map_or(!surely, |choices| choices.is_some())
                };
                let wide = wide.as_deref().filter(|_| self.schema.version != Version::First);
                if surely { has(exact) || wide.is_some_and(has) } else { has(loose) }
            }
            (Rule::Unusable { .. }, _) => !surely,
            (_, Value::Array(items)) => self.takes_array(rule, value, items, surely),
            (_, Value::Object(map)) => self.takes_object(rule, value, map, surely),
            _ => true,
        }
    }

    fn takes_array(&self, rule: &Rule, array: &Value, items: &[Value], surely: bool) -> bool {
        let takes = |id, item| self.takes(id, item, surely);
        match *rule {
            Rule::Item(at, schema) => items.get(at).is_none_or(|item| takes(schema, item)),
            Rule::Items { from, schema } => items.iter().skip(from).all(|item| takes(schema, item)),
            Rule::Contains { schema, min, max } => {
                let those =
                    |surely| items.iter().filter(move |item| self.takes(schema, item, surely));
                those(surely).take(min).count() == min
                    && (max >= items.len() || those(!surely).count() <= max)
            }
            Rule::Unique => {
                (0..items.len()).all(|at| !items[..at].iter().any(|item| equal(item, &items[at])))
            }
            Rule::Unevaluated { beside, schema, .. } => {
                let applied = self.applied(beside, array, surely);
                items.iter().enumerate().all(|(at, item)| {
                    let evaluates = |&id: &Id| match self.schema.rules[id] {
                        Rule::Contains { schema, .. } => takes(schema, item),
                        _ => self.schema.covers_item(id, at),
                    };
                    applied.iter().any(evaluates) || takes(schema, item)
                })
            }
            _ => true,
        }
    }

    fn takes_object(
        &self,
        rule: &Rule,
        object: &Value,
        map: &Map<String, Value>,
        surely: bool,
    ) -> bool {
        let takes = |id: &Id, value| self.takes(*id, value, surely);
        match rule {
            Rule::Required(name) => map.contains_key(name),
            Rule::Property(name, schema) => map.get(name).is_none_or(|value| takes(schema, value)),
            Rule::PatternProperties { pattern, schema } => map
                .iter()
                .all(|(key, value)| !self.schema.matches(*pattern, key) || takes(schema, value)),
            Rule::AdditionalProperties { names, patterns, schema } => {
                map.iter().all(|(key, value)| {
                    names.contains(key)
                        || patterns.iter().any(|&pattern| self.schema.matches(pattern, key))
                        || takes(schema, value)
                })
            }
            Rule::PropertyNames(schema) => map
                .keys()
                .all(|key| self.schema.validation().takes(*schema, &key.as_str().into(), surely)),
            Rule::Unevaluated { beside, schema, .. } => {
                let applied = self.applied(*beside, object, surely);
                map.iter().all(|(key, value)| {
                    let matches = |pattern| self.schema.matches(pattern, key);
                    applied.iter().any(|&id| self.schema.covers_property(id, Some(key), &matches))
                        || takes(schema, value)
                })
            }
            _ => true,
        }
    }

    /// The keywords under `id` that are applied to `value`, leaving out the branches that it fails.
    fn applied(&self, id: Id, value: &Value, surely: bool) -> Vec<Id> {
        let (mut applied, mut pending, mut seen) = (Vec::new(), vec![id], HashSet::new());
        while let Some(id) = pending.pop() {
            match &self.schema.rules[id] {
                _ if !seen.insert(id) => {}
                Rule::All(ids) => pending.extend(ids),
                Rule::Any(ids) | Rule::One(ids) => {
                    pending.extend(ids.iter().filter(|&&id| self.takes(id, value, surely)));
                }
                &Rule::If([test, then, _]) if self.takes(test, value, surely) => {
                    pending.extend([test, then]);
                }
                Rule::If([.., otherwise]) => pending.push(*otherwise),
                _ => applied.push(id),
            }
        }
        applied
    }
}
