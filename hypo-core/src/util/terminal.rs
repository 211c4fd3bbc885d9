//! Output that must be seen even when the test passes.
//!
//! libtest captures `eprintln!` but not writes to the handle, so everything here uses the handle.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::time::Duration;

use crate::util::clock::Instant;

const SILENCE: Duration = Duration::from_secs(3);
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(15);
/// The most characters of a status, since a line that wraps cannot be erased.
const WIDTH: usize = 79;
/// The status is drawn on the line below the cursor, since libtest may be in the middle of a line.
/// `BELOW` moves down, scrolling if need be, and erases that line. `BACK` returns the cursor.
const BELOW: &str = "\x1bD\x1b7\r\x1b[K";
const BACK: &str = "\x1b8\x1bM";
const ERASE_REST: &str = "\x1b[J";

/// Writes `text` to the real stderr in one piece.
pub(crate) fn print(text: &str) {
    // A closed stderr must not change a test's verdict.
    let _ = stderr().write_all(text.as_bytes());
}

/// Writes a line that starts `hypo: warning:` to the real stderr.
pub(crate) fn warn(message: impl Display) {
    print(&format!("hypo: warning: {message}\n"));
}

/// Puts a line between what the search printed and what the reported example is about to print.
pub(crate) fn mark_off_output() {
    const LINE: &str =
        "\n---- hypo: the output of the falsifying example, if any, starts here ----";
    // Unless libtest captures the two streams, stdout may be read apart from stderr, as under nextest.
    let is_captured = !["--nocapture", "--no-capture"].into_iter().any(super::libtest::has_flag);
    if !is_captured && super::libtest::role().is_none() && !std::io::stdout().is_terminal() {
        println!("{LINE}");
    }
    eprintln!("{LINE}");
}

/// The status of long work: one line redrawn on a terminal, a line now and then in a log.
#[derive(Debug)]
pub(crate) struct Progress {
    label: String,
    started: Instant,
    due: Instant,
    is_logged: bool,
    drawn: bool,
}

impl Progress {
    /// Starts the clock. Nothing is shown for the first three seconds.
    pub(crate) fn new(label: String) -> Self {
        let started = Instant::now();
        Self { label, started, due: started + SILENCE, is_logged: true, drawn: false }
    }

    /// As [`new`](Self::new), but it shows nothing unless stderr is a terminal.
    pub(crate) fn on_terminal(label: String) -> Self {
        let mut progress = Self::new(label);
        progress.is_logged = false;
        progress
    }

    /// Shows the status, if it is time to.
    pub(crate) fn update(&mut self, now: Instant, status: &dyn Fn() -> String) {
        if now < self.due {
            return;
        }
        if stderr().is_terminal() {
            self.due = now + REDRAW_INTERVAL;
            self.drawn = true;
            let status = format!("{}, {}s", status(), (now - self.started).as_secs());
            print(&format!("{ERASE_REST}{BELOW}{}{BACK}", fit(&self.label, &status)));
        } else {
            self.due = now + LOG_INTERVAL;
            if self.is_logged {
                print(&format!("hypo: {}: {}\n", self.label, status()));
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            print(ERASE_REST);
        }
    }
}

/// One line that fits the terminal. The label is cut first, since the status is what changes.
fn fit(label: &str, status: &str) -> String {
    let room = WIDTH.saturating_sub("hypo: : ".len() + status.chars().count()).max(20);
    let label: String = label.chars().take(room).collect();
    format!("hypo: {label}: {status}").chars().filter(|c| !c.is_control()).take(WIDTH).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_label_leaves_room_for_the_status() {
        let line = fit(&"x".repeat(200), "12 runs\n");
        assert!(line.ends_with("x: 12 runs") && line.len() <= WIDTH, "{line}");
    }

    #[test]
    fn short_work_asks_for_no_status() {
        let mut progress = Progress::new("shrinking".into());
        progress.update(progress.started + SILENCE / 2, &|| panic!("too early"));
    }
}
