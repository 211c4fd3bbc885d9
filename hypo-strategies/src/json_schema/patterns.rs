//! Rewrites the ECMA-262 regexes of JSON Schema in the syntax of the `regex` crate.

use super::Version;
use super::logic::Rule;
use crate::regex::{Mode, grammar};

/// What `\s` means in ECMA-262.
const SPACE: &str =
    r"\t-\r \xa0\u{1680}\u{2000}-\u{200a}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}";

/// A class with no members.
const NOTHING: &str = "[a&&b]";

/// The strings in which an ECMA-262 regex finds a match, or why that cannot be told.
pub(super) fn pattern(source: &str, version: Version) -> Result<Rule, String> {
    let regex = translate(source);
    let compile = |mode| {
        grammar(&regex, mode).map_err(|refusal| {
            // The remedy is for `st::from_regex`.
            let cause = refusal.split("; ").next().unwrap_or_default();
            format!("has the regex `{source}`, which cannot be used: {cause}; rewrite it")
        })
    };
    let mode = if version == Version::First { Mode::Search } else { Mode::PortableSearch };
    Ok(Rule::Pattern { exact: compile(mode)?, wide: None, loose: compile(Mode::Search)? })
}

/// What a character or an escape stands for.
enum Atom {
    /// One code point, which may be a surrogate.
    Code(u32),
    /// Anything else, as the `regex` crate writes it.
    Other(String),
}

fn translate(source: &str) -> String {
    let (mut rest, mut out) = (source, String::new());
    while let Some(c) = take(&mut rest) {
        match c {
            '\\' => match escape(&mut rest, false) {
                Atom::Code(code) if char::from_u32(code).is_none() => out += NOTHING,
                Atom::Code(code) => out += &format!(r"\u{{{code:x}}}"),
                Atom::Other(text) => out += &text,
            },
            '[' => out += &class(&mut rest),
            '.' => out += r"[^\n\r\u{2028}\u{2029}]",
            '{' if !is_count(rest) => out += r"\{",
            _ => out.push(c),
        }
    }
    out
}

fn take(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn skip(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Whether `text` goes on from a `{` as a repetition's count.
fn is_count(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    text.starts_with(|c: char| c.is_ascii_digit()) && rest.starts_with('}')
}

/// Reads a class, after its `[`. Every member is escaped, since `--`, `&&` and `[` mean more to the
/// `regex` crate.
fn class(rest: &mut &str) -> String {
    let atom = |rest: &mut &str| {
        take(rest).map(|c| if c == '\\' { escape(rest, true) } else { Atom::Code(c.into()) })
    };
    let (negated, mut members) = (if skip(rest, "^") { "^" } else { "" }, String::new());
    while !skip(rest, "]") {
        // The parser of the `regex` crate reports the open bracket.
        let Some(first) = atom(rest) else { return format!("[{members}") };
        let is_range = !rest.starts_with("-]") && skip(rest, "-");
        match (first, is_range.then(|| atom(rest)).flatten()) {
            (Atom::Code(lo), Some(Atom::Code(hi))) => members += &range(lo, hi),
            // Beside a set such as `\w`, a hyphen stands for itself.
            (first, last) => {
                let hyphen = is_range.then_some(Atom::Code('-'.into()));
                for atom in [Some(first), hyphen, last].into_iter().flatten() {
                    members += &match atom {
                        Atom::Code(code) => range(code, code),
                        Atom::Other(text) => text,
                    };
                }
            }
        }
    }
    format!("[{negated}{}]", if members.is_empty() { NOTHING } else { &members })
}

/// A range of a class, without the surrogates, which no `String` holds.
fn range(lo: u32, hi: u32) -> String {
    let is_surrogate = |code| (0xd800..0xe000).contains(&code);
    if is_surrogate(lo) && is_surrogate(hi) {
        return String::new();
    }
    let lo = if is_surrogate(lo) { 0xe000 } else { lo };
    let hi = if is_surrogate(hi) { 0xd7ff } else { hi };
    format!(r"\u{{{lo:x}}}-\u{{{hi:x}}}")
}

/// Reads a number of `len` hexadecimal digits.
fn hex(rest: &mut &str, len: usize) -> Option<u32> {
    let digits = rest.get(..len).filter(|text| text.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let code = u32::from_str_radix(digits, 16).ok()?;
    *rest = &rest[len..];
    Some(code)
}

/// Reads an escape, after its backslash.
fn escape(rest: &mut &str, in_class: bool) -> Atom {
    let Some(c) = take(rest) else { return Atom::Other("\\".into()) };
    let negated = if c.is_ascii_uppercase() { "^" } else { "" };
    let code = match c {
        'd' | 'D' => return Atom::Other(format!("[{negated}0-9]")),
        'w' | 'W' => return Atom::Other(format!("[{negated}0-9A-Za-z_]")),
        's' | 'S' => return Atom::Other(format!("[{negated}{SPACE}]")),
        'b' if in_class => Some(8),
        'b' | 'B' => return Atom::Other(format!(r"(?-u:\{c})")),
        '0' => Some(0),
        'a' | 't' | 'n' | 'v' | 'f' | 'r' => "a.tnvfr".find(c).map(|at| 7 + at as u32),
        'c' if rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            take(rest).map(|letter| u32::from(letter) % 32)
        }
        'p' | 'P' | 'u' | 'x' if rest.starts_with('{') => {
            let braced;
            (braced, *rest) = rest.split_at(rest.find('}').map_or(rest.len(), |at| at + 1));
            match u32::from_str_radix(braced.trim_matches(['{', '}']), 16) {
                Ok(code) if matches!(c, 'u' | 'x') => Some(code),
                _ => return Atom::Other(format!("\\{c}{braced}")),
            }
        }
        'p' | 'P' => {
            return Atom::Other(String::from_iter(['\\', c].into_iter().chain(take(rest))));
        }
        'x' => hex(rest, 2),
        'u' => hex(rest, 4).map(|high| {
            let mut after = *rest;
            match (high, skip(&mut after, "\\u").then(|| hex(&mut after, 4))) {
                (0xd800..0xdc00, Some(Some(low @ 0xdc00..0xe000))) => {
                    *rest = after;
                    0x1_0000 + ((high - 0xd800) << 10) + (low - 0xdc00)
                }
                _ => high,
            }
        }),
        _ => (!c.is_ascii_alphanumeric()).then_some(c.into()),
    };
    code.map_or_else(|| Atom::Other(format!("\\{c}")), Atom::Code)
}
