//! The variables that cargo sets when it runs a test.
//!
//! Running each binary through cargo would cost a second each time, and could rebuild it with other
//! features.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use cargo_metadata::{Artifact, BuildScript, Package};
use toml_edit::DocumentMut;

use super::cargo_config;
use crate::workspace::{Workspace, package_root};

const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// The tests of a proc-macro crate link the standard library dynamically.
static RUST_LIBRARIES: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    cargo_config::rustc(|rustc| rustc.args(["--print", "target-libdir"])).ok().map(PathBuf::from)
});

/// What cargo said that it built. Every path is taken from here, since the layout of the build
/// folder is cargo's own affair.
#[derive(Default)]
pub struct Built {
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
}

/// The variables of `binary`, which is the executable of `artifact`.
pub fn of(
    workspace: &Workspace,
    package: &Package,
    artifact: &Artifact,
    binary: &Path,
    built: &Built,
) -> Result<Vec<(OsString, OsString)>> {
    let mut variables = Vec::new();
    let mut set = |name: &str, value: OsString| variables.push((name.into(), value));
    set("CARGO_MANIFEST_DIR", package_root(package).into());
    set("CARGO_MANIFEST_PATH", package.manifest_path.clone().into());
    for (name, value) in about(workspace, package) {
        set(&format!("CARGO_PKG_{name}"), value.unwrap_or_default().into());
    }
    if artifact.target.is_test() || artifact.target.is_bench() {
        let own = built.artifacts.iter().filter(|other| other.package_id == package.id);
        for program in own.filter(|other| other.target.is_bin() && !other.profile.test) {
            if let Some(file) = &program.executable {
                set(&format!("CARGO_BIN_EXE_{}", program.target.name), file.into());
            }
        }
    }
    for script in built.scripts.iter().filter(|script| script.package_id == package.id) {
        set("OUT_DIR", script.out_dir.clone().into());
        script.env.iter().for_each(|(name, value)| set(name, value.into()));
    }
    set(LIBRARY_PATH, env::join_paths(library_folders(workspace, binary, built))?);
    Ok(variables)
}

/// Where `binary` may find shared libraries. As under cargo, a folder that a build script names
/// counts only if it is part of the build.
fn library_folders(workspace: &Workspace, binary: &Path, built: &Built) -> Vec<PathBuf> {
    let metadata = &workspace.metadata;
    let roots = metadata.build_directory.iter().chain([&metadata.target_directory]);
    let roots: Vec<_> = roots.chain(built.scripts.iter().map(|script| &script.out_dir)).collect();
    let linked = built.scripts.iter().flat_map(|script| &script.linked_paths);
    let linked = linked.map(|path| path.as_str().split_once('=').map_or(path.as_str(), |(_, p)| p));
    let shared = built.artifacts.iter().filter(|a| a.target.is_dylib() || a.target.is_cdylib());
    let shared = shared.flat_map(|a| &a.filenames).filter_map(|file| file.as_std_path().parent());
    let folders = linked.map(Path::new).chain(shared).chain(binary.ancestors().skip(1));
    let own = folders.filter(|folder| roots.iter().any(|root| folder.starts_with(root)));
    let inherited = env::var_os(LIBRARY_PATH);
    (own.map(Path::to_owned).chain(RUST_LIBRARIES.clone()))
        .chain(inherited.iter().flat_map(env::split_paths))
        .collect()
}

/// The values of the `CARGO_PKG_` variables.
fn about(workspace: &Workspace, package: &Package) -> [(&'static str, Option<String>); 14] {
    let version = &package.version;
    // The metadata turns "1.89" into 1.89.0, so it is read as it was written.
    let written = |folder: &Path, keys: &[&str]| {
        let toml: DocumentMut =
            std::fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
        let table = keys.iter().try_fold(toml.as_item(), |item, key| item.get(key))?;
        Some(table.get("rust-version")?.as_str()?.to_owned())
    };
    let rust_version = package.rust_version.as_ref().and_then(|_| {
        written(package_root(package), &["package"])
            .or_else(|| written(workspace.root(), &["workspace", "package"]))
    });
    [
        ("NAME", Some(package.name.to_string())),
        ("VERSION", Some(version.to_string())),
        ("VERSION_MAJOR", Some(version.major.to_string())),
        ("VERSION_MINOR", Some(version.minor.to_string())),
        ("VERSION_PATCH", Some(version.patch.to_string())),
        ("VERSION_PRE", Some(version.pre.to_string())),
        ("AUTHORS", Some(package.authors.join(":"))),
        ("DESCRIPTION", package.description.clone()),
        ("HOMEPAGE", package.homepage.clone()),
        ("REPOSITORY", package.repository.clone()),
        ("LICENSE", package.license.clone()),
        ("LICENSE_FILE", package.license_file.clone().map(String::from)),
        ("README", package.readme.clone().map(String::from)),
        ("RUST_VERSION", rust_version),
    ]
}
