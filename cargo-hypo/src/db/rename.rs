//! `cargo hypo db mv`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use hypo_core::cli::database::{Database, TestKey};

use super::rows::{remove_all, title_of};
use crate::databases::{self, Entry, KeptEntry};
use crate::suite::{self, Filter, Property};
use crate::text::counted;
use crate::workspace::{Workspace, package_root};

const EXAMPLES: &str = "\
Examples:
  cargo hypo db mv sorts sorts_stably        A renamed test, with all its rstest cases
  cargo hypo db mv old_module new_module     Every test of a renamed module
  cargo hypo db mv sorts sorts               A test that moved to another file
  cargo hypo db mv lib/sorts test:api/sorts  Say the target where a name is not enough";

/// Give the stored examples, kept inputs and fuzzing corpus of a renamed test to its new name
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The name that the examples are stored under
    old: String,
    /// The name that the test has now
    new: String,
}

/// All that is stored under one name.
#[derive(Default)]
struct Belongings {
    examples: Vec<Entry>,
    kept: Vec<KeptEntry>,
    /// The root of the package that has its fuzzing corpus.
    corpus: Option<PathBuf>,
}

impl Belongings {
    fn are_of(&self, key: &TestKey, property: &Property) -> bool {
        *key == property.key
            && self.examples.iter().all(|entry| entry.is_of(property))
            && self.kept.iter().all(|entry| entry.is_of(property))
    }
}

pub fn run(workspace: &Workspace, Args { old, new }: Args) -> Result<()> {
    let properties = suite::matching(workspace, &Filter::default())?;
    let tests = stored_tests(workspace, &properties, path_of(&old))?;
    let mut named = best_matches(&tests, |(key, _)| key, &old);
    ensure!(
        !named.is_empty(),
        "no stored example matches `{old}`; `cargo hypo db show` shows them all"
    );
    let is_orphan =
        |(key, own): &&(TestKey, Belongings)| !properties.iter().any(|p| own.are_of(key, p));
    if named.iter().any(is_orphan) {
        named.retain(is_orphan);
    }
    let mut moves: Vec<(&TestKey, &Belongings, &Property)> = Vec::new();
    for (key, own) in named {
        let to = destination(key, &properties, &old, &new)?;
        ensure!(!own.are_of(key, to), "the examples of {} are there already", title_of(key));
        if let Some((other, ..)) = moves.iter().find(|(.., other)| other.key == to.key) {
            let (first, second) = (qualified(other), qualified(key));
            bail!("`{old}` could be `{first}` or `{second}`; give one of those");
        }
        moves.push((key, own, to));
    }
    for (key, own, to) in moves {
        let what = move_all(key, own, to)?;
        writeln!(io::stdout(), "Moved {what} from {} to {}", title_of(key), title_of(&to.key))?;
    }
    Ok(())
}

/// Each test that has something stored. A corpus does not hold its test's name, so one that has
/// nothing in the database is found only by its whole `path`.
fn stored_tests(
    workspace: &Workspace,
    properties: &[Property],
    path: &str,
) -> Result<Vec<(TestKey, Belongings)>> {
    let mut tests = BTreeMap::<TestKey, Belongings>::new();
    for entry in databases::entries(workspace, properties)? {
        tests.entry(entry.row.key.clone()).or_default().examples.push(entry);
    }
    for entry in databases::kept(workspace, properties)? {
        tests.entry(entry.kept.key.clone()).or_default().kept.push(entry);
    }
    let guesses = properties.iter().map(|p| TestKey { path: path.to_owned(), ..p.key.clone() });
    for key in guesses.chain(tests.keys().cloned()).collect::<Vec<_>>() {
        let mut roots = workspace.packages.iter().map(package_root);
        if let Some(root) = roots.find(|root| key.fuzz_folder(root).is_dir()) {
            tests.entry(key).or_default().corpus = Some(root.to_owned());
        }
    }
    Ok(tests.into_iter().collect())
}

/// Moves what is stored under `key`, and says what that was. Each thing is added before it is
/// removed, so that nothing is lost if the process is killed in between.
fn move_all(key: &TestKey, own: &Belongings, to: &Property) -> Result<String> {
    let (database, mut what) = (Database::at(&to.database), Vec::new());
    let examples: Vec<_> = own.examples.iter().filter(|entry| !entry.is_of(to)).collect();
    if !examples.is_empty() {
        let moved: Vec<_> = examples.iter().map(|e| e.row.moved_to(to.key.clone())).collect();
        database.add_all(&moved)?;
        remove_all(&examples)?;
        what.push(counted(examples.len(), "example"));
    }
    for entry in own.kept.iter().filter(|entry| !entry.is_of(to)) {
        database.edit(|edit| edit.add_kept(&to.key, &entry.kept.inputs))?;
        entry.remove()?;
        what.push(counted(entry.kept.inputs.len(), "kept input"));
    }
    if let Some(root) = own.corpus.as_ref().filter(|_| *key != to.key) {
        move_corpus(root, key, to)?;
        what.push("the corpus".to_owned());
    }
    Ok(what.join(" and "))
}

fn move_corpus(root: &Path, key: &TestKey, to: &Property) -> Result<()> {
    let new_root = package_root(&to.binary.package);
    let (old, new) = (key.fuzz_folder(root), to.key.fuzz_folder(new_root));
    #[cfg(unix)]
    {
        use hypo_core::cli::fuzz::Folder;
        let (folder, was_fuzzed) = (Folder::of(new_root, &to.key), new.exists());
        folder.create()?;
        if was_fuzzed {
            let corpus = Folder::of(root, key).corpus()?;
            folder
                .corpus()?
                .update(&corpus.examples().values().cloned().collect::<Vec<_>>(), &[])?;
            return Ok(std::fs::remove_dir_all(old)?);
        }
    }
    Ok(std::fs::rename(old, new)?)
}

/// The property that the test of `key` has become.
fn destination<'a>(
    key: &TestKey,
    properties: &'a [Property],
    old: &str,
    new: &str,
) -> Result<&'a Property> {
    let mut found = best_matches(properties, |property| &property.key, new);
    let renamed = segments(&key.path).replacen(&segments(path_of(old)), &segments(path_of(new)), 1);
    let preferences: [&dyn Fn(&TestKey) -> bool; 4] = [
        &|other| other != key,
        &|other| segments(&other.path) == renamed,
        &|other| other.package == key.package,
        &|other| other.target == key.target,
    ];
    // A module's or an rstest's tests match `new` less closely than a test of that very name.
    found.extend(
        properties
            .iter()
            .filter(|p| segments(&p.key.path) == renamed && closeness(&p.key, new) > 0),
    );
    found.sort_by_key(|property| &property.key);
    found.dedup_by_key(|property| &property.key);
    for is_preferred in preferences {
        if found.iter().any(|property| is_preferred(&property.key)) {
            found.retain(|property| is_preferred(&property.key));
        }
    }
    match found[..] {
        [only] => Ok(only),
        [] => bail!("no property matches `{new}`; rename the test first (see `cargo hypo list`)"),
        [first, second, ..] => {
            let (first, second) = (qualified(&first.key), qualified(&second.key));
            bail!("`{new}` could be `{first}` or `{second}`; give one of those")
        }
    }
}

/// The items whose tests match `name` most closely.
fn best_matches<'a, T>(items: &'a [T], key: impl Fn(&T) -> &TestKey, name: &str) -> Vec<&'a T> {
    let best = items.iter().map(|item| closeness(key(item), name)).max().unwrap_or_default();
    items.iter().filter(|item| best > 0 && closeness(key(item), name) == best).collect()
}

/// 3 for the whole name, 2 for whole segments of it, 1 for any part of it, else 0.
fn closeness(key: &TestKey, name: &str) -> u8 {
    let path = path_of(name);
    let place = &name[..name.len() - path.len()];
    if path.is_empty()
        || !format!("/{}/{}/", key.package, key.target).ends_with(&format!("/{place}"))
    {
        return 0;
    }
    let tests =
        [key.path == path, segments(&key.path).contains(&segments(path)), key.path.contains(path)];
    tests.into_iter().map(u8::from).sum()
}

fn path_of(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or_default()
}

fn segments(path: &str) -> String {
    format!("::{path}::")
}

pub(super) fn qualified(key: &TestKey) -> String {
    format!("{}/{}/{}", key.package, key.target, key.path)
}
