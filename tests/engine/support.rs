use std::path::PathBuf;
use std::process::Command;

/// The report of a property that must fail.
#[track_caller]
pub fn report(property: fn()) -> String {
    let payload = std::panic::catch_unwind(property).expect_err("the property passed");
    *payload.downcast::<String>().expect("the report is the panic's message")
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// The text between `start` and `end`.
#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let rest = text.split_once(start).unwrap_or_else(|| panic!("no {start:?} in:\n{text}")).1;
    rest.split_once(end).unwrap().0
}

/// A path that is this process's own.
pub fn scratch(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("engine-{}-{name}", std::process::id()))
}

/// Runs ignored tests of this binary in a process of their own: whether they pass, and the output.
pub fn child(filter: &str, variables: &[(&str, &str)]) -> (bool, String) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args([filter, "--ignored"])
        .env("RUST_BACKTRACE", "0")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = [output.stdout, output.stderr].concat();
    let text = String::from_utf8(text).unwrap();
    assert!(!text.contains("running 0 tests"), "no test matches `{filter}`");
    (output.status.success(), text)
}

/// A list that a property fills and its test reads.
macro_rules! log {
    ($name:ident: $type:ty) => {
        thread_local! {
            static $name: std::cell::RefCell<Vec<$type>> = const { std::cell::RefCell::new(Vec::new()) };
        }
    };
}
pub(crate) use log;
