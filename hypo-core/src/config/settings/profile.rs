//! Profiles: named groups of settings, from three places.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};

use super::config::Change;
use super::names::{likeness, unknown};
use super::{HealthCheck, Settings, invalid};
use crate::util::sorting;

/// What `register_profile!` submits.
pub struct Profile {
    /// The profile's name.
    pub name: &'static str,
    /// Builds its settings.
    pub settings: fn() -> Settings,
    /// With `line`, orders the registrations that share a name.
    pub file: &'static str,
    /// The line of the registration.
    pub line: u32,
}

inventory::collect!(Profile);

/// Profiles by name. A name may come again, and then the later one overlays the earlier.
type Layers = Vec<(String, Vec<Change>)>;

/// What the profile called `name` sets, after what `default` sets.
pub(super) fn changes(name: &str, package_root: &Path) -> Result<Vec<Change>, String> {
    let layers = [built_in(), registered()?, from_file(package_root)?].concat();
    let mut names: Vec<&str> = layers.iter().map(|(name, _)| name.as_str()).collect();
    if !names.contains(&name) {
        sorting::sort(&mut names);
        names.dedup();
        return Err(invalid(unknown("profile", name, &names), "the variable HYPO_PROFILE"));
    }
    warn_of_misspellings(&names, name);
    let named = |wanted| layers.iter().filter(move |(name, _)| name == wanted);
    Ok(named("default").chain(named(name)).flat_map(|(_, changes)| changes.clone()).collect())
}

/// Warns of a profile such as `CI` or `defualt`, which was meant to apply by itself and never
/// would.
fn warn_of_misspellings(names: &[&str], chosen: &str) {
    static WARNED: Once = Once::new();
    let is_own = |name: &&&str| !["default", "ci", chosen].contains(name);
    let meant = |name: &str| {
        ["default", "ci"]
            .into_iter()
            .find(|own| name.len() <= own.len() + 2 && likeness(name, own) > 0.7)
    };
    let mut mistakes =
        names.iter().filter(is_own).filter_map(|name| Some((name, meant(name)?))).peekable();
    if mistakes.peek().is_some() {
        WARNED.call_once(|| {
            for (name, meant) in mistakes {
                crate::util::terminal::warn(format_args!(
                    "the profile `{name}` is ignored unless HYPO_PROFILE names it; did you mean `{meant}`?"
                ));
            }
        });
    }
}

fn built_in() -> Layers {
    let ci = vec![Change::Deadline(None), Change::AlsoSuppress(HealthCheck::TooSlow)];
    vec![("default".into(), Vec::new()), ("ci".into(), ci)]
}

fn registered() -> Result<Layers, String> {
    let mut profiles: Vec<&Profile> = inventory::iter::<Profile>.into_iter().collect();
    sorting::sort_by_key(&mut profiles, |profile| (profile.file, profile.line));
    let layer = |profile: &Profile| Ok((profile.name.to_owned(), (profile.settings)().changes()?));
    profiles.into_iter().map(layer).collect()
}

fn from_file(package_root: &Path) -> Result<Layers, String> {
    static READ: Mutex<Vec<(PathBuf, Result<Layers, String>)>> = Mutex::new(Vec::new());
    if IS_SANDBOXED {
        return Ok(Vec::new());
    }
    let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, layers)) = read.iter().find(|(root, _)| root == package_root) {
        return layers.clone();
    }
    let layers = read_file(package_root);
    read.push((package_root.to_owned(), layers.clone()));
    layers
}

#[cfg(feature = "toml")]
use super::file::read as read_file;
use crate::util::platform::IS_SANDBOXED;

#[cfg(not(feature = "toml"))]
fn read_file(package_root: &Path) -> Result<Layers, String> {
    let manifest_folders = package_root.ancestors().filter(|dir| dir.join("Cargo.toml").exists());
    if let Some(file) = manifest_folders.map(|dir| dir.join("hypo.toml")).find(|f| f.exists()) {
        crate::util::terminal::warn(format_args!(
            "{} is not read; turn on the `toml` feature of hypo-test to use it",
            file.display()
        ));
    }
    Ok(Vec::new())
}
