//! Converts between a recorded example and its buffer, which has one section for each argument.

use std::hash::Hasher;

use crate::choice::buffer::{Buffer, Section};
use crate::choice::{
    Annotation, Choice, Constraint, Label, MAX_CHOICES, Matching, Record, SpanKind, Token,
};
use crate::config::{Property, Shape};
use crate::exec::Outcome;
use crate::phases::search::Finding;
use crate::util::sorting;

/// The name of the section that holds the body's draws.
pub(super) const BODY: &str = "";

/// The name of an empty last section, which says that the example failed inside an argument.
pub(super) const CUT: &str = "..";

/// The name of a last section that holds [`Repeats`].
const FLAKY: &str = "..flaky";

/// The name of a section after the example that holds the memory limit which the example went past.
const MEMORY: &str = "..memory";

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

/// The bytes of memory that the example in `buffer` may allocate, if it failed for needing more.
pub(crate) fn memory_limit(buffer: &Buffer) -> Option<u64> {
    match buffer.sections.iter().rfind(|section| section.name == MEMORY)?.choices[..] {
        [Choice::Int(bytes)] => u64::try_from(bytes).ok(),
        _ => None,
    }
}

/// The buffer of `finding`, with the memory limit or the number of repeats that it needs to fail.
/// Until the finding has been `shown`, its buffer has no annotations.
pub(crate) fn of_finding(property: &Property, finding: &Finding, shown: &Outcome) -> Buffer {
    let mut buffer = annotated(property, (&finding.record, finding.reached_body), shown);
    if let Some(bytes) = finding.failure.memory_limit() {
        let choices = vec![Choice::Int(bytes.into())];
        buffer.sections.push(Section { name: MEMORY.to_owned(), choices });
    }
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

/// `buffer`, with the [`Repeats`] and the memory limit of `old` unless it has either itself.
pub(crate) fn with_repeats_of(old: &Buffer, mut buffer: Buffer) -> Buffer {
    if example_of(&buffer).len() == buffer.sections.len() {
        buffer.sections.extend_from_slice(&old.sections[example_of(old).len()..]);
    }
    buffer
}

/// The sections that hold the example itself.
pub(super) fn example_of(buffer: &Buffer) -> &[Section] {
    let others =
        usize::from(Repeats::of(buffer).is_some()) + usize::from(memory_limit(buffer).is_some());
    &buffer.sections[..buffer.sections.len().saturating_sub(others)]
}

/// The buffer of an example of `property`, without annotations.
pub(crate) fn to_buffer(property: &Property, record: &Record, reached_body: bool) -> Buffer {
    named(property, entries(record, &[], Constraint::stored), reached_body)
}

/// The buffer of an example, with the annotations of `shown` if that was a run of the same example
/// and they fit in a buffer.
pub(crate) fn annotated(
    property: &Property,
    (record, reached_body): (&Record, bool),
    shown: &Outcome,
) -> Buffer {
    let annotations = &shown.shown.annotations[..];
    // Two more entries may follow, for a flaky failure.
    let has_room = record.ranks.len() + annotations.len() + 2 <= MAX_CHOICES;
    let annotations =
        if has_room && shown.record.tokens == record.tokens { annotations } else { &[] };
    named(property, entries(record, annotations, Constraint::stored), reached_body)
}

fn named(property: &Property, entries: Vec<Vec<Choice>>, reached_body: bool) -> Buffer {
    let names = property.arguments.iter().chain([&BODY]);
    let section = |(name, choices): (&&str, _)| Section { name: (*name).to_owned(), choices };
    let mut sections: Vec<_> = names.zip(entries).map(section).collect();
    if !reached_body {
        sections.push(section((&CUT, Vec::new())));
    }
    Buffer { sections }
}

/// `buffer` without its digests.
pub(crate) fn without_digests(buffer: &Buffer) -> Buffer {
    let mut buffer = buffer.clone();
    buffer
        .sections
        .iter_mut()
        .for_each(|section| section.choices.retain(|entry| !is_digest(entry)));
    buffer
}

fn is_digest(entry: &Choice) -> bool {
    matches!(entry, Choice::Annotation(Annotation::Digest(_)))
}

/// How many choices the example in `buffer` has.
pub(crate) fn choice_count(buffer: &Buffer) -> usize {
    let entries = example_of(buffer).iter().flat_map(|section| &section.choices);
    entries.filter(|entry| !matches!(entry, Choice::Annotation(_))).count()
}

/// The tokens that replay `buffer` as nearly as `property` allows.
pub(crate) fn to_tokens(property: &Property, buffer: &Buffer) -> Vec<Token> {
    let mut tokens = Vec::new();
    for section in matching(property, buffer).stored {
        tokens.push(Token::Open(Label::plain(SpanKind::Section)));
        for entry in section.map_or(&[][..], |at| &buffer.sections[at].choices) {
            if !is_digest(entry) {
                tokens.push(Token::Choice(*entry));
            }
        }
        tokens.push(Token::Close);
    }
    tokens
}

/// For each section of `record`: what `form` makes of each choice, with the `annotations` between.
pub(super) fn entries(
    record: &Record,
    annotations: &[(usize, Annotation)],
    form: fn(&Constraint, Choice) -> Choice,
) -> Vec<Vec<Choice>> {
    let mut annotations = annotations.to_vec();
    sorting::sort_by_key(&mut annotations, |(at, _)| *at);
    let (mut sections, mut next_choice, mut next_annotation) = (Vec::new(), 0, 0);
    for section in record.sections() {
        let mut entries = Vec::new();
        for at in section {
            while next_annotation < annotations.len() && annotations[next_annotation].0 <= at {
                entries.push(Choice::Annotation(annotations[next_annotation].1));
                next_annotation += 1;
            }
            if let Token::Choice(choice) = record.tokens[at] {
                entries.push(form(&record.constraints[next_choice], choice));
                next_choice += 1;
            }
        }
        sections.push(entries);
    }
    sections
}

/// Finds the buffer's section for each argument, and then for the body if it draws.
pub(super) fn matching(property: &Property, buffer: &Buffer) -> Matching {
    let names = example_of(buffer).iter().map(|section| &*section.name);
    let arguments = names.clone().take_while(|name| ![BODY, CUT].contains(name));
    let mut matching = Matching::new(&Vec::from_iter(arguments), property.arguments);
    if property.shape != Shape::Plain {
        matching.stored.push(names.clone().position(|name| name == BODY));
    }
    matching
}
