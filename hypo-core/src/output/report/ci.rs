//! The extra lines by which CI tools pick a failure out of a test's output.

use std::env::var_os;
use std::path::{Path, PathBuf};

use super::fit::fit;
use crate::config::Identity;
use crate::exec::SourceLocation;

/// The most characters of an annotation. It holds the whole report on one line, and the report's
/// pin may be of any length.
const LONGEST_MESSAGE: usize = 4000;

/// Under nextest, a line to put before the report. nextest fills JUnit's `<failure>` with what
/// follows such a line, which hypo's way of failing does not print by itself.
pub(crate) fn nextest_heading(test: &Identity) -> Option<String> {
    var_os("NEXTEST")?;
    Some(format!("thread '{}' panicked at {}:{}:1:\n", test.path(), test.file, test.line))
}

/// Under GitHub Actions, the workflow command that shows `report` beside the line that panicked.
/// If there is no such line in the user's code, it goes beside the test.
pub(crate) fn annotation(
    test: &Identity,
    panicked_at: Option<&SourceLocation>,
    report: &str,
) -> Option<String> {
    var_os("GITHUB_ACTIONS").filter(|value| value == "true")?;
    let locate = |file: &str| in_checkout(&test.package_root(), Path::new(file));
    let panic = panicked_at.and_then(|at| Some((locate(&at.file)?, at.line)));
    let (file, line) =
        panic.unwrap_or_else(|| (locate(test.file).unwrap_or(test.file.into()), test.line));
    let file = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let report = fit(report);
    let mut message: String = report.chars().take(LONGEST_MESSAGE).collect();
    if message.len() < report.len() {
        message.push_str("\n<the rest is in the log>");
    }
    let (file, title) = (escape_property(&file), escape_property(&test.path()));
    Some(format!("::error file={file},line={line},title={title}::{}", escape_message(&message)))
}

/// The path of a source file from the repository's root. The compiler gives the user's files from
/// the workspace's root, which may lie deeper, and those of std and dependencies as absolute paths.
fn in_checkout(package: &Path, file: &Path) -> Option<PathBuf> {
    let full = package.ancestors().map(|root| root.join(file)).find(|path| path.is_file())?;
    let checkout = var_os("GITHUB_WORKSPACE").and_then(|root| full.strip_prefix(root).ok());
    checkout.or(file.is_relative().then_some(file)).map(Path::to_owned)
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
