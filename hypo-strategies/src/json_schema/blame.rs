//! Says where a document breaks its schema.

use serde_json::Value;

use super::document::push_key;
use super::logic::{Rule, Schema, meet};

impl Schema {
    /// The part of `document` that is invalid, and the keyword that it breaks. Where several
    /// branches fail, the one that got deepest is named.
    pub(super) fn blame(&self, document: &Value) -> String {
        let mut best = (0, false, String::new(), self.root);
        for (id, part) in self.refusals(document) {
            let mut path = String::new();
            let is_telling = !matches!(self.rules[id], Rule::Values(_) | Rule::Types(_));
            if find(document, part, &mut path) {
                let depth = path.matches('/').count() + 1;
                if (depth, is_telling) > (best.0, best.1) {
                    best = (depth, is_telling, path, id);
                }
            }
        }
        let (.., path, id) = best;
        let part = if path.is_empty() { "the document".into() } else { format!("its part {path}") };
        let name = match &self.rules[id] {
            Rule::Required(name) => format!(", since it lacks {name:?}"),
            _ => String::new(),
        };
        format!("{part} breaks {}{name}; change that, or the schema", self.describe(meet(id)))
    }
}

/// Adds to `path` the JSON pointer from `value` to `part`, if that lies inside.
fn find(value: &Value, part: *const Value, path: &mut String) -> bool {
    let len = path.len();
    let mut enter = |key: &str, child| {
        push_key(path, key);
        find(child, part, path) || {
            path.truncate(len);
            false
        }
    };
    match value {
        _ if std::ptr::eq(value, part) => true,
        Value::Object(map) => map.iter().any(|(key, child)| enter(key, child)),
        Value::Array(items) => (0..items.len()).any(|at| enter(&at.to_string(), &items[at])),
        _ => false,
    }
}
