//! The source of one package, and what its manifest says of the old libraries.

use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Edition, Target};
use syn::{Item, Visibility};

use super::find;
use super::library::{self, Library, Versions};
use super::units::Unit;
use crate::tree::cfg::needs_test;
use crate::tree::{self, Tree};
use crate::workspace;

pub struct Package {
    pub tree: Tree,
    /// `None` for files that belong to no package.
    pub manifest: Option<cargo_metadata::Package>,
    /// The files and folders to convert.
    scope: Vec<PathBuf>,
    /// The roots of libraries and programs, which cannot use dev-dependencies outside `cfg(test)`.
    shipped_roots: Vec<usize>,
}

impl Package {
    pub fn read(manifest: Option<cargo_metadata::Package>, scope: Vec<PathBuf>) -> Self {
        let mut tree = Tree::default();
        tree.foreign_glob = Some(library::glob_holds);
        tree.foreign_macro = Some(library::is_macro);
        let mut shipped_roots = Vec::new();
        let is_for_tests =
            |target: &Target| target.is_test() || target.is_bench() || target.is_example();
        for target in manifest
            .iter()
            .flat_map(|package| &package.targets)
            .filter(|target| !target.is_custom_build())
        {
            let is_2015 = target.edition == Edition::E2015;
            let Some(root) = tree.add_crate(target.src_path.as_std_path(), is_2015, &find::prepare)
            else {
                continue;
            };
            if !is_for_tests(target) {
                shipped_roots.push(root);
                if !target.is_bin() {
                    tree.libraries.insert(target.name.clone(), root);
                }
            }
        }
        // Macros and `include!` bring in files that no `mod` item names.
        let root = manifest
            .as_ref()
            .and_then(|package| workspace::package_root(package).canonicalize().ok());
        for start in root.as_ref().map_or(&scope[..], std::slice::from_ref) {
            for path in rust_files(start) {
                let text = std::fs::read_to_string(&path).unwrap_or_default();
                if scope.contains(&path) || text.contains("proptest") || text.contains("quickcheck")
                {
                    tree.add_crate(&path, false, &find::prepare);
                }
            }
        }
        Self { tree, manifest, scope, shipped_roots }
    }

    pub fn covers(&self, file: &Path) -> bool {
        self.scope.iter().any(|scope| file.starts_with(scope))
    }

    /// Whether the module is compiled only where dev-dependencies are at hand.
    pub fn is_for_tests(&self, module: usize) -> bool {
        !self.shipped_roots.contains(&self.tree.root(module))
            || self
                .tree
                .ancestors(module)
                .any(|module| self.tree.modules[module].attrs.iter().any(needs_test))
    }

    /// Whether the item is compiled outside tests too.
    pub fn ships(&self, module: usize, item: &Item) -> bool {
        !self.is_for_tests(module) && !tree::attributes(item).iter().any(needs_test)
    }

    /// Whether the unit is part of what the package offers to others, as an `Arbitrary` behind a
    /// feature is.
    pub fn exports(&self, unit: &Unit) -> bool {
        let item = unit.item();
        if !item.map_or(!self.is_for_tests(unit.module), |item| self.ships(unit.module, item)) {
            return false;
        }
        let is_dependency =
            |library| self.dependency(library).any(|d| d.kind == DependencyKind::Normal);
        let is_public = |item| matches!(tree::declared(item), Some((_, Visibility::Public(_), _)));
        // A macro is expanded in its user's crate, which has the old library and may not have hypo.
        item.is_some_and(is_exported_macro)
            || (unit.properties == 0 || item.is_some_and(is_public))
                && unit.findings.libraries.iter().copied().any(is_dependency)
    }

    /// Whether a macro is exported, or has a `use` that would break without it.
    pub fn shares_macro(&self, unit: &Unit) -> bool {
        let mut imports = self.tree.modules[unit.module].imports.iter();
        unit.item().is_some_and(is_exported_macro)
            || imports.any(|import| {
                import.path == [unit.name.as_str()] && import.name.as_ref() == Some(&unit.name)
            })
    }

    pub fn versions(&self) -> Versions {
        let version = |library, name: &str| {
            let required = &self.dependency(library).find(|d| d.name == name)?.req;
            // `>=0.9` and `*` resolve to the newest.
            let only = required.comparators.iter().find(|one| !one.to_string().starts_with('>'))?;
            Some((only.major, only.minor.unwrap_or(0)))
                .filter(|_| !only.to_string().starts_with('<'))
        };
        Versions::new(
            version(Library::Proptest, "proptest"),
            version(Library::Quickcheck, "quickcheck"),
        )
    }

    /// What the package's code calls hypo.
    pub fn hypo_name(&self) -> String {
        let renamed = self.hypo().and_then(|hypo| hypo.rename.as_deref());
        renamed.unwrap_or("hypo").replace('-', "_")
    }

    /// Whether any of its code names hypo already.
    pub fn uses_hypo(&self) -> bool {
        let path = format!("{}::", self.hypo_name());
        self.tree.files.iter().any(|file| file.text.contains(&path))
    }

    /// The package's dependency on hypo.
    pub fn hypo(&self) -> Option<&cargo_metadata::Dependency> {
        self.manifest
            .as_ref()?
            .dependencies
            .iter()
            .find(|dependency| dependency.name == "hypo-test")
    }

    pub fn dependency(
        &self,
        library: Library,
    ) -> impl Iterator<Item = &cargo_metadata::Dependency> {
        let all = self.manifest.iter().flat_map(|package| &package.dependencies);
        all.filter(move |dependency| Library::of_crate(&dependency.name) == Some(library))
    }
}

fn is_exported_macro(item: &Item) -> bool {
    tree::attributes(item).iter().any(|attr| attr.path().is_ident("macro_export"))
}

/// The Rust files under `start`, but for those of other packages, hidden folders and build output.
fn rust_files(start: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |entry: &walkdir::DirEntry| {
        let holds = |name| entry.path().join(name).exists();
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        entry.depth() == 0
            || !(is_hidden
                || holds("Cargo.toml")
                || holds("CACHEDIR.TAG")
                || (entry.depth() == 1 && entry.file_name() == "target"))
    };
    let walk = walkdir::WalkDir::new(start).sort_by_file_name().into_iter().filter_entry(is_own);
    let paths = walk.flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| {
        path.is_file() && path.extension().is_some_and(|extension| extension == "rs")
    })
}
