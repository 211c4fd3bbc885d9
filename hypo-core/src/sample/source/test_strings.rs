//! The strings of a package's plain tests and doc examples, many of which are valid input.

use std::collections::HashSet;

use super::lexer::Kind;
use super::modules::Code;
use super::{Credentials, roles, value};

/// The longest string that is kept, and the most strings.
const LONGEST: usize = 2048;
const MOST: usize = 4096;

/// The code in the Rust blocks of some Markdown.
pub(super) fn doc_examples(docs: &[u8]) -> Vec<u8> {
    let (mut code, mut is_rust) = (Vec::new(), None);
    for line in String::from_utf8_lossy(docs).lines() {
        let line = line.strip_prefix(' ').unwrap_or(line);
        if let Some(tags) = line.trim_ascii().strip_prefix("```") {
            let is_known = |tag: &str| {
                matches!(tag.trim_ascii(), "" | "rust" | "no_run" | "should_panic" | "ignore")
            };
            is_rust = if is_rust.is_some() { None } else { Some(tags.split(',').any(is_known)) };
        } else if is_rust == Some(true) {
            code.extend(line.strip_prefix("# ").unwrap_or(line).bytes());
            code.push(b'\n');
        }
    }
    code
}

/// The distinct strings, byte strings and arrays of bytes in `codes`, without the messages.
pub(super) fn collect<'a>(
    codes: impl Iterator<Item = &'a Code>,
    credentials: &Credentials,
) -> Vec<Vec<u8>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for code in codes {
        // Each open bracket's index, and the commas since.
        let mut groups: Vec<(usize, usize)> = Vec::new();
        let mut at = 0;
        while at < code.tokens.len() && found.len() < MOST {
            let (token, mut bytes) = (code.tokens[at], None);
            match token.kind {
                Kind::Open => {
                    groups.push((at, 0));
                    if token.first == b'[' {
                        bytes = value::byte_array(code, at).filter(|bytes| bytes.len() <= LONGEST);
                    }
                }
                Kind::Close => _ = groups.pop(),
                Kind::Sign if token.first == b',' => {
                    groups.last_mut().into_iter().for_each(|(_, commas)| *commas += 1);
                }
                Kind::Quoted
                    if code.source[token.end - 1] != b'\''
                        && !groups.last().is_some_and(|&group| is_message(code, group)) =>
                {
                    bytes = value::quoted(code.text(at), LONGEST);
                }
                _ => {}
            }
            found.extend(bytes.filter(|b| !credentials.occur_in(b) && seen.insert(b.clone())));
            at += 1;
        }
    }
    found
}

/// Whether a string is a message, if it stands after this many `commas` in the brackets at `open`.
fn is_message(code: &Code, (open, commas): (usize, usize)) -> bool {
    match (code.text(open.wrapping_sub(2)), code.text(open.wrapping_sub(1))) {
        (b"assert" | b"debug_assert", b"!") => commas >= 1,
        (b"assert_eq" | b"assert_ne", b"!") => commas >= 2,
        (name, b"!") => roles::prints(name),
        (_, function) => matches!(function, b"expect" | b"expect_err"),
    }
}
