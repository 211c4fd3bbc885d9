//! The health checks, which notice when a test hardly tests anything.

use std::time::Duration;

use crate::choice::Limit;
use crate::config::settings::HealthCheck;
use crate::exec::{Body, Input, Rejector, RunOptions, SourceLocation, Timing, Verdict};
use crate::phases::search::{Search, SearchError};

/// Drawing is timed for this many valid examples.
pub(super) const TIMED_EXAMPLES: u64 = 10;

/// The most that drawing them may take.
const DRAWING_TIME: Duration = Duration::from_secs(1);

/// A quicker draw does not count.
const SLOW_DRAW: Duration = Duration::from_millis(20);

/// The ways to give learning a first valid example.
const STARTING_POINTS: &str = "\nOr give hypo a valid input to start from. `cargo hypo fuzz` can \
    find some, and keeps them for\n`cargo test`. hypo also starts from the strings of the package's \
    plain tests and doc examples.";

#[derive(Default)]
pub(super) struct Health {
    /// How many examples each place rejected.
    reasons: Vec<(Rejector, SourceLocation, u64)>,
    /// The rejected examples that were drawn at random.
    rejected: u64,
    /// The rejected examples before the first valid one, from which learning starts.
    before_learning: u64,
    too_large: u64,
    limit: Option<Limit>,
    /// The time of the slow draws. `None` until the first.
    drawing: Option<Duration>,
    /// Whether kept inputs have passed, so that the property is tested however many are rejected.
    has_kept: bool,
}

impl Health {
    pub(super) fn new(has_kept: bool) -> Self {
        Self { has_kept, ..Self::default() }
    }

    /// Counts an example that was not valid. Only a `random` one says that the test is unhealthy.
    pub(super) fn count(&mut self, verdict: &Verdict, random: bool) {
        match verdict {
            Verdict::Rejected(rejector, place) => {
                self.rejected += u64::from(random);
                match self.reasons.iter_mut().find(|(_, known, _)| known == place) {
                    Some((_, _, count)) => *count += 1,
                    None => self.reasons.push((*rejector, place.clone(), 1)),
                }
            }
            Verdict::TooLarge(limit) => {
                self.too_large += u64::from(random);
                self.limit = Some(*limit);
            }
            _ => {}
        }
    }

    /// Whether it is worth going on, unless a health check fails. Of the valid examples,
    /// `by_chance` were plain random ones.
    pub(super) fn check(
        &mut self,
        search: &Search<'_>,
        by_chance: u64,
    ) -> Result<bool, SearchError> {
        let valid = search.valid;
        // Each pair is a head start and a number of invalid examples allowed for each valid one.
        let past = |count: u64, (start, ratio): (u64, u64)| count >= start + ratio * valid;
        // Too many are rejected only if that holds both with learning and without it.
        let rejected: u64 = self.reasons.iter().map(|reason| reason.2).sum();
        if valid == 0 {
            self.before_learning = rejected;
        }
        let learning_fails =
            |ratio| valid == 0 || past(rejected - self.before_learning, (500, ratio));
        let rejects_past = |(start, ratio): (u64, u64)| {
            self.rejected >= start + ratio * by_chance && learning_fails(ratio)
        };
        let filtering = applies(search, HealthCheck::FilterTooMuch);
        if filtering && valid > 0 && !self.has_kept && rejects_past((200, 19)) {
            let cause = format!("only {valid} of {} examples were valid", valid + rejected);
            return Err(failed(&cause, &self.blame(search), HealthCheck::FilterTooMuch));
        }
        if applies(search, HealthCheck::DataTooLarge) && past(self.too_large, (3, 2)) {
            let cause = format!("{} examples were too large, and {valid} valid", self.too_large);
            return Err(failed(&cause, &self.blame_size(search), HealthCheck::DataTooLarge));
        }
        if valid == 0 && self.rejected >= 20 && self.lacks_distinct_elements() {
            return Ok(false);
        }
        let patience = if filtering { (1_000, 19) } else { (10_000, 1_000) };
        Ok(!rejects_past(patience) && !past(self.too_large, (20, 20)))
    }

    /// Adds the time that `input`, one of the first examples, took to draw.
    pub(super) fn time(
        &mut self,
        search: &mut Search<'_>,
        input: Input<'_>,
        drawing: Duration,
    ) -> Result<(), SearchError> {
        if drawing < SLOW_DRAW || !applies(search, HealthCheck::TooSlow) {
            return Ok(());
        }
        // The first slow draw does not count: it may have built a table or scanned the source.
        let total = self.drawing.map_or(Duration::ZERO, |before| before + drawing);
        self.drawing = Some(total);
        // On a busy machine any draw can take long, so the last one is timed again, by its own time.
        let again = RunOptions { body: Body::Skip, timing: Timing::Own, ..RunOptions::default() };
        if total <= DRAWING_TIME || search.executor.run(input, again).draw_time < SLOW_DRAW {
            return Ok(());
        }
        let (file, line) = search.site;
        Err(failed(
            &format!("generation is too slow: drawing {} examples took {total:.1?}", search.valid),
            &format!("\n  at {file}:{line}\nDraw smaller values, or move slow work into the body"),
            HealthCheck::TooSlow,
        ))
    }

    /// The error for a test that had no valid example.
    pub(super) fn unsatisfiable(&self, search: &Search<'_>) -> SearchError {
        let blame = self.blame(search);
        SearchError(if self.lacks_distinct_elements() {
            format!("Invalid strategy: a collection cannot reach its size{blame}.")
        } else {
            let remedies = if self.reasons.is_empty() { "" } else { STARTING_POINTS };
            format!("Unsatisfiable: no example was valid, so nothing was tested{blame}.{remedies}")
        })
    }

    fn lacks_distinct_elements(&self) -> bool {
        matches!(self.reasons[..], [(Rejector::Duplicates, ..)])
    }

    /// What threw away the most examples, and the remedy.
    pub(super) fn blame(&self, search: &Search<'_>) -> String {
        let Some((rejector, place, count)) = self.reasons.iter().max_by_key(|reason| reason.2)
        else {
            return self.blame_size(search);
        };
        let remedy = match rejector {
            Rejector::Duplicates => "Ask for a smaller size, or for elements with more values",
            _ => "Loosen it, or build valid inputs with `map` or a composite instead",
        };
        format!("; {count} examples were rejected by {rejector}\n  at {place}\n{remedy}")
    }

    fn blame_size(&self, search: &Search<'_>) -> String {
        let (limit, (file, line)) = (self.limit.unwrap_or(Limit::Choices), search.site);
        let remedy = match limit {
            Limit::Choices => "Ask for smaller sizes, or draw a few values and build the rest",
            Limit::Depth => "Give the recursion a branch that ends it",
        };
        format!("; they went past {limit}\n  at {file}:{line}\n{remedy}")
    }
}

fn applies(search: &Search<'_>, check: HealthCheck) -> bool {
    !search.config.suppress_health_check.contains(&check)
}

fn failed(cause: &str, blame: &str, check: HealthCheck) -> SearchError {
    SearchError(format!(
        "Health check: {cause}{blame}.\nIf this is expected, add \
         #[settings(suppress_health_check = [HealthCheck::{check:?}])]."
    ))
}
