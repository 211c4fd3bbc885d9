//! Turns features of hypo-test on and off in a `Cargo.toml`. All else in it stays as it is.

use std::collections::BTreeSet;

use anyhow::Result;
use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike};

const DEFAULT_FEATURES: [&str; 4] = ["database", "bundled", "regex", "toml"];

/// The text with these features on for the package's own dependency on hypo-test, which it calls `key`.
pub fn with_features(text: &str, key: &str, features: &BTreeSet<&str>) -> Result<String> {
    edit(text, &mut |place, name, dependency| {
        if name == key && place != "workspace" {
            add(dependency, features.iter().copied());
        }
    })
}

/// The text with these features off wherever it depends on hypo-test.
pub fn without_features(text: &str, unwanted: &[&str]) -> Result<String> {
    edit(text, &mut |_, name, dependency| {
        if dependency.get("package").and_then(Item::as_str).unwrap_or(name) != "hypo-test" {
            return;
        }
        let flag = |name| dependency.get(name).and_then(Item::as_bool);
        // An inherited dependency has the default features if the workspace's entry has them.
        let is_default = flag("default-features").or(flag("default_features"));
        let has_defaults = is_default.unwrap_or(flag("workspace").is_none());
        if has_defaults && !unwanted.is_empty() {
            as_table(dependency).map(|table| table.insert("default-features", false.into()));
            add(dependency, DEFAULT_FEATURES);
        }
        let features = dependency.as_table_like_mut().and_then(|table| table.get_mut("features"));
        if let Some(list) = features.and_then(Item::as_array_mut) {
            let count = list.len();
            list.retain(|feature| feature.as_str().is_none_or(|name| !unwanted.contains(&name)));
            if list.len() < count && !list.to_string().contains('\n') {
                list.fmt();
            }
        }
    })
}

/// Calls `change` with the place (`package`, `target` or `workspace`), the key and the entry of each
/// dependency that tests can use.
fn edit(text: &str, change: &mut dyn FnMut(&str, &str, &mut Item)) -> Result<String> {
    let mut manifest: DocumentMut = text.parse()?;
    let before = manifest.to_string();
    let mut visit = |place: &str, holder: &mut Item| {
        for kind in ["dependencies", "dev-dependencies", "dev_dependencies"] {
            let list = holder.as_table_like_mut().and_then(|holder| holder.get_mut(kind));
            let entries = list.and_then(Item::as_table_like_mut).map(TableLike::iter_mut);
            entries.into_iter().flatten().for_each(|(key, entry)| change(place, &key, entry));
        }
    };
    visit("package", manifest.as_item_mut());
    manifest.get_mut("workspace").into_iter().for_each(|holder| visit("workspace", holder));
    let targets = manifest.get_mut("target").and_then(Item::as_table_like_mut);
    targets.into_iter().flat_map(TableLike::iter_mut).for_each(|(_, one)| visit("target", one));
    if manifest.to_string() == before {
        return Ok(text.to_owned());
    }
    let new = manifest.to_string().replace("\r\n", "\n");
    let new = if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    Ok(format!("{mark}{}", new.trim_start_matches('\u{feff}')))
}

/// The entry of a dependency. `"1"` becomes `{ version = "1" }`.
fn as_table(dependency: &mut Item) -> Option<&mut dyn TableLike> {
    if let Some(version) = dependency.as_value_mut().filter(|value| value.is_str()) {
        let decor = version.decor().clone();
        *version = InlineTable::from_iter([("version", version.as_str()?)]).into();
        *version.decor_mut() = decor;
    }
    dependency.as_table_like_mut()
}

fn add<'a>(dependency: &mut Item, features: impl IntoIterator<Item = &'a str>) -> Option<()> {
    let list = as_table(dependency)?.entry("features").or_insert(Array::new().into());
    let list = list.as_array_mut()?;
    for feature in features {
        if list.iter().all(|known| known.as_str() != Some(feature)) {
            list.push(feature);
        }
    }
    dependency.as_inline_table_mut().map(InlineTable::fmt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_is_turned_off_and_the_other_default_ones_stay() {
        let kept = r#"default-features = false, features = ["database", "regex", "toml"]"#;
        for (before, after) in [
            ("dev-dependencies.hypo-test = '1'\n", format!("version = \"1\", {kept} }}")),
            ("[workspace.dependencies]\nh = { package = 'hypo-test' }", format!("', {kept} }}")),
            (
                "[dependencies]\nhypo-test = { workspace = true, features = ['bundled', 'url'] }",
                "{ workspace = true, features = ['url'] }".to_owned(),
            ),
        ] {
            let new = without_features(before, &["bundled"]).unwrap();
            assert!(new.contains(&after), "{new}");
            assert_eq!(without_features(&new, &["bundled"]).unwrap(), new);
        }
        let hypo: DocumentMut = std::fs::read_to_string("../Cargo.toml").unwrap().parse().unwrap();
        let defaults = hypo["features"]["default"].as_array().unwrap();
        assert!(defaults.iter().flat_map(|feature| feature.as_str()).eq(DEFAULT_FEATURES));
    }

    #[test]
    fn every_form_of_a_dependency_gets_the_feature_and_keeps_its_comments() {
        let forms = [
            (
                "[dev-dependencies]\nh = \"1\" # why\n",
                "[dev-dependencies]\nh = { version = \"1\", features = [\"p\"] } # why\n",
            ),
            (
                "\u{feff}[dev-dependencies]\r\nh = { path = \"..\", features = [\"a\"] }\r\n",
                "\u{feff}[dev-dependencies]\r\nh = { path = \"..\", features = [\"a\", \"p\"] }\r\n",
            ),
            (
                "[dev-dependencies]\nh.workspace = true\n",
                "[dev-dependencies]\nh.workspace = true\nh.features = [\"p\"]\n",
            ),
            (
                "[target.'cfg(unix)'.dev-dependencies.h]\nversion = \"1\"\n",
                "[target.'cfg(unix)'.dev-dependencies.h]\nversion = \"1\"\nfeatures = [\"p\"]\n",
            ),
        ];
        for (before, after) in forms {
            assert_eq!(with_features(before, "h", &["p"].into()).unwrap(), after);
            assert_eq!(with_features(after, "h", &["p"].into()).unwrap(), after);
        }
    }
}
