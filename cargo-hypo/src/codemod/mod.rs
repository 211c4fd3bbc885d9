//! `cargo hypo codemod`: from proptest and quickcheck to hypo.
//!
//! `find` collects the units that use them, `convert` rewrites each, `plan` settles which can go,
//! `assemble` and `imports` make the new files, `migration` has the compiler check them, and
//! `listing` tells the result.

mod assemble;
mod convert;
mod count;
mod debug_text;
mod expand;
mod find;
mod imports;
mod library;
mod listing;
mod marks;
mod migration;
mod package;
mod plan;
mod profile;
mod regressions;
mod text;
mod units;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::init::sqlite::Conflict;
use crate::text::counted;
use crate::trial::{self, Trial};
use crate::workspace::{self, Selection, Workspace};
use crate::{files, progress};
use migration::Migration;
use package::Package;
use profile::Profile;

const EXAMPLES: &str = "\
Examples:
  cargo hypo codemod                  Convert the current package
  cargo hypo codemod tests/parser.rs  Convert one file
  cargo hypo codemod --check          Show the changes, and make none";

/// Convert tests from proptest and quickcheck to hypo
///
/// Files are changed in place, with their comments. The result is compiled first, in a copy of the
/// workspace. A strategy with no native form goes through a bridge. What cannot be converted stays
/// as it is and keeps working. Both are listed with their lines, as is each change of meaning.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files or folders to convert [default: the package]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a diff, change nothing, and fail if anything would change
    #[arg(long)]
    check: bool,
    /// Do not compile the result first
    #[arg(long)]
    no_verify: bool,
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    let (workspace, packages) = load(selection, &args.paths)?;
    let mut trial = None;
    let (mut changes, mut unread) = (0, 0);
    let conflict = workspace.as_ref().map(Conflict::of).transpose()?.flatten();
    if let (Some(workspace), Some(conflict)) = (&workspace, conflict) {
        for (path, old, new) in conflict.edits(workspace)? {
            apply(&path, &old, &new, args.check)?;
            changes += 1;
        }
        eprintln!("note: {}", conflict.explanation);
    }
    for package in &packages {
        for file in package.tree.unread.iter().filter(|file| package.covers(&file.path)) {
            eprintln!("error: {:#}", file.error);
            unread += 1;
        }
        let profile = Profile::of(workspace.as_ref(), package)?;
        let is_checked = !args.no_verify && package.hypo().is_some();
        let mut migration = Migration::new(package, is_checked, profile.shared)?;
        if let (Some(workspace), Some(manifest)) = (&workspace, &package.manifest)
            && !migration.files.is_empty()
        {
            if !trial::has_hypo(manifest) {
                eprintln!(
                    "warning: add `hypo-test` to the dev-dependencies of {}; without it the result cannot be checked",
                    manifest.name
                );
            } else if !args.no_verify {
                let trial = match &mut trial {
                    Some(trial) => trial,
                    none => none
                        .insert(Trial::new(workspace, conflict.map_or(&[], |one| one.features))?),
                };
                for warning in migration.verify(trial, manifest)? {
                    eprintln!("warning: {warning}");
                }
            }
        }
        changes += migration.files.len();
        finish(&migration, &profile, args.check)?;
    }
    if changes == 0 && unread == 0 {
        progress::status("Finished", "with nothing to change");
    }
    ensure!(unread == 0, "{} could not be read", counted(unread, "file"));
    ensure!(!args.check || changes == 0, "{} would change", counted(changes, "file"));
    Ok(ExitCode::SUCCESS)
}

/// The packages that hold `paths`, or else the selected ones.
fn load(selection: &Selection, paths: &[PathBuf]) -> Result<(Option<Workspace>, Vec<Package>)> {
    let canonical = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
    };
    let paths = paths.iter().map(|path| canonical(path)).collect::<Result<Vec<_>>>()?;
    for path in paths.iter().filter(|path| !path.is_dir()) {
        ensure!(
            path.extension().is_some_and(|e| e == "rs"),
            "{} is not a Rust file",
            files::shown(path)
        );
    }
    let mut selection = selection.clone();
    if let Some(first) = paths.first().filter(|_| selection.manifest_path.is_none()) {
        let folders = dunce::simplified(first).ancestors();
        selection.manifest_path =
            folders.map(|folder| folder.join("Cargo.toml")).find(|path| path.is_file());
        selection.workspace |= selection.package.is_empty();
        if selection.manifest_path.is_none() {
            return Ok((None, vec![Package::read(None, paths)]));
        }
    }
    let workspace = Workspace::load(&selection)?;
    let mut packages = Vec::new();
    let members = workspace.metadata.workspace_packages().into_iter();
    let roots = members
        .map(|member| canonical(workspace::package_root(member)))
        .collect::<Result<Vec<_>>>()?;
    let owner = |path: &Path| roots.iter().filter(|root| path.starts_with(root)).max();
    for manifest in &workspace.packages {
        let root = canonical(workspace::package_root(manifest))?;
        let scope = if paths.is_empty() || paths.iter().any(|path| root.starts_with(path)) {
            vec![root]
        } else {
            paths.iter().filter(|path| owner(path) == Some(&root)).cloned().collect()
        };
        if !scope.is_empty() {
            packages.push(Package::read(Some(manifest.clone()), scope));
        }
    }
    let is_loose =
        |path: &&PathBuf| owner(path).is_none() && !roots.iter().any(|root| root.starts_with(path));
    let loose: Vec<_> = paths.iter().filter(is_loose).cloned().collect();
    packages.extend((!loose.is_empty()).then(|| Package::read(None, loose)));
    Ok((Some(workspace), packages))
}

/// Writes a new text of a file that is not Rust, or shows the change.
fn apply(path: &Path, old: &str, new: &str, is_check: bool) -> Result<()> {
    if is_check {
        return Ok(show(path, old, new)?);
    }
    files::write(path, new)?;
    progress::status(if old.is_empty() { "Wrote" } else { "Updated" }, files::shown(path));
    Ok(())
}

fn show(path: &Path, old: &str, new: &str) -> std::io::Result<()> {
    let (name, diff) = (files::shown(path), similar::TextDiff::from_lines(old, new));
    write!(std::io::stdout(), "{}", diff.unified_diff().header(&name, &name))
}

/// Writes or shows the changes.
fn finish(migration: &Migration, profile: &Profile, is_check: bool) -> Result<()> {
    let (package, features) = (migration.package, migration.missing_features());
    let names = features.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
    // The manifest comes first: if it cannot be changed, the sources must not be.
    match package.manifest.as_ref().filter(|_| package.hypo().is_some()) {
        _ if features.is_empty() => {}
        None => eprintln!("note: the bridges need hypo-test's feature {names}"),
        Some(manifest) => {
            let path = manifest.manifest_path.as_std_path();
            let old = files::read(path)?;
            apply(path, &old, &migration.manifest(&old)?, is_check)?;
        }
    }
    if let Some((examples, rejects)) = migration.needed_settings() {
        match &profile.file {
            Some((path, old)) => {
                apply(path, old, &profile::added(old, examples, rejects), is_check)?
            }
            None if package.manifest.is_none() => {
                let text = profile::added("", examples, rejects);
                eprint!("note: the package of these tests needs this in its hypo.toml:\n{text}");
            }
            None => {}
        }
    }
    for file in &migration.files {
        let source = &package.tree.files[file.file];
        if is_check {
            show(&source.path, &source.text, &file.text)?;
        } else {
            source.save(&file.text)?;
            progress::status("Converted", files::shown(&source.path));
        }
    }
    Ok(listing::print(migration, is_check)?)
}
