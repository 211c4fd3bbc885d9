//! Finds a package's workspace from the manifests, since a test cannot afford to run cargo.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use toml_spanner::{Arena, Item};

use crate::util::sorting;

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

/// A package of a workspace.
pub(crate) struct WorkspaceMember {
    pub(crate) root: PathBuf,
    /// The paths given for its library and binaries.
    pub(crate) entry_files: Vec<PathBuf>,
    /// Whether the package that was asked about is built from it, tests apart.
    pub(crate) is_needed: bool,
}

/// The package itself, then the members that it depends on, then the other members.
pub(crate) fn members(package_root: &Path) -> Vec<WorkspaceMember> {
    let root = root(package_root).unwrap_or_else(|| package_root.to_owned());
    let workspace = Manifest::read(&root).unwrap_or_default();
    let mut listed = Vec::new();
    for pattern in &workspace.members {
        listed.append(&mut expand(pattern));
    }
    listed.push(root.clone());
    let is_member = |path: &Path| {
        (path.starts_with(&root) || listed.iter().any(|member| member == path))
            && !workspace.excludes(path)
    };

    let mut members: Vec<WorkspaceMember> = Vec::new();
    // A stack of the packages still to visit, so they are pushed in reverse order.
    let mut pending = Vec::new();
    for path in listed.iter().rev() {
        if is_member(path) {
            pending.push((path.clone(), false));
        }
    }
    pending.push((package_root.to_owned(), true));
    let mut seen = HashSet::new();
    while let Some((root, is_needed)) = pending.pop() {
        if !seen.insert(root.clone()) {
            continue;
        }
        let manifest = Manifest::read(&root).unwrap_or_default();
        for (name, path) in manifest.dependencies.iter().rev() {
            let inherited = workspace.shared_dependencies.iter().find(|(shared, _)| shared == name);
            let path = path.as_ref().or(inherited.and_then(|(_, path)| path.as_ref()));
            if let Some(path) = path.filter(|path| is_member(path)) {
                pending.push((path.clone(), is_needed));
            }
        }
        members.push(WorkspaceMember { root, entry_files: manifest.entry_files, is_needed });
    }
    members
}

/// The folders that a path with `*` in it stands for, in order.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::new()];
    for part in pattern {
        let Some((prefix, suffix)) = part.to_str().and_then(|part| part.split_once('*')) else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let suffix = suffix.rsplit('*').next().unwrap_or_default();
        let fits = |name: &str| name.starts_with(prefix) && name.ends_with(suffix);
        for folder in std::mem::take(&mut paths) {
            let Ok(mut entries) = fs::read_dir(folder) else { continue };
            while let Some(Ok(entry)) = entries.next() {
                if entry.file_name().to_str().is_some_and(fits) {
                    paths.push(entry.path());
                }
            }
        }
    }
    paths.retain(|path| path.join("Cargo.toml").is_file());
    sorting::sort(&mut paths);
    paths
}

/// A dependency's name, and its folder if it has a `path`.
type Dependency = (String, Option<PathBuf>);

/// What hypo needs of a `Cargo.toml`. Its paths are absolute.
#[derive(Default)]
struct Manifest {
    is_workspace: bool,
    named_workspace: Option<PathBuf>,
    /// These may hold wildcards.
    members: Vec<PathBuf>,
    exclude: Vec<PathBuf>,
    entry_files: Vec<PathBuf>,
    dependencies: Vec<Dependency>,
    shared_dependencies: Vec<Dependency>,
}

impl Manifest {
    fn read(folder: &Path) -> Option<Self> {
        let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        let arena = Arena::new();
        let document = toml_spanner::parse(&text, &arena).ok()?;
        Some(Self::from_document(folder, document.table().as_item()))
    }

    fn from_document(folder: &Path, document: &Item) -> Self {
        let paths = |value: &Item, places: &[&str]| {
            let mut paths = Vec::new();
            for place in places {
                select(value, "", place, &mut |_, path| {
                    if let Some(path) = path.as_str() {
                        paths.push(join(folder, path));
                    }
                });
            }
            paths
        };
        let dependencies = |places: &[&str]| {
            let mut found = Vec::new();
            for place in places {
                select(document, "", place, &mut |name, value| {
                    found.push((name.to_owned(), paths(value, &["path"]).pop()))
                });
            }
            found
        };
        Self {
            is_workspace: document.has_key("workspace"),
            named_workspace: paths(document, &["package.workspace"]).pop(),
            members: paths(document, &["workspace.members.*"]),
            exclude: paths(document, &["workspace.exclude.*"]),
            entry_files: paths(document, &["lib.path", "bin.*.path"]),
            dependencies: dependencies(&["dependencies.*", "target.*.dependencies.*"]),
            shared_dependencies: dependencies(&["workspace.dependencies.*"]),
        }
    }

    /// As in cargo, a package that is listed by name is a member even inside an excluded folder.
    fn excludes(&self, package_root: &Path) -> bool {
        let is_under = |folders: &[PathBuf]| folders.iter().any(|f| package_root.starts_with(f));
        is_under(&self.exclude) && !is_under(&self.members)
    }
}

/// Visits each value at a path of dotted `keys`, with its last key. `*` stands for each item of an
/// array or a table.
fn select(value: &Item, name: &str, keys: &str, visit: &mut dyn FnMut(&str, &Item)) {
    if keys.is_empty() {
        return visit(name, value);
    }
    let (key, rest) = keys.split_once('.').unwrap_or((keys, ""));
    if let Some(table) = value.as_table() {
        for (found, child) in table {
            if key == "*" || found.name == key {
                select(child, found.name, rest, visit);
            }
        }
    } else if let Some(items) = value.as_array().filter(|_| key == "*") {
        for item in items {
            select(item, name, rest, visit);
        }
    }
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
