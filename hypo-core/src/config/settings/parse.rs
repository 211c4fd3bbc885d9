//! Settings as they are written in variables and in `hypo.toml`.

use std::path::PathBuf;
use std::time::Duration;

use super::config::{Change, FOREVER, NAMES};
use super::names::{HEALTH_CHECKS, PHASES, VERBOSITIES, nearest, unknown};

const YES: [&str; 4] = ["true", "on", "yes", "1"];
const NO: [&str; 4] = ["false", "off", "no", "0"];

/// Reads `text` as the value of the setting called `name`.
pub(super) fn change(name: &str, text: &str) -> Result<Change, String> {
    let text = text.trim();
    let change = match name {
        "max_examples" => number(text).map(Change::MaxExamples),
        "max_time" => optional(text, duration).map(Change::MaxTime),
        "deadline" => optional(text, duration).map(Change::Deadline),
        "timeout" => optional(text, duration).map(Change::Timeout),
        "time_limit" => optional(text, duration).map(Change::TimeLimit),
        "jobs" => number(text).map(Change::Jobs),
        "attempts" => number(text).map(Change::Attempts),
        "strict_panics" => boolean(text).map(Change::StrictPanics),
        "derandomize" => boolean(text).map(Change::Derandomize),
        "seed" => optional(text, number).map(Change::Seed),
        "database" => optional(text, path).map(Change::Database),
        "phases" => list(text, "phase", PHASES).map(Change::Phases),
        "max_corpus_examples" => number(text).map(|count| Change::MaxCorpusExamples(Some(count))),
        "max_steps" => number(text).map(Change::MaxSteps),
        "max_shrink_time" => {
            optional(text, duration).map(|time| Change::MaxShrinkTime(time.unwrap_or(FOREVER)))
        }
        "report_multiple_bugs" => boolean(text).map(Change::ReportMultipleBugs),
        "suppress_health_check" => {
            list(text, "health check", HEALTH_CHECKS).map(Change::SuppressHealthCheck)
        }
        "source_literals" => boolean(text).map(Change::SourceLiterals),
        "catch_crashes" => boolean(text).map(Change::CatchCrashes),
        "isolate" => boolean(text).map(Change::Isolate),
        "verbosity" => named(text, "verbosity", VERBOSITIES).map(Change::Verbosity),
        "statistics" => boolean(text).map(Change::Statistics),
        "observe" => optional(text, path).map(Change::Observe),
        _ => return Err(unknown("setting", name, NAMES)),
    };
    change.map_err(|cause| format!("`{name}`: {cause}"))?.checked()
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn optional<T>(text: &str, read: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    if is_one_of(text, &["off", "none"]) {
        return Ok(None);
    }
    read(text).map(Some).map_err(|cause| format!("{cause}, or `off`"))
}

fn boolean(text: &str) -> Result<bool, String> {
    if is_one_of(text, &YES) || is_one_of(text, &NO) {
        return Ok(is_one_of(text, &YES));
    }
    let nearest = nearest(text, &["true", "false"]);
    Err(format!("`{text}` is not `true` or `false`; did you mean `{nearest}`?"))
}

fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let value = text.replace('_', "").parse::<u64>().ok().and_then(|n| T::try_from(n).ok());
    value.ok_or_else(|| format!("`{text}` is not a whole number from 0 to {}", u64::MAX))
}

/// humantime's grammar, which the flags of `cargo hypo` have too.
fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(&text.replace('_', "")).map_err(|_| {
        format!("`{text}` is not a duration with a unit, such as `500ms`, `1.5s` or `1h30m`")
    })
}

fn path(text: &str) -> Result<PathBuf, String> {
    // Whoever writes `HYPO_DATABASE=false` does not want a file called "false".
    if is_one_of(text, &YES) || is_one_of(text, &NO) {
        return Err(format!("`{text}` is not a path"));
    }
    Ok(text.into())
}

fn list<T: Copy>(text: &str, kind: &str, table: &[(&str, T)]) -> Result<Vec<T>, String> {
    if is_one_of(text, &["off", "none"]) {
        return Ok(Vec::new());
    }
    if is_one_of(text, &["all"]) {
        return Ok(table.iter().map(|&(_, value)| value).collect());
    }
    let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
    items.map(|item| named(item, kind, table)).collect()
}

/// Takes `too_slow`, `too-slow` and `TooSlow` alike.
fn named<T: Copy>(text: &str, kind: &str, table: &[(&str, T)]) -> Result<T, String> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
    match table.iter().find(|(name, _)| letters(name) == letters(text)) {
        Some(&(_, value)) => Ok(value),
        None => Err(unknown(kind, text, &table.iter().map(|&(name, _)| name).collect::<Vec<_>>())),
    }
}
