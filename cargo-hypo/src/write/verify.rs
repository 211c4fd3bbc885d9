//! Compiles drafts of the file until every test in it builds, is harmless and could fail.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use cargo_metadata::Package;

use super::draft::{Draft, Refusals};
use super::effects::Effects;
use super::ir::{self, Node, Program};
use super::library::Unseen;
use crate::trial::Trial;
use crate::{files, progress};

/// The name of the test target in the trial, and of its file.
const TARGET: &str = "hypo_written";
const FILE: &str = "hypo_written.rs";

const ALL_FEATURES: &str = "--all-features";
const NO_FEATURES: &str = "--no-default-features";

const CANNOT_FAIL: &str = "its code has no place to panic";

struct Verifier<'a> {
    trial: &'a Trial<'a>,
    host: &'a Package,
    unseen: &'a Unseen,
    file: PathBuf,
    refusals: Refusals,
}

/// Calls `write` with what must be left out so far, and checks its draft, until a draft passes.
pub fn settle(
    trial: &Trial<'_>,
    host: &Package,
    unseen: &Unseen,
    write: impl Fn(&Refusals) -> Result<Draft>,
) -> Result<Draft> {
    let file = trial.add_test(host, TARGET)?;
    let mut verifier = Verifier { trial, host, unseen, file, refusals: Refusals::new() };
    // The tests may later be built in another way, and a feature can make a function write files.
    let features = host.features.keys().filter(|name| *name != "default");
    let mut each: Vec<_> = features.map(|name| vec![format!("--features={name}")]).collect();
    let mut builds = vec![unseen.release_options.clone()];
    if !each.is_empty() && !trial.has_all_features() {
        builds.push(vec![ALL_FEATURES.to_owned()]);
    }
    if host.features.get("default").is_some_and(|features| !features.is_empty()) {
        builds.push(vec![NO_FEATURES.to_owned()]);
    }
    builds.retain(|options| !options.is_empty());
    'drafts: loop {
        let (draft, known) = (write(&verifier.refusals)?, verifier.refusals.len());
        if draft.tests.is_empty() {
            return Ok(draft);
        }
        let built = verifier.judge(&draft, &[])?;
        built.map_err(|cause| anyhow!("{} does not build: {cause}", host.name))?;
        let mut index = 0;
        while verifier.refusals.len() == known {
            let Some(options) = builds.get(index) else { break 'drafts Ok(draft) };
            match verifier.judge(&draft, options)? {
                Ok(()) => index += 1,
                // Features may exclude one another, and one may need a nightly compiler.
                Err(_) if *options == [ALL_FEATURES] => {
                    builds.splice(index..=index, std::mem::take(&mut each));
                }
                Err(cause) => {
                    let options = builds.remove(index).join(" ");
                    eprintln!("warning: the tests are not checked with `{options}`: {cause}");
                }
            }
        }
    }
}

impl Verifier<'_> {
    /// Builds the draft with these options of cargo, and refuses what must go. The inner error says
    /// why nothing could be built.
    fn judge(&mut self, draft: &Draft, options: &[String]) -> Result<Result<(), String>> {
        let with = match options.first() {
            None => String::new(),
            Some(first) if first.starts_with("--config") => ", without debug assertions".to_owned(),
            Some(first) => format!(", with {first}"),
        };
        progress::status("Checking", format_args!("what the tests can reach{with}"));
        let (text, subjects) = draft.lines();
        let subject_at = |line: usize| subjects.get(line.checked_sub(1)?)?.as_deref();
        self.trial.write(&self.file, &text)?;
        let emitted = match self.trial.emit_ir(self.host, TARGET, options) {
            Ok(Ok(emitted)) => emitted,
            // The file needs a default feature, so none of its tests can run without that.
            Ok(Err(_)) if options == [NO_FEATURES] => return Ok(Ok(())),
            Ok(Err(errors)) => {
                let known = self.refusals.len();
                for error in &errors {
                    let places = error.places.iter().filter(|(path, _)| *path == self.file);
                    if let Some(subject) = places.filter_map(|&(_, line)| subject_at(line)).next() {
                        self.refuse(subject, format!("it would not compile: {}", error.message));
                    }
                }
                let is_blamed = self.refusals.len() > known;
                return Ok(if is_blamed { Ok(()) } else { Err(errors[0].message.clone()) });
            }
            Err(error) => return Ok(Err(format!("{error:#}"))),
        };

        let modules = emitted.iter().map(|(_, path)| files::read(path));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let test = emitted.iter().rposition(|(name, _)| name == TARGET);
        let lines = test.map(|test| ir::source_lines(&modules[test], FILE)).unwrap_or_default();
        let mut functions: HashMap<&str, Vec<Node<'_>>> = HashMap::new();
        let mut lines: Vec<_> = lines.into_iter().map(|(symbol, line)| (line, symbol)).collect();
        lines.sort_unstable();
        for (line, symbol) in lines {
            if let Some(subject) = subject_at(line) {
                functions.entry(subject).or_default().push(Node { symbol, module: test });
            }
        }
        ensure!(
            draft.tests.iter().all(|(subject, _)| functions.contains_key(&**subject)),
            "rustc emitted no LLVM IR with line numbers for the tests, so they cannot be checked"
        );
        let is_engine = |name: &str| ["hypo", "hypo_core", "hypo_strategies"].contains(&name);
        let engine = (0..emitted.len()).filter(|&index| is_engine(&emitted[index].0)).collect();
        let own: HashSet<_> = functions.values().flatten().copied().collect();
        let mut effects =
            Effects::new(Program::new(&modules), own, engine, &self.unseen.system_dependent);
        for (subject, functions) in &functions {
            if let Some(harm) = functions.iter().find_map(|&function| effects.escape(function)) {
                // If a refused subject were written again, the file would be printed with it.
                ensure!(!self.refusals.contains_key(*subject), "`{subject}`: {harm}");
                self.refuse(subject, harm);
            }
        }
        for (subject, parts) in draft.only_for_panics.iter().filter(|_| options.is_empty()) {
            let mut functions = parts.iter().filter_map(|part| functions.get(&**part)).flatten();
            if !functions.any(|&function| effects.can_fail(function, FILE)) {
                self.refuse(subject, CANNOT_FAIL.to_owned());
            }
        }
        Ok(Ok(()))
    }

    fn refuse(&mut self, subject: &str, reason: String) {
        self.refusals.entry(subject.to_owned()).or_insert(reason);
    }
}
