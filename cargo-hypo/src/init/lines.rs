//! Edits to small text files that leave the rest as it was.

use std::path::Path;

use anyhow::Result;

/// Lets `change` work on plain text, and gives the result the byte order mark and CRLF of `old`.
pub fn in_style_of(old: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let body = old.trim_start_matches('\u{feff}');
    let mark = &old[..old.len() - body.len()];
    let is_crlf =
        body.contains("\r\n") && body.matches("\r\n").count() == body.matches('\n').count();
    Ok(if is_crlf {
        format!("{mark}{}", change(&body.replace("\r\n", "\n"))?.replace('\n', "\r\n"))
    } else {
        format!("{mark}{}", change(body)?)
    })
}

/// `text` without the `unwanted` lines, and with those of the `wanted` that it lacked at its end.
pub fn with(text: &str, wanted: &[String], unwanted: &[String]) -> String {
    let is_kept = |line: &&str| !unwanted.iter().any(|unwanted| unwanted == line.trim());
    let mut text: String = text.split_inclusive('\n').filter(is_kept).collect();
    for line in wanted {
        if !text.lines().any(|present| present.trim() == line) {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text += &format!("{gap}{line}\n");
        }
    }
    text
}

/// The pattern that matches this relative path, in .gitignore and .gitattributes alike.
pub fn pattern(path: &Path) -> String {
    let escaped = |c: char| match c {
        '*' | '?' | '[' | '\\' => format!("\\{c}"),
        // In .gitattributes a space ends the pattern.
        _ if c.is_ascii_whitespace() => "[[:space:]]".to_owned(),
        _ => c.to_string(),
    };
    path.iter()
        .map(|part| format!("/{}", part.to_string_lossy().chars().map(escaped).collect::<String>()))
        .collect()
}
