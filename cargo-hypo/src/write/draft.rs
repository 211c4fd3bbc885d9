//! The text of the file, with a record of what each line tests.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;

use crate::workspace::package_root;

const WIDTH: usize = 97;

/// More subjects than this with one reason are listed together.
const MANY: usize = 8;

/// Starts a line that names the subject of the lines after it. Such lines are not printed.
const LABEL: &str = "//@ ";

/// The subjects that earlier drafts showed must be left out, each with the reason.
pub type Refusals = HashMap<String, String>;

#[derive(Default)]
pub struct Draft {
    /// The lines that bring hypo's prelude in.
    pub imports: String,
    /// The name and the text of each function that tests may call, after those that it calls.
    pub helpers: Vec<(String, String)>,
    /// The subject and the text of each test or machine.
    pub tests: Vec<(String, String)>,
    /// The tests that only look for panics, each with the functions that it calls.
    pub only_for_panics: Vec<(String, Vec<String>)>,
    /// For each reason, what has no test because of it.
    pub omissions: BTreeMap<String, Vec<String>>,
}

/// `text`, marked as a part that can be left out by itself: a test, a rule or a way to make a value.
pub fn labelled(subject: &str, text: &str) -> String {
    format!("\n{LABEL}{subject}\n{text}")
}

impl Draft {
    pub fn omit(&mut self, subject: &str, reason: &str) {
        let subjects = self.omissions.entry(reason.to_owned()).or_default();
        if !subjects.iter().any(|known| known == subject) {
            subjects.push(subject.to_owned());
        }
    }

    /// A sentence for each subject that has no test, or for many that share a reason.
    pub fn omitted(&self) -> impl Iterator<Item = String> {
        self.omissions.iter().flat_map(|(reason, subjects)| {
            let lists = subjects.chunks(if subjects.len() > MANY { subjects.len() } else { 1 });
            lists.map(move |list| format!("no test for `{}`: {reason}", list.join("`, `")))
        })
    }

    /// The code, and the subject of each of its lines.
    pub fn lines(&self) -> (String, Vec<Option<String>>) {
        let mut names = HashSet::new();
        let mut parts: Vec<_> = (self.tests.iter())
            .map(|(subject, text)| (Some(subject.clone()), unique(text, &mut names)))
            .collect();
        for (name, text) in self.helpers.iter().rev() {
            if parts.iter().any(|(_, caller)| calls(caller, name)) {
                parts.insert(0, (None, text.clone()));
            }
        }
        parts.insert(0, (None, self.imports.clone()));
        let (mut code, mut subjects) = (String::new(), Vec::new());
        for (mut subject, text) in parts {
            for line in text.lines().chain([""]) {
                if let Some(label) = line.strip_prefix(LABEL) {
                    subject = Some(label.to_owned());
                } else {
                    code.extend([line, "\n"]);
                    subjects.push(subject.clone());
                }
            }
        }
        (code, subjects)
    }

    /// The whole file, as the package's rustfmt would have it.
    pub fn formatted(&self, host: &Package) -> Result<String> {
        let mut text = format!(
            "//! A start, written by `cargo hypo write`: make these tests your own.\n\n{}\n",
            self.lines().0
        );
        let comment =
            textwrap::Options::new(WIDTH).initial_indent("// ").subsequent_indent("//   ");
        text.extend(
            self.omitted()
                .map(|one| textwrap::fill(&one, comment.clone().break_words(false)) + "\n"),
        );
        let mut rustfmt = Command::new("rustfmt");
        rustfmt.args(["--edition", host.edition.as_str()]).current_dir(package_root(host));
        let rustfmt = rustfmt.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut rustfmt =
            rustfmt.context("cannot run rustfmt; `rustup component add rustfmt` installs it")?;
        // It reads all its input before it writes.
        rustfmt.stdin.take().expect("stdin is piped").write_all(text.as_bytes())?;
        let output = rustfmt.wait_with_output()?;
        ensure!(output.status.success(), "rustfmt failed");
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn calls(text: &str, helper: &str) -> bool {
    let is_whole = |at: usize| {
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.' || c == ':')
    };
    text.match_indices(&format!("{helper}(")).any(|(at, _)| is_whole(at))
}

/// Renames a test or a machine whose name is taken, as when two modules each have an `Error`.
fn unique(test: &str, names: &mut HashSet<String>) -> String {
    let declared =
        test.lines().find_map(|line| line.strip_prefix("fn ").or(line.strip_prefix("struct ")));
    let name =
        declared.and_then(|rest| rest.split(['(', ' ']).next()).expect("a test declares something");
    let candidates = (1..).map(|n| if n == 1 { name.to_owned() } else { format!("{name}{n}") });
    let free = candidates.into_iter().find(|candidate| names.insert(candidate.clone()));
    test.replace(&format!(" {name}"), &format!(" {}", free.expect("the numbers do not run out")))
}
