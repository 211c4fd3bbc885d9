//! What the tool is doing, on stderr.

use std::fmt::Display;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// One line in the manner of cargo's: `   Compiling sorting`.
pub fn status(verb: &str, detail: impl Display) {
    eprintln!("{verb:>12} {detail}");
}

/// A live line that is erased when dropped. Only a terminal shows it.
pub fn spinner(verb: &'static str) -> ProgressBar {
    start(ProgressBar::new_spinner(), verb, "{prefix:>12} {spinner} {elapsed} {wide_msg}")
}

/// As [`spinner`], for `total` pieces of work: call `inc` and `set_message`.
pub fn bar(verb: &'static str, total: usize) -> ProgressBar {
    start(ProgressBar::new(total as u64), verb, "{prefix:>12} [{bar:25}] {pos}/{len} {wide_msg}")
}

fn start(bar: ProgressBar, verb: &'static str, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style.progress_chars("=> ")).with_prefix(verb);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar.with_finish(ProgressFinish::AndClear)
}
