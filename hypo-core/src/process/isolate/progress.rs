//! Keeps a copy of a worker's example in the parent, by sending only what has changed.

use super::messages::{Done, DrawnSoFar, Splice};
use crate::choice::{CharSet, Constraint, Record, Token};
use crate::draw::data::Shown;
use crate::exec::Outcome;

/// In the worker: how much of each list the parent has. It must be told of every cut as it is made.
#[derive(Default)]
pub(super) struct Sent {
    lens: [usize; 7],
    characters: Option<CharSet>,
}

fn splice<T: Clone>(sent: &mut usize, list: &[T]) -> Splice<T> {
    let kept = std::mem::replace(sent, list.len()).min(list.len());
    (kept, list[kept..].to_vec())
}

impl Sent {
    pub(super) fn progress(
        &mut self,
        record: &Record,
        shown: &Shown,
        reached_body: bool,
    ) -> DrawnSoFar {
        let [tokens, constraints, ranks, arguments, draws, annotations, program] = &mut self.lens;
        let (kept, added) = splice(constraints, &record.constraints);
        let abridge = |constraint| match &constraint {
            Constraint::Char(set) if self.characters.replace(set.clone()).as_ref() == Some(set) => {
                None
            }
            _ => Some(constraint),
        };
        DrawnSoFar {
            tokens: splice(tokens, &record.tokens),
            constraints: (kept, added.into_iter().map(abridge).collect()),
            ranks: splice(ranks, &record.ranks),
            arguments: splice(arguments, &shown.arguments),
            draws: splice(draws, &shown.draws),
            annotations: splice(annotations, &shown.annotations),
            program: splice(program, &shown.program),
            in_fixture: shown.in_fixture,
            reached_body,
        }
    }
}

/// In the parent: the example so far.
#[derive(Default)]
pub(super) struct PartialOutcome {
    pub(super) outcome: Outcome,
    characters: Option<Constraint>,
}

fn apply<T>(list: &mut Vec<T>, (kept, mut added): Splice<T>) {
    list.truncate(kept);
    list.append(&mut added);
}

impl PartialOutcome {
    pub(super) fn apply(&mut self, progress: DrawnSoFar) {
        let Outcome { record, shown, reached_body, .. } = &mut self.outcome;
        let (kept, added) = progress.constraints;
        record.constraints.truncate(kept);
        for constraint in added {
            if let Some(Constraint::Char(_)) = constraint {
                self.characters.clone_from(&constraint);
            }
            record.constraints.extend(constraint.or_else(|| self.characters.clone()));
        }
        apply(&mut record.tokens, progress.tokens);
        apply(&mut record.ranks, progress.ranks);
        apply(&mut shown.arguments, progress.arguments);
        apply(&mut shown.draws, progress.draws);
        apply(&mut shown.annotations, progress.annotations);
        apply(&mut shown.program, progress.program);
        shown.in_fixture = progress.in_fixture;
        *reached_body = progress.reached_body;
    }

    pub(super) fn finish(
        self,
        Done { verdict, remarks, draw_time, body_time, slowest_step, filtered, fingerprint }: Done,
    ) -> Outcome {
        Outcome {
            verdict,
            remarks,
            draw_time,
            body_time,
            slowest_step,
            filtered,
            fingerprint,
            ..self.outcome
        }
    }

    /// The example of a worker that died, with the spans that it was in closed.
    pub(super) fn cut_short(mut self) -> Outcome {
        let tokens = &mut self.outcome.record.tokens;
        let opened = tokens.iter().filter(|token| matches!(token, Token::Open(_))).count();
        let closed = tokens.iter().filter(|token| matches!(token, Token::Close)).count();
        tokens.extend(std::iter::repeat_n(Token::Close, opened - closed));
        self.outcome
    }
}
