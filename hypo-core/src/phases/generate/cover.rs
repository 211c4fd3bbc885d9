//! Judges whether enough examples met each `cover`.
//!
//! It is Wald's sequential test between the share that was asked for and half of it. However often
//! it looks, a label that is frequent enough is refused with a chance of at most `1 / MISSED`.

use crate::draw::remarks::Cover;
use crate::phases::search::SearchError;

/// A label is missed once half its share is `MISSED` times as likely as the whole share. It is met once
/// the whole share is `MET` times as likely as half.
const MISSED: f64 = 1e8;
const MET: f64 = 1e3;

/// The most examples that are run beyond what the settings ask for.
pub(super) const MOST_EXTRA: u64 = 100_000;

/// Each label, and how many examples met it.
#[derive(Default)]
pub(super) struct Covers(Vec<(Cover, u64)>);

impl Covers {
    pub(super) fn count(&mut self, covers: &[Cover]) {
        for cover in covers {
            match self.0.iter_mut().find(|(known, _)| known.label == cover.label) {
                Some((known, met)) => {
                    known.percent = known.percent.max(cover.percent);
                    *met += u64::from(cover.is_met);
                }
                None => self.0.push((cover.clone(), u64::from(cover.is_met))),
            }
        }
    }

    /// A label that is still in doubt after `valid` examples. A missed label is an error. If those
    /// examples were `all` that the domain has, the shares are exact.
    pub(super) fn in_doubt(&self, valid: u64, all: bool) -> Result<Option<&str>, SearchError> {
        let mut doubtful = None;
        for (Cover { label, percent, location, .. }, met) in &self.0 {
            let (odds, seen) =
                (log_odds(percent / 100.0, *met, valid), 100.0 * *met as f64 / valid as f64);
            if if all { seen < *percent } else { odds >= MISSED.ln() } {
                return Err(SearchError(format!(
                    "Not covered: {seen:.2}% of examples met {label:?} ({met} of {valid}), and {percent}% must\n  \
                     at {location}\nGenerate more inputs that meet it, or ask for less."
                )));
            }
            if !all && *percent > 0.0 && odds > -MET.ln() {
                doubtful = Some(label.as_str());
            }
        }
        Ok(doubtful)
    }
}

/// The log-likelihood ratio of half of `share` to all of it, given that `met` of `valid` examples met it.
fn log_odds(share: f64, met: u64, valid: u64) -> f64 {
    let each_miss = ((1.0 - share / 2.0) / (1.0 - share)).ln();
    let misses = if met < valid { (valid - met) as f64 * each_miss } else { 0.0 };
    misses - met as f64 * 2.0_f64.ln()
}
