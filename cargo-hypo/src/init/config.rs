//! The one line of `hypo.toml` that `init` looks after.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::files;

/// `text` with `database = "off"` under `[profile.ci]`, or without it if the database is to be `on`.
pub fn with_ci_database(file: &Path, text: &str, on: bool) -> Result<String> {
    let unreadable = || format!("{} does not parse, and is left as it is", files::shown(file));
    let mut document: DocumentMut = text.parse().with_context(unreadable)?;
    let ci = document.get("profile").and_then(|profiles| profiles.get("ci"));
    let is_off = ci.and_then(|ci| ci.get("database")?.as_str()) == Some("off");
    if is_off != on {
        return Ok(text.to_owned());
    }
    let profiles = table(document.as_table_mut(), "profile").with_context(unreadable)?;
    let ci = table(profiles, "ci").with_context(unreadable)?;
    if on {
        ci.remove("database");
    } else {
        ci.insert("database", toml_edit::value("off"));
    }
    Ok(document.to_string())
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key)?.as_table_like_mut()
}
