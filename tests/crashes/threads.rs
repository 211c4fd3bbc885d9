//! Panics on threads that a body spawns.

use crate::support::{Root, assert_has, run};

#[test]
fn the_report_has_the_threads_own_message() {
    let root = Root::new();
    let (_, output) = run(root.command("subjects::thread_panics").arg("--exact"));
    assert_has(&output, &["n = 1000,", "said by the thread"]);
    assert_eq!(output.matches("said by the thread").count(), 1, "{output}");
}
