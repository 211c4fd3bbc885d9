//! The value that a literal's text stands for.

use super::lexer::Kind;
use super::modules::Code;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
    Text(String),
    Bytes(Vec<u8>),
}

pub(super) fn number(text: &[u8]) -> Option<Value> {
    if let [digit] = text {
        return Some(Value::Integer(i128::from(digit - b'0')));
    }
    let text = str::from_utf8(text).ok()?.replace('_', "");
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text.as_str()),
    };
    if let Ok(value) = u128::from_str_radix(digits.split(['u', 'i']).next()?, radix) {
        return Some(Value::Integer(value as i128));
    }
    Some(Value::Float(text.split('f').next()?.parse::<f64>().ok()?.to_bits()))
}

/// The bytes between the quotes, with escapes replaced, unless there are none or more than `longest`.
pub(super) fn quoted(text: &[u8], longest: usize) -> Option<Vec<u8>> {
    let open = text.iter().position(|&byte| byte == b'"' || byte == b'\'')?;
    let prefix = &text[..open];
    let hashes = prefix.iter().filter(|&&byte| byte == b'#').count();
    let mut rest = text.get(open + 1..text.len().checked_sub(hashes + 1)?)?;
    let is_raw = prefix.contains(&b'r');
    let mut bytes = Vec::with_capacity(rest.len().min(longest));
    while let [first, after @ ..] = rest {
        rest = after;
        match *first {
            _ if bytes.len() >= longest => return None,
            // The compiler reads CRLF as LF.
            b'\r' => {}
            b'\\' if !is_raw => rest = escape(rest, &mut bytes)?,
            byte => bytes.push(byte),
        }
    }
    (!bytes.is_empty()).then_some(bytes)
}

/// The contents of an array of bytes, such as `[0xca, 0xfe]`, that opens at `open`.
pub(super) fn byte_array(code: &Code, open: usize) -> Option<Vec<u8>> {
    let (mut bytes, mut at) = (Vec::new(), open + 1);
    while code.tokens.get(at)?.kind == Kind::Number {
        let Value::Integer(byte @ 0..=255) = number(code.text(at))? else { return None };
        bytes.push(byte as u8);
        at += 1 + usize::from(code.text(at + 1) == b",");
    }
    (bytes.len() >= 2 && code.text(at) == b"]").then_some(bytes)
}

/// Pushes what the text after a backslash stands for, and returns the text after that.
fn escape<'a>(text: &'a [u8], bytes: &mut Vec<u8>) -> Option<&'a [u8]> {
    let hex = |digits| u32::from_str_radix(&str::from_utf8(digits).ok()?.replace('_', ""), 16).ok();
    let (&letter, rest) = text.split_first()?;
    match letter {
        b'n' => bytes.push(b'\n'),
        b'r' => bytes.push(b'\r'),
        b't' => bytes.push(b'\t'),
        b'0' => bytes.push(0),
        b'\n' | b'\r' => return Some(rest.trim_ascii_start()),
        b'x' => {
            bytes.push(hex(rest.get(..2)?)? as u8);
            return rest.get(2..);
        }
        b'u' => {
            let close = rest.iter().position(|&byte| byte == b'}')?;
            let c = char::from_u32(hex(rest.get(1..close)?)?)?;
            bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            return rest.get(close + 1..);
        }
        _ => bytes.push(letter),
    }
    Some(rest)
}
