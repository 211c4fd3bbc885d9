//! What the user sees: a live table on a terminal, plain lines in a log, and the reports.

use std::collections::HashSet;
use std::fmt::Write;
use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::target::{Notice, State, Target};
use crate::text::{counted, shortened, visible};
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
    /// For each target, its runs as last logged.
    logged: Vec<u64>,
    warned: HashSet<String>,
}

impl Display {
    pub fn new(targets: &[Target], jobs: usize) -> Self {
        let properties = counted(targets.len(), "property");
        progress::status("Fuzzing", format_args!("{properties} with {}", counted(jobs, "job")));
        let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
        let live = stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style));
        let (started, logged) = (Instant::now(), vec![0; targets.len()]);
        Self { live, started, shown: started, logged, warned: HashSet::new() }
    }

    pub fn refresh(&mut self, targets: &[Target]) {
        if self.shown.elapsed() < if self.live.is_some() { REDRAW } else { LOG } {
            return;
        }
        self.shown = Instant::now();
        if let Some(live) = &self.live {
            let mut rows: Vec<&Target> = targets.iter().collect();
            if rows.len() > LIVE_ROWS {
                rows.sort_by_key(|target| (target.state != State::Failed, target.since_progress));
                rows.truncate(LIVE_ROWS);
            }
            return live.set_message(table(&rows, LONGEST_NAME) + &self.summary(targets));
        }
        for (target, logged) in targets.iter().zip(&mut self.logged) {
            if std::mem::replace(logged, target.runs) != target.runs && !target.is_over() {
                let (name, Target { runs, edges, corpus, .. }) = (target.name(), target);
                eprintln!(
                    "[{}] {name}: {runs} runs, {} runs/s, {edges} edges, corpus {corpus}, {} since \
                     progress",
                    time(self.started.elapsed()),
                    rate(target),
                    time(target.since_progress)
                );
            }
        }
    }

    pub fn notify(&mut self, target: &Target, notice: Notice) {
        let name = target.name();
        match notice {
            Notice::Found(failure) => {
                let failure = visible(&shortened(&failure.replace('\n', " "), 200));
                self.print(|| {
                    progress::status("Failed", format_args!("{name}, now shrinking: {failure}"))
                });
            }
            Notice::Warning(text) => self.warn(text),
            Notice::Skip(reason) => {
                self.print(|| progress::status("Skipped", format_args!("{name}: {reason}")));
            }
            Notice::Failure(report) => self.print(|| print_failure(target, &report)),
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

    pub fn finish(&self, targets: &[Target]) {
        if let Some(live) = &self.live {
            live.finish_and_clear();
        }
        let rows: Vec<&Target> = targets.iter().collect();
        println!("{}{}", table(&rows, usize::MAX), self.summary(targets));
    }

    fn summary(&self, targets: &[Target]) -> String {
        let failed = targets.iter().filter(|target| target.state == State::Failed).count();
        let runs: u64 = targets.iter().map(|target| target.runs).sum();
        let (all, elapsed) = (counted(targets.len(), "property"), time(self.started.elapsed()));
        format!("{all}, {failed} failed, {runs} runs in {elapsed}")
    }
}

pub fn print_failure(target: &Target, report: &str) {
    let place = suite::target_label(&target.property.key);
    println!("\n---- {} ({place}) FAILED ----\n{}\n", target.name(), visible(report));
}

fn table(targets: &[&Target], longest: usize) -> String {
    let widths = targets.iter().map(|target| target.name().chars().count());
    let width = widths.chain(["property".len()]).max().unwrap_or_default().min(longest);
    let mut text = format!("{:width$}    runs/s   edges  corpus  progress  failures\n", "property");
    for target in targets {
        // A long path loses its start, since the end is the test's name.
        let excess = target.name().chars().count().saturating_sub(width);
        let name: String = target.name().chars().skip(excess).collect();
        let failures = match target.state {
            State::Failed => "FAILED",
            State::Shrinking => "shrinking",
            State::Skipped => "skipped",
            _ if target.runs == 0 => "not run",
            _ => "none",
        };
        let (rate, Target { edges, corpus, .. }) = (rate(target), target);
        let progress = format!("{} ago", time(target.since_progress));
        let _ = writeln!(
            text,
            "{name:width$} {rate:>9} {edges:>7} {corpus:>7} {progress:>9}  {failures}"
        );
    }
    text
}

/// Runs a second, for one process.
fn rate(target: &Target) -> u64 {
    (target.runs as f64 / target.spent.as_secs_f64().max(0.001)) as u64
}

fn time(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..600 => format!("{seconds}s"),
        seconds @ ..36_000 => format!("{}m", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    }
}
