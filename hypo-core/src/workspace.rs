//! Finds a package's workspace from the manifests, since a test cannot afford to run cargo.

use std::fs;
use std::path::{Component, Path, PathBuf};

use toml::de::{DeTable, DeValue};

/// The root of the workspace that the package belongs to, which may be the package's own root.
pub(crate) fn root(package_root: &Path) -> Option<PathBuf> {
    for folder in package_root.ancestors() {
        let Some(manifest) = Manifest::read(folder) else { continue };
        if manifest.is_workspace && !manifest.excludes(package_root) {
            return Some(folder.to_owned());
        }
        if manifest.named_workspace.is_some() {
            return manifest.named_workspace;
        }
    }
    None
}

/// What hypo needs of a `Cargo.toml`. Its paths are absolute.
struct Manifest {
    is_workspace: bool,
    named_workspace: Option<PathBuf>,
    /// These may hold wildcards.
    members: Vec<PathBuf>,
    exclude: Vec<PathBuf>,
}

impl Manifest {
    fn read(folder: &Path) -> Option<Self> {
        let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        let document = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
        let paths = |keys: &[&str]| -> Vec<PathBuf> {
            let found = select(&document, keys);
            found.into_iter().filter_map(DeValue::as_str).map(|path| join(folder, path)).collect()
        };
        Some(Self {
            is_workspace: document.get("workspace").is_some(),
            named_workspace: paths(&["package", "workspace"]).pop(),
            members: paths(&["workspace", "members", "*"]),
            exclude: paths(&["workspace", "exclude", "*"]),
        })
    }

    /// As in cargo, a package that is listed by name is a member even inside an excluded folder.
    fn excludes(&self, package_root: &Path) -> bool {
        let is_under = |folders: &[PathBuf]| folders.iter().any(|f| package_root.starts_with(f));
        is_under(&self.exclude) && !is_under(&self.members)
    }
}

/// The values at a path of keys, where `*` stands for each item of an array or a table.
fn select<'a, 'i>(value: &'a DeValue<'i>, keys: &[&str]) -> Vec<&'a DeValue<'i>> {
    let Some((&key, rest)) = keys.split_first() else { return vec![value] };
    let children: Vec<_> = match (key, value) {
        ("*", DeValue::Array(items)) => items.iter().collect(),
        ("*", DeValue::Table(table)) => table.values().collect(),
        _ => value.get(key).into_iter().collect(),
    };
    children.into_iter().flat_map(|child| select(child.get_ref(), rest)).collect()
}

/// Resolves `..` by the text of the path, as cargo does.
fn join(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            _ => path.push(component),
        }
    }
    path
}
