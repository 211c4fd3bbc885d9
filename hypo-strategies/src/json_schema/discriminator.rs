//! OpenAPI's `discriminator`: the property, called the *tag*, whose value names an object's schema.
//!
//! It stands either beside a `oneOf` or an `anyOf`, or in a parent schema that its *subtypes* list in
//! their `allOf`.

use serde_json::Value;

use super::Version;
use super::compile::Compiler;
use super::document::{Document, Place};
use super::logic::{Id, NULL, OBJECT, Rule};

/// How many references and `allOf`s deep a schema is searched for a parent or a list of tags.
const MAX_DEPTH: usize = 8;

impl<'a> Compiler<'a> {
    /// The node of the `anyOf` or `oneOf` at `place`, which is a keyword of `schema`.
    pub(super) fn branches(
        &mut self,
        schema: &Place<'a>,
        one: bool,
        place: &Place<'a>,
    ) -> Result<Id, String> {
        let (ids, version, document) = (self.elements(place)?, self.schema.version, self.document);
        let plain = self.add(place, if one { Rule::One } else { Rule::Any }(ids.clone()));
        if version == Version::First {
            return Ok(plain);
        }
        let (mut tags, mut is_tagged) = (Vec::new(), false);
        for branch in (0..ids.len()).filter_map(|at| document.child(place, &at.to_string())) {
            let target = target(document, &branch);
            let parent = || tagged_parent(document, target.as_ref()?, 0);
            let holder = Some(schema.clone()).filter(has_discriminator).or_else(parent);
            is_tagged |= holder.is_some();
            tags.push(holder.map(|holder| self.tag(place, &holder, target.as_ref())));
        }
        if !is_tagged {
            return Ok(plain);
        }
        let untagged = self.add(place, Rule::All(Vec::new()));
        let tags = Vec::from_iter(tags.into_iter().map(|tag| tag.unwrap_or(untagged)));
        if one && version == Version::Second {
            self.schema.tags.insert(plain, tags);
            return Ok(plain);
        }
        // A user's document may be valid by its tag alone, or by the branches alone.
        let tagged = ids.into_iter().zip(tags);
        let tagged = tagged.map(|(id, tag)| self.add(place, Rule::All(vec![id, tag])));
        let ways = Rule::Any(tagged.chain((version == Version::Given).then_some(plain)).collect());
        Ok(self.add(place, ways))
    }

    /// The node of `schema` where it describes a whole value: the root, a property or an item. If it
    /// stands for a subtype, generated values get that subtype's tag. If it stands for a parent, they
    /// are values of the subtypes.
    pub(super) fn whole_value(&mut self, schema: Place<'a>, is_root: bool) -> Id {
        let (plain, document) = (self.schema(schema.clone()), self.document);
        if self.schema.version != Version::Second {
            return plain;
        }
        // OpenAPI 3.0 needs an `allOf` around a `$ref` in order to put a description beside it.
        let named = match &included(document, &schema)[..] {
            _ if is_root && schema.value.get("$ref").is_none() => Some(schema.clone()),
            [only] if schema.value.get("allOf").is_some() => target(document, only),
            _ => target(document, &schema),
        };
        let Some(named) = named else { return plain };
        let Some(parent) = tagged_parent(document, &named, 0) else { return plain };
        let mut subtypes = Vec::new();
        if parent.path == named.path {
            subtypes = document.siblings(&parent);
            subtypes.retain(|other| {
                other.path != parent.path
                    && tagged_parent(document, other, 0).is_some_and(|own| own.path == parent.path)
            });
        }
        if subtypes.is_empty() {
            subtypes.push(named);
        }
        let mut ways = Vec::new();
        for subtype in subtypes {
            let parts =
                vec![self.schema(subtype.clone()), self.tag(&subtype, &parent, Some(&subtype))];
            ways.push(self.add(&subtype, Rule::All(parts)));
        }
        ways.push(self.add(&schema, Rule::Types(NULL)));
        // As the tag of a `oneOf` with one branch, this guides generation and leaves validity alone.
        let (ways, node) =
            (self.add(&schema, Rule::Any(ways)), self.add(&schema, Rule::One(vec![plain])));
        self.schema.tags.insert(node, vec![ways]);
        node
    }

    /// The node that asks for a tag that names `target`, by the discriminator of `holder`. An inline
    /// branch has no target, and so any tag will do.
    fn tag(&mut self, place: &Place<'_>, holder: &Place<'_>, target: Option<&Place<'_>>) -> Id {
        let name = holder.value["discriminator"]["propertyName"].as_str().unwrap_or_default();
        let values = target.map(|target| tags(self.document, holder, name, target));
        let mut rules = vec![Rule::Required(name.to_owned())];
        if let Some(values) = values.filter(|values| !values.is_empty()) {
            let values = self.add(place, Rule::Values(values));
            rules.extend([Rule::Types(OBJECT), Rule::Property(name.to_owned(), values)]);
        }
        let rule = Rule::All(rules.into_iter().map(|rule| self.add(place, rule)).collect());
        self.add(place, rule)
    }
}

fn has_discriminator(schema: &Place<'_>) -> bool {
    schema.value["discriminator"]["propertyName"].is_string()
}

/// The schema that the `$ref` of `schema` points to.
fn target<'a>(document: &'a Document, schema: &Place<'_>) -> Option<Place<'a>> {
    document.resolve(&schema.base, schema.value["$ref"].as_str()?)
}

/// The schemas that `schema` includes through `$ref` and `allOf`.
fn included<'a>(document: &'a Document, schema: &Place<'a>) -> Vec<Place<'a>> {
    let all = document.child(schema, "allOf");
    let parts = (0..).map_while(|at: usize| document.child(all.as_ref()?, &at.to_string()));
    target(document, schema).into_iter().chain(parts).collect()
}

/// `schema` itself or its nearest ancestor, if that has a discriminator and lists no branches.
fn tagged_parent<'a>(
    document: &'a Document,
    schema: &Place<'a>,
    depth: usize,
) -> Option<Place<'a>> {
    if schema.value.get("oneOf").or(schema.value.get("anyOf")).is_some() || depth > MAX_DEPTH {
        return None;
    } else if has_discriminator(schema) {
        return Some(schema.clone());
    }
    // A schema that only refers to another is an alias, and its own name is no tag.
    let is_alias = depth == 0 && schema.value.get("allOf").is_none();
    included(document, schema)
        .iter()
        .filter(|_| !is_alias)
        .find_map(|part| tagged_parent(document, part, depth + 1))
}

/// The values of `property` that name `target`: its keys in the `mapping` of the discriminator of
/// `holder`, or else its own name.
fn tags(document: &Document, holder: &Place<'_>, property: &str, target: &Place<'_>) -> Vec<Value> {
    let mapping = &holder.value["discriminator"]["mapping"];
    let resolve = |uri: &Value| document.resolve(&holder.base, uri.as_str()?);
    let Some((_, name)) = target.path.rsplit_once('/') else { return Vec::new() };
    let name = name.replace("~1", "/").replace("~0", "~");
    let leads_here =
        |to: &Value| *to == name || resolve(to).is_some_and(|to| to.path == target.path);
    let mapped = mapping.as_object().into_iter().flatten().filter(|(_, to)| leads_here(to));
    let mut tags = Vec::from_iter(mapped.map(|(tag, _)| tag.as_str()));
    tags.sort_unstable();
    if tags.is_empty() && mapping.get(&name).is_none() {
        tags.push(&name);
    }
    // Many documents have no mapping, and give each branch an `enum` with another name. Then
    // no tag is left here, and that `enum` decides.
    tags.retain(|tag| allows(document, target, Some(property), tag, 0));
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
    let allows = |part: &Place<'_>| allows(document, part, property, tag, depth + 1);
    own && (depth == MAX_DEPTH || included(document, schema).iter().all(allows))
}
