//! What libtest was asked to run in this process, and how to ask it for one test.

use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};

use crate::os::binary;

/// hypo gives its own processes their role in one more name filter, which starts like this and so
/// matches no test. Unlike a variable, it is not inherited by the programs that a test starts.
pub(crate) const ROLE: &str = "hypo ";

/// The options whose value may be the next argument.
const WITH_VALUE: [&str; 7] =
    ["--test-threads", "--skip", "--format", "--color", "--logfile", "--shuffle-seed", "-Z"];

/// Whether this program is known to be a test binary, so that it is safe to ask it for a `--list`.
pub(crate) static IS_HARNESS: AtomicBool = AtomicBool::new(false);

/// The arguments after the program's name.
static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    binary::arguments().iter().skip(1).map(|word| word.display().to_string()).collect()
});

pub(crate) fn has_flag(flag: &str) -> bool {
    ARGUMENTS.iter().any(|argument| argument == flag)
}

/// The names, or parts of names, of the tests to run.
pub(crate) fn filters() -> Vec<&'static str> {
    let (mut filters, mut is_value) = (Vec::new(), false);
    for argument in ARGUMENTS.iter() {
        if !is_value && !argument.starts_with('-') {
            filters.push(argument.as_str());
        }
        is_value = WITH_VALUE.contains(&argument.as_str());
    }
    filters
}

/// What follows [`ROLE`] in the last argument.
pub(crate) fn role() -> Option<&'static str> {
    ARGUMENTS.last()?.strip_prefix(ROLE)
}

/// Whether this process was asked for tests that are marked `#[ignore]`.
pub(crate) fn runs_ignored() -> bool {
    has_flag("--ignored") || has_flag("--include-ignored")
}

/// Whether the arguments say that this process runs one test and no other, as nextest's do.
pub(crate) fn is_alone() -> bool {
    static IS_ALONE: LazyLock<bool> =
        LazyLock::new(|| role().is_some() || has_flag("--exact") && filters().len() == 1);
    *IS_ALONE
}

/// As [`is_alone`], but it also asks the binary how many tests its filters match.
pub(crate) fn runs_one_test() -> bool {
    is_alone() || list(&ARGUMENTS).is_some_and(|tests| tests.len() == 1)
}

/// Whether `name` has the form of a test's path. libtest gives that name to the test's thread.
pub(crate) fn is_path(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_:#".contains(c))
}

/// Whether a thread of this `name` is that of a test.
pub(crate) fn is_test(name: &str) -> bool {
    any_test(name, &|test| test == name)
}

/// As [`is_test`], for the name that Linux has for a thread. That is cut to 15 bytes, and a thread
/// with no name of its own has that of the thread which started it.
pub(crate) fn is_test_to_linux(name: &str) -> bool {
    any_test(name, &|test| test == name || name.len() == 15 && test.starts_with(name))
}

fn any_test(name: &str, matches: &dyn Fn(&str) -> bool) -> bool {
    static TESTS: OnceLock<Option<Vec<String>>> = OnceLock::new();
    is_path(name)
        && match TESTS.get_or_init(|| list(&[])) {
            Some(tests) => tests.iter().any(|test| matches(test)),
            None => name.contains("::"),
        }
}

/// The tests that the binary would run with `arguments`.
fn list(arguments: &[String]) -> Option<Vec<String>> {
    IS_HARNESS.load(Relaxed).then_some(())?;
    let mut command = Command::new(binary::path().ok()?);
    let output = command.args(arguments).arg("--list").stderr(Stdio::null()).output().ok()?;
    let lines = str::from_utf8(&output.stdout).ok()?.lines();
    Some(lines.filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
}

/// The names under which libtest may know the test that is running the property at `path`. The
/// thread's differs when another macro renamed the test, or when an ordinary test called it.
pub(crate) fn names(path: &str) -> Vec<String> {
    let thread = std::thread::current();
    let other = thread.name().filter(|name| *name != path && !name.starts_with('-'));
    [path].into_iter().chain(other).map(str::to_owned).collect()
}

/// Starts this binary in `role`, for the tests with these `names` and no other, one after another.
pub(crate) fn command(names: &[String], role: &str) -> std::io::Result<Command> {
    let mut command = Command::new(binary::path()?);
    command.args(["--exact", "--test-threads=1", "--nocapture"]);
    command.args(runs_ignored().then_some("--include-ignored"));
    command.args(names).arg(format!("{ROLE}{role}"));
    Ok(command)
}
