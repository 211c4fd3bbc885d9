//! Tells where in the source a thread was stopped.

use std::backtrace::Backtrace;

use crate::scheduler::Pause;

/// A [`Pause`] whose source lines have not been looked up yet, since that is slow.
pub(super) struct Unlocated {
    pub(super) thread: usize,
    pub(super) verb: &'static str,
    pub(super) trace: Backtrace,
}

impl Unlocated {
    pub(super) fn locate(&self) -> Pause {
        let what = format!("{} {}", self.verb, place(&self.trace.to_string()));
        Pause { thread: self.thread, what }
    }
}

/// The innermost line of each file, as far as the package's own. Each other crate gets two files at
/// most, and std and hypo none.
fn place(trace: &str) -> String {
    let ours = [env!("CARGO_MANIFEST_DIR"), "hypo-core/src/", "hypo_runtime.rs"];
    let is_std = |path: &str| {
        ["core", "alloc", "std"].iter().any(|name| path.contains(&format!("/library/{name}/")))
    };
    let paths = trace.lines().filter_map(|line| line.trim_start().strip_prefix("at "));
    let paths = paths.filter(|path| {
        path.contains(".rs:") && !is_std(path) && !ours.iter().any(|own| path.contains(own))
    });
    let mut lines: Vec<&str> = Vec::new();
    let folder = |path: &'_ str| path.rfind("/src/").map(|at| path[..at].to_owned());
    let file = |path: &'_ str| path.rfind(".rs:").map(|at| path[..at].to_owned());
    for path in paths {
        // A backtrace gives the files under the working folder, which is the package's, from there.
        if let Some(own) = path.strip_prefix("./") {
            lines.push(own);
            break;
        } else if lines.iter().all(|line| file(line) != file(path))
            && lines.iter().filter(|line| folder(line) == folder(path)).count() < 2
        {
            lines.push(path);
        }
    }
    if lines.is_empty() {
        "between two calls".to_owned()
    } else {
        format!("at {}", lines.join(",\n  called from "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_crate_on_the_way_gets_a_line_or_two() {
        let trace = "at /rustc/1/library/core/src/sync/atomic.rs:1:1\n at /r/cell/src/ops.rs:2:1\n\
                     at /r/cell/src/ops.rs:9:1\n at /r/cell/src/lib.rs:3:1\n at /r/cell/src/all.rs:3:1\n\
                     at /r/map/src/lib.rs:4:1\n at ./tests/a.rs:5:1\n\
                     at ./tests/a.rs:6:1";
        let lines = [
            "at /r/cell/src/ops.rs:2:1",
            "/r/cell/src/lib.rs:3:1",
            "/r/map/src/lib.rs:4:1",
            "tests/a.rs:5:1",
        ];
        assert_eq!(place(trace), lines.join(",\n  called from "));
    }
}
