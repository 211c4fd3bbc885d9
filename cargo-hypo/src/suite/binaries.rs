//! Builds the test binaries.

use std::ffi::OsString;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{CompilerMessage, Message, Package};

use super::cargo_config::CargoConfig;
use super::environment::{self, Built};
use crate::workspace::{Workspace, package_root};

/// A test target, built.
pub struct Binary {
    pub package: Package,
    pub path: PathBuf,
    runner: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
}

impl Binary {
    /// The binary with no arguments, with the runner, folder and variables that cargo would use.
    pub fn command(&self) -> Command {
        let words = [&self.runner[..], &[self.path.clone().into()]].concat();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command.current_dir(package_root(&self.package)).envs(self.variables.clone());
        command.env_remove("HYPO_REPLAY").stdin(Stdio::null());
        command
    }

    /// A command that runs these tests, ignored or not, and no other.
    pub fn running(&self, tests: &[&str]) -> Command {
        assert!(!tests.is_empty(), "without a name, libtest runs every test");
        let mut command = self.command();
        command.args(["--exact", "--include-ignored"]).args(tests);
        command
    }
}

/// Builds the tests of the chosen packages. `adjust` may add options and variables to `cargo test`.
pub fn build(workspace: &Workspace, adjust: &dyn Fn(&mut Command)) -> Result<Vec<Arc<Binary>>> {
    compile(workspace, adjust)?.map_err(|errors| {
        errors.iter().flat_map(|error| &error.rendered).for_each(|text| eprint!("{text}"));
        anyhow!("the tests do not build")
    })
}

/// As [`build`], but the compiler's errors are returned, not printed.
pub fn compile(
    workspace: &Workspace,
    adjust: &dyn Fn(&mut Command),
) -> Result<Result<Vec<Arc<Binary>>, Vec<Diagnostic>>> {
    let mut command = workspace.cargo("test");
    command.args(["--no-run", "--message-format=json"]).args(workspace.selection.targets.args());
    adjust(&mut command);
    let mut cargo = command.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
    let messages = BufReader::new(cargo.stdout.take().expect("stdout is piped"));
    let (mut built, mut errors) = (Built::default(), Vec::new());
    for message in Message::parse_stream(messages) {
        match message.context("cannot read cargo's output")? {
            Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
            Message::BuildScriptExecuted(script) => built.scripts.push(script),
            // A library and its tests give each error twice.
            Message::CompilerMessage(CompilerMessage { message, .. })
                if message.level == DiagnosticLevel::Error && !errors.contains(&message) =>
            {
                errors.push(message);
            }
            _ => {}
        }
    }
    if !cargo.wait()?.success() {
        return Ok(Err(errors));
    }
    let (config, mut binaries) = (CargoConfig::load()?, Vec::new());
    for artifact in built.artifacts.iter().filter(|artifact| artifact.profile.test) {
        let package = workspace.packages.iter().find(|package| package.id == artifact.package_id);
        if let (Some(package), Some(path)) = (package, &artifact.executable) {
            let mut variables = config.variables();
            variables.extend(environment::of(workspace, package, artifact, path.as_ref(), &built)?);
            binaries.push(Arc::new(Binary {
                package: package.clone(),
                path: path.into(),
                runner: config.runner(path.as_ref())?,
                variables,
            }));
        }
    }
    Ok(Ok(binaries))
}
