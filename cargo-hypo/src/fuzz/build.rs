//! Builds the tests for fuzzing, in a target folder of their own.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::MetadataCommand;

use super::wrapper;
use crate::suite::{self, Binary};
use crate::workspace::{self, Workspace};

const PROFILE: &str = "hypo-fuzz";

/// `codegen-units` tells the wrapper what to instrument. `"*"` is all but the workspace.
const SETTINGS: [&str; 9] = [
    "inherits='dev'",
    "opt-level=3",
    "debug='line-tables-only'",
    "debug-assertions=true",
    "overflow-checks=true",
    "incremental=false",
    "lto=false",
    "codegen-units=1",
    "package.'*'.codegen-units=16",
];

/// The test binaries, with the workspace and the `extra` crates instrumented.
pub fn instrumented(workspace: &Workspace, extra: &[String]) -> Result<Vec<Arc<Binary>>> {
    let extra = dependencies(workspace, extra)?;
    let extra = extra.iter().map(|spec| format!("package.'{spec}'.codegen-units=1"));
    let settings: Vec<String> = SETTINGS.into_iter().map(str::to_owned).chain(extra).collect();
    // Cargo would not link again for a new runtime.
    let folder = workspace.metadata.target_directory.join(PROFILE).join(env!("CARGO_PKG_VERSION"));
    let runtime = compile_runtime(folder.as_std_path())?;
    let host = output(rustc().args(["--print", "host-tuple"]))?;
    let tool = env::current_exe().context("cannot find this program's own file")?;
    suite::build(workspace, &|cargo| {
        for setting in &settings {
            cargo.arg("--config").arg(format!("profile.{PROFILE}.{setting}"));
        }
        // With a target, what runs during the build is compiled apart, and stays as it is.
        cargo.args([
            "--profile",
            PROFILE,
            "--target",
            host.trim(),
            "--target-dir",
            folder.as_str(),
        ]);
        cargo.env(wrapper::NEXT, env::var_os("RUSTC_WRAPPER").unwrap_or_default());
        cargo.env("RUSTC_WRAPPER", &tool).env(wrapper::RUNTIME, &runtime);
    })
}

/// Cargo's `name@version` for each version of each named crate. It would only warn of a wrong name.
fn dependencies(workspace: &Workspace, names: &[String]) -> Result<Vec<String>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut command = MetadataCommand::new();
    command.current_dir(workspace.root()).other_options(["--all-features".to_owned()]);
    let packages = workspace::metadata(&command)?.packages;
    let mut specs = Vec::new();
    for name in names {
        let known = specs.len();
        let named = packages.iter().filter(|p| p.name.replace('_', "-") == name.replace('_', "-"));
        specs.extend(named.map(|package| format!("{}@{}", package.name, package.version)));
        if specs.len() == known {
            let names = packages.iter().map(|package| package.name.as_str());
            let nearest = names.min_by_key(|known| strsim::damerau_levenshtein(known, name));
            bail!(
                "--instrument: the workspace does not depend on `{name}`; did you mean `{}`?",
                nearest.unwrap_or_default()
            );
        }
    }
    Ok(specs)
}

fn compile_runtime(folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    // Another run may be linking against the object, so it is replaced whole.
    let draft = tempfile::tempdir_in(folder)?;
    let source = draft.path().join("hypo_runtime.rs");
    fs::write(&source, include_str!("runtime.rs"))?;
    let mut rustc = rustc();
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=obj", "-O", "-Cpanic=abort"]);
    output(rustc.arg("-Ccodegen-units=1").arg("--out-dir").arg(draft.path()).arg(&source))?;
    let object = folder.join("hypo_runtime.o");
    fs::rename(source.with_extension("o"), &object)?;
    Ok(object)
}

fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

fn output(rustc: &mut Command) -> Result<String> {
    let output = rustc.output().context("cannot run rustc")?;
    ensure!(output.status.success(), "rustc failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
