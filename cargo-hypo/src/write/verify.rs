//! Compiles drafts of the file until every test in it builds, is harmless and could fail.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use cargo_metadata::Package;

use super::draft::{Draft, Refusals};
use super::effects::{self, Effects};
use super::ir::{self, Node, Program};
use crate::trial::Trial;
use crate::{files, progress};

/// The name of the test target in the trial, and of its file.
const TARGET: &str = "hypo_written";
const FILE: &str = "hypo_written.rs";

const CANNOT_FAIL: &str = "its code has no place to panic";

struct Verifier<'a> {
    trial: &'a Trial<'a>,
    host: &'a Package,
    file: PathBuf,
    refusals: Refusals,
}

/// The last draft that `write` makes, as it is told more and more of what to leave out.
pub fn settle(
    trial: &Trial<'_>,
    host: &Package,
    write: impl Fn(&Refusals) -> Result<Draft>,
) -> Result<Draft> {
    let file = trial.add_test(host, TARGET)?;
    let mut verifier = Verifier { trial, host, file, refusals: Refusals::new() };
    // The tests may be run with more features later, and a feature can make a function write files.
    let features = host.features.keys().filter(|name| *name != "default");
    let mut each: Vec<_> = features.map(|name| format!("--features={name}")).collect();
    let has_more = !each.is_empty() && !trial.has_all_features();
    let mut options: Vec<_> = has_more.then(|| "--all-features".to_owned()).into_iter().collect();
    'drafts: loop {
        let (draft, known) = (write(&verifier.refusals)?, verifier.refusals.len());
        if draft.tests.is_empty() {
            return Ok(draft);
        }
        let built = verifier.judge(&draft, None)?;
        built.map_err(|cause| anyhow!("{} does not build: {cause}", host.name))?;
        let mut index = 0;
        while verifier.refusals.len() == known {
            let Some(option) = options.get(index) else { break 'drafts Ok(draft) };
            match verifier.judge(&draft, Some(option))? {
                Ok(()) => index += 1,
                // Features may exclude one another, and one may need a nightly compiler.
                Err(_) if !each.is_empty() => options = std::mem::take(&mut each),
                Err(cause) => {
                    let option = options.remove(index);
                    eprintln!("warning: the tests are not checked with `{option}`: {cause}");
                }
            }
        }
    }
}

impl Verifier<'_> {
    /// Builds the draft, and refuses what must go. The inner error says why nothing could be built.
    fn judge(&mut self, draft: &Draft, option: Option<&str>) -> Result<Result<(), String>> {
        let with = option.map(|option| format!(", with {option}")).unwrap_or_default();
        progress::status("Checking", format_args!("what the tests can reach{with}"));
        let (text, subjects) = draft.lines();
        let subject_at = |line: usize| subjects.get(line.checked_sub(1)?)?.as_deref();
        self.trial.write(&self.file, &text)?;
        let emitted = match self.trial.emit_ir(self.host, TARGET, option) {
            Ok(Ok(emitted)) => emitted,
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
        let mut effects = Effects::new(Program::new(&modules), own, engine);
        for (subject, functions) in &functions {
            if let Some(chain) = functions.iter().find_map(|&function| effects.escape(function)) {
                // A subject that came back would end the drafts with its harm still in the file.
                ensure!(!self.refusals.contains_key(*subject), "`{subject}`: {}", harm(&chain));
                self.refuse(subject, harm(&chain));
            }
        }
        for (subject, parts) in draft.only_for_panics.iter().filter(|_| option.is_none()) {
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

/// The reason for a chain of calls: its last function outside std, and the first after that one
/// which is not harmless.
fn harm(chain: &[String]) -> String {
    let caller = chain.iter().rposition(|name| !effects::is_std(name) && !name.contains("hypo_"));
    let plain = |name: &String| name.split("::<").next().unwrap_or_default().to_owned();
    let mut callees = chain[caller.map_or(0, |at| at + 1)..].iter().map(plain);
    let callee = callees.find(|name| !effects::is_harmless(name));
    let callee = callee.unwrap_or("inline assembly".to_owned());
    let caller = caller.map_or("it".to_owned(), |at| format!("`{}`", plain(&chain[at])));
    format!("it may reach files, processes or sockets, as {caller} uses `{callee}`")
}
