//! `isolate = true`.

use crate::support::{Root, assert_has, run};

#[test]
fn the_first_run_survives_a_crash() {
    let root = Root::new();
    let (_, output) = run(root.command("subjects::among_others").env("HYPO_ISOLATE", "true"));
    assert_has(&output, &["n = 1000,", "crashed: abort", "2 passed; 1 failed"]);
}

#[test]
fn only_the_final_example_prints() {
    let root = Root::new();
    let (_, output) = run(root.command("subjects::prints").env("HYPO_ISOLATE", "true"));
    assert_has(&output, &["printed for 1000.", "n = 1000,"]);
    assert_eq!(output.matches("printed for").count(), 1, "{output}");
}
