//! A build puts another file in the test binary's place while it runs.
#![cfg(unix)]

use std::fs;

use hypo::prelude::*;

use crate::support::{Root, assert_has, run};

#[given]
#[ignore = "other tests run it"]
fn is_replaced(n: u32) {
    if n >= 1000 {
        if !fs::exists("replaced").unwrap() {
            fs::write("replaced", "").unwrap();
            fs::remove_file("tests").unwrap();
            std::os::unix::fs::symlink("/bin/echo", "tests").unwrap();
        }
        std::process::abort();
    }
}

#[test]
fn children_are_this_binary_or_none() {
    for isolate in ["false", "true"] {
        let root = Root::new();
        // A copy that this process wrote could still be open in a child that it is starting.
        let mut copy = std::process::Command::new("cp");
        assert!(run(copy.arg(std::env::current_exe().unwrap()).arg(root.path("tests"))).0);
        let mut command = root.command_through(&root.path("tests"), &[], "rebuilt::is_replaced");
        let (passed, output) = run(command.env("HYPO_ISOLATE", isolate));
        assert!(!passed && !output.contains("--nocapture"), "{output}");
        if cfg!(target_os = "linux") {
            assert_has(&output, &["n = 1000,", "crashed: abort"]);
        } else {
            assert_has(&output, &["has been replaced since it started"]);
        }
    }
}
