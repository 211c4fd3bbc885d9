//! Reads the profiles of `hypo.toml`.
//!
//! The `toml` crate will not do. It links winnow, whose `AsRef` implementations for `[u8]` and `str`
//! make a plain `bytes.as_ref()` ambiguous in every crate that depends on hypo.

use std::path::{Path, PathBuf};

use toml_spanner::{Arena, Item, Span, Table, Value};

use super::config::{Change, NAMES};
use super::{invalid, parse};
use crate::util::workspace;

const FILE_NAME: &str = "hypo.toml";

/// A cause, and the bytes of the file that it is about.
type Mistake = (String, Span);

/// The profiles in the package's file, else in the workspace's.
pub(super) fn read(package_root: &Path) -> Result<Vec<(String, Vec<Change>)>, String> {
    let Some(file) = locate(package_root) else { return Ok(Vec::new()) };
    let text = std::fs::read_to_string(&file).map_err(|error| {
        invalid(format_args!("cannot read {FILE_NAME} as UTF-8 text: {error}"), file.display())
    })?;
    let read = match toml_spanner::parse(&text, &Arena::new()) {
        Ok(document) => profiles(document.table()),
        Err(error) => Err((format!("{FILE_NAME} is not valid TOML: {error}"), error.span())),
    };
    read.map_err(|(cause, span)| {
        let index = text.bytes().take(span.range().start).filter(|&byte| byte == b'\n').count();
        let line = text.trim_start_matches('\u{feff}').lines().nth(index).unwrap_or_default();
        invalid(cause, format_args!("{}:{}: {:.120}", file.display(), index + 1, line.trim()))
    })
}

fn locate(package_root: &Path) -> Option<PathBuf> {
    let in_folder = |folder: &Path| Some(folder.join(FILE_NAME)).filter(|file| file.exists());
    in_folder(package_root).or_else(|| in_folder(&workspace::root(package_root)?))
}

fn profiles(document: &Table) -> Result<Vec<(String, Vec<Change>)>, Mistake> {
    let mut profiles = Vec::new();
    for (key, value) in document {
        if key.name != "profile" {
            return Err(misplaced(key.name, key.span));
        }
        let not_tables = || ("profiles are tables, written `[profile.NAME]`".into(), key.span);
        for (name, body) in value.as_table().ok_or_else(not_tables)? {
            let body = body.as_table().ok_or_else(|| match name.name {
                setting if NAMES.contains(&setting) => misplaced(setting, name.span),
                _ => not_tables(),
            })?;
            let mut changes = Vec::new();
            for (key, value) in body {
                changes.push(change(key.name, value).map_err(|cause| (cause, key.span))?);
            }
            profiles.push((name.name.to_owned(), changes));
        }
    }
    Ok(profiles)
}

fn misplaced(key: &str, span: Span) -> Mistake {
    let cause = if NAMES.contains(&key) {
        format!("`{key}` is outside any profile; put it under `[profile.default]`")
    } else {
        format!("unknown key `{key}`; did you mean `profile`? Settings go under `[profile.NAME]`")
    };
    (cause, span)
}

fn change(name: &str, value: &Item) -> Result<Change, String> {
    let text = match (name, value.as_array()) {
        ("phases" | "suppress_health_check", Some(items)) => words(items.as_slice()),
        ("database" | "observe", _) => value.as_str().map(str::to_owned),
        _ => scalar(value),
    };
    if text.is_none() && NAMES.contains(&name) {
        let remedy = match name {
            "database" | "observe" => "write a path in quotes, or \"off\"",
            _ => "write a number, a boolean or a string, as the setting needs",
        };
        return Err(format!("`{name}` cannot be this {}; {remedy}", value.type_str()));
    }
    parse::change(name, &text.unwrap_or_default())
}

/// The items as they would be written in a variable.
fn words(items: &[Item]) -> Option<String> {
    let mut words = Vec::new();
    for item in items {
        words.push(scalar(item)?);
    }
    Some(words.join(","))
}

/// The value as it would be written in a variable.
fn scalar(value: &Item) -> Option<String> {
    match value.value() {
        Value::String(text) => Some(text.to_string()),
        Value::Boolean(on) => Some(on.to_string()),
        // With its point, so that it does not pass for a whole number.
        Value::Float(number) => Some(format!("{number:?}")),
        Value::Integer(number) => Some(number.as_i128().to_string()),
        _ => None,
    }
}
