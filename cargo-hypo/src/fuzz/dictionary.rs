//! Reads the dictionaries of libFuzzer and AFL: a quoted word on each line, perhaps after `name=`.

use std::path::PathBuf;

use anyhow::{Context, Result};

/// The words of all `files`, each after a byte that gives its length.
pub fn read(files: &[PathBuf]) -> Result<Vec<u8>> {
    let mut words = Vec::new();
    for file in files {
        let text =
            std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        for (line, number) in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).zip(1..) {
            if line.is_empty() || line.starts_with(b"#") {
                continue;
            }
            let place = || format!("{}:{number}", file.display());
            let word = word(line).with_context(|| {
                format!(r#"{}: expected a word such as "if" or name="\x00\\\"""#, place())
            })?;
            let len = u8::try_from(word.len()).ok();
            words.push(len.with_context(|| format!("{}: a word has at most 255 bytes", place()))?);
            words.extend(word);
        }
    }
    Ok(words)
}

fn word(line: &[u8]) -> Option<Vec<u8>> {
    let start = line.iter().position(|&byte| byte == b'"')?;
    let (mut rest, mut word) = (line[start + 1..].strip_suffix(b"\"")?, Vec::new());
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    loop {
        let (byte, tail) = match rest {
            [] => return Some(word),
            [b'\\', b'x', high, low, tail @ ..] => (digit(high)? << 4 | digit(low)?, tail),
            [b'\\', byte @ (b'\\' | b'"'), tail @ ..] => (*byte, tail),
            [b'\\', ..] => return None,
            [byte, tail @ ..] => (*byte, tail),
        };
        word.push(byte);
        rest = tail;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_have_escapes_and_a_mistake_has_its_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |text: &str| {
            std::fs::write(&file, text).unwrap();
            read(&[file.path().to_owned()])
        };
        let text = "\u{feff}# A comment\r\n\r\n \"if\"\r\nname@2 = \"\\xFf\\\\\\\"\"";
        assert_eq!(read(text).unwrap(), b"\x02if\x03\xff\\\"");
        for mistake in ["if", "\"", "\"\\n\"", "\"\\xg0\""] {
            let error = read(&format!("\"a\"\n{mistake}")).unwrap_err();
            assert!(error.to_string().contains(":2: expected a word"), "{error}");
        }
    }
}
