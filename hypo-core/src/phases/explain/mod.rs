//! The explain phase: finds the arguments and fields whose values make no difference to a failure.

mod debug_text;
mod fields;

use std::time::Duration;

use crate::choice::Token;
use crate::exec::{Input, RunOptions, Verdict};
use crate::phases::search::Search;
use crate::sample::Plan;
use crate::util::clock::Instant;

/// The random values tried for each argument.
const TRIES: u64 = 200;

/// A value is said to make no difference only if at least this many random ones failed in its
/// place.
const EVIDENCE: u64 = 20;

/// The time for all the arguments of one failure. Their fields get as much again.
const TIME: Duration = Duration::from_secs(2);

/// The parts of one argument that are *free*: their values make no difference to the failure.
pub(crate) struct Free {
    /// Whether any value of the argument fails the same way.
    pub(crate) is_whole: bool,
    /// If not, its free fields, each as a path and a value, such as `.name: ""`.
    pub(crate) fields: Vec<String>,
}

/// What is free in each of the first `arguments` sections of a finding.
pub(crate) fn explain(search: &mut Search<'_>, index: usize, arguments: usize) -> Vec<Free> {
    let finding = &search.findings[index];
    let sections = finding.record.sections();
    let share = TIME / arguments.max(1) as u32;
    let makes_no_difference = |section: &std::ops::Range<usize>| {
        let started = Instant::now();
        let mut tokens: Vec<Token> = finding.record.tokens.clone();
        tokens.drain(section.start + 1..section.end - 1);
        let (mut failures, mut varied) = (0, false);
        for index in (1..=TRIES).take_while(|_| started.elapsed() < share) {
            let run = |index| {
                let random = Input::random(Plan { seed: search.seed, index });
                (Input { tokens: &tokens, ..random }, RunOptions::TRIAL)
            };
            let runs: Vec<_> = (index..=TRIES).take(search.executor.jobs()).map(run).collect();
            search.executor.expect(&runs);
            let outcome = search.executor.run(runs[0].0, runs[0].1);
            match outcome.verdict {
                Verdict::Rejected(..) | Verdict::TooLarge(_) | Verdict::Invalid(_) => {}
                verdict if verdict.fails_like(&finding.failure) => {
                    failures += 1;
                    varied |= outcome.record.ranks != finding.record.ranks;
                }
                _ => return false,
            }
        }
        varied && failures >= EVIDENCE
    };
    let whole = sections.iter().take(arguments).map(makes_no_difference);
    let mut free: Vec<_> = whole.map(|is_whole| Free { is_whole, fields: Vec::new() }).collect();
    fields::explain(search, index, &mut free);
    free
}
