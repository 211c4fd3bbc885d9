//! JSON documents. `Value`, `Number` and `Map` are [`Arbitrary`](crate::Arbitrary).

use hypo_core::Strategy;
use serde_json::{Map, Number, Value};

use crate::arbitrary::{Convert, arbitrary};
use crate::literal::{collected, literal};
use crate::st::{self, Recursive};

/// Finds what a variant of `Value` holds.
macro_rules! inside {
    ($variant:ident) => {
        |value| if let Value::$variant(inner) = value { Some(inner) } else { None }
    };
}

/// Any JSON value. The simplest is `null`; then come booleans, numbers, strings, arrays and objects.
///
/// They nest at most 100 deep, which `serde_json` can parse. `.max_depth(n)` changes that.
///
/// ```
/// use hypo::prelude::*;
///
/// let found = hypo::find(&Settings::default().seed(1), st::serde_json::values(), |value| {
///     value.as_object().is_some_and(|object| !object.is_empty())
/// });
/// assert_eq!(found.unwrap().to_string(), r#"{"":null}"#);
/// ```
pub fn values() -> Recursive<Value> {
    let leaves = st::just(Value::Null).comparable()
        | st::booleans().wrapped(Value::Bool, inside!(Bool))
        | numbers().wrapped(Value::Number, inside!(Number))
        | st::text().wrapped(Value::String, inside!(String));
    st::recursive(leaves, |inner| {
        st::vecs(inner.clone()).wrapped(Value::Array, inside!(Array))
            | objects(inner).wrapped(Value::Object, inside!(Object))
    })
}

fn numbers() -> impl Strategy<Value = Number> {
    let finite = st::floats::<f64>().allow_nan(false).allow_infinity(false);
    st::integers::<i64>().map_invertible(Number::from, Number::as_i64)
        | st::integers::<u64>().map_invertible(Number::from, Number::as_u64)
        | finite
            .map_invertible(|float| Number::from_f64(float).expect("it is finite"), Number::as_f64)
}

fn objects<S: Strategy<Value = Value>>(values: S) -> st::Maps<st::Text, S, Map<String, Value>> {
    st::Maps::new(st::text(), values)
}

impl crate::sets::Keyed<String, Value> for Map<String, Value> {
    fn holds(&self, key: &String) -> bool {
        self.contains_key(key)
    }

    fn entries(&self) -> Vec<(&String, &Value)> {
        self.iter().collect()
    }
}

arbitrary! {
    [] Value => values();
    [] Number => numbers();
    [] Map<String, Value> => objects(values());
}

// Not `json!`, which meets the compiler's recursion limit on a document of a hundred values.
literal! {
    [] Value => |value, out| match value {
        Value::Null => out.text("serde_json::Value::Null"),
        Value::Bool(value) => out.call("serde_json::Value::Bool", &[value]),
        Value::Number(value) => out.call("serde_json::Value::Number", &[value]),
        Value::String(value) => out.call("serde_json::Value::String", &[value]),
        Value::Array(value) => out.call("serde_json::Value::Array", &[value]),
        Value::Object(value) => out.call("serde_json::Value::Object", &[value]),
    };
    [] Number => |number, out| match (number.as_i64(), number.as_u64()) {
        (Some(n), _) => out.text(format_args!("serde_json::Number::from({n}_i64)")),
        (_, Some(n)) => out.text(format_args!("serde_json::Number::from({n}_u64)")),
        _ => {
            // With `arbitrary_precision`, a number may be no `f64` either.
            let float = number.as_f64().filter(|&x| Number::from_f64(x).as_ref() == Some(number))?;
            out.unwrapped_call("serde_json::Number::from_f64", &[&float])
        }
    };
    [] Map<String, Value> => |map, out| {
        let entries = map.iter().map(|(key, value)| (key as _, Some(value as _)));
        collected("serde_json::Map<_, _>", entries, out)
    };
}
