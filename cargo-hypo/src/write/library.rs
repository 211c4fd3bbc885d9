//! Finds the crates that the paths start with, and the package whose tests can use them.

use anyhow::{Context, Result, bail};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package, Target};

use super::api::{Api, Host};
use super::platforms;
use crate::suite::cargo_config::{self, CargoConfig};
use crate::tree::{self, Tree, cfg};
use crate::trial;
use crate::workspace::{self, Workspace};

pub struct Loaded {
    /// The package that the file is for.
    pub host: Package,
    pub api: Api,
    /// The paths of the command line, with the crate's name in place of `crate`.
    pub paths: Vec<String>,
    pub unseen: Unseen,
}

/// The code of the named crates and of path dependencies that a debug build here leaves out.
#[derive(Default)]
pub struct Unseen {
    /// For each package that asks for `debug_assertions`, cargo's option that turns them off.
    pub release_options: Vec<String>,
    pub system_dependent: Vec<platforms::Function>,
}

pub fn load(workspace: &Workspace, paths: &[String]) -> Result<Loaded> {
    let members = workspace.metadata.workspace_packages();
    let first = crate_of(&paths[0]);
    let owner = members.into_iter().find(|member| library(member).is_some_and(|l| l.name == first));
    let host = owner.or(workspace.packages.first()).context("the workspace has no package")?;
    let mut command = MetadataCommand::new();
    command.manifest_path(&host.manifest_path);
    let metadata =
        workspace::metadata(command.other_options(workspace.selection.feature_args_for(host)))?;

    let platform = CargoConfig::load()?.targets()?.swap_remove(0);
    let platform = cargo_config::rustc(|rustc| rustc.args(["--print=cfg", "--target", &platform]))?;
    let (mut tree, mut whole_paths) = (Tree::default(), Vec::new());
    let is_local = |package: &&Package| package.source.is_none() && !is_hypos(package);
    let mut read: Vec<_> = metadata.packages.iter().filter(is_local).collect();
    for path in paths {
        let (name, package) = find(&metadata, host, &crate_of(path))?;
        whole_paths.push(format!("{name}{}", path.find("::").map_or("", |at| &path[at..])));
        if tree.libraries.contains_key(&name) {
            continue;
        }
        read.extend(package.source.is_some().then_some(package));
        let (target, features) =
            (library(package).expect("it was found by its library"), features(&metadata, package));
        let features = features.iter().map(|name| format!("feature=\"{name}\""));
        let options = platform.lines().map(str::to_owned).chain(features);
        let options: Vec<_> = options.flat_map(|option| option.parse()).collect();
        let is_2015 = target.edition == cargo_metadata::Edition::E2015;
        let root = tree.add_crate(target.src_path.as_std_path(), is_2015, &|item| {
            cfg::configured(item, &options).into_iter().collect()
        });
        if let Some(unread) = tree.unread.pop() {
            return Err(unread.error);
        }
        tree.libraries
            .insert(name, root.with_context(|| format!("cannot read {}", target.src_path))?);
    }
    let hypo = metadata.packages.iter().find(|package| package.name == "hypo-test");
    let integrations = hypo.map(|hypo| features(&metadata, hypo)).unwrap_or_default();
    let dependency = |name: &str| {
        host.dependencies.iter().find(|one| one.name == name && one.kind != DependencyKind::Build)
    };
    let renamed = dependency("hypo-test").and_then(|hypo| hypo.rename.as_deref());
    let hypo = renamed.unwrap_or("hypo").replace('-', "_");
    let has_serde_json = dependency("serde_json").is_some();
    let api = Api::new(tree, Host { hypo, integrations, has_serde_json });
    Ok(Loaded { host: host.clone(), api, paths: whole_paths, unseen: unseen(&read) })
}

fn is_hypos(package: &Package) -> bool {
    ["hypo-test", "hypo-core", "hypo-strategies"].contains(&package.name.as_str())
}

fn unseen(packages: &[&Package]) -> Unseen {
    let mut unseen = Unseen::default();
    for (package, target) in packages.iter().filter_map(|one| Some((one, library(one)?))) {
        let mut tree = Tree::default();
        tree.add_crate(target.src_path.as_std_path(), false, &|item| {
            let is_for_tests = tree::attributes(&item).iter().any(cfg::needs_test);
            if is_for_tests { Vec::new() } else { vec![item] }
        });
        unseen.system_dependent.extend(platforms::dependent_functions(&target.name, &tree));
        if tree.files.iter().any(|file| file.text.contains("debug_assertions")) {
            let key = trial::profile_of(package);
            unseen.release_options.push(format!("--config={key}.debug-assertions=false"));
        }
    }
    unseen
}

fn crate_of(path: &str) -> String {
    path.split("::").next().unwrap_or_default().replace('-', "_")
}

fn library(package: &Package) -> Option<&Target> {
    package.targets.iter().find(|target| target.is_lib() || target.is_rlib())
}

/// A library that `host`'s tests can name, and that name.
fn find<'a>(metadata: &'a Metadata, host: &Package, name: &str) -> Result<(String, &'a Package)> {
    let own = library(host).map(|target| (target.name.clone(), &metadata[&host.id]));
    let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let dependencies = nodes.filter(|node| node.id == host.id).flat_map(|node| &node.deps);
    let dependencies =
        dependencies.map(|dependency| (dependency.name.clone(), &metadata[&dependency.pkg]));
    let known: Vec<_> =
        own.clone().into_iter().chain(dependencies).filter(|(_, p)| library(p).is_some()).collect();
    let found =
        if name == "crate" { own } else { known.iter().find(|(known, _)| known == name).cloned() };
    let Some(found) = found else {
        let names: Vec<&str> = known.iter().map(|(name, _)| name.as_str()).collect();
        bail!(
            "`{name}` is no library that the tests of {} can use; start the path with one of: {}",
            host.name,
            names.join(", ")
        );
    };
    Ok(found)
}

fn features(metadata: &Metadata, package: &Package) -> Vec<String> {
    let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let features = nodes.filter(|node| node.id == package.id).flat_map(|node| &node.features);
    features.map(ToString::to_string).collect()
}
