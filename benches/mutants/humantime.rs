use hypo::prelude::*;

#[given]
fn durations(text: String) {
    let parsed = humantime::parse_duration(&text);
    assert_eq!(format!("{parsed:?}"), format!("{:?}", released::parse_duration(&text)));
}

#[given]
fn timestamps(text: String) {
    let [strict, weak] = [humantime::parse_rfc3339, humantime::parse_rfc3339_weak].map(|f| f(&text));
    let expected = [released::parse_rfc3339, released::parse_rfc3339_weak].map(|f| f(&text));
    assert_eq!(format!("{:?}", [strict, weak]), format!("{expected:?}"));
}
