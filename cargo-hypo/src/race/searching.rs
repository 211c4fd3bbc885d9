//! Runs the concurrent tests, shows how far they have got, and sums up.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use hypo_core::cli::protocol::Request;
use hypo_core::cli::{Child, SCHEDULES_VARIABLE};
use indicatif::ProgressBar;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::progress;
use crate::suite::{self, Property};
use crate::text::{counted, visible};

const TICK: Duration = Duration::from_millis(50);

/// Where stderr is no terminal, a line tells the progress this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Makes glibc overwrite memory when it is freed, so that a use after the free crashes or gives a
/// wrong result. The blocks in its cache for each thread would be left as they are.
const POISON_FREED_MEMORY: &str = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165";

/// What a search has tried.
#[derive(Default)]
struct Counts {
    programs: AtomicU64,
    schedules: AtomicU64,
}

impl Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: &AtomicU64, noun| counted(number.load(Relaxed) as usize, noun);
        write!(f, "{} and {}", count(&self.programs, "program"), count(&self.schedules, "schedule"))
    }
}

enum Conclusion {
    NoRace,
    Failed(String),
    Interrupted,
}

/// What all the tests' searches share.
struct Searching {
    share: Duration,
    is_interrupted: Arc<AtomicBool>,
    total: Counts,
    line: ProgressBar,
    logged: Mutex<Instant>,
}

/// Searches each of the `tests` for its `share` of the time, or until Ctrl-C.
pub fn run(tests: &[Property], share: Duration) -> Result<ExitCode> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&is_interrupted))?;
    }
    let (line, logged) = (progress::bar("Racing", tests.len()), Mutex::new(Instant::now()));
    let searching = Searching { share, is_interrupted, total: Counts::default(), line, logged };
    let results = suite::in_parallel_under(&searching.line, tests, |test| searching.search(test))?;
    searching.line.finish_and_clear();

    let (mut out, mut failed) = (io::stdout(), 0);
    for (test, (conclusion, counts)) in tests.iter().zip(&results) {
        let (name, place) = (&test.key.path, suite::target_label(&test.key));
        match conclusion {
            Conclusion::Failed(report) => {
                failed += 1;
                writeln!(out, "\n---- {name} ({place}) FAILED ----\n{}\n", visible(report))?;
            }
            Conclusion::NoRace => writeln!(out, "{name} ({place}): no race found in {counts}")?,
            Conclusion::Interrupted => {
                writeln!(out, "{name} ({place}): interrupted after {counts}")?
            }
        }
    }
    writeln!(out, "{}, {failed} failed", counted(tests.len(), "concurrent test"))?;
    Ok(match (failed, searching.is_interrupted.load(Relaxed)) {
        (0, false) => ExitCode::SUCCESS,
        (0, true) => ExitCode::from(128 + SIGINT as u8),
        _ => ExitCode::FAILURE,
    })
}

impl Searching {
    fn search(&self, test: &Property) -> Result<(Conclusion, Counts)> {
        let (counts, has_failed) = (Counts::default(), AtomicBool::new(false));
        if self.is_interrupted.load(Relaxed) {
            return Ok((Conclusion::Interrupted, counts));
        }
        let (mut command, tally) = (test.command(), tempfile::NamedTempFile::new()?);
        command.env("HYPO_MAX_TIME", format!("{}ms", self.share.as_millis().max(1)));
        command.envs(std::env::var_os("HYPO_REPLAY").map(|text| ("HYPO_REPLAY", text)));
        command.env(SCHEDULES_VARIABLE, tally.path());
        let own_tunables = std::env::var("GLIBC_TUNABLES").map(|own| format!(":{own}"));
        command.env(
            "GLIBC_TUNABLES",
            format!("{POISON_FREED_MEMORY}{}", own_tunables.unwrap_or_default()),
        );
        let wait = |child: &Child| {
            let mut lines = BufReader::new(File::open(tally.path())?);
            loop {
                let status = child.try_wait()?;
                for line in (&mut lines).lines() {
                    has_failed.fetch_or(self.count(&line?, &counts), Relaxed);
                }
                self.show_progress(test);
                if status.is_some() || self.is_interrupted.load(Relaxed) {
                    return Ok(status);
                }
                std::thread::sleep(TICK);
            }
        };
        let answer = suite::ask_and_wait(command, &Request::Run, &wait)?;
        let warnings = answer.output.lines().filter(|line| line.starts_with("hypo: warning: "));
        warnings.for_each(|line| self.line.suspend(|| eprintln!("{}", visible(line))));
        let conclusion = match (answer.failure(), answer.status) {
            (Some(report), _) => Conclusion::Failed(report),
            (None, Some(_)) => Conclusion::NoRace,
            (None, None) if has_failed.into_inner() => Conclusion::Failed(
                "A program failed, and shrinking it was interrupted. It is stored unless the \
                 database is off, so run this command again for its report."
                    .to_owned(),
            ),
            (None, None) => Conclusion::Interrupted,
        };
        Ok((conclusion, counts))
    }

    /// Counts the program of one line of a test's tally, and tells whether it failed.
    fn count(&self, line: &str, own: &Counts) -> bool {
        let mut words = line.split(' ');
        let schedules = words.next().and_then(|word| word.parse().ok()).unwrap_or(0);
        for counts in [own, &self.total] {
            counts.programs.fetch_add(u64::from(schedules > 0), Relaxed);
            counts.schedules.fetch_add(schedules, Relaxed);
        }
        words.next().is_some()
    }

    fn show_progress(&self, test: &Property) {
        self.line.set_message(format!("{} so far", self.total));
        let mut logged = self.logged.lock().unwrap_or_else(PoisonError::into_inner);
        if !io::stderr().is_terminal() && logged.elapsed() >= LOG_INTERVAL {
            *logged = Instant::now();
            progress::status(
                "Racing",
                format_args!("{}, {} so far in all", test.key.path, self.total),
            );
        }
    }
}
