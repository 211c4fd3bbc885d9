//! The settings that all converted tests need, which go into `hypo.toml` where that is possible.

use std::path::PathBuf;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};

use super::convert::Shared;
use super::package::Package;
use crate::files;
use crate::workspace::{Workspace, package_root};

pub struct Profile {
    /// What a converted test need not say.
    pub shared: Shared,
    /// The file that is to get the profile `default`, and its text so far.
    pub file: Option<(PathBuf, String)>,
}

impl Profile {
    pub fn of(workspace: Option<&Workspace>, package: &Package) -> Result<Self> {
        let (Some(workspace), Some(manifest)) = (workspace, &package.manifest) else {
            return Ok(Self { shared: Shared::ALL, file: None });
        };
        let has_toml = |hypo: &cargo_metadata::Dependency| {
            hypo.uses_default_features || hypo.features.iter().any(|feature| feature == "toml")
        };
        if !package.hypo().is_none_or(has_toml) {
            return Ok(Self { shared: Shared::default(), file: None });
        }
        // A package's own file hides the workspace's.
        let places = [package_root(manifest), workspace.root()].map(|at| at.join("hypo.toml"));
        let path = places.iter().find(|path| path.exists()).unwrap_or(&places[0]);
        let text = if path.exists() { files::read(path)? } else { String::new() };
        let toml: DocumentMut =
            text.parse().with_context(|| format!("{} does not parse", files::shown(path)))?;
        let profiles = toml.get("profile");
        let default = profiles.and_then(|profiles| profiles.get("default"));
        let has_room =
            default.is_none() && *path == places[0] && profiles.is_none_or(Item::is_table);
        // The profile would turn off the deadline of the tests that were written for hypo.
        if has_room && !package.uses_hypo() {
            return Ok(Self { shared: Shared::ALL, file: Some((path.clone(), text)) });
        }
        let setting = |name| default.and_then(|default| default.get(name));
        let says = |name, word| setting(name).is_some_and(|value| value.to_string().contains(word));
        let examples = setting("max_examples").and_then(Item::as_integer);
        let shared = Shared {
            max_examples: examples.map_or(0, i64::unsigned_abs),
            has_no_deadline: says("deadline", "off"),
            allows_slow_draws: says("suppress_health_check", "too_slow"),
            allows_rejection: says("suppress_health_check", "filter_too_much"),
        };
        Ok(Self { shared, file: None })
    }
}

/// `old`, the text of a `hypo.toml`, with a profile `default` for the converted tests.
pub fn added(old: &str, max_examples: u64, rejects: bool) -> String {
    let checks = if rejects { r#""too_slow", "filter_too_much""# } else { r#""too_slow""# };
    let gap = if old.is_empty() { "" } else { "\n" };
    let new = format!(
        "{gap}[profile.default]\n\
         # Three for each case of the old library: only a third of hypo's are uniformly random.\n\
         max_examples = {max_examples}\n\
         # These tests were written without hypo's limits on slow or rejected examples.\n\
         suppress_health_check = [{checks}]\n\
         deadline = \"off\"\n"
    );
    old.to_owned() + &if old.contains("\r\n") { new.replace('\n', "\r\n") } else { new }
}
