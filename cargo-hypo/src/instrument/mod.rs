//! Builds the tests for `fuzz` or for `race`, in a target folder of their own.

mod purpose;
mod wrapper;

// `compile_runtime` compiles these files by themselves. Naming them here is for rustfmt.
#[cfg(false)]
mod coverage_runtime;
#[cfg(false)]
mod race_runtime;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use cargo_metadata::{MetadataCommand, Package};

pub use purpose::Purpose;
pub use wrapper::wrap_rustc_if_asked;

use crate::suite::{self, Binary, cargo_config};
use crate::workspace::{self, Workspace};

const SETTINGS: [&str; 6] = [
    "inherits='dev'",
    "debug='line-tables-only'",
    "debug-assertions=true",
    "overflow-checks=true",
    "incremental=false",
    "lto=false",
];

/// The test binaries. `extra` names the dependencies whose coverage counts too.
pub fn build(
    workspace: &Workspace,
    purpose: Purpose,
    extra: &[String],
) -> Result<Vec<Arc<Binary>>> {
    let profile = purpose.profile();
    let host = cargo_config::host()?;
    let settings = settings(workspace, purpose, &host, extra)?;
    // Cargo does not relink when the runtime changes, so each version has its own folder.
    let folder = workspace.metadata.target_directory.join(profile).join(env!("CARGO_PKG_VERSION"));
    let runtime = compile_runtime(folder.as_std_path(), purpose)?;
    let tool = env::current_exe().context("cannot find this program's own file")?;
    suite::build(workspace, &|cargo| {
        for setting in &settings {
            cargo.arg("--config").arg(format!("profile.{profile}.{setting}"));
        }
        // With `--target`, build scripts and macros are compiled apart, and not instrumented.
        cargo.args(["--profile", profile, "--target", &host, "--target-dir", folder.as_str()]);
        // The engine refuses to build for `race` unless this is its own release.
        cargo.env("HYPO_INTERNAL_RELEASE", env!("CARGO_PKG_VERSION"));
        cargo.env(wrapper::NEXT, cargo_config::rustc_wrapper().unwrap_or_default());
        cargo
            .env("RUSTC_WRAPPER", &tool)
            .env(wrapper::RUNTIME, &runtime)
            .env(wrapper::PROFILE, profile);
    })
}

/// The profile's settings. An unknown package is an error here, where cargo would only warn.
fn settings(
    workspace: &Workspace,
    purpose: Purpose,
    host: &str,
    extra: &[String],
) -> Result<Vec<String>> {
    let packages = packages(workspace, host, extra)?;
    // The engine and the runtime each declare the struct through which they call one another.
    let own = env!("CARGO_PKG_VERSION");
    let mut engines = packages.iter().filter(|package| package.name == "hypo-core");
    if let Some(other) =
        engines.find(|engine| purpose == Purpose::Race && engine.version.to_string() != own)
    {
        bail!(
            "this is cargo-hypo {own}, and `race` needs the same release as hypo-test, which is {0}; \
             run `cargo install cargo-hypo --version {0}`, or update hypo-test",
            other.version
        );
    }
    let for_each_version = |name: &str, setting: &str| -> Vec<String> {
        let named = packages.iter().filter(|package| is_named(package, name));
        named.map(|p| format!("package.'{}@{}'.{setting}", p.name, p.version)).collect()
    };
    let mut settings: Vec<_> =
        SETTINGS.iter().chain(purpose.settings()).map(|&setting| setting.to_owned()).collect();
    // Optimising SQLite fully would take longer than all the rest of hypo.
    if purpose != Purpose::Cover {
        settings.extend(for_each_version("libsqlite3-sys", "opt-level=1"));
    }
    // Checks on each of the engine's pointer reads would take half of a short run.
    if purpose == Purpose::Fuzz {
        settings.extend(for_each_version("hypo-core", "debug-assertions=false"));
        settings.extend(for_each_version("hypo-core", "overflow-checks=false"));
    }
    for name in extra {
        let marks = for_each_version(name, "codegen-units=1");
        if marks.is_empty() {
            let names = packages.iter().map(|package| package.name.as_str());
            let nearest = names.min_by_key(|known| strsim::damerau_levenshtein(known, name));
            bail!(
                "--instrument: the workspace does not depend on `{name}`; did you mean `{}`?",
                nearest.unwrap_or_default()
            );
        }
        settings.extend(marks);
        settings.extend(for_each_version(name, "debug='line-tables-only'"));
    }
    Ok(settings)
}

/// The dependencies that `extra` names.
pub fn dependencies(workspace: &Workspace, extra: &[String]) -> Result<Vec<Package>> {
    let mut packages = packages(workspace, &cargo_config::host()?, extra)?;
    packages.retain(|package| extra.iter().any(|name| is_named(package, name)));
    Ok(packages)
}

/// The workspace's packages and their dependencies, even optional ones if `extra` names any.
fn packages(workspace: &Workspace, host: &str, extra: &[String]) -> Result<Vec<Package>> {
    let mut options = vec![format!("--filter-platform={host}")];
    options.extend((!extra.is_empty()).then(|| "--all-features".to_owned()));
    let mut command = MetadataCommand::new();
    Ok(workspace::metadata(command.current_dir(workspace.root()).other_options(options))?.packages)
}

fn is_named(package: &Package, name: &str) -> bool {
    package.name.replace('_', "-") == name.replace('_', "-")
}

fn compile_runtime(folder: &Path, purpose: Purpose) -> Result<PathBuf> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    // Another run may be linking against the object, so it is replaced whole.
    let draft = tempfile::tempdir_in(folder)?;
    let source = draft.path().join("hypo_runtime.rs");
    fs::write(&source, purpose.runtime())?;
    cargo_config::rustc(|rustc| {
        rustc.args(["--edition=2024", "--crate-type=lib", "--emit=obj", "-O", "-Cpanic=abort"]);
        rustc.args(wrapper::WRAPS.then_some("--cfg=wrapped"));
        rustc.arg("-Ccodegen-units=1").arg("--out-dir").arg(draft.path()).arg(&source)
    })?;
    let object = folder.join("hypo_runtime.o");
    fs::rename(source.with_extension("o"), &object)?;
    Ok(object)
}
