//! Finds the simplest crash of a failing program, for the report.

use std::rc::Rc;
use std::time::Duration;

use super::Refusal;
use super::disk::Crash;
use super::handover::Doing;
use super::priorities::TimeBudget;
use super::scenario::{FailedScenario, LogOrigin, Scenario, Symptom};
use super::search::CrashSearch;
use crate::process::death::Death;
use crate::util::sorting;

/// The time for finding a simpler crash, and again for making it lose less.
pub(super) const SIMPLIFYING_TIME: Duration = Duration::from_secs(2);

impl CrashSearch<'_, '_, '_> {
    /// Looks for a failing crash that needs less to go wrong than the one that was `found`.
    pub(super) fn simplify(&mut self, found: FailedScenario) -> Result<FailedScenario, Refusal> {
        // A crash alone is simpler than one that follows a disk error or another crash.
        let mut runs = vec![(Rc::clone(&self.program.log), LogOrigin::Program)];
        if !matches!(found.scenario.origin, LogOrigin::Program) {
            runs.push((Rc::clone(&found.scenario.log), found.scenario.origin.clone()));
        }
        for (log, origin) in runs {
            let budget = TimeBudget::of(SIMPLIFYING_TIME);
            let mut crashes = self.crashes(&log, &origin);
            sorting::sort_by_key(&mut crashes, |&((after, loss), _)| log.complexity(after, loss));
            for ((after, loss), _) in crashes.into_iter().take_while(|_| !budget.is_spent()) {
                let scenario = self.program.scenario(&log, &origin, after, loss);
                if let Some(simpler) = self.fails_like(scenario, &found)? {
                    return self.lose_less(simpler);
                }
            }
        }
        self.lose_less(found)
    }

    /// Lets lost edits reach the disk, in ever smaller groups, for as long as the crash still fails.
    fn lose_less(&mut self, mut best: FailedScenario) -> Result<FailedScenario, Refusal> {
        let (log, budget) = (Rc::clone(&best.scenario.log), TimeBudget::of(SIMPLIFYING_TIME));
        let after = best.scenario.crash.after;
        let count = |failed: &FailedScenario| failed.scenario.crash.lost.len();
        let (at_risk, mut size) = (log.at_risk(after), count(&best));
        while size > 0 {
            let (mut start, before) = (0, count(&best));
            while start < count(&best) && !budget.is_spent() {
                let mut fewer = best.scenario.crash.lost.clone();
                fewer.drain(start..fewer.len().min(start + size));
                let lost =
                    log.with_dependents(&at_risk, &mut |at| fewer.binary_search(&at).is_ok());
                let is_less = lost.len() < count(&best);
                let scenario = Scenario { crash: Crash { after, lost }, ..best.scenario.clone() };
                match if is_less { self.fails_like(scenario, &best)? } else { None } {
                    Some(less) => best = less,
                    None => start += size,
                }
            }
            size = if size == 1 { usize::from(count(&best) < before) } else { size / 2 };
        }
        Ok(best)
    }

    /// Opens what `scenario` leaves. An image that kills the process counts as another bug than one
    /// that does not, so it must agree with `found` in that.
    fn fails_like(
        &mut self,
        scenario: Scenario,
        found: &FailedScenario,
    ) -> Result<Option<FailedScenario>, Refusal> {
        let key = scenario.key(self.data.hash);
        let symptom = if self.handover.deaths.scenarios.contains(&key) {
            Some(Symptom::Death)
        } else if self.handover.deaths.allows_another() {
            self.handover.begin(Doing::Simplifying(key), Death::Irrelevant)?;
            self.program.reopen(&scenario, false)?.0.map(Symptom::Described)
        } else {
            None
        };
        let is_alike = |symptom: &Symptom| symptom.is_death() == found.symptom.is_death();
        Ok(symptom.filter(is_alike).map(|symptom| FailedScenario { scenario, symptom }))
    }
}
