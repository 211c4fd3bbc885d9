//! The `Shrinker`, which holds the best example so far and runs the candidates of every pass.

use std::collections::HashMap;
use std::rc::Rc;

use super::arithmetic::{Class, classes};
use super::subject::{Candidate, Replayed, Subject, Tried};
use crate::choice::{Choice, Draft, Record, SpanTree, Token};
use crate::sample::Plan;
use crate::util::rng::mix;

/// From this many choices on, a replay costs more than most tests' bodies.
pub(super) const LARGE: usize = 2_000;

/// A pass stops once it has replayed this many choices with no gain, which only happens to large
/// examples. Counting work rather than time keeps the result the same on every machine.
const WASTED_CHOICES: usize = 200_000;

/// A pass always gets this many tries in a row, enough to bisect any list.
const LEAST_TRIES: usize = 20;

/// A pass gets only this many tries once the passes before it have together replayed four times
/// [`WASTED_CHOICES`] with no gain.
const LEAST_TRIES_LATE: usize = 4;

/// What the shrinker learned from a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    /// It fails, and is the best example now.
    Accepted,
    /// It fails, but is no simpler.
    Fails,
    /// It passes, or was not worth running.
    Passes,
    /// An `assume` or a filter rejected it, so it says nothing about nearby values. `free` means
    /// that the body did not have to run to find that out.
    Discarded { free: bool },
}

impl Judgement {
    pub(super) fn fails(self) -> bool {
        matches!(self, Self::Accepted | Self::Fails)
    }
}

/// What a candidate must be for the body to run on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Require {
    /// Simpler than the best.
    Simpler,
    /// Simpler, after filters have moved on to the next value that they accept.
    SimplerAfterRetries,
    /// No longer than the best, but perhaps less simple. A search uses this to learn whether a
    /// larger value fails too.
    NoLonger,
}

pub(super) type Shrinker<'a> = ShrinkState<&'a mut dyn Subject>;

/// All that the shrinker knows. `S` is the test while a pass runs, and `()` between passes, when
/// `lookahead` may clone the state.
#[derive(Clone)]
pub(super) struct ShrinkState<S> {
    subject: S,
    best: Rc<SpanTree>,
    /// The results so far. Each is filed under the hash of the candidate's tokens, and under the
    /// hash of the tokens that its replay recorded, since many candidates draw the same values.
    known: HashMap<u64, Judgement>,
    /// How many candidates were accepted.
    pub(super) gains: u64,
    /// How often the body ran.
    pub(super) runs: u64,
    /// How many of those runs were rejected.
    pub(super) rejections: u64,
    /// Whether the last call of [`Subject::preview`] gave an answer.
    pub(super) previews: bool,
    /// Tries since the pass began or last gained.
    tries_in_pass: usize,
    /// Tries since the last gain.
    tries_since_gain: usize,
    out_of_time: bool,
}

impl ShrinkState<()> {
    pub(super) fn new(start: Record) -> Self {
        let known = HashMap::from([(hash_record(&start), Judgement::Fails)]);
        let best = Rc::new(SpanTree::new(start));
        Self {
            subject: (),
            best,
            known,
            gains: 0,
            runs: 0,
            rejections: 0,
            previews: true,
            tries_in_pass: 0,
            tries_since_gain: 0,
            out_of_time: false,
        }
    }
}

impl<S> ShrinkState<S> {
    pub(super) fn with<T>(self, subject: T) -> ShrinkState<T> {
        let Self { best, known, gains, runs, rejections, previews, .. } = self;
        let Self { tries_in_pass, tries_since_gain, out_of_time, .. } = self;
        ShrinkState {
            subject,
            best,
            known,
            gains,
            runs,
            rejections,
            previews,
            tries_in_pass,
            tries_since_gain,
            out_of_time,
        }
    }

    /// The best example now. Passes build their candidates from such a snapshot, so its positions
    /// stay valid whatever is accepted meanwhile.
    pub(super) fn best(&self) -> Rc<SpanTree> {
        Rc::clone(&self.best)
    }

    pub(super) fn into_best(self) -> Record {
        Rc::try_unwrap(self.best).map_or_else(|shared| shared.record.clone(), |best| best.record)
    }

    pub(super) fn is_large(&self) -> bool {
        self.best.len() >= LARGE
    }

    /// Starts the count of a new pass's tries, and tells whether there is time for that pass.
    pub(super) fn begin_pass(&mut self) -> bool {
        self.tries_in_pass = 0;
        !self.out_of_time
    }
}

impl Shrinker<'_> {
    /// Whether the current pass should give up.
    pub(super) fn stalled(&self) -> bool {
        let len = self.best.len();
        let is_late = (self.tries_since_gain - self.tries_in_pass) * len > 4 * WASTED_CHOICES;
        let least = if is_late { LEAST_TRIES_LATE } else { LEAST_TRIES };
        self.out_of_time || self.tries_in_pass > least && self.tries_in_pass * len > WASTED_CHOICES
    }

    /// Whether the candidate became the best example.
    pub(super) fn accepts(&mut self, draft: &mut Draft<'_>) -> bool {
        self.judge(draft, Require::Simpler) == Judgement::Accepted
    }

    /// [`accepts`](Self::accepts) for a candidate whose simplest values a filter may refuse.
    pub(super) fn accepts_with_retries(&mut self, draft: &mut Draft<'_>) -> bool {
        self.judge(draft, Require::SimplerAfterRetries) == Judgement::Accepted
    }

    pub(super) fn judge(&mut self, draft: &mut Draft<'_>, require: Require) -> Judgement {
        self.judge_tokens(&draft.finish(), require)
    }

    pub(super) fn judge_tokens(&mut self, tokens: &[Token], require: Require) -> Judgement {
        if !self.count_try() {
            return Judgement::Passes;
        }
        let strict = require != Require::SimplerAfterRetries;
        let key = hash_tokens(tokens) ^ u64::from(!strict);
        if let Some(&judgement) = self.known.get(&key) {
            return judgement;
        }
        let candidate = Candidate { strict, ..self.candidate(tokens, None) };
        if !self.is_large()
            && let Some(preview) = self.preview(candidate)
        {
            if preview.record.is_longer_than(&self.best.record) {
                return Judgement::Passes;
            } else if preview.result == Tried::Discarded {
                return self.remember(key, Judgement::Discarded { free: true });
            } else if let Some(&judgement) = self.known.get(&hash_record(&preview.record)) {
                return self.remember(key, judgement);
            }
            let simpler = preview.record.compare(&self.best.record).is_lt();
            if !(require == Require::NoLonger || simpler) {
                return Judgement::Passes;
            }
        }
        let replayed = self.subject.run(candidate);
        let judgement = self.learn(replayed);
        self.remember(key, judgement)
    }

    /// Finds out what `tokens` draw. Where the test has no previews, this runs the body, and so may
    /// change the best example.
    pub(super) fn draw(&mut self, tokens: &[Token], random: Option<Plan>) -> Option<Replayed> {
        if !self.count_try() {
            return None;
        }
        let candidate = self.candidate(tokens, random);
        Some(self.preview(candidate).unwrap_or_else(|| self.run(candidate)))
    }

    /// Runs a candidate without the checks of [`judge`](Self::judge), and keeps it if it is a gain.
    pub(super) fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        let replayed = self.subject.run(candidate);
        let judgement = self.learn(Replayed { record: replayed.record.clone(), ..replayed });
        if candidate.random.is_none() {
            self.remember(hash_tokens(candidate.tokens), judgement);
        }
        replayed
    }

    /// Calls `visit` with the best example and each index below `count` of that example, which may
    /// change meanwhile. If `visit` gains and returns `true`, it gets the same index again.
    pub(super) fn each(
        &mut self,
        count: fn(&SpanTree) -> usize,
        mut visit: impl FnMut(&mut Self, &SpanTree, usize) -> bool,
    ) {
        let (mut index, mut base, mut gains) = (0, self.best(), self.gains);
        while index < count(&base) && !self.stalled() {
            let again = visit(self, &base, index);
            index += usize::from(!again || gains == self.gains);
            if gains != self.gains {
                (base, gains) = (self.best(), self.gains);
            }
        }
    }

    /// [`each`](Self::each) over the spans.
    pub(super) fn each_span(&mut self, mut visit: impl FnMut(&mut Self, &SpanTree, usize) -> bool) {
        self.each(
            |base| base.nodes.len(),
            |s, base, node| base.nodes[node].label.is_some() && visit(s, base, node),
        );
    }

    /// [`each`](Self::each) over the slots of the values that could be simpler.
    pub(super) fn each_shrinkable(
        &mut self,
        mut visit: impl FnMut(&mut Self, &SpanTree, usize) -> bool,
    ) {
        self.each(
            |base| base.values.len(),
            |s, base, i| !base.is_simplest(base.values[i]) && visit(s, base, base.values[i]),
        );
    }

    /// Calls `visit` with the slots of each [`Class`] of values in turn.
    pub(super) fn each_class(
        &mut self,
        mut visit: impl FnMut(&mut Self, &SpanTree, Class, &[usize]),
    ) {
        let mut done = None;
        loop {
            let (base, gains) = (self.best(), self.gains);
            for (class, slots) in classes(&base, &base.values) {
                if Some(class) > done && self.gains == gains && !self.stalled() {
                    visit(self, &base, class, &slots);
                    done = Some(class);
                }
            }
            if self.gains == gains {
                return;
            }
        }
    }

    /// Counts a try, and tells whether the pass may make it.
    pub(super) fn count_try(&mut self) -> bool {
        self.out_of_time = self.out_of_time || self.subject.out_of_time();
        (self.tries_in_pass, self.tries_since_gain) =
            (self.tries_in_pass + 1, self.tries_since_gain + 1);
        !self.stalled()
    }

    /// A candidate may draw one choice more than the best example has. So a candidate that grew is
    /// seen to be longer, and is not mistaken for one that was rejected.
    pub(super) fn candidate<'t>(&self, tokens: &'t [Token], random: Option<Plan>) -> Candidate<'t> {
        Candidate { tokens, random, strict: random.is_none(), max_choices: self.best.len() + 1 }
    }

    /// Draws a candidate's arguments without running the body, where that is possible.
    pub(super) fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        let preview = self.subject.preview(candidate);
        self.previews = preview.is_some();
        preview
    }

    fn learn(&mut self, Replayed { record, result, .. }: Replayed) -> Judgement {
        self.runs += 1;
        self.rejections += u64::from(result == Tried::Discarded);
        let judgement = match result {
            _ if record.is_longer_than(&self.best.record) => return Judgement::Passes,
            Tried::Discarded => Judgement::Discarded { free: false },
            Tried::Passes => Judgement::Passes,
            Tried::Fails => Judgement::Fails,
        };
        if !self.is_large() {
            self.remember(hash_record(&record), judgement);
        }
        if judgement != Judgement::Fails || record.compare(&self.best.record).is_ge() {
            return judgement;
        }
        self.best = Rc::new(SpanTree::new(record));
        (self.gains, self.tries_in_pass, self.tries_since_gain) = (self.gains + 1, 0, 0);
        Judgement::Accepted
    }

    fn remember(&mut self, key: u64, judgement: Judgement) -> Judgement {
        self.known.insert(
            key,
            if judgement == Judgement::Accepted { Judgement::Fails } else { judgement },
        );
        judgement
    }
}

fn hash_record(record: &Record) -> u64 {
    hash_tokens(&record.tokens)
}

/// Hashes the choices and the shape of the spans. It is a plain loop because it runs on every
/// candidate, mostly unoptimised.
fn hash_tokens(tokens: &[Token]) -> u64 {
    let (mut hash, mut i, len) = (0_u64, 0, tokens.len());
    while i < len {
        let (tag, word) = match tokens[i] {
            Token::Open(_) => (1, 0),
            Token::Close => (2, 0),
            Token::Choice(Choice::Bool(value)) => (3, value as u64),
            Token::Choice(Choice::Int(value)) => (mix((value >> 64) as u64 ^ 4), value as u64),
            Token::Choice(Choice::Float(bits)) => (5, bits),
            Token::Choice(Choice::Char(c)) => (6, c as u64),
            Token::Rank(rank) => (7, rank),
            Token::Choice(Choice::Name(_) | Choice::Annotation(_)) => {
                unreachable!("only buffers hold names")
            }
        };
        hash = mix(hash ^ word).wrapping_add(tag);
        i += 1;
    }
    mix(hash)
}
