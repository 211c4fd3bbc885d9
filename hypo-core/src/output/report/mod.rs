//! The text of a failure.

pub(crate) mod ci;
pub(crate) mod expected;
pub(crate) mod fit;
mod flaky;
pub(crate) mod pin;
pub(crate) mod values;

use std::fmt::Write;

pub(crate) use flaky::flaky;

use super::sections;
use crate::choice::buffer::Buffer;
use crate::config::settings::Phase;
use crate::config::{Property, Shape};
use crate::exec::{Cause, ExampleFailure, Outcome};
use crate::phases::explain::Free;
use crate::phases::search::{Finding, Shrinking};
use crate::util::libtest;

const ANY_VALUE: &str = " // or any other generated value";

/// An example as a call, then what it drew and noted. `free` marks the arguments and fields, if any,
/// whose values make no difference.
pub(crate) fn example(property: &Property, outcome: &Outcome, free: &[Free]) -> String {
    let shown = &outcome.shown;
    let mut text = property.identity.title();
    if !property.shape.is_program() {
        text.push('(');
        for (i, name) in property.arguments.iter().enumerate() {
            let value = match shown.arguments.get(i) {
                Some(argument) => one_line(argument.debug.as_deref().unwrap_or("<no Debug>")),
                None => "<not drawn>".to_owned(),
            };
            let _ = write!(text, "\n    {name} = {value},");
            let Some(free) = free.get(i) else { continue };
            if free.is_whole {
                text.push_str(ANY_VALUE);
            }
            for field in &free.fields {
                let _ = write!(text, "\n        {name}{},{ANY_VALUE}", one_line(field));
            }
        }
        text.push_str(if property.arguments.is_empty() { ")" } else { "\n)" });
    }
    if !outcome.reached_body
        && outcome.verdict.failure().is_some()
        && !outcome.record.ranks.is_empty()
    {
        let _ = write!(text, "\nDrawn so far: {}", values::choices(&outcome.record));
    }
    for statement in &shown.program {
        let _ = write!(text, "\n    {statement}");
    }
    for (label, value) in &shown.draws {
        let _ = write!(text, "\n{}: {}", one_line(label), one_line(value));
    }
    for note in &outcome.remarks.notes {
        let _ = write!(text, "\n{note}");
    }
    text
}

/// If the environment turns on a sanitizer, the shell's words that do so again, each followed by a
/// space. Without them the replay of a sanitizer's find would pass.
fn sanitizer_variables() -> String {
    let (mut words, mut is_on) = (String::new(), false);
    for (name, value) in crate::util::platform::variables() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let turns_on = name.ends_with("RUSTFLAGS") && value.contains("sanitizer");
        if turns_on
            || name.ends_with("SAN_OPTIONS")
            || matches!(&*name, "RUSTUP_TOOLCHAIN" | "RUSTC_BOOTSTRAP")
        {
            let _ = write!(words, "{name}='{}' ", value.replace('\'', r"'\''"));
        }
        is_on |= turns_on;
    }
    if is_on { words } else { String::new() }
}

/// A hand-written `Debug` may span lines.
fn one_line(debug: &str) -> String {
    if debug.contains('\n') {
        debug.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    } else {
        debug.to_owned()
    }
}

/// An example and its failure, under a heading such as `Falsifying example`.
pub(crate) fn falsified(
    heading: &str,
    example: &str,
    failure: &ExampleFailure,
    site: (&str, u32),
) -> String {
    if failure.cause != Cause::Deadline {
        return format!("{heading}: {example}\n{failure}");
    }
    format!(
        "Deadline exceeded: this example {failure}\n  at {}:{}\nMake it quicker, or change the \
         limit: #[settings(deadline = None)].\n{heading}: {example}",
        site.0, site.1
    )
}

/// A finding, after its last run.
pub(crate) struct Report<'a> {
    pub(crate) property: &'a Property,
    pub(crate) finding: &'a Finding,
    pub(crate) last_run: &'a Outcome,
    pub(crate) free: &'a [Free],
    pub(crate) buffer: &'a Buffer,
}

impl Report<'_> {
    /// The example, how it fails, and the attribute that pins it.
    pub(crate) fn head(&self) -> String {
        let Self { property, finding, last_run, .. } = *self;
        let example = example(property, last_run, self.free);
        let site = (property.identity.file, property.identity.line);
        let failure = last_run.verdict.failure().unwrap_or(&finding.failure);
        let failure = match &finding.flaky {
            // That a race comes and goes is no news.
            Some(known) if known.failures > 0 && property.shape == Shape::Concurrent => {
                let text = falsified("Falsifying example", &example, failure, site);
                format!("{text}\nThe program fails {} of {} runs.", known.failures, known.runs)
            }
            Some(known) => flaky(&format!("Input: {example}\n"), &finding.failure, known, site),
            None => falsified("Falsifying example", &example, failure, site),
        };
        let limited = finding
            .failure
            .memory_limit()
            .map(|_| sections::of_finding(property, finding, last_run));
        let pin = pin::line(property, &last_run.shown, limited.as_ref().unwrap_or(self.buffer));
        let attempts =
            finding.flaky.as_ref().and_then(flaky::attempts).map(|line| format!("\n{line}"));
        format!("{failure}\n\nPin it:    {pin}{}", attempts.unwrap_or_default())
    }

    /// The command that runs this example alone.
    pub(crate) fn replay(&self) -> String {
        let identity = &self.property.identity;
        let text = sections::of_finding(self.property, self.finding, self.last_run)
            .to_replay(identity.key().hash());
        if crate::scheduler::IS_SCHEDULED {
            let tail = if libtest::runs_ignored() { " --include-ignored" } else { "" };
            let test = format!("-p {} --exact {}", identity.package, identity.path());
            return format!("Replay it: HYPO_REPLAY={text} cargo hypo race {test}{tail}");
        }
        let tail = if libtest::runs_ignored() { " --include-ignored" } else { "" };
        let sanitizer = sanitizer_variables();
        // With `--target`, cargo keeps the sanitizer out of build scripts and macros.
        let target = if sanitizer.is_empty() { "" } else { "--target host-tuple " };
        let command = format!("cargo test {target}{} -- --exact{tail}", identity.cargo_arguments());
        if cfg!(windows) {
            // PowerShell cannot set a variable for one command, and later runs must not replay.
            format!("Replay it: $env:HYPO_REPLAY='{text}'; {command}; $env:HYPO_REPLAY=$null")
        } else {
            format!("Replay it: HYPO_REPLAY={text} {sanitizer}{command}")
        }
    }

    /// How the example came about, and the file in which it is `saved`.
    pub(crate) fn origin(&self, seed: Option<u64>, saved: Option<&str>) -> String {
        let Finding { phase, found_after, shrinking, shrink_runs, .. } = *self.finding;
        let runs = counted(shrink_runs, "run");
        let shrunk = match shrinking {
            Shrinking::Pending => "not shrunk".to_owned(),
            Shrinking::Finished | Shrinking::OutOfTime => format!("shrunk in {runs}"),
        };
        let mut text = match phase {
            Phase::Explicit => "Replayed from the given buffer.".to_owned(),
            Phase::Shrink if found_after == 0 => format!("Found from a known failure, {shrunk}."),
            Phase::Reuse if found_after > 0 && seed.is_some() => {
                format!("Found by an input that fuzzing kept, {shrunk}.")
            }
            _ if found_after == 0 => "Replayed from the database.".to_owned(),
            _ => {
                let how = seed.map_or("by fuzzing".to_owned(), |seed| format!("seed {seed}"));
                format!("Found after {}, {shrunk}, {how}.", counted(found_after, "example"))
            }
        };
        if let Some(file) = saved {
            let _ = write!(text, " Saved in {file}.");
        }
        if shrinking == Shrinking::OutOfTime && self.finding.failure.is_slow() {
            text.push_str(
                "\nA slow example is shrunk for a few seconds, so a simpler one may exist.",
            );
        } else if shrinking == Shrinking::OutOfTime {
            text.push_str(
                "\nShrinking stopped at max_shrink_time, so a simpler example may exist.",
            );
        }
        text
    }
}

/// A number and its noun.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
