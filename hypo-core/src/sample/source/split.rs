//! Splits a file into product code, test code and the rest, and notes the files that it pulls in.

use super::lexer::{Kind, Lexeme, closing, text_at};
use super::value;

/// Attributes that mark a test, whatever path they are named by.
const TEST_MARKS: &[&[u8]] = &[b"test", b"bench", b"rstest", b"fixture", b"test_case"];

/// Attributes whose arguments are a test's inputs.
const CASE_MARKS: &[&[u8]] = &[b"test_case", b"case", b"values"];

/// Attributes and macros that mark a property or its strategies.
const PROPERTY_MARKS: &[&[u8]] = &[
    b"given",
    b"state_machine",
    b"concurrent",
    b"durable",
    b"composite",
    b"register_profile",
    b"proptest",
    b"prop_compose",
    b"quickcheck",
];

/// What a token is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CodePart {
    Product,
    Tests,
    /// Attributes and properties. Pinning or debugging a failure must not change what its seed gives.
    Ignored,
}

/// Another file of the crate.
#[derive(Debug)]
pub(super) enum Link {
    /// `mod name;`, inside these inline modules, with the values of any `#[path]`.
    Module { parents: Vec<String>, name: String, paths: Vec<String> },
    /// `include!("path")`, or `#[doc = include_str!("path")]`.
    Include(String),
}

#[derive(Default)]
pub(super) struct Split {
    /// The tokens of each [`CodePart`], in the order of its variants.
    pub(super) parts: [Vec<Lexeme>; 3],
    pub(super) links: Vec<(Link, CodePart)>,
}

/// Splits a file. Its tokens belong to `whole`, except where attributes say otherwise.
pub(super) fn split(source: &[u8], tokens: &[Lexeme], whole: CodePart) -> Split {
    let text = |index| text_at(source, tokens, index);
    let Split { mut parts, mut links } = Split::default();
    // The inline modules that are open, each with the index of its closing brace.
    let mut inline: Vec<(String, usize)> = Vec::new();
    let mut paths = Vec::new();
    // The tokens from `done` to `at` are all of `part`. Test code ends at `tests_end`.
    let (mut at, mut done, mut tests_end, len) = (0, 0, 0, tokens.len());
    let mut part = whole;
    let mut give = |part: CodePart, start: usize, end: usize| {
        parts[part as usize].extend_from_slice(&tokens[start.min(len)..end.min(len)]);
    };
    while at < len {
        if at >= tests_end && part as u8 != whole as u8 {
            give(part, done, at);
            (done, part) = (at, whole);
        }
        let token = tokens[at];
        match token.first {
            b'#' if text(at + 1) == b"[" || (text(at + 1), text(at + 2)) == (b"!", b"[") => {
                let is_inner = text(at + 1) == b"!";
                let open = at + 1 + usize::from(is_inner);
                let close = closing(tokens, open);
                let attribute = &tokens[open + 1..close];
                let name = attribute_name(source, attribute);
                paths.extend(path_values(source, attribute));
                links.extend(
                    doc_path(source, attribute).map(|path| (Link::Include(path), CodePart::Tests)),
                );
                give(part, done, at);
                let item_end = || match is_inner {
                    true => closing(tokens, close),
                    false => item_end(source, tokens, close + 1),
                };
                done = if PROPERTY_MARKS.contains(&name) { item_end() } else { close + 1 };
                give(
                    if CASE_MARKS.contains(&name) { CodePart::Tests } else { CodePart::Ignored },
                    at,
                    done,
                );
                if TEST_MARKS.contains(&name)
                    || name == b"cfg" && outside_tests(source, attribute, 2, 0) == Some(false)
                {
                    (part, tests_end) = (CodePart::Tests, tests_end.max(item_end()));
                }
                at = done;
                continue;
            }
            b'm' if token.end - token.start == 3 && text(at) == b"mod" => {
                let name =
                    String::from_utf8_lossy(text(at + 1)).trim_start_matches("r#").to_owned();
                let paths = std::mem::take(&mut paths);
                inline.retain(|&(_, close)| close > at);
                if text(at + 2) == b"{" {
                    inline
                        .push((paths.into_iter().next().unwrap_or(name), closing(tokens, at + 2)));
                } else if text(at + 2) == b";" {
                    let parents = inline.iter().map(|(name, _)| name.clone()).collect();
                    links.push((Link::Module { parents, name, paths }, part));
                }
            }
            b'!' if at > done && matches!(text(at + 1), b"(" | b"{") => {
                if text(at - 1) == b"include" {
                    links.extend(string(text(at + 2)).map(|path| (Link::Include(path), part)));
                } else if PROPERTY_MARKS.contains(&text(at - 1)) {
                    give(part, done, at - 1);
                    done = item_end(source, tokens, at);
                    give(CodePart::Ignored, at - 1, done);
                    at = done;
                    continue;
                }
            }
            _ => {}
        }
        at += 1;
    }
    give(part, done, len);
    Split { parts, links }
}

fn string(text: &[u8]) -> Option<String> {
    String::from_utf8(value::quoted(text, 4096)?).ok()
}

/// The last word of an attribute's path.
fn attribute_name<'a>(source: &'a [u8], attribute: &[Lexeme]) -> &'a [u8] {
    let path = attribute.iter().take_while(|token| token.kind == Kind::Word || token.first == b':');
    path.last().map_or(b"", |token| token.text(source))
}

fn doc_path(source: &[u8], attribute: &[Lexeme]) -> Option<String> {
    let text = |index| text_at(source, attribute, index);
    ((text(0), text(2)) == (b"doc", b"include_str")).then(|| string(text(5)))?
}

/// The values in `#[path = ".."]` and `#[cfg_attr(.., path = "..")]`.
fn path_values(source: &[u8], attribute: &[Lexeme]) -> Vec<String> {
    let text = |index| text_at(source, attribute, index);
    let applies = text(0) == b"path"
        || text(0) == b"cfg_attr" && outside_tests(source, attribute, 2, 0) != Some(false);
    if !applies {
        return Vec::new();
    }
    let keys = (0..attribute.len()).filter(|&at| (text(at), text(at + 1)) == (b"path", b"="));
    keys.filter_map(|at| string(text(at + 2))).collect()
}

/// The value outside tests of the `cfg` condition at `at`, or `None` if more than that decides it.
fn outside_tests(source: &[u8], tokens: &[Lexeme], at: usize, depth: u32) -> Option<bool> {
    let decisive = match text_at(source, tokens, at) {
        _ if depth > 16 => return None,
        b"test" | b"doctest" | b"fuzzing" | b"kani" => return Some(false),
        b"not" => return outside_tests(source, tokens, at + 2, depth + 1).map(|value| !value),
        b"all" => false,
        b"any" => true,
        _ => return None,
    };
    let (mut part, close) = (at + 2, closing(tokens, at + 1));
    let mut result = Some(!decisive);
    while part < close {
        match outside_tests(source, tokens, part, depth + 1) {
            Some(value) if value == decisive => return Some(decisive),
            Some(_) => {}
            None => result = None,
        }
        while part < close && tokens[part].first != b',' {
            part = if tokens[part].kind == Kind::Open { closing(tokens, part) } else { part } + 1;
        }
        part += 1;
    }
    result
}

/// The index just after the item, statement, field or arm that starts at `at`.
fn item_end(source: &[u8], tokens: &[Lexeme], mut at: usize) -> usize {
    let text = |index| text_at(source, tokens, index);
    // After a keyword a comma is part of the generics, and after `=` braces are part of the value.
    let (mut ends_at_comma, mut ends_at_brace) = (true, true);
    let mut has_body = false;
    while at < tokens.len() {
        match text(at) {
            b"fn" | b"impl" | b"struct" | b"enum" | b"union" | b"trait" if text(at + 1) != b"(" => {
                has_body |= ends_at_brace;
                ends_at_comma = false;
            }
            b"let" | b"static" | b"const" | b"type" | b"use" => ends_at_comma = false,
            b"=" if !has_body => ends_at_brace = false,
            b";" => return at + 1,
            b"," if ends_at_comma => return at + 1,
            b"(" | b"[" => at = closing(tokens, at),
            b"{" => {
                at = closing(tokens, at);
                if ends_at_brace && !matches!(text(at + 1), b"else" | b"=>" | b"." | b";" | b",") {
                    return at + 1;
                }
            }
            b")" | b"]" | b"}" => return at,
            _ => {}
        }
        at += 1;
    }
    at
}
