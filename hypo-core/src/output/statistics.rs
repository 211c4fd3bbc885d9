//! The summary that the `statistics` setting prints.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::Duration;

use crate::config::settings::Phase;
use crate::draw::faults::Action;
use crate::draw::rules::{RuleCount, add_counts};
use crate::exec::{Outcome, Verdict};
use crate::output::report::counted;
use crate::output::sizes::ExampleSizes;
use crate::util::sorting;

/// The most distinct events, or reasons for rejection, that are counted. There must be a limit,
/// since a label may be formatted from a generated value.
const MAX_LABELS: usize = 10_000;

/// The most of either kind that are printed.
const LISTED: usize = 50;

#[derive(Default)]
pub(crate) struct Statistics {
    /// The counts of each phase. Those of kept inputs and their edits are apart, marked `true`.
    phases: Vec<((Phase, bool), Counts)>,
    /// How many kept inputs the database has, and how many of those no longer fit.
    pub(crate) kept: Option<(usize, u64)>,
    kept_events: Shares,
    /// These are of the examples outside shrinking and kept inputs.
    sizes: ExampleSizes,
    events: Shares,
    reasons: Shares,
    /// The best score of each label, sorted by label.
    scores: Vec<(String, f64)>,
    rules: Vec<RuleCount>,
    /// The runs that the search of faults added.
    fault_runs: u64,
    /// How many faults of each kind happened, outside shrinking.
    faults: [u64; Action::ALL.len()],
}

#[derive(Default)]
struct Counts {
    passed: u64,
    failed: u64,
    rejected: u64,
    repeats: u64,
    drawing: Duration,
    body: Duration,
    slowest: Duration,
}

impl Statistics {
    /// Counts a run that the search of faults added. It would skew the shares of the examples.
    pub(crate) fn add_fault_run(&mut self, outcome: &Outcome) {
        self.fault_runs += 1;
        self.count_faults(outcome);
    }

    fn count_faults(&mut self, outcome: &Outcome) {
        for happened in outcome.remarks.faults.iter().flat_map(|trace| &trace.happened) {
            self.faults[happened.aimed.fault.action as usize] += 1;
        }
    }

    pub(crate) fn add(&mut self, phase: Phase, is_kept: bool, outcome: &Outcome) {
        let known = self.phases.iter().position(|(known, _)| *known == (phase, is_kept));
        let at = known.unwrap_or_else(|| {
            self.phases.push(((phase, is_kept), Counts::default()));
            self.phases.len() - 1
        });
        let counts = &mut self.phases[at].1;
        counts.drawing += outcome.draw_time;
        counts.body += outcome.body_time;
        counts.slowest = counts.slowest.max(outcome.body_time);
        let (count, reason) = match &outcome.verdict {
            Verdict::Passed => (&mut counts.passed, None),
            Verdict::Failed(_) => (&mut counts.failed, None),
            Verdict::Skipped => (&mut counts.repeats, None),
            reason => (&mut counts.rejected, Some(reason)),
        };
        *count += 1;
        if phase != Phase::Shrink {
            self.count_faults(outcome);
        }
        if phase == Phase::Shrink || outcome.verdict == Verdict::Skipped {
            return;
        }
        if is_kept {
            return self.kept_events.add(&outcome.remarks.events);
        }
        self.sizes.add(
            reason.is_none(),
            outcome.record.ranks.len() as u64,
            outcome.filtered as u64,
        );
        add_counts(&mut self.rules, &outcome.remarks.rules);
        self.reasons.add(reason.map(Verdict::to_string).as_slice());
        self.events.add(&outcome.remarks.events);
        for (label, score) in &outcome.remarks.scores {
            match self.scores.binary_search_by(|(known, _)| known.cmp(label)) {
                Ok(at) => self.scores[at].1 = self.scores[at].1.max(*score),
                Err(at) => self.scores.insert(at, (label.clone(), *score)),
            }
        }
    }

    pub(crate) fn text(&self, name: &str, seed: u64) -> String {
        let mut text = format!("hypo: statistics for {name} (seed {seed})\n");
        for (phase, counts) in &self.phases {
            let Counts { passed, failed, rejected, repeats, drawing, body, slowest } = *counts;
            let _ = writeln!(
                text,
                "  {}: {passed} passed, {failed} failed, {rejected} rejected, {} skipped\n    \
                 {drawing:.1?} drawing, {body:.1?} in the body, at most {slowest:.1?} for one",
                match phase {
                    (Phase::Reuse, true) => "kept inputs".to_owned(),
                    (_, true) => "edits of kept inputs".to_owned(),
                    (phase, false) => format!("{phase:?}").to_lowercase(),
                },
                counted(repeats, "repeat"),
            );
        }
        if let Some((count, unfit @ 1..)) = self.kept {
            let _ = writeln!(text, "  {unfit} of {count} kept inputs no longer fit the strategies");
        }
        if self.fault_runs > 0 {
            let _ = writeln!(text, "  search of faults: {}", counted(self.fault_runs, "more run"));
        }
        if self.faults.iter().any(|&count| count > 0) {
            text.push_str("  faults that happened:\n");
        }
        for action in Action::ALL {
            if let count @ 1.. = self.faults[action as usize] {
                let _ = writeln!(text, "    {}: {count}", action.word());
            }
        }
        if !self.rules.is_empty() {
            text.push_str("  rules:\n");
        }
        for RuleCount { name, ran, refused, ready, waiting } in &self.rules {
            let share = (100 * ready).div_ceil((ready + waiting).max(1));
            let _ = writeln!(
                text,
                "    {name}: {ran} ran, {refused} refused, ready for {share}% of steps"
            );
        }
        self.reasons.write(&mut text, "invalid examples");
        if let Some(warning) = self.sizes.warning() {
            let _ = writeln!(text, "  {warning}");
        }
        self.events.write(&mut text, "events");
        self.kept_events.write(&mut text, "events of kept inputs and their edits");
        for (label, score) in &self.scores {
            let label = if label.is_empty() { String::new() } else { format!(" for {label}") };
            let _ = writeln!(text, "  best score{label}: {score}");
        }
        text
    }
}

/// How many of some examples had each label.
#[derive(Default)]
struct Shares {
    examples: u64,
    counts: HashMap<String, u64>,
}

impl Shares {
    /// Counts one example.
    fn add(&mut self, labels: &[String]) {
        self.examples += 1;
        for label in labels {
            if let Some(count) = self.counts.get_mut(label) {
                *count += 1;
            } else if self.counts.len() < MAX_LABELS {
                self.counts.insert(label.clone(), 1);
            }
        }
    }

    fn write(&self, text: &mut String, heading: &str) {
        let mut counts: Vec<_> = self.counts.iter().collect();
        sorting::sort_by_key(&mut counts, |&(label, count)| (std::cmp::Reverse(count), label));
        if !counts.is_empty() {
            let _ = writeln!(text, "  {heading}:");
        }
        for &(label, &count) in counts.iter().take(LISTED) {
            let share = 100.0 * count as f64 / self.examples as f64;
            let _ = writeln!(text, "    {share:5.1}% {label}");
        }
        if counts.len() > LISTED {
            let _ = writeln!(text, "    and {} rarer", counts.len() - LISTED);
        }
    }
}
