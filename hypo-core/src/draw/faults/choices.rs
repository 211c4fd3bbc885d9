//! A plan as choices: drawing it, and finding and replacing the plans in a recorded example.
//!
//! A plan is a list. Each fault is five integers, and for a `fails` also its label as text. That is
//! a stored format.

use std::ops::Range;

use super::plan::{Action, Address, Aimed, Fault, Operation, Target};
use super::random;
use super::value::Faults;
use crate::choice::{CharSet, Choice, Constraint, IntRange, Label, Size, SpanKind, Token};
use crate::draw::data::Data;
use crate::draw::strategy::{Choices, Inverted, Strategy};
use crate::draw::{self, List};

/// The span of one `Faults` value. No name gives this id, since its low byte is 0.
const SPAN: Label = Label { kind: SpanKind::Group, id: 0xfa17_5000 };

/// In the place of an operation, this says that the fault is scattered.
const SCATTERED: u32 = Operation::ALL.len() as u32;

/// The greatest value of each of a fault's integers: its action; its operation; its source, or how
/// rare it is; which operation of that source, or its seed; and its bytes less one.
const GREATEST: [u32; 5] =
    [Action::ALL.len() as u32 - 1, SCATTERED, u32::MAX - 1, u32::MAX - 1, u32::MAX - 1];

/// The strategy of [`Faults`].
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct AnyFaults;

impl Strategy for AnyFaults {
    type Value = Faults;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> Faults {
        let (position, is_fast) = (data.choices_left, data.is_fast());
        if !is_fast {
            data.open(SPAN);
        }
        let is_random = is_fast || data.is_random() && data.tape.is_spent();
        let plan = if is_random { sample(data) } else { read(data) };
        if !is_fast {
            data.close();
        }
        Faults::drawn(plan, data.site, position)
    }

    fn __invert(&self, value: &Faults, out: &mut Choices) -> Inverted {
        let mut choices = Vec::new();
        write(value.written(), &mut |token, _| {
            if let Token::Choice(choice) = token {
                choices.push(choice);
            }
        });
        out.extend(choices)
    }
}

fn decode([action, operation, source, nth, bytes]: [u32; 5], label: String) -> Option<Fault> {
    let action = *Action::ALL.get(action as usize)?;
    let target = match Operation::ALL.get(operation as usize) {
        None => Target::Scattered { one_in: source + 1, seed: if source == 0 { 0 } else { nth } },
        Some(operation) if operation.actions() & action.bit() == 0 => return None,
        Some(&operation) => {
            let source = if operation == Operation::Call { 0 } else { source };
            Target::At(Address { operation, source, label, nth })
        }
    };
    Some(Fault { action, bytes: if action == Action::Short { bytes + 1 } else { 1 }, target })
}

fn read(data: &mut Data) -> Vec<Fault> {
    let (mut plan, mut list) = (Vec::new(), List::begin(data, Size::ANY));
    while list.more(data) {
        let numbers = GREATEST.map(|greatest| draw::integer(data, 0, greatest));
        let has_label = numbers[1] == Operation::Call as u32;
        let label = has_label.then(|| draw::text(data, &CharSet::all(), Size::ANY));
        plan.extend(decode(numbers, label.unwrap_or_default()));
    }
    plan
}

/// Gives `out` the tokens from which [`read`] makes `plan`, each choice with its constraint.
fn write(plan: &[Fault], out: &mut dyn FnMut(Token, Option<Constraint>)) {
    fn flag(more: bool, out: &mut dyn FnMut(Token, Option<Constraint>)) {
        if more {
            out(Token::Open(Label::plain(SpanKind::Element)), None);
        }
        out(Token::Choice(Choice::Bool(more)), Some(Constraint::Flag { forced: false }));
        if !more {
            out(Token::Close, None);
        }
    }
    let list = Token::Open(Label::plain(SpanKind::List));
    out(list, None);
    for Fault { action, bytes, target } in plan {
        flag(true, out);
        let (operation, source, nth, label) = match target {
            Target::At(at) => (at.operation as u32, at.source, at.nth, &*at.label),
            Target::Scattered { one_in, seed } => (SCATTERED, one_in - 1, *seed, ""),
        };
        let numbers = [*action as u32, operation, source, nth, bytes - 1];
        for (number, greatest) in numbers.into_iter().zip(GREATEST) {
            let range = IntRange { lo: 0, hi: greatest.into(), origin: 0 };
            out(Token::Choice(Choice::Int(number.into())), Some(Constraint::Int(range)));
        }
        if operation == Operation::Call as u32 {
            out(list, None);
            for c in label.chars() {
                flag(true, out);
                out(Token::Choice(Choice::Char(c)), None);
                out(Token::Close, None);
            }
            flag(false, out);
        }
        out(Token::Close, None);
    }
    flag(false, out);
}

/// Makes and records a random plan.
fn sample(data: &mut Data) -> Vec<Fault> {
    let plan = random::plan(data);
    write(&plan, &mut |token, constraint| {
        let rank = match token {
            Token::Choice(Choice::Bool(more)) => more.into(),
            Token::Choice(Choice::Int(number)) => number as u64,
            _ => 0,
        };
        match (token, constraint) {
            (Token::Choice(choice), Some(constraint)) => {
                data.tally(rank);
                if data.is_recording() {
                    data.push(choice, constraint, rank.into());
                }
            }
            _ if data.is_recording() => data.record.tokens.push(token),
            _ => {}
        }
    });
    plan
}

/// Where the contents of each `Faults` value are among `tokens`.
fn spans(tokens: &[Token]) -> Vec<Range<usize>> {
    let (mut spans, mut start, mut depth, mut at) = (Vec::new(), 0, 0, 0);
    while at < tokens.len() {
        match tokens[at] {
            Token::Open(_) if depth > 0 => depth += 1,
            Token::Open(SPAN) => (start, depth) = (at + 1, 1),
            Token::Close if depth > 0 => {
                depth -= 1;
                spans.extend((depth == 0).then_some(start..at));
            }
            _ => {}
        }
        at += 1;
    }
    spans
}

/// Whether the tokens of a record hold a `Faults` value.
pub(crate) fn has_plans(tokens: &[Token]) -> bool {
    !spans(tokens).is_empty()
}

/// The faults in the tokens of a record.
pub(crate) fn faults_in(tokens: &[Token]) -> Vec<Aimed> {
    let mut faults = Vec::new();
    for (owner, span) in spans(tokens).into_iter().enumerate() {
        let mut entries: Vec<(Vec<u32>, String)> = Vec::new();
        for token in &tokens[span] {
            match (*token, entries.last_mut()) {
                (Token::Choice(Choice::Int(n)), Some(last)) if last.0.len() < GREATEST.len() => {
                    last.0.push((n as u32).min(GREATEST[last.0.len()]));
                }
                (Token::Choice(Choice::Int(n)), _) => entries.push((vec![n as u32], String::new())),
                (Token::Choice(Choice::Char(c)), Some(last)) => last.1.push(c),
                _ => {}
            }
        }
        for (numbers, label) in entries {
            let fault = numbers.try_into().ok().and_then(|numbers| decode(numbers, label));
            faults.extend(fault.map(|fault| Aimed { owner, fault }));
        }
    }
    faults
}

/// The tokens of a record, with `faults` in the place of its own.
pub(crate) fn with_faults(tokens: &[Token], faults: &[Aimed]) -> Vec<Token> {
    let (mut edited, mut done) = (Vec::with_capacity(tokens.len()), 0);
    for (owner, span) in spans(tokens).into_iter().enumerate() {
        edited.extend_from_slice(&tokens[done..span.start]);
        write(&plan_of(faults, owner), &mut |token, _| edited.push(token));
        done = span.end;
    }
    edited.extend_from_slice(&tokens[done..]);
    edited
}

/// The tokens that make a pinned example run with `faults`, in the place of those that it names.
pub(crate) fn pin_tokens(faults: &[Aimed]) -> Vec<Token> {
    let last = faults.iter().map(|aimed| aimed.owner).max().unwrap_or(0);
    with_faults(&[Token::Open(SPAN), Token::Close].repeat(last + 1), faults)
}

pub(super) fn plan_of(faults: &[Aimed], owner: usize) -> Vec<Fault> {
    faults.iter().filter(|aimed| aimed.owner == owner).map(|aimed| aimed.fault.clone()).collect()
}
