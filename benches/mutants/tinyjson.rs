use hypo::prelude::*;

#[given]
fn documents(text: String) {
    // The order of an object's members varies. So a message is cut where it shows an object, and the
    // values are compared after a round trip.
    let start = |message: String| message.split("Object(").next().unwrap().to_owned();
    let parsed = text.parse::<tinyjson::JsonValue>().map_err(|error| start(error.to_string()));
    let expected = text.parse::<released::JsonValue>().map_err(|error| start(error.to_string()));
    assert_eq!(parsed.as_ref().err(), expected.as_ref().err());
    if let Ok(Ok(written)) = parsed.map(|value| value.stringify()) {
        assert_eq!(written.parse::<released::JsonValue>().ok(), expected.ok());
    }
}
