//! `cargo hypo init`: sets a project up to commit its database, to ignore it, or to do both.

mod config;
mod git;
mod lines;
pub mod sqlite;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cargo_metadata::Package;

use crate::files;
use crate::workspace::{self, Selection, Workspace, package_root};

const EXAMPLES: &str = "\
Examples:
  cargo hypo init --commit   Share failures through git. Run it in each clone, for the drivers
  cargo hypo init --ignore   Keep failures on this machine, and pin those worth sharing
  cargo hypo init --hybrid   Share failures through git, but keep CI from using them";

const USUAL_FILE: &str = ".hypo/examples.db";
const IGNORING_FOLDER: &[&str] = &[".hypo/", ".hypo", "/.hypo", "/.hypo/", "**/.hypo", "**/.hypo/"];
const IGNORING_FILE: &[&str] = &[USUAL_FILE, "/.hypo/examples.db", "**/.hypo/examples.db"];
/// Ignores all in the folder but the database: its journal, and the fuzzer's corpus.
const IGNORING_THE_REST: &[&str] = &["**/.hypo/*", "!**/.hypo/examples.db"];

/// Set the project up to commit its stored examples, or to ignore them
///
/// It edits .gitignore, .gitattributes and hypo.toml in the workspace's root, or with -p in those
/// packages, and gives git a merge and a diff driver. It is safe to run again, also with another
/// choice. If the workspace uses SQLite itself, it also turns off those features of hypo-test that
/// would replace that SQLite or fail to link beside it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(id = "mode", required = true, multiple = false)]
pub struct Args {
    /// Commit the database; every checkout and CI replay it
    #[arg(long)]
    commit: bool,
    /// Keep the database out of git
    #[arg(long)]
    ignore: bool,
    /// Commit the database, and turn it off in the ci profile
    #[arg(long)]
    hybrid: bool,
}

/// The new text of some files. Nothing is written until all of it is known.
#[derive(Default)]
struct Plan(Vec<(PathBuf, String, String)>);

impl Plan {
    fn edit(&mut self, path: PathBuf, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        if !self.0.iter().any(|(planned, ..)| *planned == path) {
            let old = if path.exists() { files::read(&path)? } else { String::new() };
            let new = lines::in_style_of(&old, change)?;
            self.0.push((path, old, new));
        }
        Ok(())
    }
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    let workspace = Workspace::load(selection)?;
    let scopes: Vec<(&Path, Vec<&Package>)> = if selection.package.is_empty() {
        vec![(workspace.root(), workspace.metadata.workspace_packages())]
    } else {
        workspace.packages.iter().map(|package| (package_root(package), vec![package])).collect()
    };
    let (mut plan, mut stored) = (Plan::default(), Vec::new());
    for (folder, packages) in scopes {
        let files =
            packages.iter().copied().map(workspace::database_file).collect::<Result<Vec<_>>>()?;
        plan_for_git(&mut plan, folder, &files, args.ignore)?;
        stored.extend(files);
        for package in packages {
            // A new file in a package would hide the workspace's.
            let places = [package_root(package), workspace.root()].map(|at| at.join("hypo.toml"));
            let file =
                places.into_iter().find(|file| file.exists()).unwrap_or(folder.join("hypo.toml"));
            plan.edit(file.clone(), |text| config::with_ci_database(&file, text, !args.hybrid))?;
        }
    }

    let conflict = sqlite::Conflict::of(&workspace)?;
    if let Some(conflict) = conflict {
        plan.0.extend(conflict.edits(&workspace)?);
    }

    let mut done = Vec::new();
    for (path, old, new) in plan.0.iter().filter(|(_, old, new)| old != new) {
        files::write(path, new)?;
        done.push(format!(
            "{} {}",
            if old.is_empty() { "Wrote" } else { "Updated" },
            files::shown(path)
        ));
    }
    done.extend(conflict.map(|conflict| format!("note: {}", conflict.explanation)));
    let repository = git::Repository::around(workspace.root());
    match (&repository, args.ignore) {
        (Some(repository), false) => {
            if repository.install_drivers()? {
                done.push("Gave git the merge and diff drivers; each clone needs this once".into());
            }
            stored.iter().for_each(|file| repository.warn_if_ignored(file));
        }
        (Some(repository), true) => stored.iter().for_each(|file| repository.warn_if_tracked(file)),
        (None, false) => eprintln!(
            "warning: git finds no repository here; after `git init`, run this again for the merge and diff drivers"
        ),
        (None, true) => {}
    }
    if done.is_empty() {
        done.push("Already set up; nothing was changed".into());
    }
    writeln!(io::stdout(), "{}", done.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn plan_for_git(plan: &mut Plan, folder: &Path, databases: &[PathBuf], ignore: bool) -> Result<()> {
    let unusual = databases.iter().filter(|file| !file.ends_with(USUAL_FILE));
    let unusual: Vec<String> =
        unusual.flat_map(|file| file.strip_prefix(folder)).map(lines::pattern).collect();
    let owned = |lines: &[&str]| -> Vec<String> { lines.iter().map(|&line| line.into()).collect() };
    let each =
        |form: &dyn Fn(&String) -> String| -> Vec<String> { unusual.iter().map(form).collect() };

    let journals = each(&|file| format!("{file}-journal"));
    let unignored = each(&|file| format!("!{file}"));
    plan.edit(folder.join(".gitignore"), |text| {
        Ok(if ignore {
            let is_ignored =
                text.lines().any(|line| matches!(line.trim(), ".hypo" | "**/.hypo" | "**/.hypo/"));
            let wanted =
                [owned(if is_ignored { &[] } else { &[".hypo/"] }), unusual.clone(), journals];
            lines::with(text, &wanted.concat(), &[owned(IGNORING_THE_REST), unignored].concat())
        } else {
            let unwanted = [owned(IGNORING_FOLDER), owned(IGNORING_FILE), unusual.clone()];
            lines::with(
                text,
                &[owned(IGNORING_THE_REST), unignored, journals].concat(),
                &unwanted.concat(),
            )
        })
    })?;

    let attributes = |file: &String| format!("{file} -text merge=hypo diff=hypo");
    let marked = [vec![attributes(&format!("**/{USUAL_FILE}"))], each(&attributes)].concat();
    plan.edit(folder.join(".gitattributes"), |text| {
        Ok(if ignore { lines::with(text, &[], &marked) } else { lines::with(text, &marked, &[]) })
    })
}
