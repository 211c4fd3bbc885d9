//! Makes the formula of a schema, and of all that it refers to.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::document::{Dialect, Document, Place};
use super::keywords::{count, malformed, names, refusal, types};
use super::logic::{self, ALL_TYPES, ARRAY, Id, OBJECT, Rule, STRING, Schema, Types};
use super::{Version, formats, patterns, soundness};

/// The most keywords that a schema may have, with all that it refers to.
const MAX_NODES: usize = 500_000;

/// The most schemas in one `oneOf`. Each is compared with all the others.
const MAX_ONE_OF: usize = 1_000;

/// The keywords that came after draft 7.
const LATER: [&str; 8] = [
    "$dynamicRef",
    "dependentRequired",
    "dependentSchemas",
    "maxContains",
    "minContains",
    "prefixItems",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// For each `$dynamicAnchor`'s name, the URI of the outermost schema on the way here that has it.
type Scope = BTreeMap<String, String>;

pub(super) fn compile(
    document: &Document,
    part: Option<&str>,
    version: Version,
) -> Result<Schema, String> {
    let mut compiler = Compiler {
        document,
        dialect: document.dialect(version),
        schema: Schema { version, ..Schema::default() },
        known: HashMap::new(),
        pending: Vec::new(),
        scope: Scope::new(),
    };
    compiler.schema.root = compiler.whole_value(document.part(part)?, true);
    while let Some((id, place, scope)) = compiler.pending.pop() {
        compiler.scope = scope;
        compiler.schema.rules[id] = compiler.keywords(&place)?;
        if compiler.schema.rules.len() > MAX_NODES {
            return Err(format!(
                "it is past the limit of {MAX_NODES} keywords; pick a smaller part"
            ));
        }
    }
    soundness::check(&compiler.schema)?;
    Ok(compiler.schema)
}

pub(super) struct Compiler<'a> {
    pub(super) document: &'a Document,
    dialect: Dialect,
    pub(super) schema: Schema,
    known: HashMap<(*const Value, Scope), Id>,
    /// The schemas that have a node but no rule yet.
    pending: Vec<(Id, Place<'a>, Scope)>,
    scope: Scope,
}

impl<'a> Compiler<'a> {
    pub(super) fn add(&mut self, place: &Place<'_>, rule: Rule) -> Id {
        self.schema.rules.push(rule);
        self.schema.paths.push(place.path.clone());
        self.schema.is_shared.push(false);
        self.schema.rules.len() - 1
    }

    pub(super) fn schema(&mut self, place: Place<'a>) -> Id {
        let mut scope = self.scope.clone();
        for name in self.document.dynamic_anchors.get(&place.base).into_iter().flatten() {
            scope.entry(name.clone()).or_insert_with(|| place.base.clone());
        }
        let next = self.schema.rules.len();
        let id = *self.known.entry((place.value, scope.clone())).or_insert(next);
        if id == next {
            self.add(&place, Rule::All(Vec::new()));
            self.pending.push((id, place, scope));
        }
        self.schema.is_shared[id] = id != next;
        id
    }

    fn keyword(&self, schema: &Place<'a>, name: &str) -> Option<Place<'a>> {
        schema.value.get(name)?;
        let unknown = self.dialect <= Dialect::Draft7 && LATER.contains(&name);
        self.document.child(schema, name).filter(|_| !unknown)
    }

    pub(super) fn elements(&mut self, place: &Place<'a>) -> Result<Vec<Id>, String> {
        let all = place.value.as_array().ok_or_else(|| malformed(place, "an array of schemas"))?;
        let document = self.document;
        let children = (0..all.len()).filter_map(|at| document.child(place, &at.to_string()));
        Ok(children.map(|child| self.schema(child)).collect())
    }

    /// Sorted, since their order in a `Value` depends on a feature of `serde_json`.
    fn members(&self, place: &Place<'a>) -> Result<BTreeMap<&'a str, Place<'a>>, String> {
        let map = place.value.as_object().ok_or_else(|| malformed(place, "an object"))?;
        Ok(map.keys().filter_map(|key| Some((&**key, self.document.child(place, key)?))).collect())
    }

    fn keywords(&mut self, schema: &Place<'a>) -> Result<Rule, String> {
        let mut keywords = match schema.value {
            Value::Bool(true) => return Ok(Rule::All(Vec::new())),
            Value::Bool(false) => return Ok(Rule::Any(Vec::new())),
            Value::Object(map) => Vec::from_iter(map.keys().map(String::as_str)),
            _ => {
                return Err(format!(
                    "the schema at #{} must be an object or a boolean",
                    schema.path
                ));
            }
        };
        if self.dialect <= Dialect::Draft7 && keywords.contains(&"$ref") {
            keywords = vec!["$ref"];
        }
        // A value that must break the schema first tries another type.
        keywords.sort_by_key(|&name| (name != "type", name));
        let mut ids = Vec::new();
        for name in keywords {
            if let Some(place) = self.keyword(schema, name) {
                self.compile(schema, name, &place, &mut ids)?;
            }
        }
        for (name, of) in [("unevaluatedItems", ARRAY), ("unevaluatedProperties", OBJECT)] {
            if let Some(place) = self.keyword(schema, name) {
                let (beside, schema) = (self.add(schema, Rule::All(ids.clone())), place.clone());
                let schema = self.schema(schema);
                ids.push(self.add(&place, Rule::Unevaluated { of, beside, schema }));
            }
        }
        Ok(Rule::All(ids))
    }

    /// Adds the nodes of the keyword `name`, whose value is at `place`, to `ids`.
    fn compile(
        &mut self,
        schema: &Place<'a>,
        name: &str,
        place: &Place<'a>,
        ids: &mut Vec<Id>,
    ) -> Result<(), String> {
        let (value, version) = (place.value, self.schema.version);
        let text = || value.as_str().ok_or_else(|| malformed(place, "a string"));
        let number = || match value {
            Value::Number(number) => Ok(number.clone()),
            _ => Err(malformed(place, "a number")),
        };
        let lower = name.starts_with("min") || name.ends_with("Minimum");
        let length = |of| Ok::<_, String>(Rule::Count { of, limit: count(place, lower)?, lower });
        let rule = match name {
            "$ref" | "$dynamicRef" => match self.reference(schema, name, place, text()?) {
                Ok(target) => Rule::All(vec![target]),
                Err(cause) if text()?.starts_with('#') => return Err(cause),
                Err(cause) => self.unusable(ALL_TYPES, cause)?,
            },
            "$recursiveRef" => {
                self.unusable(ALL_TYPES, refusal(place, "is not supported; use `$dynamicRef`"))?
            }
            "allOf" => Rule::All(self.elements(place)?),
            "oneOf" if value.as_array().is_some_and(|all| all.len() > MAX_ONE_OF) => {
                let cause = format!("is past the limit of {MAX_ONE_OF} schemas; use `anyOf`");
                self.unusable(ALL_TYPES, refusal(place, &cause))?
            }
            "anyOf" | "oneOf" => {
                ids.push(self.branches(schema, name == "oneOf", place)?);
                return Ok(());
            }
            "not" => Rule::Not(self.schema(place.clone())),
            "if" => Rule::If(["if", "then", "else"].map(|name| match self.keyword(schema, name) {
                Some(place) => self.schema(place),
                None => self.add(place, Rule::All(Vec::new())),
            })),
            "type" => {
                let nullable =
                    self.dialect == Dialect::OldOpenApi && schema.value["nullable"] == true;
                Rule::Types(types(place)? | if nullable { logic::NULL } else { 0 })
            }
            "const" => Rule::Values(vec![value.clone()]),
            "enum" => {
                Rule::Values(value.as_array().ok_or_else(|| malformed(place, "an array"))?.clone())
            }
            "minimum" | "maximum" => {
                let flag = if lower { "exclusiveMinimum" } else { "exclusiveMaximum" };
                Rule::Bound { limit: number()?, lower, exclusive: schema.value[flag] == true }
            }
            "exclusiveMinimum" | "exclusiveMaximum" if !value.is_boolean() => {
                Rule::Bound { limit: number()?, lower, exclusive: true }
            }
            "multipleOf" if value.as_f64() > Some(0.0) => Rule::MultipleOf(number()?),
            "multipleOf" => return Err(malformed(place, "a number above 0")),
            "minLength" | "maxLength" => length(STRING)?,
            "minItems" | "maxItems" => length(ARRAY)?,
            "minProperties" | "maxProperties" => length(OBJECT)?,
            "pattern" => patterns::pattern(text()?, version)
                .or_else(|cause| self.unusable(STRING, refusal(place, &cause)))?,
            "format" if formats::width(text()?, version).is_some() => {
                let ends = formats::width(text()?, version).expect("the guard has seen it");
                let is_text = schema.value["type"] == "string" && version != Version::First;
                let text = is_text.then(|| formats::integer_text(&ends)).flatten();
                let bounds = (ends.into_iter().zip([true, false]))
                    .map(|(limit, lower)| Rule::Bound { limit, lower, exclusive: false });
                Rule::All(bounds.chain(text).map(|rule| self.add(place, rule)).collect())
            }
            "format" if version == Version::First && formats::OF_SCHEMARS.contains(&text()?) => {
                return Ok(());
            }
            "format" | "contentEncoding" | "contentMediaType" => {
                let asserted = self.dialect == Dialect::Draft7;
                match formats::format(name, text()?, schema.value, asserted) {
                    Some(rule) => rule,
                    None => return Ok(()),
                }
            }
            "prefixItems" | "items" if value.is_array() || name == "prefixItems" => {
                for (at, item) in self.elements(place)?.into_iter().enumerate() {
                    let place = Place { path: format!("{}/{at}", place.path), ..place.clone() };
                    ids.push(self.add(&place, Rule::Item(at, item)));
                }
                return Ok(());
            }
            "items" | "additionalItems" => {
                let before = if name == "items" { "prefixItems" } else { "items" };
                match self.keyword(schema, before).and_then(|before| before.value.as_array()) {
                    None if name == "additionalItems" => return Ok(()),
                    before => {
                        let from = before.map_or(0, Vec::len);
                        Rule::Items { from, schema: self.whole_value(place.clone(), false) }
                    }
                }
            }
            "contains" => {
                let [min, max] = [("minContains", true), ("maxContains", false)]
                    .map(|(name, lower)| self.keyword(schema, name).map(|at| count(&at, lower)));
                let (min, max) = (min.unwrap_or(Ok(1))?, max.unwrap_or(Ok(usize::MAX))?);
                Rule::Contains { schema: self.schema(place.clone()), min, max }
            }
            "uniqueItems" if *value == true => Rule::Unique,
            "required" => self.required(place)?,
            "properties" => {
                for (name, place) in self.members(place)? {
                    let rule =
                        Rule::Property(name.to_owned(), self.whole_value(place.clone(), false));
                    ids.push(self.add(&place, rule));
                }
                return Ok(());
            }
            // One of the two stands for both, so that they share the nodes of their patterns.
            "additionalProperties" if schema.value.get("patternProperties").is_some() => {
                return Ok(());
            }
            "additionalProperties" | "patternProperties" => self.other_properties(schema)?,
            "propertyNames" => Rule::PropertyNames(self.schema(place.clone())),
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                self.dependencies(place)?
            }
            _ => return Ok(()),
        };
        ids.push(self.add(place, rule));
        Ok(())
    }

    /// The rule for a keyword that hypo cannot use, which then rules out only the part that has it.
    fn unusable(&self, of: Types, cause: String) -> Result<Rule, String> {
        match self.schema.version {
            Version::First => Err(cause),
            _ => Ok(Rule::Unusable { of, cause }),
        }
    }

    fn reference(
        &mut self,
        schema: &Place<'a>,
        keyword: &str,
        place: &Place<'a>,
        uri: &str,
    ) -> Result<Id, String> {
        let mut target = self.document.resolve(&schema.base, uri).ok_or_else(|| {
            let cause = "which is not in the document; nothing is fetched, so copy it into `$defs`";
            refusal(place, &format!("points to `{uri}`, {cause}"))
        })?;
        if let Some((_, name)) = uri.split_once('#')
            && keyword == "$dynamicRef"
            && target.value["$dynamicAnchor"] == name
            && let Some(base) = self.scope.get(name)
        {
            target = self.document.resolve(base, &format!("#{name}")).unwrap_or(target);
        }
        Ok(self.schema(target))
    }

    fn required(&mut self, place: &Place<'a>) -> Result<Rule, String> {
        let rules = names(place)?.into_iter().map(|name| Rule::Required(name.to_owned()));
        Ok(Rule::All(rules.map(|rule| self.add(place, rule)).collect()))
    }

    fn other_properties(&mut self, schema: &Place<'a>) -> Result<Rule, String> {
        let [named, matched] = ["properties", "patternProperties"].map(|keyword| {
            self.keyword(schema, keyword).map_or(Ok(BTreeMap::new()), |at| self.members(&at))
        });
        let (mut ids, mut patterns) = (Vec::new(), Vec::new());
        for (source, place) in matched? {
            let pattern = match patterns::pattern(source, self.schema.version) {
                Ok(pattern) => pattern,
                Err(cause) => {
                    let cause = format!("`patternProperties` at #{} {cause}", place.path);
                    return self.unusable(OBJECT, cause);
                }
            };
            let (pattern, schema) = (self.add(&place, pattern), self.schema(place.clone()));
            ids.push(self.add(&place, Rule::PatternProperties { pattern, schema }));
            patterns.push(pattern);
        }
        if let Some(place) = self.keyword(schema, "additionalProperties") {
            let names = named?.into_keys().map(str::to_owned).collect();
            let schema = self.whole_value(place.clone(), false);
            ids.push(self.add(&place, Rule::AdditionalProperties { names, patterns, schema }));
        }
        Ok(Rule::All(ids))
    }

    /// Each is an `if` on an object that has the property.
    fn dependencies(&mut self, all: &Place<'a>) -> Result<Rule, String> {
        let mut ids = Vec::new();
        for (name, place) in self.members(all)? {
            let test = [Rule::Types(OBJECT), Rule::Required(name.to_owned())];
            let test = Rule::All(test.map(|rule| self.add(all, rule)).into());
            let then = if place.value.is_array() {
                self.required(&place)?
            } else {
                Rule::All(vec![self.schema(place)])
            };
            let operands = [test, then, Rule::All(Vec::new())].map(|rule| self.add(all, rule));
            ids.push(self.add(all, Rule::If(operands)));
        }
        Ok(Rule::All(ids))
    }
}
