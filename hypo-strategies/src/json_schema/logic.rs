//! A schema as a logical formula, with a node for each keyword.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Number, Value};

use super::Version;
use crate::grammar::Grammar;

/// A node's position in its schema.
pub(super) type Id = usize;

/// A set of the types of JSON, in which whole numbers and the others are two types.
pub(super) type Types = u8;
pub(super) const NULL: Types = 1;
pub(super) const BOOLEAN: Types = 2;
pub(super) const INTEGER: Types = 4;
pub(super) const FRACTION: Types = 8;
pub(super) const STRING: Types = 16;
pub(super) const ARRAY: Types = 32;
pub(super) const OBJECT: Types = 64;
pub(super) const NUMBER: Types = INTEGER | FRACTION;
pub(super) const ALL_TYPES: Types = 127;

pub(super) fn type_of(value: &Value) -> Types {
    match value {
        Value::Null => NULL,
        Value::Bool(_) => BOOLEAN,
        Value::Number(n) if n.as_f64().is_some_and(|n| n.fract() != 0.0) => FRACTION,
        Value::Number(_) => INTEGER,
        Value::String(_) => STRING,
        Value::Array(_) => ARRAY,
        Value::Object(_) => OBJECT,
    }
}

pub(super) enum Rule {
    All(Vec<Id>),
    Any(Vec<Id>),
    One(Vec<Id>),
    Not(Id),
    If([Id; 3]),
    Types(Types),
    Values(Vec<Value>),
    Bound {
        limit: Number,
        lower: bool,
        exclusive: bool,
    },
    MultipleOf(Number),
    /// A bound on the length of a string, an array or an object.
    Count {
        of: Types,
        limit: usize,
        lower: bool,
    },
    /// A pattern or a format.
    Pattern {
        /// The strings that are drawn.
        exact: Arc<Grammar>,
        /// Rarer strings that every validator takes too, for when `exact` has none that will do.
        wide: Option<Arc<Grammar>>,
        /// The strings that any validator might take.
        loose: Arc<Grammar>,
    },
    /// A keyword that hypo cannot judge. No value of the types `of` is known to meet or to break it.
    Unusable {
        of: Types,
        cause: String,
    },
    Item(usize, Id),
    Items {
        from: usize,
        schema: Id,
    },
    Contains {
        schema: Id,
        min: usize,
        max: usize,
    },
    Unique,
    Required(String),
    Property(String, Id),
    PatternProperties {
        pattern: Id,
        schema: Id,
    },
    AdditionalProperties {
        names: BTreeSet<String>,
        patterns: Vec<Id>,
        schema: Id,
    },
    PropertyNames(Id),
    /// For the items or properties that `beside`, the rest of its schema, has not looked at.
    Unevaluated {
        of: Types,
        beside: Id,
        schema: Id,
    },
}

impl Rule {
    /// Values of other types meet it.
    pub(super) fn applies_to(&self) -> Types {
        match self {
            Self::All(_) | Self::Any(_) | Self::One(_) | Self::Not(_) | Self::If(_) => ALL_TYPES,
            Self::Types(_) | Self::Values(_) => ALL_TYPES,
            Self::Bound { .. } | Self::MultipleOf(_) => NUMBER,
            Self::Count { of, .. } | Self::Unevaluated { of, .. } => *of,
            Self::Unusable { of, .. } => *of,
            Self::Pattern { .. } => STRING,
            Self::Item(..) | Self::Items { .. } | Self::Contains { .. } | Self::Unique => ARRAY,
            _ => OBJECT,
        }
    }

    /// The nodes that it applies to the same value.
    pub(super) fn operands(&self) -> &[Id] {
        match self {
            Self::All(ids) | Self::Any(ids) | Self::One(ids) => ids,
            Self::Not(id) => std::slice::from_ref(id),
            Self::If(ids) => ids,
            _ => &[],
        }
    }
}

/// A node that a value must meet, or must break.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Demand {
    pub(super) id: Id,
    pub(super) met: bool,
}

pub(super) fn meet(id: Id) -> Demand {
    Demand { id, met: true }
}

pub(super) fn fail(id: Id) -> Demand {
    Demand { id, met: false }
}

#[derive(Default)]
pub(super) struct Schema {
    pub(super) rules: Vec<Rule>,
    /// The JSON pointer of each node.
    pub(super) paths: Vec<String>,
    /// Whether several references lead to each node.
    pub(super) is_shared: Vec<bool>,
    /// For a `oneOf` with a discriminator, the node that each branch's tag must meet.
    pub(super) tags: HashMap<Id, Vec<Id>>,
    pub(super) root: Id,
    pub(super) version: Version,
}

impl Schema {
    /// The same demands, with those that are lists of demands taken apart, and none twice.
    pub(super) fn flatten(&self, demands: &[Demand]) -> Vec<Demand> {
        let (mut flat, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<Demand> = demands.iter().rev().copied().collect();
        while let Some(demand @ Demand { id, met }) = pending.pop() {
            match (&self.rules[id], met) {
                _ if !seen.insert(demand) => {}
                (Rule::Not(id), _) => pending.push(Demand { id: *id, met: !met }),
                (Rule::All(ids), true) | (Rule::Any(ids), false) => {
                    pending.extend(ids.iter().rev().map(|&id| Demand { id, met }));
                }
                (Rule::All(ids) | Rule::Any(ids) | Rule::One(ids), _) if ids.len() == 1 => {
                    pending.extend(self.tag(id, 0).filter(|_| met).map(meet));
                    pending.push(Demand { id: ids[0], met });
                }
                _ => flat.push(demand),
            }
        }
        flat
    }

    /// What a discriminator asks of the branch at `index` of the `oneOf` `id`.
    pub(super) fn tag(&self, id: Id, index: usize) -> Option<Id> {
        Some(self.tags.get(&id)?[index])
    }

    /// Whether a demand that [`flatten`](Self::flatten) left can be met in several ways.
    pub(super) fn is_choice(&self, demand: Demand) -> bool {
        matches!(self.rules[demand.id], Rule::All(_) | Rule::Any(_) | Rule::One(_) | Rule::If(_))
    }

    /// Those ways.
    pub(super) fn ways(&self, Demand { id, met }: Demand) -> Vec<Vec<Demand>> {
        /// To break a `oneOf`, two of this many of its schemas are met.
        const PAIRED: usize = 32;
        match &self.rules[id] {
            &Rule::If([test, then, otherwise]) => vec![
                vec![fail(test), Demand { id: otherwise, met }],
                vec![meet(test), Demand { id: then, met }],
            ],
            Rule::One(ids) if met => {
                let flat: Vec<_> = ids.iter().map(|&id| self.flatten(&[meet(id)])).collect();
                let way = |own: usize| {
                    let rivals = (0..ids.len()).filter(|&other| {
                        other != own && !self.disjoint(&flat[own], &flat[other], 2)
                    });
                    let own = [ids[own]].into_iter().chain(self.tag(id, own)).map(meet);
                    own.chain(rivals.map(|at| fail(ids[at]))).collect()
                };
                (0..ids.len()).map(way).collect()
            }
            Rule::One(ids) => {
                let pairs = (0..ids.len().min(PAIRED))
                    .flat_map(|b| (0..b).map(move |a| vec![meet(ids[a]), meet(ids[b])]));
                [ids.iter().copied().map(fail).collect()].into_iter().chain(pairs).collect()
            }
            rule => rule.operands().iter().map(|&id| vec![Demand { id, met }]).collect(),
        }
    }

    /// The types that flat demands leave.
    pub(super) fn types(&self, demands: &[Demand]) -> Types {
        demands.iter().fold(ALL_TYPES, |types, demand| types & self.types_of(*demand))
    }

    pub(super) fn types_of(&self, demand: Demand) -> Types {
        match (&self.rules[demand.id], demand.met) {
            (Rule::Types(types), true) => *types,
            (Rule::Types(types), false) => ALL_TYPES & !types,
            (_, true) => ALL_TYPES,
            (rule, false) => rule.applies_to(),
        }
    }

    /// The values of the first `enum` or `const` among flat demands.
    pub(super) fn listed(&self, demands: &[Demand]) -> Option<&[Value]> {
        demands.iter().find_map(|demand| match &self.rules[demand.id] {
            Rule::Values(values) if demand.met => Some(&values[..]),
            _ => None,
        })
    }

    /// Whether it is plain that no value meets both lists of flat demands, as with the schemas of
    /// most `oneOf`s. It looks `depth` properties deep.
    fn disjoint(&self, one: &[Demand], other: &[Demand], depth: usize) -> bool {
        let excludes = |one: &[Demand], other: &[Demand]| {
            let breaks =
                |value| other.iter().any(|d| self.meets(Demand { met: !d.met, ..*d }, value));
            self.listed(one).is_some_and(|values| values.iter().all(breaks))
        };
        let property = |demands: &[Demand], name: &str| {
            let schemas =
                demands.iter().filter(|d| d.met).filter_map(|d| match &self.rules[d.id] {
                    Rule::Property(own, schema) if own == name => Some(meet(*schema)),
                    _ => None,
                });
            self.flatten(&schemas.collect::<Vec<_>>())
        };
        let tells_apart = |demand: &Demand| match &self.rules[demand.id] {
            Rule::Required(name) if demand.met && depth > 0 => {
                self.disjoint(&property(one, name), &property(other, name), depth - 1)
            }
            _ => false,
        };
        let types = self.types(one) & self.types(other);
        types == 0
            || excludes(one, other)
            || excludes(other, one)
            || types == OBJECT && one.iter().chain(other).any(tells_apart)
    }

    /// The nodes that `id` may apply to its own value, itself included.
    pub(super) fn within(&self, id: Id) -> HashSet<Id> {
        let (mut found, mut pending) = (HashSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if found.insert(id) && !matches!(self.rules[id], Rule::Not(_)) {
                pending.extend(self.rules[id].operands());
            }
        }
        found
    }

    /// The first few keywords of `demands`, as a phrase.
    pub(super) fn describe_all(&self, demands: impl Iterator<Item = Demand>) -> String {
        let mut keywords: Vec<_> = demands.map(|demand| self.describe(demand)).collect();
        keywords.dedup();
        keywords.truncate(6);
        keywords.join(" together with ")
    }

    /// The keyword of a demand, and its path.
    pub(super) fn describe(&self, Demand { id, met }: Demand) -> String {
        let path = &self.paths[id];
        let mut keys = path.rsplit('/');
        let keyword = match &self.rules[id] {
            Rule::Any(ids) if ids.is_empty() => "false",
            Rule::All(ids) if ids.is_empty() => "true",
            Rule::Item(..) | Rule::Property(..) | Rule::PatternProperties { .. } => {
                keys.nth(1).unwrap_or_default()
            }
            Rule::All(_) if !path.ends_with("/allOf") => "schema",
            _ => keys.next().unwrap_or_default(),
        };
        format!("{}`{keyword}` at #{path}", if met { "" } else { "the opposite of " })
    }
}
