//! Tells the test which candidates will come next, so that several can run at once.
//!
//! This is speculative execution. The shrinker is deterministic, given the test's answers. So
//! before each run, a copy of the shrinker repeats the current pass with the answers so far, and
//! then goes on by guessing that each new candidate passes. The copy's candidates are only hints
//! for the workers: the result of shrinking is the same without them.

use std::time::Duration;

use super::order::PassOrder;
use super::shrinker::ShrinkState;
use super::{Candidate, Pass, Replayed, Subject, Tried};
use crate::choice::{Record, Token};
use crate::util::clock::Instant;

/// Runs `pass`, which `order` has just given, on `subject`.
pub(super) fn run(
    pass: Pass,
    start: ShrinkState<()>,
    order: &PassOrder<'_>,
    subject: &mut dyn Subject,
) -> ShrinkState<()> {
    let answers = Some(Vec::new());
    let mut hinting = Hinting { subject, pass, start: start.clone(), order, answers };
    let mut s = start.with(&mut hinting as &mut dyn Subject);
    pass(&mut s);
    s.with(())
}

/// The real test, wrapped so that each run is preceded by hints at the next candidates.
struct Hinting<'a> {
    subject: &'a mut dyn Subject,
    pass: Pass,
    start: ShrinkState<()>,
    order: &'a PassOrder<'a>,
    /// The test's answer to each preview and run of this pass. It becomes `None`, which ends the
    /// hints, once repeating them takes too long.
    answers: Option<Vec<Option<Replayed>>>,
}

impl Hinting<'_> {
    fn remember(&mut self, answer: Option<&Replayed>) {
        if let Some(answers) = &mut self.answers {
            answers.push(answer.cloned());
        }
    }

    fn hint(&mut self) {
        let (Some(answers), Some((wanted, time))) = (&self.answers, self.subject.lookahead())
        else {
            return;
        };
        let best = self.start.best();
        let mut guessing = Guessing {
            subject: self.subject,
            answers: answers.iter(),
            best: &best.record,
            guessed: Vec::new(),
            wanted,
            started: Instant::now(),
            time,
        };
        let mut copy = self.start.clone().with(&mut guessing as &mut dyn Subject);
        let (mut order, mut next) = (self.order.clone(), Some(self.pass));
        while let Some(pass) = next {
            pass(&mut copy);
            next = order.next(&mut copy);
        }
        let guessed = guessing.guessed;
        if guessed.is_empty() && answers.len() > LONG_PASS {
            self.answers = None;
        }
        let whole = guessed.iter().map(|(tokens, rest)| Candidate { tokens, ..*rest });
        self.subject.expect(&whole.collect::<Vec<_>>());
    }
}

/// If the copy runs out of time before its first guess, and the pass has more answers than this,
/// the rest of the pass gets no hints. With fewer, the machine was probably just busy.
const LONG_PASS: usize = 100;

impl Subject for Hinting<'_> {
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        let preview = self.subject.preview(candidate);
        self.remember(preview.as_ref());
        preview
    }

    fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        self.hint();
        let replayed = self.subject.run(candidate);
        self.remember(Some(&replayed));
        replayed
    }

    fn out_of_time(&mut self) -> bool {
        self.subject.out_of_time()
    }
}

/// The test as the copy sees it. Most candidates pass, so that is its guess.
struct Guessing<'a> {
    subject: &'a mut dyn Subject,
    answers: std::slice::Iter<'a, Option<Replayed>>,
    /// The best example. It stands in for what a candidate draws, where the test has no previews.
    best: &'a Record,
    guessed: Vec<(Vec<Token>, Candidate<'static>)>,
    wanted: usize,
    started: Instant,
    time: Duration,
}

impl Subject for Guessing<'_> {
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        self.answers.next().cloned().unwrap_or_else(|| self.subject.preview(candidate))
    }

    fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        if let Some(Some(replayed)) = self.answers.next() {
            return replayed.clone();
        }
        let Candidate { tokens, random, strict, max_choices } = candidate;
        if self.guessed.len() < self.wanted {
            let rest = Candidate { tokens: &[], random, strict, max_choices };
            self.guessed.push((tokens.to_vec(), rest));
        }
        let drawn = self.subject.preview(candidate).map(|preview| preview.record);
        Replayed { record: drawn.unwrap_or_else(|| self.best.clone()), result: Tried::Passes }
    }

    fn out_of_time(&mut self) -> bool {
        self.guessed.len() == self.wanted || self.started.elapsed() > self.time
    }
}
