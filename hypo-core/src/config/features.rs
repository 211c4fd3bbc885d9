//! The Cargo features that a `Replay it:` command must ask for.

use std::path::Path;

/// The flags, each followed by a space, that build the package at `root` with the `enabled`
/// features. Those that the default features bring are left out.
pub(super) fn flags(root: &Path, enabled: &[&str], default: bool) -> String {
    let implied = if default && !enabled.is_empty() { defaults(root) } else { Vec::new() };
    let mut asked = enabled.to_vec();
    asked.retain(|name| !implied.iter().any(|implied| implied == name));
    let mut flags = if default { String::new() } else { "--no-default-features ".to_owned() };
    if !asked.is_empty() {
        flags += &format!("--features {} ", asked.join(","));
    }
    flags
}

/// The features that `default` turns on, directly or not. Asking for one again does no harm, so
/// any trouble with the manifest gives none.
#[cfg(feature = "toml")]
fn defaults(root: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(root.join("Cargo.toml")).unwrap_or_default();
    let arena = toml_spanner::Arena::new();
    let Ok(manifest) = toml_spanner::parse(&text, &arena) else { return Vec::new() };
    let (mut found, mut next) = (vec!["default".to_owned()], 0);
    while let Some(name) = found.get(next) {
        let list = manifest["features"][name.as_str()].as_array();
        for entry in list.map_or(&[][..], toml_spanner::Array::as_slice) {
            // `a/b` also turns on the feature `a`. `dep:a` and `a?/b` match no feature.
            let name = entry.as_str().and_then(|entry| entry.split('/').next()).unwrap_or_default();
            if !found.iter().any(|known| known == name) {
                found.push(name.to_owned());
            }
        }
        next += 1;
    }
    found
}

#[cfg(not(feature = "toml"))]
fn defaults(_: &Path) -> Vec<String> {
    Vec::new()
}
