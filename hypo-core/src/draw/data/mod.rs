//! [`Data`]: where the draws of one example come from, and where they are recorded.

mod input;
mod nesting;
mod stage;
mod tape;

use std::any::type_name;
use std::fmt::{self, Debug, Display};
use std::panic::Location;

pub(crate) use input::Input;
use nesting::Nesting;
pub(crate) use stage::{Body, Clock, Ending, Keep, Shown, ShownArgument, Stage};
use tape::Tape;

use crate::choice::{
    Annotation, Choice, Constraint, DigestOf, Label, Limit, MAX_CHOICES, Record, Token,
};
use crate::draw::digest::digest;
use crate::draw::fields::{FieldTracker, digest_of};
use crate::draw::printing::{debug_text, note_text};
use crate::draw::stop::{Site, Stop};
use crate::draw::strategy::IntoStrategy;
use crate::sample::{Plan, Sampler};
use crate::util::platform::PANIC_IS_FINAL;
use crate::util::rng::chain;

/// Draws values in the middle of a test, a composite or a custom strategy.
///
/// Later draws may depend on earlier ones, and all of them shrink together.
pub struct Data {
    mode: Mode,
    keep: Keep,
    pub(crate) sampler: Sampler,
    pub(crate) tape: Tape,
    /// When a filter refuses the simplest value during a replay, the retry must get another. This
    /// is the rank that the next draws without a token share out among them.
    pub(super) nudge: u64,
    pub(crate) record: Record,
    /// A hash of the choices so far.
    pub(crate) hash: u64,
    pub(crate) choices_left: usize,
    /// How many more choices the values that filters refused had than those that they accepted.
    pub(crate) filtered: usize,
    pub(super) nesting: Nesting,
    pub(super) fields: FieldTracker,
    /// The user's line that is drawing.
    pub(super) site: Site,
    pub(crate) max_steps: usize,
    pub(crate) stage: Stage,
    /// Called at each change to the record or the text, in case the example ends the process.
    pub(crate) tap: Option<fn(&Data)>,
}

/// Where the draws of an example come from.
#[derive(Clone, Copy)]
enum Mode {
    /// All are random, and none is recorded. The example's plan is enough to run it again.
    Fast,
    /// The input's tokens, then random values.
    Extend,
    /// The input's tokens, then the simplest values.
    Replay,
}

/// Where a draw gets its value.
pub(crate) enum Source {
    Given(Choice),
    /// The value of this rank.
    Rank(u64),
    /// The input has no token for it, so it takes the simplest value.
    Missing,
    Random,
}

/// A point to which the record can be cut back.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    tokens: usize,
    choices: usize,
    pub(crate) hash: u64,
    choices_left: usize,
}

impl Data {
    /// Draws a value from `strategy`. The report shows the draws of a test's body.
    #[track_caller]
    #[inline]
    pub fn draw<S: IntoStrategy<Value: Debug>>(&mut self, strategy: S) -> S::Value {
        let value = self.draw_silent(strategy);
        if self.stage.shows_draws {
            self.show_draw(None, &value, type_name::<S::Value>());
        }
        value
    }

    /// As [`draw`](Self::draw), but the report shows `label` in place of `Draw 3`. By the label, a
    /// pin also notices that the draw has changed places with another.
    #[track_caller]
    #[inline]
    pub fn draw_labelled<S: IntoStrategy<Value: Debug>>(
        &mut self,
        label: impl Display,
        strategy: S,
    ) -> S::Value {
        let value = self.draw_silent(strategy);
        if self.stage.shows_draws {
            self.show_draw(Some(&label), &value, type_name::<S::Value>());
        }
        value
    }

    /// Draws a value that the report does not show, so it need not be `Debug`.
    #[track_caller]
    #[inline]
    pub fn draw_silent<S: IntoStrategy>(&mut self, strategy: S) -> S::Value {
        let outer = (self.site, self.stage.shows_draws);
        (self.site, self.stage.shows_draws) = (Location::caller(), false);
        let value = crate::draw::example::part(self, &strategy);
        (self.site, self.stage.shows_draws) = outer;
        value
    }

    fn show_draw(
        &mut self,
        label: Option<&dyn Display>,
        value: &dyn Debug,
        type_name: &'static str,
    ) {
        let (text, number) = (debug_text(value), self.stage.shown.draws.len() + 1);
        let label = label.map(|label| note_text(format_args!("{label}")));
        if let Some(label) = &label {
            self.annotate(Annotation::Digest(DigestOf::Label(digest(label, "", &[]))));
        }
        let digest = digest_of(self, &text, type_name);
        self.stage.shown.draws.push((label.unwrap_or_else(|| format!("Draw {number}")), text));
        self.annotate(digest);
    }

    /// If the example is shown, notes `annotation` after the choices so far.
    pub(super) fn annotate(&mut self, annotation: Annotation) {
        if self.is_showing() {
            self.stage.shown.annotations.push((self.record.tokens.len(), annotation));
            self.changed();
        }
    }

    /// Calls the `tap`, after a change to the record or the text.
    #[inline(always)]
    pub(crate) fn changed(&self) {
        if let Some(tap) = self.tap {
            tap(self);
        }
    }

    #[track_caller]
    pub(crate) fn new(sampler: Sampler, max_steps: usize) -> Self {
        Self {
            mode: Mode::Fast,
            keep: Keep::Verdict,
            sampler,
            tape: Tape::default(),
            nudge: 0,
            record: Record::default(),
            hash: 0,
            choices_left: MAX_CHOICES,
            filtered: 0,
            nesting: Nesting::default(),
            fields: FieldTracker::default(),
            site: Location::caller(),
            max_steps,
            stage: Stage::default(),
            tap: None,
        }
    }

    /// Gets ready for the example of `input`.
    pub(crate) fn begin(&mut self, input: Input<'_>, body: Body, keep: Keep, clock: Option<Clock>) {
        // Ending an example at `max_choices` unwinds, which some platforms cannot survive.
        self.restart(if PANIC_IS_FINAL { MAX_CHOICES } else { input.max_choices });
        // A replay has no plan, but must not inherit the sampler's state from the last example.
        self.sampler.start(input.random.unwrap_or(Plan { seed: 0, index: 0 }));
        self.mode = match (input.random, input.tokens, keep) {
            (Some(_), [], Keep::Verdict) => Mode::Fast,
            (Some(_), ..) => Mode::Extend,
            (None, ..) => Mode::Replay,
        };
        (self.keep, self.nudge, self.filtered) = (keep, 0, 0);
        self.tape.load(input.tokens, input.strict && !PANIC_IS_FINAL);
        if self.is_recording() && !input.tokens.is_empty() {
            // The record is about as long as the input, and about half of its tokens are choices.
            let room = input.tokens.len() + 16;
            self.record.tokens.reserve(room);
            self.record.constraints.reserve(room / 2);
            self.record.ranks.reserve(room / 2);
        }
        self.fields.reset();
        self.stage.begin(input.pinned, body, clock);
    }

    /// Records this example, whether or not that was asked for. Call it before the first draw.
    pub(crate) fn start_recording(&mut self) {
        self.keep = self.keep.max(Keep::Choices);
        if self.is_fast() {
            self.mode = Mode::Extend;
        }
    }

    #[inline(always)]
    pub(crate) fn is_fast(&self) -> bool {
        matches!(self.mode, Mode::Fast)
    }

    /// Whether the draws that the input lacks are random, rather than simplest.
    #[inline(always)]
    pub(crate) fn is_random(&self) -> bool {
        !matches!(self.mode, Mode::Replay)
    }

    #[inline(always)]
    pub(crate) fn is_recording(&self) -> bool {
        !matches!(self.keep, Keep::Verdict)
    }

    #[inline(always)]
    pub(crate) fn is_showing(&self) -> bool {
        matches!(self.keep, Keep::Text | Keep::Report)
    }

    /// Whether this is the run whose text is reported.
    #[cfg(all(feature = "durable", target_os = "linux"))]
    pub(crate) fn is_reported(&self) -> bool {
        self.keep == Keep::Report
    }

    /// Forgets the last example. Between the examples of a burst, nothing else changes.
    #[inline(always)]
    pub(crate) fn restart(&mut self, max_choices: usize) {
        self.hash = 0;
        self.choices_left = max_choices;
        if self.nesting.used {
            self.nesting.reset();
        }
    }

    /// Gets ready to draw the same example again. `start` is the mark from before its first draw.
    pub(super) fn start_over(&mut self, start: &Mark) {
        self.restart(start.choices_left);
        self.sampler.start(self.sampler.plan);
        self.tape.rewind();
        self.fields.reset();
        (self.nudge, self.stage.shows_draws) = (0, false);
        (self.stage.shown, self.stage.ending) = Default::default();
        self.rewind(start);
        self.changed();
    }

    /// Counts one choice against the limit, and mixes its value `word` into the hash.
    #[inline(always)]
    pub(crate) fn tally(&mut self, word: u64) {
        self.hash = chain(self.hash, word);
        self.spend(1);
    }

    #[inline(always)]
    pub(crate) fn spend(&mut self, choices: usize) {
        if self.choices_left < choices {
            Stop::TooLarge(Limit::Choices).raise();
        }
        self.choices_left -= choices;
    }

    pub(crate) fn source(&mut self) -> Source {
        match self.tape.next() {
            Some(Token::Choice(choice)) => Source::Given(choice),
            Some(Token::Rank(rank)) => Source::Rank(rank),
            _ if self.is_random() => Source::Random,
            _ => Source::Missing,
        }
    }

    /// The rank, at most `last`, for a draw that the input lacks or has a wrong kind of value for.
    pub(crate) fn missing_rank(&mut self, last: u128) -> u64 {
        self.tape.exact = false;
        let rank = u128::from(self.nudge).min(last) as u64;
        self.nudge -= rank;
        rank
    }

    /// The rank for a choice among `count` values that may decide whether a user's own recursion
    /// ends. hypo cannot know which value ends it, so each level past the intended end tries the
    /// next value.
    pub(crate) fn ending_rank(&self, count: u64) -> u64 {
        self.nesting.level.overdue.saturating_sub(1) as u64 % count
    }

    pub(crate) fn push(&mut self, choice: Choice, constraint: Constraint, rank: u128) {
        self.record.tokens.push(Token::Choice(choice));
        self.record.constraints.push(constraint);
        self.record.ranks.push(rank);
        self.changed();
    }

    pub(crate) fn open(&mut self, label: Label) {
        self.tape.open();
        if self.is_recording() {
            self.record.tokens.push(Token::Open(label));
        }
    }

    pub(crate) fn close(&mut self) {
        self.tape.close();
        if self.is_recording() {
            self.record.tokens.push(Token::Close);
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        let (tokens, choices) = (self.record.tokens.len(), self.record.ranks.len());
        Mark { tokens, choices, hash: self.hash, choices_left: self.choices_left }
    }

    /// Forgets the draws since `mark`: replaying the record will not make them.
    pub(crate) fn rewind(&mut self, mark: &Mark) {
        (self.hash, self.choices_left) = (mark.hash, mark.choices_left);
        self.tape.exact = false;
        if self.is_recording() {
            self.record.tokens.truncate(mark.tokens);
            self.record.constraints.truncate(mark.choices);
            self.record.ranks.truncate(mark.choices);
            let annotations = &mut self.stage.shown.annotations;
            while annotations.pop_if(|(at, _)| *at >= mark.tokens).is_some() {}
            self.changed();
        }
    }
}

impl Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Data").finish_non_exhaustive()
    }
}
