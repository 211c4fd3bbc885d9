//! OpenAPI's `discriminator`: the property whose value names a branch of a `oneOf` or an `anyOf`.

use serde_json::Value;

use super::document::{Document, Place};

/// How many references and `allOf`s deep a branch is searched for its own list of tags.
const MAX_DEPTH: usize = 8;

/// The values of `property` that name `branch`: its keys in the discriminator's `mapping`, or else
/// the name of the schema that it refers to. An inline branch has none.
pub(super) fn tags(
    document: &Document,
    branch: &Place<'_>,
    property: &str,
    mapping: &Value,
) -> Vec<Value> {
    let resolve = |uri: &Value| document.resolve(&branch.base, uri.as_str()?);
    let Some(target) = resolve(&branch.value["$ref"]) else { return Vec::new() };
    let name = target.path.rsplit('/').next().unwrap_or_default();
    let name = name.replace("~1", "/").replace("~0", "~");
    let leads_here =
        |to: &Value| *to == name || resolve(to).is_some_and(|to| to.path == target.path);
    let mapped = mapping.as_object().into_iter().flatten().filter(|(_, to)| leads_here(to));
    let mut tags = Vec::from_iter(mapped.map(|(tag, _)| tag.as_str()));
    tags.sort_unstable();
    if tags.is_empty() && mapping.get(&name).is_none() {
        tags.push(&name);
    }
    // Many documents have no mapping, and give each branch an `enum` with another name. That counts.
    tags.retain(|tag| allows(document, &target, Some(property), tag, 0));
    tags.into_iter().map(Value::from).collect()
}

/// Whether no `const` or `enum` rules out `tag` as the value of `property`, or as the whole value.
fn allows(
    document: &Document,
    schema: &Place<'_>,
    property: Option<&str>,
    tag: &str,
    depth: usize,
) -> bool {
    let own = match property {
        Some(name) => (document.child(schema, "properties"))
            .and_then(|all| document.child(&all, name))
            .is_none_or(|place| allows(document, &place, None, tag, depth)),
        None => {
            schema.value.get("const").is_none_or(|only| only == tag)
                && schema.value["enum"].as_array().is_none_or(|all| all.iter().any(|it| it == tag))
        }
    };
    let target = schema.value["$ref"].as_str().and_then(|uri| document.resolve(&schema.base, uri));
    let all = document.child(schema, "allOf");
    let parts = (0..).map_while(|at: usize| document.child(all.as_ref()?, &at.to_string()));
    let mut inner = target.into_iter().chain(parts).filter(|_| depth < MAX_DEPTH);
    own && inner.all(|place| allows(document, &place, property, tag, depth + 1))
}
