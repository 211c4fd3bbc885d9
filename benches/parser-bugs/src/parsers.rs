//! The first property that a user would write for each parser: it does not panic, and what it prints
//! parses to the same value.

use std::fmt::Display;

pub enum Property {
    Text(fn(&str)),
    Bytes(fn(&[u8])),
}
use Property::*;

/// An iterator over a parser's events may never end after an error.
const EVENTS: usize = 10_000;

#[track_caller]
fn round_trip<T: Display + PartialEq, E>(text: &str, parse: impl Fn(&str) -> Result<T, E>) {
    if let Ok(value) = parse(text) {
        assert!(parse(&value.to_string()).is_ok_and(|again| again == value));
    }
}

/// Each crate's name and its property. Every second one is held out: the sampler was not tuned on it.
pub const PARSERS: &[(&str, Property)] = &[
    ("bytesize", Text(|text| _ = text.parse::<bytesize::ByteSize>())),
    ("csscolorparser", Text(|text| _ = csscolorparser::parse(text))),
    ("dns-parser", Bytes(|bytes| _ = dns_parser::Packet::parse(bytes))),
    ("glob", Text(|text| _ = glob::Pattern::new(text).map(|glob| glob.matches(text)))),
    ("httpdate", Text(http_date)),
    ("humantime", Text(human_time)),
    ("ipnetwork", Text(ip_network)),
    ("iso8601", Text(|text| _ = (iso8601::datetime(text), iso8601::time(text)))),
    ("json", Text(|text| round_trip(text, |text| json::parse(text).map(|value| value.dump())))),
    ("language-tags", Text(|text| round_trip(text, str::parse::<language_tags::LanguageTag>))),
    ("mime", Text(media_type)),
    ("roxmltree", Text(|text| _ = roxmltree::Document::parse(text))),
    ("rustc-demangle", Text(|text| _ = format!("{0} {0:#}", rustc_demangle::demangle(text)))),
    ("semver", Text(version)),
    ("simplecss", Text(style_sheet)),
    ("strfmt", Text(|text| _ = strfmt::strfmt::<u8>(text, &[("x".to_owned(), 7)].into()))),
    ("svgtypes", Text(svg_value)),
    ("toml", Text(|text| round_trip(text, str::parse::<toml::Value>))),
    ("yaml-rust", Text(|text| _ = yaml_rust::YamlLoader::load_from_str(text))),
];

fn http_date(text: &str) {
    if let Ok(time) = httpdate::parse_http_date(text) {
        assert!(httpdate::parse_http_date(&httpdate::fmt_http_date(time)).is_ok_and(|t| t == time));
    }
}

fn human_time(text: &str) {
    round_trip(text, str::parse::<humantime::Duration>);
    round_trip(text, str::parse::<humantime::Timestamp>);
}

fn ip_network(text: &str) {
    round_trip(text, str::parse::<ipnetwork::IpNetwork>);
    _ = text.parse::<ipnetwork::Ipv4Network>().map(|net| (net.mask(), net.broadcast(), net.size()));
}

fn media_type(text: &str) {
    round_trip(text, str::parse::<mime::Mime>);
    _ = text.parse::<mime::Mime>().map(|mime| (mime.subtype().to_string(), mime.params().count()));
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

fn svg_value(text: &str) {
    _ = text.parse::<svgtypes::Color>();
    _ = text.parse::<svgtypes::Length>();
    _ = text.parse::<svgtypes::Transform>();
    _ = svgtypes::Paint::from_str(text);
    _ = svgtypes::PathParser::from(text).take(EVENTS).count();
}
