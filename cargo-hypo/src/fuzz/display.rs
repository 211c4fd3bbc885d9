//! What the user sees: a live table on a terminal, plain lines in a log, and the reports.

use std::collections::HashSet;
use std::fmt::Write;
use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::subject::{Notice, State, Subject};
use crate::text::{counted, visible};
use crate::{progress, suite};

const REDRAW: Duration = Duration::from_millis(250);
const LOG: Duration = Duration::from_secs(10);

/// A table that is taller than the terminal cannot be redrawn.
const LIVE_ROWS: usize = 18;
const LONGEST_NAME: usize = 30;

pub struct Display {
    /// Only on a terminal.
    live: Option<ProgressBar>,
    started: Instant,
    shown: Instant,
    /// For each subject, its runs as last logged.
    logged: Vec<u64>,
    warned: HashSet<String>,
}

impl Display {
    pub fn new(subjects: &[Subject], jobs: usize) -> Self {
        let properties = counted(subjects.len(), "property");
        progress::status("Fuzzing", format_args!("{properties} with {}", counted(jobs, "job")));
        let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
        let live = stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style));
        let (started, logged) = (Instant::now(), vec![0; subjects.len()]);
        Self { live, started, shown: started, logged, warned: HashSet::new() }
    }

    pub fn refresh(&mut self, subjects: &[Subject]) {
        if self.shown.elapsed() < if self.live.is_some() { REDRAW } else { LOG } {
            return;
        }
        self.shown = Instant::now();
        if let Some(live) = &self.live {
            let mut rows: Vec<&Subject> = subjects.iter().collect();
            if rows.len() > LIVE_ROWS {
                rows.sort_by_key(|subject| (subject.state != State::Failed, subject.stale));
                rows.truncate(LIVE_ROWS);
            }
            return live.set_message(table(&rows, LONGEST_NAME) + &self.summary(subjects));
        }
        for (subject, logged) in subjects.iter().zip(&mut self.logged) {
            if std::mem::replace(logged, subject.runs) != subject.runs && !subject.is_over() {
                let (name, Subject { runs, edges, corpus, .. }) = (subject.name(), subject);
                eprintln!(
                    "[{}] {name}: {runs} runs, {} runs/s, {edges} edges, corpus {corpus}, {} since \
                     progress",
                    time(self.started.elapsed()),
                    rate(subject),
                    time(subject.stale)
                );
            }
        }
    }

    pub fn tell(&mut self, subject: &Subject, notice: Notice) {
        let (name, place) = (subject.name(), suite::place(&subject.property.key));
        match notice {
            Notice::Warning(text) => self.warn(text),
            Notice::Skip(reason) => {
                self.print(|| progress::status("Skipped", format_args!("{name}: {reason}")));
            }
            Notice::Failure(report) => {
                self.print(|| {
                    println!("\n---- {name} ({place}) FAILED ----\n{}\n", visible(&report))
                });
            }
        }
    }

    /// Every worker of a property would give the same warning.
    pub fn warn(&mut self, text: String) {
        if !self.warned.contains(&text) {
            self.print(|| eprintln!("hypo: warning: {}", visible(&text)));
            self.warned.insert(text);
        }
    }

    fn print(&self, print: impl FnOnce()) {
        match &self.live {
            Some(live) => live.suspend(print),
            None => print(),
        }
    }

    pub fn finish(&self, subjects: &[Subject]) {
        if let Some(live) = &self.live {
            live.finish_and_clear();
        }
        let rows: Vec<&Subject> = subjects.iter().collect();
        println!("{}{}", table(&rows, usize::MAX), self.summary(subjects));
    }

    fn summary(&self, subjects: &[Subject]) -> String {
        let failed = subjects.iter().filter(|subject| subject.state == State::Failed).count();
        let runs: u64 = subjects.iter().map(|subject| subject.runs).sum();
        let (all, elapsed) = (counted(subjects.len(), "property"), time(self.started.elapsed()));
        format!("{all}, {failed} failed, {runs} runs in {elapsed}")
    }
}

fn table(subjects: &[&Subject], longest: usize) -> String {
    let widths = subjects.iter().map(|subject| subject.name().chars().count());
    let width = widths.chain(["property".len()]).max().unwrap_or_default().min(longest);
    let mut text = format!("{:width$}    runs/s   edges  corpus  progress  failures\n", "property");
    for subject in subjects {
        // The end of a path tells more than its start.
        let excess = subject.name().chars().count().saturating_sub(width);
        let name: String = subject.name().chars().skip(excess).collect();
        let failures = match subject.state {
            State::Failed => "FAILED",
            State::Shrinking => "shrinking",
            State::Skipped => "skipped",
            _ if subject.runs == 0 => "not run",
            _ => "none",
        };
        let (rate, Subject { edges, corpus, .. }) = (rate(subject), subject);
        let progress = format!("{} ago", time(subject.stale));
        let _ = writeln!(
            text,
            "{name:width$} {rate:>9} {edges:>7} {corpus:>7} {progress:>9}  {failures}"
        );
    }
    text
}

/// For one process.
fn rate(subject: &Subject) -> u64 {
    (subject.runs as f64 / subject.spent.as_secs_f64().max(0.001)) as u64
}

fn time(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..600 => format!("{seconds}s"),
        seconds @ ..36_000 => format!("{}m", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    }
}
