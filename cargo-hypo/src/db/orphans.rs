//! Finds what is stored under the name of no test, and guesses which test each has become.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use hypo_core::cli::buffer::Buffer;
use hypo_core::cli::database::TestKey;

use super::rename::qualified;
use super::rows::title_of;
use crate::databases::{Entry, KeptEntry};
use crate::suite::{Filter, Property};
use crate::text::counted;
use crate::workspace::Workspace;

/// The most tests that are offered for one orphan.
const MOST_GUESSES: usize = 3;

/// A test that is gone, whose examples or kept inputs are still stored.
pub struct Orphan {
    key: TestKey,
    examples: usize,
    kept: usize,
    /// The `db mv` commands that fit, the likeliest first.
    moves: Vec<String>,
}

/// The orphans whose old name or likely new name the filter admits. `properties` must be all that
/// were built.
pub fn find(
    workspace: &Workspace,
    properties: &[Property],
    (entries, kept): (&[Entry], &[KeptEntry]),
    filter: &Filter,
) -> Vec<Orphan> {
    // For each test: the buffers of its examples, and those of its kept inputs.
    let mut stored = BTreeMap::<&TestKey, (Vec<&Vec<u8>>, Vec<&Vec<u8>>)>::new();
    for entry in entries.iter().filter(|entry| !properties.iter().any(|p| entry.is_of(p))) {
        stored.entry(&entry.row.key).or_default().0.push(&entry.row.buffer);
    }
    for entry in kept.iter().filter(|entry| !properties.iter().any(|p| entry.is_of(p))) {
        stored.entry(&entry.kept.key).or_default().1.extend(&entry.kept.inputs);
    }
    let mut orphans = Vec::new();
    for (&key, (examples, inputs)) in &stored {
        let buffers = examples.iter().rev().chain(inputs);
        let newest = buffers.flat_map(|bytes| Buffer::from_bytes(bytes)).next();
        let guesses = guesses(key, newest.as_ref(), properties, entries);
        if filter.admits(&key.path) || guesses.iter().any(|new| filter.admits(&new.key.path)) {
            let old = name(key, stored.keys().copied());
            let command = |new: &Property| {
                let (mut packages, all) = (vec![&key.package, &new.key.package], properties.iter());
                let members = workspace.metadata.workspace_packages();
                packages.dedup();
                packages.retain(|&one| members.len() > 1 && members.iter().any(|m| m.name == *one));
                let options: String = packages.iter().map(|one| format!(" -p {one}")).collect();
                format!("cargo hypo db mv{options} {old} {}", name(&new.key, all.map(|p| &p.key)))
            };
            // The file may be anyone's, and people paste the command into a shell.
            let is_plain = old.chars().all(|c| c.is_alphanumeric() || "_:#/-".contains(c));
            let moves = guesses.into_iter().filter(|_| is_plain).map(command).collect();
            let (examples, kept) = (examples.len(), inputs.len());
            orphans.push(Orphan { key: key.clone(), examples, kept, moves });
        }
    }
    orphans
}

/// The properties that fit the test of `old` best, given a `buffer` of its. No test is run for this.
fn guesses<'a>(
    old: &TestKey,
    buffer: Option<&Buffer>,
    properties: &'a [Property],
    entries: &[Entry],
) -> Vec<&'a Property> {
    let (module, function) = split(old);
    let sections = buffer.iter().flat_map(|buffer| &buffer.sections);
    let mut arguments: Vec<&str> = sections.map(|section| &*section.name).collect();
    let draws = arguments.contains(&"");
    arguments.retain(|name| !name.is_empty() && !name.starts_with(".."));
    // Each of these signs outweighs all those after it.
    let signs = |new: &Property| {
        let has_arguments = draws == new.draws
            && arguments.iter().all(|name| new.arguments.iter().any(|own| own == name));
        let has_as_many = draws == new.draws && arguments.len() == new.arguments.len();
        let is_in_target = new.key.package == old.package && new.key.target == old.target;
        let is_near = is_in_target && split(&new.key).0 == module;
        let has_name = split(&new.key).1 == function;
        let is_bare = !entries.iter().any(|entry| entry.is_of(new));
        (has_arguments || has_as_many && (has_name || is_near)).then_some([
            has_arguments,
            has_name,
            is_in_target,
            is_near,
            has_as_many,
            is_bare,
        ])
    };
    let best = properties.iter().filter_map(signs).max();
    let mut found: Vec<_> =
        properties.iter().filter(|new| best.is_some() && signs(new) == best).collect();
    found.sort_by_key(|new| Reverse((strsim::jaro(&old.path, &new.key.path) * 1e6) as u32));
    found.truncate(MOST_GUESSES);
    found
}

/// A test's module, and its own name.
fn split(key: &TestKey) -> (&str, &str) {
    key.path.rsplit_once("::").unwrap_or(("", &key.path))
}

/// The shortest name by which `db mv` tells `key` from the others of `all`.
fn name<'a>(key: &TestKey, mut all: impl Iterator<Item = &'a TestKey>) -> String {
    let is_shared = all.any(|other| other.path == key.path && other != key);
    if is_shared { qualified(key) } else { key.path.clone() }
}

pub fn print(out: &mut dyn Write, orphans: &[Orphan]) -> io::Result<()> {
    if orphans.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nThese no longer run, since no property of their name was built:")?;
    for Orphan { key, examples, kept, moves } in orphans {
        let counts = [(*examples, "stored example"), (*kept, "kept input")].into_iter();
        let counts =
            counts.filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
        writeln!(out, "  {}: {}", title_of(key), Vec::from_iter(counts).join(" and "))?;
        for (index, command) in moves.iter().enumerate() {
            writeln!(
                out,
                "    {:>17}: {command}",
                if index == 0 { "if it was renamed" } else { "or" }
            )?;
        }
        if moves.is_empty() {
            writeln!(
                out,
                "    No test has its parameters. If it was renamed, see `cargo hypo db mv --help`."
            )?;
        }
    }
    writeln!(
        out,
        "A test behind a feature looks gone too. `cargo hypo db rm --orphans` removes what is gone."
    )
}
