//! Runs inputs, and keeps those that add to the corpus.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use super::corpus::{Corpus, Offer, OnDisk, REJECTED};
use super::coverage::{Comparisons, Counters};
use super::features::{self, Feature};
use super::pace::Pace;
use super::secrets::Secrets;
use super::{CorpusEntry, CorpusFile, Field, Folder, Provenance, SharedState};
use crate::choice::buffer::Buffer;
use crate::choice::{Annotation, SpanTree, Token};
use crate::config::{Property, Shape};
use crate::exec::{
    Body, ExampleFailure, Executor, Input, Keep, Local, Outcome, RunOptions, Verdict,
};
use crate::output::{comparison, sections};
use crate::process::isolate::SavedInput;
use crate::process::record::InputRecord;
use crate::sample::Plan;

const RUN: RunOptions = RunOptions { keep: Keep::Verdict, events: true, ..RunOptions::RECORD };

/// What a run collects beyond its edges, events and scores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Plain,
    /// The choices, in the outcome.
    Recorded,
    /// The comparisons, in [`Evaluator::trace`]. This is several times slower.
    Traced,
    /// Both, as an example of the corpus needs.
    Full,
    /// The choices, and the names of the fields that drew them.
    Shown,
}

/// Why fuzzing ends.
pub(crate) enum Halt {
    /// The tool asked it to.
    Stopped,
    Failed(Box<(SavedInput, ExampleFailure)>),
    /// This is the whole error.
    Error(String),
}

/// Runs examples on this thread. It first stores each input in the shared state, in case the input
/// ends the process.
pub(crate) struct SharingExecutor<'a> {
    local: Local<'a>,
    pub(crate) state: &'a SharedState,
    record: InputRecord,
}

impl<'a> SharingExecutor<'a> {
    pub(crate) fn new(local: Local<'a>, state: &'a SharedState) -> Self {
        Self { local, state, record: InputRecord::default() }
    }
}

impl Executor for SharingExecutor<'_> {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        if options.body != Body::Skip {
            self.state.count(Field::Runs);
        }
        self.state.begin(input, &mut self.record);
        let outcome = self.local.run(input, RunOptions { burst: 0, ..options });
        self.state.end();
        outcome
    }
}

pub(super) struct Evaluator<'l, 'a> {
    pub(super) property: &'l Property,
    pub(super) executor: &'l mut SharingExecutor<'a>,
    folder: Folder,
    pub(super) file: CorpusFile,
    /// The names of the file's examples that this worker has run or written.
    pub(super) loaded: HashSet<u64>,
    /// See [`Field::UsesPrivate`].
    pub(super) uses_private: bool,
    secrets: Secrets,
    pub(super) corpus: Corpus,
    pub(super) pace: Pace,
    /// How long the last run took.
    pub(super) time: Duration,
    counters: Counters,
    /// The features of the last run.
    pub(super) features: Vec<Feature>,
    /// The comparisons of the last input that was traced.
    pub(super) trace: Comparisons,
    /// The comparisons of a replay, which must not disturb `trace`.
    spare_trace: Comparisons,
    /// The plan for the next input's random tail.
    plan: Plan,
}

impl<'l, 'a> Evaluator<'l, 'a> {
    pub(super) fn new(
        property: &'l Property,
        executor: &'l mut SharingExecutor<'a>,
        seed: u64,
    ) -> Result<Self, Halt> {
        let (counters, folder) = (Counters::new(), Folder::around(executor.state));
        Ok(Self {
            property,
            file: folder.corpus().map_err(|error| unusable(&folder, &error))?,
            folder,
            loaded: HashSet::new(),
            secrets: Secrets::of(property),
            uses_private: executor.state.get(Field::UsesPrivate) != 0,
            pace: Pace::new(),
            time: Duration::ZERO,
            executor,
            corpus: Corpus::new(features::count(&counters)),
            counters,
            features: Vec::new(),
            trace: Comparisons::default(),
            spare_trace: Comparisons::default(),
            plan: Plan { seed: !seed, index: 0 },
        })
    }

    /// Runs these tokens with a random tail.
    pub(super) fn run(&mut self, tokens: &[Token], mode: Mode) -> Result<Outcome, Halt> {
        self.plan.index += 1;
        self.evaluate(Input { tokens, ..Input::random(self.plan) }, mode)
    }

    /// Runs the random example of `plan`.
    pub(super) fn generate(&mut self, plan: Plan, mode: Mode) -> Result<Outcome, Halt> {
        // With no tokens at all, the strategies' inlined code would take edges that no replay does.
        self.evaluate(Input { tokens: &[Token::Close], ..Input::random(plan) }, mode)
    }

    /// Runs an input, and offers it to the corpus if it is promising. One that would be too slow
    /// is skipped.
    fn evaluate(&mut self, input: Input<'_>, mode: Mode) -> Result<Outcome, Halt> {
        // Its random values are known only once they are drawn, which is seldom worth the time.
        let looks = self.pace.is_swamped() && self.property.shape == Shape::Plain;
        let drawn = looks.then(|| self.preview(input).record.tokens);
        let tokens = drawn.as_deref().unwrap_or(input.tokens);
        if self.pace.refuses(tokens) {
            return Ok(self.skip());
        }
        let (outcome, cost) = self.observe(input, mode)?;
        self.pace.learn(tokens, self.time);
        if let Some(cost) = cost
            && self.corpus.is_promising(cost, &self.features, &outcome.remarks.scores)
        {
            // Tracing a long run is dear. The solver does it later, in its own time.
            let is_short = self.time <= self.pace.usual * 16;
            let replay = if is_short || mode == Mode::Traced { Mode::Full } else { Mode::Recorded };
            std::mem::swap(&mut self.trace, &mut self.spare_trace);
            let is_new = self.offer(input, replay);
            std::mem::swap(&mut self.trace, &mut self.spare_trace);
            if is_new? {
                self.executor.state.count(Field::Gains);
                self.save()?;
            }
        }
        Ok(outcome)
    }

    /// The outcome of an input that does not run.
    fn skip(&mut self) -> Outcome {
        self.pace.tick();
        self.trace.record(|| ());
        Outcome { verdict: Verdict::Skipped, ..Outcome::default() }
    }

    /// The choices of an input and the names of its fields. The body runs only if it may draw.
    fn show(&mut self, input: Input<'_>) -> Result<Outcome, Halt> {
        if self.property.shape != Shape::Plain {
            return Ok(self.observe(input, Mode::Shown)?.0);
        }
        let shown =
            self.executor.run(input, RunOptions { keep: Keep::Text, ..RunOptions::PREVIEW });
        self.counters.drain(|_, _| {});
        Ok(shown)
    }

    /// Runs a stored example in [`Mode::Full`], and also tells whether it still fits the strategies.
    pub(super) fn replay(&mut self, buffer: &Buffer) -> Result<(Outcome, Option<u32>, bool), Halt> {
        let tokens = sections::to_tokens(self.property, buffer);
        // Looking fields up by name runs code in the derived strategies, which is no new coverage.
        let shown =
            buffer.has_annotations().then(|| self.show(Input::replay(&tokens))).transpose()?;
        let tokens = shown.as_ref().map_or(&tokens, |shown| &shown.record.tokens);
        let (outcome, cost) = self.observe(Input::replay(tokens), Mode::Full)?;
        let fits = comparison::fits(self.property, buffer, shown.as_ref().unwrap_or(&outcome));
        Ok((outcome, cost, fits && cost.is_some()))
    }

    /// Draws the arguments of an input. What that runs is no input's coverage.
    pub(super) fn preview(&mut self, input: Input<'_>) -> Outcome {
        let outcome = self.executor.run(input, RunOptions::PREVIEW);
        self.counters.drain(|_, _| {});
        outcome
    }

    /// Runs an input and collects its features. It has a cost unless it went past a limit, or was
    /// skipped for holding a credential.
    pub(super) fn observe(
        &mut self,
        input: Input<'_>,
        mode: Mode,
    ) -> Result<(Outcome, Option<u32>), Halt> {
        let Self { executor, features, trace, .. } = self;
        if executor.state.get(Field::Stop) != 0 {
            return Err(Halt::Stopped);
        }
        features.clear();
        if self.secrets.occur_among(input.tokens) {
            return Ok((self.skip(), None));
        }
        let traced = matches!(mode, Mode::Traced | Mode::Full);
        let options = match mode {
            Mode::Plain | Mode::Traced => RUN,
            Mode::Recorded | Mode::Full => RunOptions { keep: Keep::Choices, ..RUN },
            Mode::Shown => RunOptions { keep: Keep::Text, ..RUN },
        };
        let outcome = if traced {
            trace.record(|| executor.run(input, options))
        } else {
            executor.run(input, options)
        };
        features::add_edges(&mut self.counters, features);
        features::add_events(&outcome.remarks.events, features);
        if traced {
            self.secrets.redact(trace);
            features::add_compares(trace, features);
        }
        self.time = self.pace.tick();
        let cost = 1 + (input.max_choices - executor.local.choices_left()) as u32;
        match outcome.verdict {
            Verdict::Failed(failure) => Err(Halt::Failed(Box::new((input.into(), failure)))),
            Verdict::Invalid(error) => Err(Halt::Error(error)),
            Verdict::TooLarge(_) => Ok((outcome, None)),
            Verdict::Rejected(..) => Ok((outcome, Some(cost + REJECTED))),
            Verdict::Passed | Verdict::Skipped => {
                executor.state.count(Field::Valid);
                Ok((outcome, Some(cost)))
            }
        }
    }

    /// Offers the corpus a new example, with the features of a plain replay: those are what it will
    /// have when it is read from disk.
    pub(super) fn offer(&mut self, input: Input<'_>, mode: Mode) -> Result<bool, Halt> {
        let shown = self.show(input)?;
        let (outcome, cost) = self.observe(Input::replay(&shown.record.tokens), mode)?;
        let Some(cost) = cost else { return Ok(false) };
        let buffer = with_field_names(self.property, &outcome, &shown).to_bytes();
        let (name, provenance) = (CorpusFile::name(&buffer), self.provenance(&outcome));
        Ok(self.admit(outcome, cost, name, OnDisk::NotYet(CorpusEntry { buffer, provenance })))
    }

    /// The provenance of the example that has just run, if it is new.
    pub(super) fn provenance(&self, outcome: &Outcome) -> Provenance {
        Provenance {
            is_generated: !self.uses_private,
            run: self.executor.state.get(Field::Run),
            behaviour: features::behaviour(&self.features, outcome.verdict == Verdict::Passed),
        }
    }

    /// Offers the corpus the example that has just run.
    pub(super) fn admit(
        &mut self,
        outcome: Outcome,
        cost: u32,
        name: u64,
        on_disk: OnDisk,
    ) -> bool {
        let (time, is_slow) = (self.time, self.pace.is_slow(self.time));
        let (features, scores) = (&self.features, &outcome.remarks.scores);
        let offer = Offer { name, cost, time, is_slow, features, scores, on_disk };
        self.corpus.offer(offer, || SpanTree::new(outcome.record))
    }

    /// Runs the simplest example, so that one-time initialisation counts as no input's coverage.
    pub(super) fn warm_up(&mut self) -> Result<(), Halt> {
        self.observe(Input::replay(&[]), Mode::Plain).map(drop)
    }

    /// Runs the input that was still running when an earlier run's time was up.
    pub(super) fn resume(&mut self) -> Result<(), Halt> {
        let Some(saved) = self.folder.take_postponed() else { return Ok(()) };
        self.observe(saved.input(), Mode::Plain).map(drop)
    }

    /// Writes the corpus, and its size in the shared state.
    pub(super) fn save(&mut self) -> Result<(), Halt> {
        let added = self.corpus.save(&mut self.file);
        self.loaded.extend(added.map_err(|error| unusable(&self.folder, &error))?);
        self.executor.state.set(Field::Edges, self.corpus.edges());
        self.executor.state.set(Field::Corpus, self.file.examples().len() as u64);
        self.pace.tick();
        Ok(())
    }
}

/// The buffer of `outcome`. It holds the names of fields, so that it keeps its meaning when they are
/// reordered. Digests and the numbers of a tuple's fields would only take room.
fn with_field_names(property: &Property, outcome: &Outcome, shown: &Outcome) -> Buffer {
    let has_names = shown.shown.annotations.iter().any(|(_, annotation)| {
        matches!(annotation, Annotation::Fields(names) if !names.starts_with('0'))
    });
    let (record, reached_body) = (&outcome.record, outcome.reached_body);
    if has_names {
        sections::without_digests(&sections::annotated(property, (record, reached_body), shown))
    } else {
        sections::to_buffer(property, record, reached_body)
    }
}

pub(super) fn unusable(folder: &Folder, error: &io::Error) -> Halt {
    Halt::Error(format!("cannot use the corpus in {}: {error}", folder.path().display()))
}
