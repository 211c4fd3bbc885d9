//! Finds the properties in test binaries without running any other test.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hypo_core::cli::database::TestKey;
use hypo_core::cli::protocol::{self, Request};
use serde_json::Value;

use super::ask::ask;
use super::binaries::Binary;
use super::parallel::in_parallel;
use super::property::{Filter, Property};
use crate::files;
use crate::workspace::{self, Workspace};

/// Keeps a command line within what Windows takes.
const NAMES_AT_ONCE: usize = 100;

/// The properties that the filter admits, by package, target and name.
pub fn properties(
    workspace: &Workspace,
    binaries: &[Arc<Binary>],
    filter: &Filter,
) -> Result<Vec<Property>> {
    let label = |binary: &Arc<Binary>| files::shown(&binary.path);
    let mut found =
        in_parallel("Listing", binaries, label, |binary| in_binary(workspace, binary, filter))?
            .concat();
    found.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(found)
}

fn in_binary(
    workspace: &Workspace,
    binary: &Arc<Binary>,
    filter: &Filter,
) -> Result<Vec<Property>> {
    let bytes = std::fs::read(&binary.path)
        .with_context(|| format!("cannot read {}", binary.path.display()))?;
    let marked = marked(&bytes);
    // A binary with no property may have its own `main`, which need not understand `--list`.
    if marked.is_empty() {
        return Ok(Vec::new());
    }
    let (tests, ignored) = (listed(binary, &[])?, listed(binary, &["--ignored"])?);
    let names: Vec<&str> =
        tests_of(&marked, &tests).into_iter().filter(|name| filter.admits(name)).collect();
    let mut found = Vec::new();
    for names in names.chunks(NAMES_AT_ONCE) {
        let answer = ask(binary.running(names), &Request::Describe, None)?;
        if let Some(error) = answer.of_kind("failure").next() {
            bail!("{}", error["text"].as_str().unwrap_or_default());
        }
        for name in names {
            let Some(reply) = answer.of_kind("property").find(|reply| reply["test"] == *name)
            else {
                bail!("{name} ended before it reached hypo:\n{}", answer.output.trim());
            };
            found.push(property(workspace, binary, reply, ignored.contains(*name))?);
        }
    }
    Ok(found)
}

/// The paths, without the crate's name, that follow each of hypo's markers.
fn marked(binary: &[u8]) -> BTreeSet<&str> {
    let after = |at| binary[at + protocol::MARKER.len()..].split(|&byte| byte == 0).next();
    let is_path = |path: &&str| path.chars().all(|c| c.is_alphanumeric() || "_:#".contains(c));
    (memchr::memmem::find_iter(binary, protocol::MARKER))
        .filter_map(|at| Some(str::from_utf8(after(at)?).ok().filter(is_path)?.split_once("::")?.1))
        .collect()
}

/// The tests that have a marked name. If a marked name is a module, rstest made it, and the tests
/// in it are the cases.
fn tests_of<'a>(marked: &BTreeSet<&str>, tests: &'a BTreeSet<String>) -> Vec<&'a str> {
    let has_cases = |name: &str| marked.contains(name) && !tests.contains(name);
    let is_case = |test: &str| test.match_indices("::").any(|(at, _)| has_cases(&test[..at]));
    tests.iter().map(String::as_str).filter(|test| marked.contains(test) || is_case(test)).collect()
}

fn listed(binary: &Binary, options: &[&str]) -> Result<BTreeSet<String>> {
    let name = binary.path.display();
    let output = binary.command().args(["--list", "--format=terse"]).args(options).output();
    let output = output.with_context(|| format!("cannot run {name}"))?;
    let error = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} cannot list its tests: {}", error.trim());
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.lines().filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
}

fn property(
    workspace: &Workspace,
    binary: &Arc<Binary>,
    reply: &Value,
    ignored: bool,
) -> Result<Property> {
    let text = |field: &str| reply[field].as_str().unwrap_or_default().to_owned();
    let count = |field: &str| reply[field].as_u64().unwrap_or_default() as usize;
    Ok(Property {
        binary: binary.clone(),
        key: TestKey { package: text("package"), target: text("target"), path: text("test") },
        name: text("name"),
        file: workspace.root().join(text("file")),
        line: count("line"),
        arguments: serde_json::from_value(reply["arguments"].clone())?,
        draws: reply["draws"] == true,
        pinned: count("pinned"),
        ignored,
        is_concurrent: reply["concurrent"] == true,
        is_durable: reply["durable"] == true,
        timeout: reply["timeout"].as_f64().map(Duration::from_secs_f64),
        database: match reply["database"].as_str() {
            Some(file) => PathBuf::from(file),
            None => workspace::database_file(&binary.package)?,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_named_like_a_property_is_not_its_cases() {
        let binary = ["c::parse", "c::m::cased", "c::not a path"]
            .map(|path| format!("{}{path}\0", protocol::MARKER));
        let binary = binary.concat();
        let tests = ["parse", "parse::plain", "parse_more", "m::cased::case_1", "m::plain"];
        let tests = tests.map(str::to_owned).into();
        assert_eq!(tests_of(&marked(binary.as_bytes()), &tests), ["m::cased::case_1", "parse"]);
    }
}
