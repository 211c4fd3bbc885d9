//! Runs the inputs that `cargo hypo fuzz` kept, and then edits of them.
//!
//! A kept input reaches some code. A bug there is often one small edit away: on a path that another
//! input already reached, the fuzzer had no reason to keep that edit.

use std::time::Duration;

use super::mutate::{EXPLORING, GROWING, Mix, Mutator, NUDGING};
use super::patterns::Parent;
use super::search::Search;
use crate::choice::{Choice, Token};
use crate::config::Shape;
use crate::config::settings::{Config, Phase};
use crate::exec::{Input, Keep, Outcome, RunOptions, Verdict};
use crate::sample::Plan;
use crate::util::clock::Instant;
use crate::util::rng::Rng;

/// The defaults for `max_corpus_examples`: a count, and a time that holds where no seed is set.
const DEFAULT_COUNT: u64 = 2000;
const DEFAULT_TIME: Duration = Duration::from_millis(250);

/// An edit adds at most this many tokens, so that it is about as quick as the input that it edits.
const GROWTH: usize = 128;

/// A run of a property's kept inputs.
#[derive(Default)]
pub(crate) struct KeptInputs {
    /// Those within `max_corpus_examples`, whether or not there was time to run them. Learning starts
    /// from these, so that it does not depend on the clock.
    pub(crate) inputs: Vec<Vec<Token>>,
    /// Those that passed.
    parents: Vec<Parent>,
    /// How many no longer fit the strategies.
    pub(crate) unfit: u64,
    /// How many more examples may run, and until when.
    left: u64,
    until: Option<Instant>,
}

impl KeptInputs {
    /// Starts the clock.
    pub(crate) fn new(config: &Config, inputs: &mut dyn Iterator<Item = Vec<Token>>) -> Self {
        let left = config.max_corpus_examples.unwrap_or(DEFAULT_COUNT);
        let inputs = inputs.take(usize::try_from(left).unwrap_or(usize::MAX)).collect();
        let is_counted =
            config.max_corpus_examples.is_some() || config.seed.is_some() || config.derandomize;
        // Generation is left at least half of the `time_limit`.
        let limits =
            [(!is_counted).then_some(DEFAULT_TIME), config.time_limit.map(|time| time / 2)];
        let until = limits.into_iter().flatten().min().map(|time| Instant::now() + time);
        Self { inputs, left, until, ..Self::default() }
    }

    /// How many of the inputs have passed.
    pub(crate) fn passed(&self) -> usize {
        self.parents.len()
    }

    fn goes_on(&self, search: &Search<'_>) -> bool {
        self.left > 0
            && !search.has_real_failure()
            && self.until.is_none_or(|until| Instant::now() < until)
    }

    /// Runs each input. `fits` tells whether an outcome took the input of that index as it is.
    pub(crate) fn replay(
        &mut self,
        search: &mut Search<'_>,
        fits: &dyn Fn(usize, &Outcome) -> bool,
    ) {
        for index in 0..self.inputs.len() {
            if !self.goes_on(search) {
                break;
            }
            let input = Input::replay(&self.inputs[index]);
            // If the body draws nothing, an input that no longer fits is known before the body runs.
            let drawn = (search.shape == Shape::Plain)
                .then(|| search.executor.run(input, RunOptions::PREVIEW));
            // After fields were reordered, only a run that shows their names can be compared.
            let fits = |search: &mut Search<'_>, outcome: &Outcome| {
                let options =
                    if drawn.is_some() { RunOptions::PREVIEW } else { RunOptions::RECORD };
                let shown = RunOptions { keep: Keep::Text, ..options };
                let has_names = || {
                    input
                        .tokens
                        .iter()
                        .any(|token| matches!(token, Token::Choice(Choice::Annotation(_))))
                };
                fits(index, outcome)
                    || has_names() && fits(index, &search.executor.run(input, shown))
            };
            if drawn.as_ref().is_some_and(|drawn| !fits(search, drawn)) {
                self.unfit += 1;
                continue;
            }
            self.left -= 1;
            let keep = if drawn.is_some() { Keep::Verdict } else { Keep::Choices };
            let outcome = run(search, Phase::Reuse, input, keep);
            if drawn.is_none() && !fits(search, &outcome) {
                self.unfit += 1;
            } else if outcome.verdict == Verdict::Passed {
                let plan = Plan { seed: search.seed, index: index as u64 };
                self.parents.push(Parent::new(drawn.unwrap_or(outcome).record, plan));
            }
        }
    }

    /// Runs edits of the inputs that passed, for what is left of the budget.
    pub(crate) fn edit(&mut self, search: &mut Search<'_>, mut mutator: Mutator) {
        let mut rng = Rng::new(search.seed.rotate_left(48));
        search.begin(Phase::Generate);
        mutator.growth = GROWTH;
        while !self.parents.is_empty() && self.goes_on(search) {
            self.left -= 1;
            let [parent, donor] = [(); 2].map(|()| &self.parents[rng.index(self.parents.len())]);
            let mix: &Mix = rng.pick(&[NUDGING, GROWING, EXPLORING]);
            let tokens = mutator.mutate(parent.tree(), donor.tree(), mix, 1);
            let plan = Plan { seed: rng.next(), index: 0 }.small();
            let input = Input { tokens: &tokens, strict: true, ..Input::random(plan) };
            run(search, Phase::Generate, input, Keep::Verdict);
        }
    }
}

/// Runs an input, and keeps it as a finding if it fails. The deadline is off, as it was in fuzzing:
/// a property that passes must not begin to fail only because it has been fuzzed.
fn run(search: &mut Search<'_>, phase: Phase, input: Input<'_>, keep: Keep) -> Outcome {
    let deadline = search.deadline.take();
    let outcome = search.run(phase, input, RunOptions { keep, ..RunOptions::RECORD });
    search.deadline = deadline;
    search.valid += 1;
    if let Verdict::Failed(failure) = &outcome.verdict {
        search.record_and_keep(phase, input, failure.clone());
    }
    outcome
}
