//! `cargo hypo db mv`.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use hypo_core::cli::database::{Database, TestKey};

use super::rows::{remove_all, title};
use crate::databases::{self, Entry};
use crate::suite::{self, Filter, Property};
use crate::text::counted;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  cargo hypo db mv sorts sorts_stably        A renamed test, with all its rstest cases
  cargo hypo db mv old_module new_module     Every test of a renamed module
  cargo hypo db mv sorts sorts               A test that moved to another file
  cargo hypo db mv lib/sorts test:api/sorts  Say the target where a name is not enough";

/// Give the stored examples of a renamed test to its new name
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The name that the examples are stored under
    old: String,
    /// The name that the test has now
    new: String,
}

pub fn run(workspace: &Workspace, Args { old, new }: Args) -> Result<()> {
    let properties = suite::matching(workspace, &Filter::default())?;
    let entries = databases::entries(workspace, &properties)?;
    let mut named = best_matches(&entries, |entry| &entry.row.key, &old);
    ensure!(
        !named.is_empty(),
        "no stored example matches `{old}`; `cargo hypo db show` shows them all"
    );
    let is_orphan = |entry: &&Entry| !properties.iter().any(|property| entry.is_of(property));
    if named.iter().any(is_orphan) {
        named.retain(is_orphan);
    }
    let tests: Vec<&[&Entry]> = named.chunk_by(|a, b| a.row.test_hash == b.row.test_hash).collect();
    let destinations =
        tests.iter().map(|test| destination(&test[0].row.key, &properties, &old, &new));
    let moves: Vec<(&[&Entry], &Property)> =
        tests.iter().copied().zip(destinations.collect::<Result<Vec<_>>>()?).collect();
    for (index, (test, destination)) in moves.iter().enumerate() {
        ensure!(
            !test[0].is_of(destination),
            "the examples of {} are there already",
            title(&test[0].row)
        );
        if let Some((other, _)) =
            moves[..index].iter().find(|(_, other)| other.key == destination.key)
        {
            let (first, second) = (qualified(&other[0].row.key), qualified(&test[0].row.key));
            bail!("`{old}` could be `{first}` or `{second}`; give one of those");
        }
    }
    for (test, destination) in moves {
        // Add before removing, so that nothing is lost if the process is killed in between.
        let moved: Vec<_> =
            test.iter().map(|entry| entry.row.moved_to(destination.key.clone())).collect();
        Database::at(&destination.database).add_all(&moved)?;
        remove_all(test)?;
        let (from, to) = (title(&test[0].row), title(&moved[0]));
        writeln!(io::stdout(), "Moved {} from {from} to {to}", counted(test.len(), "example"))?;
    }
    Ok(())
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

fn qualified(key: &TestKey) -> String {
    format!("{}/{}/{}", key.package, key.target, key.path)
}
