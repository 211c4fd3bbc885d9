//! Runs inputs, and keeps those that add to the corpus.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use super::corpus::{Corpus, Offer, OnDisk, REJECTED};
use super::coverage::{Counters, Trace};
use super::features::{self, Feature};
use super::pace::Pace;
use super::secrets::Secrets;
use super::{CorpusEntry, CorpusFile, Field, Folder, Provenance, SharedState, Task};
use crate::choice::buffer::{Buffer, BufferError};
use crate::choice::{Record, SpanTree, Token};
use crate::config::{Pin, PinInput, Property, Shape};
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
    loaded: HashSet<u64>,
    /// See [`Field::UsesPrivate`].
    uses_private: bool,
    secrets: Secrets,
    pub(super) corpus: Corpus,
    pub(super) pace: Pace,
    /// How long the last run took.
    pub(super) time: Duration,
    counters: Counters,
    /// The features of the last run.
    pub(super) features: Vec<Feature>,
    /// The comparisons of the last input that was traced.
    pub(super) trace: Trace,
    /// The comparisons of a replay, which must not disturb `trace`.
    spare_trace: Trace,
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
            trace: Trace::default(),
            spare_trace: Trace::default(),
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
            let record = self.record(input)?;
            std::mem::swap(&mut self.trace, &mut self.spare_trace);
            let is_new = self.offer(&record.tokens, replay);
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

    /// The choices of an input. The body runs only if it may draw some of them.
    fn record(&mut self, input: Input<'_>) -> Result<Record, Halt> {
        if self.property.shape == Shape::Plain {
            return Ok(self.preview(input).record);
        }
        Ok(self.observe(input, Mode::Recorded)?.0.record)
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
        let recorded = matches!(mode, Mode::Recorded | Mode::Full);
        let options = if recorded { RunOptions { keep: Keep::Choices, ..RUN } } else { RUN };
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
    fn offer(&mut self, tokens: &[Token], mode: Mode) -> Result<bool, Halt> {
        let (outcome, cost) = self.observe(Input::replay(tokens), mode)?;
        Ok(cost.is_some_and(|cost| self.admit(outcome, cost, None)))
    }

    /// The provenance of the example that has just run, if it is new.
    fn provenance(&self, outcome: &Outcome) -> Provenance {
        Provenance {
            is_generated: !self.uses_private,
            run: self.executor.state.get(Field::Run),
            behaviour: features::behaviour(&self.features, outcome.verdict == Verdict::Passed),
        }
    }

    /// Offers the corpus the example that has just run. It is new unless it is `known` by a name.
    fn admit(&mut self, outcome: Outcome, cost: u32, known: Option<(u64, OnDisk)>) -> bool {
        let (name, on_disk) = known.unwrap_or_else(|| {
            let buffer = sections::to_buffer(self.property, &outcome.record, outcome.reached_body);
            let (buffer, provenance) = (buffer.to_bytes(), self.provenance(&outcome));
            (CorpusFile::name(&buffer), OnDisk::NotYet(CorpusEntry { buffer, provenance }))
        });
        let (time, is_slow) = (self.time, self.pace.is_slow(self.time));
        let (features, scores) = (&self.features, &outcome.remarks.scores);
        let offer = Offer { name, cost, time, is_slow, features, scores, on_disk };
        self.corpus.offer(offer, || SpanTree::new(outcome.record))
    }

    /// Runs the simplest example, so that one-time initialisation counts as no input's coverage.
    pub(super) fn warm_up(&mut self) -> Result<(), Halt> {
        self.observe(Input::replay(&[]), Mode::Plain).map(drop)
    }

    /// Offers the corpus the pins, where their strategies can tell the choices behind them.
    pub(super) fn load_pins(&mut self) -> Result<(), Halt> {
        let property = self.property;
        if !self.uses_private {
            self.executor
                .state
                .set(Field::HasPrivate, u64::from(property.pins.iter().any(is_seed)));
            return Ok(());
        }
        for (index, pin) in property.pins.iter().enumerate().filter(|(_, pin)| is_seed(pin)) {
            match pin.input {
                PinInput::Values { count } => {
                    for item in 0..count {
                        let input = Input { pinned: Some((index, item)), ..Input::replay(&[]) };
                        let preview = self.preview(input);
                        if preview.verdict == Verdict::Skipped {
                            self.offer(&preview.record.tokens, Mode::Full)?;
                        }
                    }
                }
                PinInput::Buffer(text) => {
                    if let Ok(buffer) = Buffer::from_text(text) {
                        self.offer(&sections::to_tokens(property, &buffer), Mode::Full)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Offers the corpus the inputs that are kept in the database, which a new checkout starts from.
    pub(super) fn load_kept(&mut self, kept: &[Vec<u8>]) -> Result<(), Halt> {
        for bytes in kept {
            if !self.file.examples().contains_key(&CorpusFile::name(bytes))
                && let Ok(buffer) = Buffer::from_bytes(bytes)
            {
                let tokens = sections::to_tokens(self.property, &buffer);
                if let (outcome, Some(cost)) = self.observe(Input::replay(&tokens), Mode::Full)? {
                    self.admit(outcome, cost, Some((CorpusFile::name(bytes), OnDisk::Lasting)));
                }
            }
        }
        Ok(())
    }

    /// Runs the examples on disk that this worker lacks: those of earlier runs, of other workers
    /// and of other machines.
    pub(super) fn load(&mut self) -> Result<(), Halt> {
        self.save()?;
        let mut unknown = Vec::new();
        for (&name, entry) in self.file.examples() {
            if !entry.provenance.is_generated && !self.uses_private {
                self.executor.state.set(Field::HasPrivate, 1);
            } else if self.loaded.insert(name) {
                unknown.push((name, entry.clone()));
            }
        }
        // The small ones own most features, so fewer are taken in only to be dropped.
        unknown.sort_by_key(|(_, entry)| entry.buffer.len());
        for (name, CorpusEntry { buffer, provenance }) in unknown {
            match Buffer::from_bytes(&buffer) {
                Ok(buffer) => self.load_one(name, &buffer, provenance)?,
                // A later release may read it.
                Err(BufferError::Newer(_)) => {}
                Err(_) => self.corpus.discard(name),
            }
        }
        self.save()
    }

    /// Runs an example of the file. A better one may replace it there only if this build sees all
    /// that the example's finder saw, or if the user asked to prune.
    fn load_one(&mut self, name: u64, buffer: &Buffer, then: Provenance) -> Result<(), Halt> {
        let tokens = sections::to_tokens(self.property, buffer);
        let (outcome, cost) = self.observe(Input::replay(&tokens), Mode::Full)?;
        let (now, prunes) = (self.provenance(&outcome), self.executor.state.task() == Task::Prune);
        // A private example must not replace a generated one, which the database could keep.
        let is_removable = then.is_generated == now.is_generated
            && (prunes || then.run == now.run || then.behaviour == now.behaviour);
        let on_disk = if is_removable { OnDisk::Removable } else { OnDisk::Lasting };
        // What a narrower strategy makes of the example is another example.
        let fits = cost.is_some() && comparison::fits(self.property, buffer, &outcome);
        if prunes && is_removable && !fits {
            self.corpus.discard(name);
        }
        if let Some(cost) = cost {
            self.admit(outcome, cost, fits.then_some((name, on_disk)));
        }
        Ok(())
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

/// A pin with `shrink` is often private input, which hypo promises to store nowhere.
fn is_seed(pin: &Pin) -> bool {
    !pin.should_panic && !pin.shrink
}

pub(super) fn unusable(folder: &Folder, error: &io::Error) -> Halt {
    Halt::Error(format!("cannot use the corpus in {}: {error}", folder.path().display()))
}
