use hypo::prelude::*;
use serde_json::{Map, Number, Value, json};

use crate::GOLDEN;
use crate::support::*;

#[test]
fn values_shrink_to_null() {
    let values = st::any::<Value>;
    assert_eq!(simplest(values()), Value::Null);
    assert_eq!(minimal(values(), |value| value.get(0).is_some()), json!([null]));
    assert_eq!(minimal(values(), Value::is_object), json!({}));
    assert_eq!(minimal(values(), Value::is_f64), json!(0.0));
    assert_eq!(minimal(values(), |value| value.to_string().contains("true")), json!(true));
    assert!(simplest(st::any::<Map<String, Value>>()).is_empty());
}

#[test]
fn values_are_awkward_and_parse() {
    sometimes(st::any::<Number>(), |number| number.is_u64() && !number.is_i64());
    sometimes(st::serde_json::values(), |value| value.to_string().contains("[[["));
    always(st::serde_json::values(), |value| value.to_string().parse::<Value>().is_ok());
    always(st::serde_json::values().max_depth(0), |value| !value.is_array() && !value.is_object());
}

#[test]
fn golden() {
    // Another crate may turn on `preserve_order`.
    let shown = |mut value: Value| {
        value.sort_all_objects();
        value.to_string()
    };
    GOLDEN.check("json", st::vecs(st::any().map(shown)).size(3));
}
