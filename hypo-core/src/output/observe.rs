//! Writes one JSON line for each example, in the format of Hypothesis's observability output.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::config::settings::Phase;
use crate::config::{Property, TestKey};
use crate::exec::{Outcome, Verdict};
use crate::output::report;
use crate::util::terminal;

pub(crate) struct Observations<'a> {
    property: &'a Property,
    name: String,
    path: PathBuf,
    /// `None` once writing has failed and a warning has been printed.
    file: Option<File>,
    run_start: f64,
    /// The repeats skipped since the last record.
    repeats: u32,
}

/// When this process began to observe. Viewers show only the latest run of each property.
static RUN_START: OnceLock<Duration> = OnceLock::new();

/// The start of the run, as a time since 1970. A process that takes over after a crash passes the
/// `earlier` start, so that both write one run.
pub(crate) fn run_start(earlier: Option<Duration>) -> Duration {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    *RUN_START.get_or_init(|| earlier.unwrap_or_else(now))
}

impl<'a> Observations<'a> {
    pub(crate) fn new(folder: &Path, property: &'a Property) -> Self {
        let TestKey { package, target, path: mut name } = property.identity.key();
        let file_of = |name: &str| {
            let stem = name.replace("::", ".").replace(" (", ".").replace([' ', ':'], ".");
            folder.join(format!("{}.jsonl", stem.trim_end_matches(')')))
        };
        let made = fs::create_dir_all(folder);
        if is_taken(&file_of(&name), property) {
            name = format!("{name} ({package} {target})");
        }
        let path = file_of(&name);
        let file = made
            .and_then(|()| File::options().create(true).append(true).open(&path))
            .inspect_err(|error| warn(&path, error))
            .ok();
        Self { property, name, path, file, run_start: run_start(None).as_secs_f64(), repeats: 0 }
    }

    /// Shrinking is left out: it would swamp the distribution that the records are to show.
    pub(crate) fn add(&mut self, phase: Phase, outcome: &Outcome) {
        match phase {
            _ if outcome.verdict == Verdict::Skipped => self.repeats += 1,
            Phase::Explicit => self.write("explicit example", outcome),
            Phase::Reuse => self.write("during reuse phase", outcome),
            Phase::Generate => self.write("during generate phase", outcome),
            Phase::Target => self.write("during target phase", outcome),
            _ => {}
        }
    }

    pub(crate) fn write(&mut self, how_generated: &str, outcome: &Outcome) {
        let line = self.record(how_generated, outcome) + "\n";
        self.repeats = 0;
        // Writing each line in one call keeps it whole when other processes append to the same
        // file.
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(line.as_bytes())) {
            warn(&self.path, &error);
            self.file = None;
        }
    }

    fn record(&self, how_generated: &str, outcome: &Outcome) -> String {
        let (status, reason) = match &outcome.verdict {
            Verdict::Passed => ("passed", String::new()),
            Verdict::Failed(failure) => ("failed", failure.to_string()),
            verdict => ("gave_up", verdict.to_string()),
        };
        let mut line = String::new();
        let mut record = write_json::object(&mut line);
        record
            .string("type", "test_case")
            .number("run_start", self.run_start)
            .string("property", &self.name)
            .string("status", status)
            .string("status_reason", &reason)
            .string("representation", &report::example(self.property, outcome, &[]))
            .string("how_generated", how_generated)
            .null("coverage");
        self.add_arguments(&mut record.object("arguments"), outcome);
        add_features(&mut record.object("features"), outcome);
        record
            .object("timing")
            .number("generate:arguments", outcome.draw_time.as_secs_f64())
            .number("execute:test", outcome.body_time.as_secs_f64());
        let mut metadata = record.object("metadata");
        add_owner(&mut metadata, self.property);
        metadata
            .number("choices", outcome.record.ranks.len() as f64)
            .number("choices_filtered", outcome.filtered as f64)
            .number("repeats_skipped", self.repeats.into());
        if !outcome.remarks.rules.is_empty() {
            add_rules(&mut metadata.object("rules"), outcome);
        }
        drop(metadata);
        drop(record);
        line
    }

    fn add_arguments(&self, arguments: &mut write_json::Object<'_>, outcome: &Outcome) {
        for (name, argument) in self.property.arguments.iter().zip(&outcome.shown.arguments) {
            match &argument.debug {
                Some(debug) => arguments.string(name, debug),
                None => arguments.null(name),
            };
        }
        let mut keys: HashSet<_> =
            self.property.arguments.iter().map(|&name| name.to_owned()).collect();
        for ((label, value), number) in outcome.shown.draws.iter().zip(1..) {
            // A label may come twice, but the key of an object may not.
            let is_new = keys.insert(label.clone());
            arguments
                .string(&if is_new { label.clone() } else { format!("{label} ({number})") }, value);
        }
    }
}

fn add_owner(metadata: &mut write_json::Object<'_>, property: &Property) {
    metadata
        .string("package", property.identity.package)
        .string("module", property.identity.module);
}

/// Whether the file has the records of another test with the same path.
fn is_taken(path: &Path, property: &Property) -> bool {
    let (mut first, mut owner) = (String::new(), String::new());
    add_owner(&mut write_json::object(&mut owner), property);
    let read = File::open(path).and_then(|file| BufReader::new(file).read_line(&mut first));
    read.is_ok_and(|len| len > 0) && !first.contains(owner.trim_end_matches('}'))
}

fn add_rules(rules: &mut write_json::Object<'_>, outcome: &Outcome) {
    for rule in &outcome.remarks.rules {
        rules
            .object(&rule.name)
            .number("ran", rule.ran as f64)
            .number("refused", rule.refused as f64)
            .number("ready", rule.ready as f64)
            .number("waiting", rule.waiting as f64);
    }
}

fn add_features(features: &mut write_json::Object<'_>, outcome: &Outcome) {
    for event in &outcome.remarks.events {
        features.string(event, "");
    }
    for (label, score) in &outcome.remarks.scores {
        let key = if label.is_empty() { "target".to_owned() } else { format!("target:{label}") };
        // JSON has no infinity, and some readers overflow on the greatest floats.
        features.number(&key, score.clamp(-1e300, 1e300));
    }
}

fn warn(path: &Path, error: &io::Error) {
    terminal::warn(format_args!(
        "cannot write observations to {}: {error}; set `observe` to another folder",
        path.display()
    ));
}
