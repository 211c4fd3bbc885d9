//! `st::from_json_schema` on what real documents hold: patterns beside formats, widths,
//! discriminators, and parts that hypo cannot give.

use hypo::prelude::*;
use serde_json::{Value, json};

use crate::recorded::Golden;
use crate::support::{always, refused, seeded, simplest, sometimes};
use crate::{has_no_choices, redrawn, round_trips};

/// Asserts that all strings of a schema with these `keywords` match `regex`.
#[track_caller]
fn strings(mut keywords: Value, regex: &str) -> impl Strategy<Value = Value> + use<> {
    keywords["type"] = "string".into();
    let (values, regex) = (st::from_json_schema(&keywords), regex::Regex::new(regex).unwrap());
    always(&values, |text| regex.is_match(text.as_str().unwrap()));
    round_trips(&values);
    values
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn staff_email() -> Value {
    json!({ "type": "string", "format": "email", "pattern": r"@example\.org$" })
}

fn password() -> Value {
    json!({ "type": "string", "pattern": r"^(?=.*\d).{8,}$" })
}

#[test]
fn a_string_meets_all_its_patterns_formats_and_lengths() {
    assert_eq!(simplest(strings(staff_email(), r"^[^@]+@example\.org$")), "0@example.org");
    let version_4 = "^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$";
    let ids = strings(json!({ "format": "uuid", "pattern": version_4 }), version_4);
    sometimes(ids, |id| id.to_string().contains("-b"));
    strings(json!({ "format": "date-time", "pattern": r"^1999.*\.\d{3}Z$" }), r"^1999-.{18}Z$");
    strings(json!({ "format": "uri", "pattern": "^git\\+ssh://" }), r"^git\+ssh://\S+$");
    strings(json!({ "format": "hostname", "pattern": r"^web-\d+$" }), "^web-[0-9]+$");
    strings(json!({ "format": "email", "pattern": "@localhost$" }), "^[^@]+@localhost$");
    strings(json!({ "format": "hostname", "pattern": r"^(db\.){6}eu$" }), r"^(db\.){6}eu$");
    let both = json!({ "allOf": [{ "pattern": "foo" }, { "pattern": "bar" }], "maxLength": 7 });
    strings(both, "^(?s:.?foobar|.?barfoo|foo.bar|bar.foo|foobar.|barfoo.)$");
    strings(json!({ "pattern": "^(abc|defgh)+$", "minLength": 31, "maxLength": 31 }), "^.{31}$");
    let optional = st::from_json_schema(&object(json!({ "to": staff_email() })));
    sometimes(optional, |mail| mail["to"].is_string());
}

#[test]
fn patterns_are_read_as_in_javascript() {
    for (pattern, regex) in [
        ("(?i)^yes$", "^[yY][eE][sS]$"),
        ("(?i)(^on$|^ok$)", "^[oO][nNkK]$"),
        ("(?m)^end$", "(?m)^end$"),
        (r"\bcat\b", r"(?-u:\b)cat(?-u:\b)"),
        (r"^[^\uD800-\uDFFF]$", "^(?s:.)$"),
        (r"^([\u0041-\uD800]|[\uD800-\uDBFF][\uDC00-\uDFFF])$", "^[A-\u{d7ff}]$"),
        (r"^\uD83D\uDE00$", "^😀$"),
        ("^[^--/]+$", r"^[^\-./]+$"),
        (r"^[+--]$", r"^[+,\-]$"),
        (r"^[\w-.&&[]$", r"^[0-9A-Za-z_\-.&\[]$"),
        (r"^[\t-\r\x41-]$", r"^[\t-\rA\-]$"),
    ] {
        strings(json!({ "pattern": pattern }), regex);
    }
    let dashes = strings(json!({ "pattern": "^[--/]$" }), "^[-./]$");
    sometimes(dashes, |text| *text == ".");
}

#[test]
fn each_width_is_kept_and_covered_to_its_ends() {
    let number = |n: &Value| n.to_string().parse::<i128>().unwrap();
    for (format, lo, hi) in [
        ("int8", -128, 127),
        ("uint8", 0, 255),
        ("int16", -32_768, 32_767),
        ("uint16", 0, 65_535),
        ("uint32", 0, u32::MAX.into()),
        ("int", i64::MIN.into(), i64::MAX.into()),
        ("uint", 0, u64::MAX.into()),
        ("uint64", 0, u64::MAX.into()),
        ("uint128", 0, u64::MAX.into()),
        ("int128", i64::MIN.into(), u64::MAX.into()),
    ] {
        let values = st::from_json_schema(&json!({ "type": "integer", "format": format }));
        always(&values, |n| (lo..=hi).contains(&number(n)));
        sometimes(&values, |n| number(n) == lo);
        sometimes(&values, |n| number(n) == hi);
    }
    let floats = st::from_json_schema(&json!({ "type": "number", "format": "float" }));
    always(&floats, |x| !x.is_f64() || x.as_f64() == x.as_f64().map(|x| (x as f32).into()));
    sometimes(&floats, |x| *x == f64::from(f32::MAX));
    assert_eq!(redrawn(&floats, json!(0.1)).unwrap(), 0.1);
    let texts = strings(json!({ "format": "int64" }), "^-?[0-9]+$");
    always(&texts, |text| text.as_str().unwrap().parse::<i64>().is_ok());
    sometimes(&texts, |text| *text == "-9223372036854775808");
}

#[test]
fn the_formats_of_schemars_give_what_its_types_parse() {
    let addresses = strings(json!({ "format": "ip" }), "^[0-9a-fA-F:.]+$");
    let parsed = addresses.map(|text| text.as_str().unwrap().parse::<std::net::IpAddr>().unwrap());
    sometimes(&parsed, |address| address.is_ipv4());
    sometimes(&parsed, |address| address.is_ipv6());
    strings(json!({ "format": "partial-time" }), r"^\d\d:\d\d:[\d.]+$");
    strings(json!({ "format": "partial-date-time" }), r"^[\d-]{10}T\d\d:\d\d:[\d.]+$");
}

#[test]
fn the_version_of_openapi_may_be_a_number() {
    let api = |version: f64| {
        let age = json!({ "type": "integer", "nullable": true });
        st::from_json_schema(&json!({ "openapi": version, "Age": age }))
    };
    sometimes(api(3.0).at("#/Age"), Value::is_null);
    always(api(3.1).at("#/Age"), Value::is_i64);
    refused(|| st::from_json_schema(&json!({ "openapi": 3.0 })), "pick a schema with `.at(");
}

fn pets(keyword: &str) -> impl Strategy<Value = Value> {
    let pet = |kind: Value, own: &str| json!({ "type": "object", "required": [own], "properties": { "kind": kind, own: { "type": "null" } } });
    let branches = ["Cat", "Dog", "Eel"].map(|name| json!({ "$ref": format!("#/pets/{name}") }));
    let mapping = json!({ "dog": "#/pets/Dog", "hound": "Dog" });
    let api = json!({ "openapi": "3.0.3", "pets": {
        "Cat": pet(json!({ "type": "string" }), "purr"),
        "Dog": pet(json!({ "type": "string" }), "bark"),
        "Eel": pet(json!({ "enum": ["eel"] }), "volts"),
        "Pet": { keyword: branches, "discriminator": { "propertyName": "kind", "mapping": mapping } },
    } });
    st::from_json_schema(&api).at("#/pets/Pet")
}

#[test]
fn a_discriminator_names_the_branch() {
    let tags = [("Cat", "purr"), ("dog", "bark"), ("hound", "bark"), ("eel", "volts")];
    for pets in [pets("oneOf"), pets("anyOf")] {
        always(&pets, |pet| {
            tags.iter().any(|(tag, own)| pet["kind"] == *tag && pet.get(own).is_some())
        });
        tags.iter().for_each(|(tag, _)| sometimes(&pets, |pet| pet["kind"] == *tag));
        round_trips(&pets);
    }
}

#[test]
fn a_subtype_gets_its_tag_from_the_discriminator_of_its_parent() {
    let to = |name: &str| json!({ "$ref": format!("#/pets/{name}") });
    let subtype = |parent, own: &str| json!({ "allOf": [to(parent), { "required": [own] }] });
    let discriminator = json!({ "propertyName": "kind", "mapping": { "dog": "Dog" } });
    let api = json!({ "openapi": "3.0.3", "pets": {
        "Pet": { "type": "object", "discriminator": discriminator },
        "Cat": subtype("Pet", "purr"),
        "Kitten": subtype("Cat", "mew"),
        "Dog": subtype("Pet", "bark"),
        "Either": { "oneOf": [to("Cat"), to("Dog")] },
        "Home": { "type": "object", "required": ["pet"], "properties": { "pet": to("Pet") } },
    } });
    let at = |name: &str| st::from_json_schema(&api).at(format!("#/pets/{name}"));
    let tags = [("Cat", "purr"), ("dog", "bark"), ("Kitten", "mew")];
    let is_tagged = |pet: &Value, tags: &[(&str, &str)]| {
        tags.iter().any(|(tag, own)| pet["kind"] == *tag && pet.get(own).is_some())
    };
    always(at("Kitten"), |pet| is_tagged(pet, &tags[2..]));
    always(at("Either"), |pet| is_tagged(pet, &tags[..2]));
    always(at("Home"), |home| is_tagged(&home["pet"], &tags));
    tags.iter().for_each(|(tag, _)| sometimes(at("Pet"), |pet| pet["kind"] == *tag));
    round_trips(at("Home"));
    let unknown = json!({ "kind": "Eel" });
    assert_eq!(redrawn(at("Pet"), unknown.clone()).unwrap(), unknown);
}

#[test]
fn a_part_that_cannot_be_used_is_left_out_unless_it_is_needed() {
    let schema = object(json!({
        "id": { "type": "integer" },
        "password": password(),
        "owner": { "$ref": "users.json#/User" },
        "alias": { "anyOf": [password(), { "type": "null" }] },
    }));
    let users = st::from_json_schema(&schema);
    always(&users, |user| ["password", "owner", "alias"].iter().all(|key| user[key].is_null()));
    sometimes(&users, |user| user["id"].is_i64() && user.get("alias").is_some());
    let needed = json!({ "type": "object", "required": ["p"], "properties": { "p": password() } });
    refused(|| st::from_json_schema(&needed), "`pattern` at #/properties/p/pattern has the regex");
}

#[test]
fn a_part_that_is_left_out_is_named_in_a_warning() {
    if std::env::var_os("DRAW_AND_WARN").is_some() {
        let never = json!({ "type": "string", "format": "date", "pattern": "^x" });
        let odd = json!({ "type": "integer", "multipleOf": 4, "not": { "multipleOf": 2 } });
        let twins = json!({
            "oneOf": [{ "type": "object" }, { "type": "object" }, { "type": "null" }],
            "discriminator": { "propertyName": "kind" },
        });
        let parts = json!({ "a": password(), "b": never, "c": odd, "d": twins });
        let samples = st::from_json_schema(&object(parts));
        always(samples, |value| value["d"].is_null());
        return;
    }
    let mut this = std::process::Command::new(std::env::current_exe().unwrap());
    let output = this.arg("is_named_in_a_warning").env("DRAW_AND_WARN", "1").output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert_eq!(warnings.matches("hypo: warning: `st::from_json_schema`").count(), 5, "{warnings}");
    assert!(warnings.contains("`pattern` at #/properties/a/pattern has the regex"), "{warnings}");
    assert!(warnings.contains("no string that meets `format` at #/properties/b/format"));
    assert!(warnings.contains("no integer that meets `multipleOf` at #/properties/c/"));
    assert!(warnings.contains("branch #/properties/d/oneOf/1 matches another branch too"));
}

fn orders() -> impl Strategy<Value = Value> {
    let format = |name| json!({ "type": "string", "format": name });
    let line =
        object(json!({ "count": { "type": "integer", "minimum": 1 }, "day": format("date") }));
    st::from_json_schema(&object(json!({
        "hook": format("uri"),
        "mail": format("email"),
        "at": format("date-time"),
        "secret": password(),
        "lines": { "type": "array", "items": line },
    })))
}

#[test]
fn any_valid_document_shrinks() {
    let order = json!({
        "hook": "http://billing:8080/charge",
        "mail": "\"a b\"@[10.0.0.1]",
        "at": "2016-12-31t23:59:60z",
        "secret": "correct horse 1",
        "lines": [{ "count": 2.0 }, { "count": 18_446_744_073_709_551_615_u64 }, { "count": 700 }],
    });
    let shrunk = |fails: &dyn Fn(&Value) -> bool| {
        hypo::shrink(&seeded(0), orders(), order.clone(), |order| fails(order)).unwrap()
    };
    assert_eq!(redrawn(orders(), order.clone()).unwrap(), order);
    let hook = shrunk(&|order| order["hook"].as_str().is_some_and(|url| url.contains("billing:")));
    assert_eq!(hook, json!({ "hook": "https://billing:1" }));
    assert_eq!(shrunk(&|it| it["mail"] == order["mail"]), json!({ "mail": order["mail"] }));
    let small =
        shrunk(&|it| it["secret"].is_string() && it["lines"][0]["count"].as_f64() > Some(1.0));
    assert_eq!(small, json!({ "secret": "correct horse 1", "lines": [{ "count": 2 }] }));
    let either = json!({ "kind": "dog", "bark": null, "purr": null });
    assert_eq!(redrawn(pets("oneOf"), either.clone()).unwrap(), either);
}

#[test]
fn an_invalid_document_is_refused_by_path() {
    let error = |order: Value| redrawn(orders(), order).unwrap_err().to_string();
    let low = error(json!({ "lines": [{}, { "count": 0 }] }));
    let keyword = "`minimum` at #/properties/lines/items/properties/count/minimum";
    assert!(low.contains(&format!("its part /lines/1/count breaks {keyword}")), "{low}");
    assert!(error(json!({ "lines": [{ "day": "2023-02-30" }] })).contains("/lines/0/day breaks"));
    assert!(error(json!({ "extra": 1 })).contains("its part /extra breaks"));
    let ids = st::from_json_schema(&json!({ "required": ["id"] }));
    has_no_choices(ids, json!({}), "since it lacks \"id\"");
}

fn mixed() -> impl Strategy<Value = String> {
    let schema = json!({ "openapi": 3.0, "S": object(json!({
        "a": staff_email(),
        "b": { "type": "integer", "format": "uint8", "nullable": true, "minimum": 0, "maximum": 200 },
        "c": { "type": "string", "format": "uri" },
        "d": { "type": "string", "pattern": "(?i)^y[a-c-]$" },
        "e": { "type": "string", "format": "date", "pattern": "^2" },
    })) });
    let sorted = |map: &serde_json::Map<_, _>| {
        let entries =
            map.iter().map(|(key, value): (&String, &Value)| (key.clone(), value.to_string()));
        format!("{:?}", std::collections::BTreeMap::from_iter(entries))
    };
    st::from_json_schema(&schema).at("#/S").map(move |value| sorted(value.as_object().unwrap()))
}

#[test]
fn buffers_of_each_version_keep_their_values() {
    let golden = Golden(include_str!("golden-schemas.txt"));
    golden.check("first", mixed());
    golden.check("second", mixed());
    golden.check("pets", pets("oneOf").map(|pet| pet["kind"].to_string()));
}
