//! The user's workspace, and the packages and features chosen on the command line.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow, bail};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use hypo_core::cli::Config;

/// The options that every command takes as cargo does.
#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None, next_help_heading = "Packages and features")]
pub struct Selection {
    /// Package to work on; may be repeated
    #[arg(short, long, value_name = "SPEC", global = true)]
    pub package: Vec<String>,
    /// Work on every package of the workspace
    #[arg(long, global = true)]
    pub workspace: bool,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES", global = true)]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long, global = true)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long, global = true)]
    pub no_default_features: bool,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH", global = true)]
    pub manifest_path: Option<PathBuf>,
    /// Only the commands with a slow build of their own take these options.
    #[arg(skip)]
    pub targets: Targets,
}

/// The test targets to build.
#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None)]
pub struct Targets {
    /// Build only the library's unit tests
    #[arg(long)]
    lib: bool,
    /// Build only this integration test; may be repeated
    #[arg(long = "test", value_name = "NAME")]
    test_targets: Vec<String>,
}

impl Targets {
    /// The options to pass on to `cargo test`.
    pub fn args(&self) -> Vec<String> {
        let mut args: Vec<_> = self.test_targets.iter().map(|t| format!("--test={t}")).collect();
        args.extend(self.lib.then(|| "--lib".to_owned()));
        if args.is_empty() { vec!["--tests".to_owned()] } else { args }
    }
}

impl Selection {
    /// The feature options, to pass on to cargo.
    pub fn feature_args(&self) -> Vec<String> {
        let mut args: Vec<_> = self.features.iter().map(|f| format!("--features={f}")).collect();
        args.extend(self.all_features.then(|| "--all-features".to_owned()));
        args.extend(self.no_default_features.then(|| "--no-default-features".to_owned()));
        args
    }

    /// The same for one package alone, without the features that are another member's.
    pub fn feature_args_for(&self, package: &Package) -> Vec<String> {
        let own = format!("{}/", package.name);
        let features = (self.features.iter().flat_map(|list| list.split([',', ' '])))
            .map(|feature| feature.strip_prefix(&own).unwrap_or(feature))
            .filter(|feature| match feature.split_once('/') {
                Some((name, _)) => package.dependencies.iter().any(|d| d.name == name),
                None => package.features.contains_key(*feature),
            });
        Self { features: features.map(str::to_owned).collect(), ..self.clone() }.feature_args()
    }
}

/// A workspace's own packages. Loading it resolves and downloads nothing.
pub struct Workspace {
    pub metadata: Metadata,
    /// What cargo would work on: those of `-p`, else the current folder's.
    pub packages: Vec<Package>,
    pub selection: Selection,
}

impl Workspace {
    pub fn load(selection: &Selection) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = &selection.manifest_path {
            command.manifest_path(path);
        }
        let metadata = metadata(command.no_deps())?;
        let packages = select(&metadata, selection)?;
        Ok(Self { metadata, packages, selection: selection.clone() })
    }

    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// `cargo SUBCOMMAND` for the chosen packages and features.
    pub fn cargo(&self, subcommand: &str) -> Command {
        self.cargo_for(subcommand, &self.packages)
    }

    /// `cargo SUBCOMMAND` for `packages`, with the chosen features.
    pub fn cargo_for(&self, subcommand: &str, packages: &[Package]) -> Command {
        let mut command = cargo();
        command.arg(subcommand);
        if let Some(path) = &self.selection.manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        for package in packages {
            // The id, since a dependency may have the same name.
            command.arg("--package").arg(&package.id.repr);
        }
        command.args(self.selection.feature_args());
        command
    }
}

/// The cargo that started this program.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Runs `cargo metadata`, with cargo's own words as the error.
pub fn metadata(command: &MetadataCommand) -> Result<Metadata> {
    command.exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!("{}", stderr.trim().trim_start_matches("error: "))
        }
        error => anyhow!(error).context("cannot run `cargo metadata`"),
    })
}

/// The folder that holds the package's `Cargo.toml`.
pub fn package_root(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().expect("a manifest is a file in a folder")
}

/// The package's database, by `hypo.toml` and the variables. A test's settings may name another.
pub fn database_file(package: &Package) -> Result<PathBuf> {
    Config::database_of(package_root(package)).map_err(|error| anyhow!(error))
}

fn select(metadata: &Metadata, selection: &Selection) -> Result<Vec<Package>> {
    let members = metadata.workspace_packages();
    if selection.workspace {
        return Ok(members.into_iter().cloned().collect());
    }
    if selection.package.is_empty() {
        return Ok(metadata.workspace_default_packages().into_iter().cloned().collect());
    }
    for spec in &selection.package {
        if !members.iter().any(|member| is_named(member, spec)) {
            let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
            bail!("no package `{spec}` in this workspace, which has: {}", names.join(", "));
        }
    }
    let chosen = |member: &&Package| selection.package.iter().any(|spec| is_named(member, spec));
    Ok(members.into_iter().filter(chosen).cloned().collect())
}

/// Cargo's forms: a name or a glob, `name@version` with a whole or partial version, or an id.
fn is_named(package: &Package, spec: &str) -> bool {
    if spec == package.id.repr {
        return true;
    }
    let (name, version) = spec.split_once('@').map_or((spec, None), |(n, v)| (n, Some(v)));
    let actual = format!("{}.", package.version);
    glob::Pattern::new(name).is_ok_and(|pattern| pattern.matches(&package.name))
        && version.is_none_or(|version| actual.starts_with(&format!("{version}.")))
}
