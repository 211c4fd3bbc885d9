//! The first property that a user would write for each parser: it does not panic, and what it prints
//! parses to the same value.

use std::fmt::Display;

pub type Property = fn(&str);

/// An iterator over a parser's events may never end after an error.
const EVENTS: usize = 10_000;

#[track_caller]
fn round_trip<T: Display + PartialEq, E>(text: &str, parse: impl Fn(&str) -> Result<T, E>) {
    if let Ok(value) = parse(text) {
        assert!(parse(&value.to_string()).is_ok_and(|again| again == value));
    }
}

/// Each crate's name and its property.
pub const PARSERS: &[(&str, Property)] = &[
    ("chrono", date_time),
    ("csscolorparser", |text| _ = csscolorparser::parse(text)),
    ("httpdate", |text| _ = httpdate::parse_http_date(text)),
    ("iso8601", |text| _ = (iso8601::datetime(text), iso8601::time(text))),
    ("json", |text| round_trip(text, |text| json::parse(text).map(|value| value.dump()))),
    ("regex-syntax", |text| round_trip(text, regex_syntax::Expr::parse)),
    ("rustc-demangle", |text| _ = rustc_demangle::demangle(text).to_string()),
    ("semver", version),
    ("simplecss", style_sheet),
    ("toml", |text| round_trip(text, str::parse::<toml::Value>)),
];

fn date_time(text: &str) {
    round_trip(text, str::parse::<chrono::DateTime<chrono::FixedOffset>>);
    _ = chrono::DateTime::parse_from_rfc2822(text);
    _ = chrono::DateTime::parse_from_rfc3339(text);
}

fn version(text: &str) {
    round_trip(text, semver::Version::parse);
    round_trip(text, semver::VersionReq::parse);
}

fn style_sheet(text: &str) {
    let mut tokens = simplecss::Tokenizer::new(text);
    let is_last = |_| matches!(tokens.parse_next(), Err(_) | Ok(simplecss::Token::EndOfStream));
    _ = (0..EVENTS).any(is_last);
}
