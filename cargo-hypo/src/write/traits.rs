//! The laws of the standard traits that a type has.

use super::api::Api;
use super::inputs::{Generator, Inputs, Written, or_any};
use super::types::{Ty, snake};
use super::values::Values;

/// A test that holds for every type with some traits.
pub struct TraitLaw {
    /// The trait that the law is about, and the others that its test needs.
    pub traits: &'static [&'static str],
    /// No test is needed if all of these traits are derived. If the list is empty, the test is
    /// always written.
    unless_derived: &'static [&'static str],
    name: &'static str,
    /// Whether the test takes a list `values` in place of one `value`. Two equal values are
    /// likelier in a list than in a pair.
    is_of_several: bool,
    body: &'static str,
}

pub const LAWS: [TraitLaw; 4] = [
    TraitLaw {
        traits: &["Clone", "PartialEq", "Debug"],
        unless_derived: &["Clone", "PartialEq"],
        name: "equals_its_clone",
        is_of_several: false,
        body: "assert_eq!(Clone::clone(&value), value);",
    },
    TraitLaw {
        traits: &["Hash", "Eq"],
        unless_derived: &["Hash", "PartialEq"],
        name: "hashes_alike_if_equal",
        is_of_several: true,
        body: "use std::hash::BuildHasher;\n\n\
               let state = std::collections::hash_map::RandomState::new();\n\
               for a in &values {\nfor b in &values {\n\
               assert_eq!(a == b, b == a);\n\
               if a == b {\nassert_eq!(state.hash_one(a), state.hash_one(b));\n}\n}\n}",
    },
    TraitLaw {
        traits: &["Ord"],
        unless_derived: &["Ord", "PartialOrd", "PartialEq"],
        name: "has_a_total_order",
        is_of_several: true,
        body: "for a in &values {\nfor b in &values {\n\
               let order = Ord::cmp(a, b);\n\
               assert_eq!(Ord::cmp(b, a), order.reverse());\n\
               assert_eq!(PartialOrd::partial_cmp(a, b), Some(order));\n\
               assert_eq!(a == b, order.is_eq());\n\
               for c in values.iter().filter(|c| order.is_eq() || Ord::cmp(b, c) == order) {\n\
               assert_eq!(Ord::cmp(a, c), Ord::cmp(b, c));\n}\n}\n}",
    },
    TraitLaw {
        traits: &["Deserialize", "Serialize", "PartialEq", "Debug"],
        unless_derived: &[],
        name: "survives_serde",
        is_of_several: false,
        // A `Value` holds a float exactly, as JSON text need not.
        body: "// JSON cannot hold every value, such as a map whose keys are lists.\n\
               let Ok(json) = serde_json::to_value(&value) else { return };\n\
               let decoded: TYPE = serde_json::from_value(json).unwrap();\n\
               assert_eq!(decoded, value);",
    },
];

impl TraitLaw {
    /// Whether the type has the traits, and could break their law.
    pub fn applies(&self, api: &Api, ty: &Ty) -> bool {
        let Ty::Local { id, .. } = *ty else { return false };
        let is_written = |name: &&str| api.has_impl(id, name);
        self.traits.iter().all(|name| api.implements(id, name))
            && (self.unless_derived.is_empty() || self.unless_derived.iter().any(is_written))
    }

    pub fn test(&self, values: &mut Values<'_>, ty: &Ty) -> Written {
        if self.body.contains("serde_json") && !values.api.host.has_serde_json {
            return Err("add `serde_json` to the dev-dependencies".into());
        }
        let mut inputs = Inputs::default();
        if self.is_of_several {
            let one = or_any(values.strategy(ty)?, ty);
            let several = format!("st::vecs({one}).size(1..=10)");
            inputs.with_strategy("values", &Ty::named("Vec", [ty.clone()]), Some(several));
        } else {
            inputs.exact(values, "value", ty)?;
        }
        let body = self.body.replace("TYPE", &ty.to_string());
        Ok(inputs.test(&format!("{}_{}", snake(ty.name()), self.name), &body))
    }
}
