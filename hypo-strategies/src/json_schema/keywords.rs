//! Reads the values of keywords, and words the errors for those that are malformed.

use serde_json::Value;

use super::document::Place;
use super::logic::{self, ARRAY, OBJECT, STRING, Types};

/// The greatest `minLength`, `minItems` and the like.
const MAX_COUNT: usize = 100_000;

pub(super) fn refusal(place: &Place<'_>, cause: &str) -> String {
    let keyword = place.path.rsplit('/').next().unwrap_or_default();
    format!("`{keyword}` at #{} {cause}", place.path)
}

pub(super) fn malformed(place: &Place<'_>, expected: &str) -> String {
    refusal(place, &format!("must be {expected}"))
}

pub(super) fn count(place: &Place<'_>, lower: bool) -> Result<usize, String> {
    match place.value.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0) {
        Some(count) if lower && count > MAX_COUNT as f64 => {
            Err(refusal(place, &format!("is past the limit of {MAX_COUNT}; lower it")))
        }
        Some(count) => Ok(count as usize),
        None => Err(malformed(place, "a whole number that is not negative")),
    }
}

pub(super) fn names<'a>(place: &Place<'a>) -> Result<Vec<&'a str>, String> {
    let names = place.value.as_array().and_then(|all| all.iter().map(Value::as_str).collect());
    names.ok_or_else(|| malformed(place, "an array of strings"))
}

pub(super) fn types(place: &Place<'_>) -> Result<Types, String> {
    let names = place.value.as_str().map_or_else(|| names(place), |name| Ok(vec![name]))?;
    names.into_iter().try_fold(0, |types, name| {
        Ok(types
            | match name {
                "null" => logic::NULL,
                "boolean" => logic::BOOLEAN,
                "integer" => logic::INTEGER,
                "number" => logic::NUMBER,
                "string" => STRING,
                "array" => ARRAY,
                "object" => OBJECT,
                _ => return Err(malformed(place, &format!("a type of JSON, and not `{name}`"))),
            })
    })
}
