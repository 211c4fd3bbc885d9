//! Credentials that can be told from their own text.

use std::ops::Range;

use super::names;

/// How the tokens of common services begin.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "sk_live_", "sk_test_",
    "rk_live_", "whsec_", "xoxa-", "xoxb-", "xoxp-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.",
    "eyJ", "npm_", "pypi-", "hf_", "shpat_", "dop_v1_", "SG.", "AGE-SECRET-KEY-",
];

/// The parts of `text` that announce themselves as credentials: a token with a service's prefix, the
/// password of a URL, a private key, and the values in `password=..` and `Bearer ..`.
pub(super) fn announced(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let end = end_of(text, at, is_of_token);
        if end == at {
            at += 1;
            continue;
        }
        let (word, rest) = (&text[at..end], &text[end..]);
        let begins =
            |prefix: &&str| word.len() >= prefix.len() + 8 && word.starts_with(prefix.as_bytes());
        match (word, rest) {
            (_, [b':', b'/', b'/', ..]) => found.extend(url_password(text, end + 3)),
            (b"Bearer" | b"bearer" | b"Basic" | b"Token" | b"token", [b' ', ..]) => {
                let value = end + 1..end_of(text, end + 1, is_of_token);
                let is_word = text[value.clone()].iter().all(u8::is_ascii_lowercase);
                found
                    .extend((value.len() >= 6 && (word == b"Bearer" || !is_word)).then_some(value));
            }
            (b"PRIVATE", [b' ', b'K', b'E', b'Y', after @ ..]) if after.len() > 16 => {
                found.push(0..text.len());
            }
            _ if word.len() >= 11 && PREFIXES.iter().any(begins) => found.push(at..end),
            (_, [b'=' | b':' | b'"' | b'\'' | b' ', ..]) => {
                found.extend(assigned_value(text, at..end));
            }
            _ => {}
        }
        at = end;
    }
    found
}

/// The password in `user:password@host`, which starts at `start`.
fn url_password(text: &[u8], start: usize) -> Option<Range<usize>> {
    let url = &text[start..end_of(text, start, |byte| byte > b' ' && byte != b'"')];
    let user = &url[..url.iter().rposition(|&byte| byte == b'@')?];
    let colon = user.iter().position(|&byte| byte == b':' || byte == b'/')?;
    let is_placeholder = matches!(user.get(colon + 1), None | Some(b'{' | b'$'));
    (user[colon] == b':' && !is_placeholder).then_some(start + colon + 1..start + user.len())
}

/// The value after `name`, if that names a credential, in `name=value` or `"name": "value"`.
fn assigned_value(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let is_padding = |byte| matches!(byte, b' ' | b'"' | b'\'');
    let sign = end_of(text, name.end, is_padding);
    if !matches!(text.get(sign), Some(b'=' | b':')) {
        return None;
    }
    let hint = names::hint(&text[name])?;
    let start = end_of(text, sign + 1, is_padding);
    let end = match text[start - 1] {
        quote @ (b'"' | b'\'') => end_of(text, start, |byte| byte != quote),
        _ => end_of(text, start, |byte| byte > b' ' && !matches!(byte, b'&' | b';' | b',' | b'"')),
    };
    let value = &text[start..end];
    (hint.covers(value) && !matches!(value[0], b'{' | b'$' | b':')).then_some(start..end)
}

/// The parts of `text` that look like random bytes in hexadecimal or Base64. Those change between
/// digits and letters, or to a capital, far more often than names do.
pub(super) fn random_runs(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at + 16 <= text.len() {
        let end = end_of(text, at, |byte| byte != b'.' && is_of_token(byte) || byte == b'/');
        let (mut symbols, mut changes, mut last, mut i) = (0, 0, b'_', at);
        while i < end {
            symbols += text[i].is_ascii_alphanumeric() as usize;
            changes += matches!(
                (last, text[i]),
                (b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z')
                    | (b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9')
                    | (b'a'..=b'z', b'A'..=b'Z')
            ) as usize;
            (last, i) = (text[i], i + 1);
        }
        let is_unbroken = symbols >= 20 && symbols == end - at && changes >= 3;
        if (symbols >= 16 && 4 * changes >= symbols)
            || (is_unbroken && text[at..end].iter().any(u8::is_ascii_digit))
        {
            found.push(at..end);
        }
        at = end + 1;
    }
    found
}

/// Whether `bytes` has the length of a cipher's key, and looks random.
pub(super) fn is_binary_key(bytes: &[u8]) -> bool {
    let repeats = |(at, byte): &(usize, &u8)| bytes[..*at].contains(byte);
    matches!(bytes.len(), 16 | 24 | 32 | 48 | 64)
        && str::from_utf8(bytes).is_err()
        && bytes.iter().enumerate().filter(repeats).count() <= bytes.len() / 4
}

fn is_of_token(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | b'+' | b'.')
}

/// Where the bytes from `at` on stop passing `test`.
fn end_of(text: &[u8], mut at: usize, test: impl Fn(u8) -> bool) -> usize {
    while at < text.len() && test(text[at]) {
        at += 1;
    }
    at
}
