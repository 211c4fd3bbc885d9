//! Keeps the ignored tests of this binary from running unless another test starts them.
//!
//! They are *subjects*: they fail, crash or hang on purpose, and another test reads their report. So
//! `--include-ignored` must leave them out. To run one by hand, set `SUBJECTS=1`.
#![allow(unsafe_code)]

use std::env;
use std::process::{Command, exit};

hypo::__private::before_main!(|| {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    if env::var_os("SUBJECTS").is_some() || has("--list") {
        return;
    }
    if has("--ignored") {
        exit(0);
    }
    // SAFETY: before `main`, the program has no other thread.
    unsafe { env::set_var("SUBJECTS", "1") };
    if has("--include-ignored") {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(arguments.iter().filter(|argument| *argument != "--include-ignored"));
        exit(command.status().unwrap().code().unwrap_or(101));
    }
});
