//! Keeps hypo's SQLite out of the way of a workspace's own.
//!
//! Cargo builds one `libsqlite3-sys`, with the features of all its users. So hypo's `bundled` would
//! give the user's own tests another SQLite than their program has.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::trial::Trial;
use crate::workspace::{self, Workspace};
use crate::{files, manifest};

/// Crates that hold an SQLite which cannot be linked beside `libsqlite3-sys`.
const RIVALS: [&str; 3] = ["sqlite3-sys", "sqlite3-src", "libsql-ffi"];

/// The features of hypo-test that must be off in a workspace.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub features: &'static [&'static str],
    /// What to tell the user after turning those features off.
    pub explanation: &'static str,
}

const LINKS_THE_SYSTEMS: Conflict = Conflict {
    features: &["bundled"],
    explanation: "hypo now links the system's SQLite, as your code does; its feature `bundled` \
                  would have replaced that in all your tests",
};

const HAS_ANOTHER: Conflict = Conflict {
    features: &["bundled", "database"],
    explanation: "your own SQLite cannot be linked beside hypo's, so hypo's feature `database` is \
                  now off, and no failure is stored; keep failures with their `Pin it:` lines",
};

impl Conflict {
    /// The workspace's conflict, if it has one that its manifests do not avoid already.
    pub fn of(workspace: &Workspace) -> Result<Option<Self>> {
        if HAS_ANOTHER.edits(workspace)?.is_empty() {
            return Ok(None);
        }
        let real = tree(workspace.root().join("Cargo.toml"), "--all-features");
        let is_sqlite = |line: &str| line.starts_with("libsqlite3-sys ") || judge(line).is_some();
        if real.is_some_and(|tree| !tree.lines().any(is_sqlite)) {
            return Ok(None);
        }
        // Only a graph without hypo's own SQLite shows which features the user asked for.
        let trial = Trial::new(workspace, &["bundled", "database", "sql"])?;
        let members = workspace.metadata.workspace_packages().into_iter();
        let each = members.flat_map(|member| {
            member.features.keys().map(|feature| format!("--features={}/{feature}", member.name))
        });
        let mut found = None;
        for option in ["--no-default-features".to_owned()].into_iter().chain(each) {
            let tree = tree(trial.root().join("Cargo.toml"), &option).unwrap_or_default();
            let all = tree.lines().filter_map(judge).chain(found);
            found = all.max_by_key(|conflict| conflict.features.len());
        }
        match found {
            Some(conflict) if !conflict.edits(workspace)?.is_empty() => Ok(found),
            _ => Ok(None),
        }
    }

    /// The manifests that must change, each with its old and its new text.
    pub fn edits(self, workspace: &Workspace) -> Result<Vec<(PathBuf, String, String)>> {
        let members = workspace.metadata.workspace_packages().into_iter();
        let mut paths: Vec<PathBuf> = members.map(|one| one.manifest_path.clone().into()).collect();
        paths.push(workspace.root().join("Cargo.toml"));
        paths.sort();
        paths.dedup();
        let mut edits = Vec::new();
        for path in paths {
            let old = files::read(&path)?;
            let new = manifest::without_features(&old, self.features)?;
            edits.extend((new != old).then_some((path, old, new)));
        }
        Ok(edits)
    }
}

/// A line `NAME VERSION FEATURE,..` for each crate that tests link, apart from those that only hypo
/// needs. `None` if cargo fails, as it does when two crates link SQLite.
fn tree(manifest: PathBuf, option: &str) -> Option<String> {
    let mut cargo: Command = workspace::cargo();
    cargo.args(["tree", "--workspace", "--edges=normal,dev,no-proc-macro", "--prune=hypo-test"]);
    cargo.args(["--prefix=none", "--format={p} {f}", option, "--manifest-path"]).arg(manifest);
    let output = cargo.output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

fn judge(line: &str) -> Option<Conflict> {
    let words: Vec<_> = line.split([' ', ',']).collect();
    let is_bundled = |word: &&str| *word == "bundled" || word.starts_with("bundled-sqlcipher");
    match words[0] {
        // An extension calls the SQLite of the program that loads it.
        "libsqlite3-sys" if words.contains(&"loadable_extension") => Some(HAS_ANOTHER),
        "libsqlite3-sys" => (!words.iter().any(is_bundled)).then_some(LINKS_THE_SYSTEMS),
        name => RIVALS.contains(&name).then_some(HAS_ANOTHER),
    }
}
