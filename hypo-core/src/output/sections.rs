//! Converts between a recorded example and its buffer, which has one section for each argument.

use std::hash::Hasher;

use crate::choice::buffer::{Buffer, Section};
use crate::choice::{Choice, Constraint, Label, Record, SpanKind, Token};
use crate::config::{Property, Shape};
use crate::exec::Outcome;
use crate::phases::search::Finding;

/// The name of the section that holds the body's draws.
const BODY: &str = "";

/// The name of an empty last section, which says that the example failed inside an argument.
const CUT: &str = "..";

/// The name of a last section that holds [`Repeats`].
const FLAKY: &str = "..flaky";

/// What the buffer of a flaky failure holds beside its example.
pub(crate) struct Repeats {
    /// How many runs it takes to see the failure with a probability of 99%.
    pub(crate) attempts: u64,
    /// A hash of where it failed. A stored flaky failure replaces an earlier one with the same
    /// hash.
    pub(crate) bug: u64,
}

impl Repeats {
    pub(crate) fn of(buffer: &Buffer) -> Option<Self> {
        match buffer.sections.last().filter(|section| section.name == FLAKY)?.choices[..] {
            [Choice::Int(attempts), Choice::Int(bug)] => {
                Some(Self { attempts: attempts as u64, bug: bug as u64 })
            }
            _ => None,
        }
    }

    /// How often to run `buffer` before it counts as passing.
    pub(crate) fn wanted(buffer: &Buffer) -> u64 {
        Self::of(buffer).map_or(1, |repeats| repeats.attempts)
    }
}

/// The buffer of `finding`. For a flaky failure it also says how often to repeat the example.
pub(crate) fn of_finding(property: &Property, finding: &Finding) -> Buffer {
    let mut buffer = to_buffer(property, &finding.record, finding.reached_body);
    if let Some(flaky) = &finding.flaky {
        let mut bug = fnv::FnvHasher::default();
        // The file of a panic has backslashes on Windows, and a database may be shared.
        bug.write(format!("{:?}", finding.failure.cause).replace(r"\\", "/").as_bytes());
        let choices =
            [flaky.attempts(), bug.finish() >> 32].map(|number| Choice::Int(number.into()));
        buffer.sections.push(Section { name: FLAKY.to_owned(), choices: choices.into() });
    }
    buffer
}

/// The sections that hold the example itself.
fn example_of(buffer: &Buffer) -> &[Section] {
    &buffer.sections[..buffer.sections.len() - usize::from(Repeats::of(buffer).is_some())]
}

/// The buffer of an example of `property`.
pub(crate) fn to_buffer(property: &Property, record: &Record, reached_body: bool) -> Buffer {
    let names = property.arguments.iter().chain([&BODY]);
    let section = |(name, choices): (&&str, _)| Section { name: (*name).to_owned(), choices };
    let mut sections: Vec<_> =
        names.zip(choices(record, Constraint::stored)).map(section).collect();
    if !reached_body {
        sections.push(section((&CUT, Vec::new())));
    }
    Buffer { sections }
}

/// The tokens that replay `buffer` as nearly as `property` allows.
pub(crate) fn to_tokens(property: &Property, buffer: &Buffer) -> Vec<Token> {
    let mut tokens = Vec::new();
    for section in matched(property, buffer) {
        tokens.push(Token::Open(Label::plain(SpanKind::Section)));
        let choices = section.map_or(&[][..], |at| &buffer.sections[at].choices);
        tokens.extend(choices.iter().copied().map(Token::Choice));
        tokens.push(Token::Close);
    }
    tokens
}

/// Whether the recorded replay of `buffer` took its choices as they are. It may go on past the
/// point where the buffer's example failed, and may fail before that point.
pub(crate) fn fits(property: &Property, buffer: &Buffer, replay: &Outcome) -> bool {
    let buffer = &with_names(property, buffer, &replay.record);
    let (matched, drawn) = (matched(property, buffer), choices(&replay.record, Constraint::stored));
    let sections = example_of(buffer);
    let is_cut = sections.last().is_some_and(|section| section.name == CUT);
    let ended_early = !replay.reached_body || replay.verdict.failure().is_some();
    sections.iter().enumerate().all(|(at, Section { name, choices })| {
        let Some(place) = matched.iter().position(|&section| section == Some(at)) else {
            return choices.is_empty();
        };
        let Some(took) = drawn.get(place) else { return ended_early };
        let may_go_on = name == BODY || (is_cut && at + 2 == sections.len());
        let was_under_way = place == property.arguments.len() || !replay.reached_body;
        took == choices
            || (may_go_on && took.starts_with(choices))
            || (ended_early && was_under_way && choices.starts_with(took))
    })
}

/// Upgrades a format 1 buffer: replaces each index of a rule or variant by the name that `replay`
/// chose.
pub(crate) fn with_names(property: &Property, buffer: &Buffer, replay: &Record) -> Buffer {
    let mut named = buffer.clone();
    let drawn = choices(replay, |constraint, choice| (choice, constraint.stored(choice)));
    for (section, drawn) in matched(property, buffer).into_iter().zip(drawn) {
        let held = section.map_or(&mut [][..], |at| &mut named.sections[at].choices);
        for (held, (index, name)) in held.iter_mut().zip(drawn) {
            if *held != index && *held != name {
                break;
            }
            *held = name;
        }
    }
    named
}

/// If `replay` departed from `buffer` at a rule or variant, which is then probably gone, gives its
/// name.
pub(crate) fn lost_name(
    property: &Property,
    buffer: &Buffer,
    replay: &Record,
) -> Option<&'static str> {
    let buffer = with_names(property, buffer, replay);
    let mut sections =
        matched(property, &buffer).into_iter().zip(choices(replay, Constraint::stored));
    sections.find_map(|(section, drawn)| {
        let held = &buffer.sections[section?].choices;
        match held[held.iter().zip(drawn).take_while(|(held, drawn)| *held == drawn).count()..] {
            // A step whose rule is gone is left out, together with its flag.
            [Choice::Name(name), ..] | [Choice::Bool(true), Choice::Name(name), ..] => Some(name),
            _ => None,
        }
    })
}

/// For each section of `record`, what `form` makes of each of its choices.
fn choices<T>(record: &Record, form: fn(&Constraint, Choice) -> T) -> Vec<Vec<T>> {
    let mut choices = record.choices().peekable();
    let sections = record.sections().into_iter().map(|section| {
        let inside = std::iter::from_fn(|| choices.next_if(|&(at, ..)| at < section.end));
        inside.map(|(_, choice, constraint)| form(constraint, choice)).collect()
    });
    sections.collect()
}

/// Finds the buffer's section for each argument, and then for the body if it draws. A section is
/// matched by name. Failing that, an argument takes the section at its own position, unless another
/// argument has that one by name.
fn matched(property: &Property, buffer: &Buffer) -> Vec<Option<usize>> {
    let body = (property.shape != Shape::Plain).then_some(&BODY);
    let sections = example_of(buffer);
    let mut matched: Vec<Option<usize>> = Vec::new();
    for name in property.arguments.iter().chain(body) {
        let is_free = |at: &usize| sections[*at].name == *name && !matched.contains(&Some(*at));
        matched.push((0..sections.len()).find(is_free));
    }
    for at in 0..property.arguments.len().min(sections.len()) {
        let is_argument = ![BODY, CUT].contains(&sections[at].name.as_str());
        if matched[at].is_none() && is_argument && !matched.contains(&Some(at)) {
            matched[at] = Some(at);
        }
    }
    matched
}
