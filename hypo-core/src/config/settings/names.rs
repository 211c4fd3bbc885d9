//! The settings whose values are names, and the search for the name that was meant.

/// A stage of a test, for [`Settings::phases`](super::Settings::phases). They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Run the pinned inputs.
    Explicit,
    /// Replay the failures stored in the database.
    Reuse,
    /// Try new inputs.
    Generate,
    /// Steer new inputs toward higher `target` scores.
    Target,
    /// Simplify a failing input.
    Shrink,
    /// Mark the arguments whose values make no difference to a failure.
    Explain,
}

/// A sign that a property tests less than it seems to, for
/// [`Settings::suppress_health_check`](super::Settings::suppress_health_check).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HealthCheck {
    /// Nearly all inputs are rejected by `assume` or a filter.
    FilterTooMuch,
    /// Generating inputs is very slow.
    TooSlow,
    /// Most inputs are over the limit on size.
    DataTooLarge,
}

/// How much a test prints, for [`Settings::verbosity`](super::Settings::verbosity).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verbosity {
    /// As little as possible.
    Quiet,
    /// The report, warnings, and the progress of slow shrinking.
    Normal,
    /// Every example too.
    Verbose,
}

pub(crate) const PHASES: &[(&str, Phase)] = &[
    ("explicit", Phase::Explicit),
    ("reuse", Phase::Reuse),
    ("generate", Phase::Generate),
    ("target", Phase::Target),
    ("shrink", Phase::Shrink),
    ("explain", Phase::Explain),
];

pub(super) const HEALTH_CHECKS: &[(&str, HealthCheck)] = &[
    ("filter_too_much", HealthCheck::FilterTooMuch),
    ("too_slow", HealthCheck::TooSlow),
    ("data_too_large", HealthCheck::DataTooLarge),
];

pub(super) const VERBOSITIES: &[(&str, Verbosity)] =
    &[("quiet", Verbosity::Quiet), ("normal", Verbosity::Normal), ("verbose", Verbosity::Verbose)];

/// How alike two names are, from 0 to 1.
pub(super) fn likeness(written: &str, name: &str) -> f64 {
    let written: String = written.chars().take(64).flat_map(char::to_lowercase).collect();
    let name = name.to_lowercase();
    let spelling = strsim::normalized_damerau_levenshtein(&written, &name);
    let is_part = written.len() >= 4 && (name.starts_with(&written) || name.ends_with(&written));
    if is_part { spelling.max(0.7) } else { spelling }
}

/// The first of the names that are most like `written`.
pub(super) fn nearest<'a>(written: &str, names: &[&'a str]) -> &'a str {
    let likeness = |name: &str| likeness(written, name);
    let best = names.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().unwrap_or_default()
}

/// Says that `written` is no `kind` of thing, and which of `names` comes nearest.
pub(super) fn unknown(kind: &str, written: &str, names: &[&str]) -> String {
    let nearest = nearest(written, names);
    format!("unknown {kind} `{written}`; did you mean `{nearest}`? (known: {})", names.join(", "))
}
