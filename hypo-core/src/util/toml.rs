//! Reads TOML with toml-span.
//!
//! No other parser suits. The `toml` crate links winnow, whose `AsRef` implementations for `[u8]`
//! and `str` make a plain `bytes.as_ref()` ambiguous in every crate that depends on hypo.
//! toml-spanner needs a newer Rust than hypo does, and boml refuses seeds past `i64`.

use toml_span::{Error, ErrorKind, Value};

/// Gives the document to `read`.
///
/// toml-span refuses dates, and integers past `i64`, as half of all seeds are. This puts each of
/// those in quotes. Spans refer to `text` as it then is, which has the same lines.
pub(crate) fn parse<T>(text: &mut String, read: impl FnOnce(&Value) -> T) -> Result<T, Error> {
    loop {
        let error = match toml_span::parse(text) {
            Ok(document) => return Ok(read(&document)),
            Err(error) => error,
        };
        if quote_refused_value(text, &error).is_none() {
            return Err(error);
        }
    }
}

fn quote_refused_value(text: &mut String, error: &Error) -> Option<()> {
    let (ErrorKind::InvalidNumber | ErrorKind::Wanted { .. }) = error.kind else { return None };
    let (before, after) = text.split_at_checked(error.span.start)?;
    let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+').len();
    let end = before.len() + after.find([',', ']', '}', '#', '\n']).unwrap_or(after.len());
    let value = text[start..end].trim_end();
    let digits = value.replace('_', "");
    let number = match digits.split_at_checked(2)? {
        ("0x", digits) => u64::from_str_radix(digits, 16),
        ("0o", digits) => u64::from_str_radix(digits, 8),
        ("0b", digits) => u64::from_str_radix(digits, 2),
        _ => digits.parse(),
    };
    let quoted = match (number, value.as_bytes()) {
        (Ok(number), _) if number > i64::MAX as u64 => format!("'{number}'"),
        (_, [b'0'..=b'9', _, b':', ..] | [b'0'..=b'9', _, _, _, b'-', ..])
            if value.bytes().all(|byte| b"0123456789-+:.TtZz ".contains(&byte)) =>
        {
            format!("'{value}'")
        }
        _ => return None,
    };
    text.replace_range(start..start + value.len(), &quoted);
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of(written: &str) -> Option<String> {
        let mut text = format!("a = [{written}, {written}] # é\r\nb = {written}\r\n");
        let read = |document: &Value| Some(document.pointer("/b")?.as_str()?.to_owned());
        parse(&mut text, read).ok()?
    }

    #[test]
    fn dates_and_large_seeds_read_as_strings() {
        for date in ["1979-05-27", "1979-05-27 07:32:00.5+01:00", "07:32:00", "17:32"] {
            assert_eq!(value_of(date).as_deref(), Some(date));
        }
        for seed in ["18446744073709551615", "+18_446744073709551615", "0xffff_ffff_ffff_ffff"] {
            assert_eq!(value_of(seed), Some(u64::MAX.to_string()));
        }
    }

    #[test]
    fn other_mistakes_stay_errors() {
        for mistake in ["2s", "007", "1 2", "12:30 = 1", "18446744073709551616", "é", ""] {
            assert!(parse(&mut format!("a = {mistake}"), |_| ()).is_err(), "{mistake}");
        }
    }
}
