use hypo::prelude::*;

#[given]
fn documents(text: String) {
    let parsed = text.parse::<tinyjson::JsonValue>().map_err(|error| error.to_string());
    // The order of an object's members varies, so the values are compared after a round trip.
    let expected = text.parse::<released::JsonValue>().map_err(|error| error.to_string());
    assert_eq!(parsed.as_ref().err(), expected.as_ref().err());
    if let Ok(Ok(written)) = parsed.map(|value| value.stringify()) {
        assert_eq!(written.parse::<released::JsonValue>().ok(), expected.ok());
    }
}
