//! A document of schemas: its dialect, its limits, and what a reference points to.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::Version;

/// The deepest that a document may nest.
const MAX_DEPTH: usize = 256;

/// The most JSON values in a document.
const MAX_VALUES: usize = 2_000_000;

/// Keywords whose values are data, in which `$id` means nothing.
const DATA: [&str; 5] = ["const", "default", "enum", "example", "examples"];

/// Keywords whose values have keys of the author's choice.
const MAPS: [&str; 6] =
    ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties", "schemas"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dialect {
    /// OpenAPI up to 3.0, which has `nullable`.
    OldOpenApi,
    /// Draft 4, in which `$id` is `id`.
    Draft4,
    /// Drafts 6 and 7. Up to here, the keywords beside a `$ref` do not count.
    Draft7,
    /// None is named. It reads as 2020-12, with the keywords of earlier drafts too.
    Unstated,
    /// Drafts 2019-09 and 2020-12, and OpenAPI from 3.1.
    Current,
}

/// A value of the document.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub(super) value: &'a Value,
    /// Its JSON pointer.
    pub(super) path: String,
    /// The URI against which its references are resolved.
    pub(super) base: String,
}

pub(super) struct Document {
    root: Value,
    dialect: Dialect,
    /// The pointer of each `$id` and anchor, by its URI.
    named: HashMap<String, String>,
    /// The names of the `$dynamicAnchor`s, by the URI of the schema that holds them.
    pub(super) dynamic_anchors: HashMap<String, Vec<String>>,
}

impl Document {
    pub(super) fn new(root: &Value) -> Result<Self, String> {
        let mut document = Self {
            root: Value::Null,
            dialect: dialect(root)?,
            named: HashMap::from([(String::new(), String::new())]),
            dynamic_anchors: HashMap::new(),
        };
        measure(root, 0, &mut 0)?;
        document.index(root, &mut String::new(), "", false);
        Ok(Self { root: root.clone(), ..document })
    }

    pub(super) fn dialect(&self, version: Version) -> Dialect {
        let is_numbered = self.root["openapi"].is_number() || self.root["swagger"].is_number();
        if version == Version::First && is_numbered { Dialect::Unstated } else { self.dialect }
    }

    fn index(&mut self, value: &Value, path: &mut String, base: &str, is_map: bool) {
        let own = self.id(value).map(|id| join(base, id));
        let base = own.as_deref().map_or(base, without_fragment);
        if let Some(uri) = &own {
            self.named.insert(uri.trim_end_matches('#').to_owned(), path.clone());
        }
        for keyword in ["$anchor", "$dynamicAnchor"] {
            let Some(name) = value.get(keyword).and_then(Value::as_str) else { continue };
            self.named.insert(format!("{base}#{name}"), path.clone());
            if keyword == "$dynamicAnchor" {
                self.dynamic_anchors.entry(base.to_owned()).or_default().push(name.to_owned());
            }
        }
        let mut visit = |key: &str, child: &Value| {
            if (child.is_object() || child.is_array()) && (is_map || !DATA.contains(&key)) {
                let len = path.len();
                push_key(path, key);
                self.index(child, path, base, !is_map && MAPS.contains(&key));
                path.truncate(len);
            }
        };
        match value {
            Value::Object(map) => map.iter().for_each(|(key, child)| visit(key, child)),
            Value::Array(all) => (0..all.len()).for_each(|at| visit(&at.to_string(), &all[at])),
            _ => {}
        }
    }

    fn id<'a>(&self, schema: &'a Value) -> Option<&'a str> {
        let ignored = self.dialect <= Dialect::Draft7 && schema.get("$ref").is_some();
        let keyword = if self.dialect == Dialect::Draft4 { "id" } else { "$id" };
        schema.get(keyword).filter(|_| !ignored)?.as_str()
    }

    fn place<'a>(&self, value: &'a Value, path: String, base: &str) -> Place<'a> {
        let own = self.id(value).map(|id| join(base, id));
        Place { value, path, base: own.as_deref().map_or(base, without_fragment).to_owned() }
    }

    /// The member `key` of an object, or the element of that number in an array.
    pub(super) fn child<'a>(&self, parent: &Place<'a>, key: &str) -> Option<Place<'a>> {
        let value = match parent.value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            value => value.get(key),
        };
        let mut path = parent.path.clone();
        push_key(&mut path, key);
        Some(self.place(value?, path, &parent.base))
    }

    /// The members of the object that holds `place`, such as all of `components/schemas`, by name.
    pub(super) fn siblings(&self, place: &Place<'_>) -> Vec<Place<'_>> {
        let Some(parent) = place.path.rsplit_once('/').and_then(|(path, _)| self.at(path)) else {
            return Vec::new();
        };
        let names = BTreeSet::from_iter(parent.value.as_object().into_iter().flat_map(Map::keys));
        names.into_iter().filter_map(|name| self.child(&parent, name)).collect()
    }

    /// The schema that the user asked for.
    pub(super) fn part(&self, reference: Option<&str>) -> Result<Place<'_>, String> {
        let root = self.place(&self.root, String::new(), "");
        match reference {
            None if openapi_version(&self.root).is_some() => {
                Err("it is a whole OpenAPI document; pick a schema with \
                     `.at(\"#/components/schemas/NAME\")`"
                    .to_owned())
            }
            None => Ok(root),
            Some(reference) => self.resolve(&root.base, reference).ok_or_else(|| {
                format!("it has nothing at `{reference}`; give a pointer such as `#/$defs/NAME`")
            }),
        }
    }

    pub(super) fn resolve(&self, base: &str, reference: &str) -> Option<Place<'_>> {
        let uri = join(base, reference);
        let (resource, fragment) = uri.split_once('#').unwrap_or((&uri, ""));
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8().ok()?;
        let path = if fragment.is_empty() || fragment.starts_with('/') {
            format!("{}{fragment}", self.named.get(resource)?)
        } else {
            self.named.get(&uri)?.clone()
        };
        self.at(&path)
    }

    /// The value at a JSON pointer.
    fn at(&self, path: &str) -> Option<Place<'_>> {
        let mut keys = path.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
        let root = self.place(&self.root, String::new(), "");
        keys.try_fold(root, |place, key| self.child(&place, &key))
    }
}

/// YAML reads `openapi: 3.0` as a number.
fn openapi_version(root: &Value) -> Option<String> {
    ["openapi", "swagger"].iter().find_map(|key| match &root[key] {
        Value::String(version) => Some(version.clone()),
        Value::Number(version) => Some(version.to_string()),
        _ => None,
    })
}

fn dialect(root: &Value) -> Result<Dialect, String> {
    if let Some(version) = openapi_version(root) {
        return Ok(if *version < *"3.1" { Dialect::OldOpenApi } else { Dialect::Current });
    }
    let Some(uri) = root["$schema"].as_str() else { return Ok(Dialect::Unstated) };
    let known = [
        ("json-schema.org/draft-04/", Dialect::Draft4),
        ("json-schema.org/draft-06/", Dialect::Draft7),
        ("json-schema.org/draft-07/", Dialect::Draft7),
        ("json-schema.org/draft/", Dialect::Current),
        ("json-schema.org/schema", Dialect::Unstated),
        ("spec.openapis.org/oas/", Dialect::Current),
    ];
    known.iter().find(|(name, _)| uri.contains(name)).map(|&(_, dialect)| dialect).ok_or_else(
        || {
            format!(
                "`$schema` at #/$schema names an unknown dialect, {uri}; use draft 4 to 2020-12"
            )
        },
    )
}

/// Checks the limits before anything else recurses into the document.
fn measure(value: &Value, depth: usize, count: &mut usize) -> Result<(), String> {
    *count += 1;
    if depth > MAX_DEPTH {
        return Err(format!(
            "it is past the limit of {MAX_DEPTH} levels of nesting; move inner parts to `$defs`"
        ));
    } else if *count > MAX_VALUES {
        return Err(format!("it is past the limit of {MAX_VALUES} JSON values; pass a part of it"));
    }
    match value {
        Value::Object(map) => map.values().try_for_each(|child| measure(child, depth + 1, count)),
        Value::Array(items) => items.iter().try_for_each(|child| measure(child, depth + 1, count)),
        _ => Ok(()),
    }
}

pub(super) fn push_key(path: &mut String, key: &str) {
    path.push('/');
    if key.contains(['~', '/']) {
        path.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        path.push_str(key);
    }
}

fn without_fragment(uri: &str) -> &str {
    uri.split_once('#').map_or(uri, |(resource, _)| resource)
}

/// Resolves `reference` against `base`. Either may be a URN or lack a scheme, which the crates for
/// URLs refuse.
fn join(base: &str, reference: &str) -> String {
    let target = without_fragment(reference);
    if target.is_empty() {
        return format!("{base}{reference}");
    } else if target.split('/').next().is_some_and(|first| first.contains(':')) {
        return reference.to_owned();
    }
    let mut segments: Vec<&str> = base.split('/').collect();
    // The scheme, an empty segment and the host.
    let origin = if base.contains("://") { 3 } else { 0 };
    segments.truncate(if target.starts_with('/') {
        origin
    } else {
        origin.max(segments.len() - 1)
    });
    for segment in target.trim_start_matches('/').split('/') {
        match segment {
            "." => {}
            ".." => segments.truncate(origin.max(segments.len().saturating_sub(1))),
            _ => segments.push(segment),
        }
    }
    segments.join("/") + &reference[target.len()..]
}
