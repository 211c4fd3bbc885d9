//! Compares a buffer with the example that its replay gave.

use std::cell::LazyCell;
use std::ops::Range;

use super::sections::{self, BODY, CUT};
use crate::choice::Annotation::{Digest, EndField, Fields};
use crate::choice::DigestOf::{Label, Value};
use crate::choice::buffer::{Buffer, Section};
use crate::choice::{Choice, Constraint, FieldGroups, Matching, Token};
use crate::config::Property;
use crate::exec::Outcome;

/// How a replay differs from its buffer.
#[derive(Default)]
pub(crate) struct Comparison {
    /// Why the replay did not take the buffer's choices as they are, if it did not.
    pub(crate) misfit: Option<Misfit>,
    /// For each value whose `Debug` text has changed: the section and the entry of its digest in the
    /// buffer, and its new digest.
    pub(crate) changed: Vec<((usize, usize), u32)>,
    /// Whether the replay failed before it had taken all the choices.
    pub(crate) ended_early: bool,
}

/// Why a buffer's choices were not taken as they are.
pub(crate) enum Misfit {
    /// The replay did not take this rule or variant.
    Branch(&'static str),
    /// No field or parameter took the choices that are stored under this name.
    Field(String),
    /// Fields with these names were matched by position, although their number has changed.
    Guess(String),
    /// A labelled draw of the body got the choices of another draw.
    Moved,
    /// A strategy gave something other than a stored choice.
    Choice,
}

/// Compares `buffer` with its recorded `replay`, which must have been shown if the buffer has
/// annotations. The replay may go on past the point where the buffer's example failed, and may fail
/// before that point.
pub(crate) fn compare(property: &Property, buffer: &Buffer, replay: &Outcome) -> Comparison {
    let mut comparison = Comparison::default();
    let (matching, held) = (sections::matching(property, buffer), sections::example_of(buffer));
    let drawn = sections::entries(&replay.record, &replay.shown.annotations, Constraint::stored);
    // Buffers of format 1 hold the index of a rule or variant in place of its name.
    let indices = LazyCell::new(|| {
        sections::entries(&replay.record, &replay.shown.annotations, |_, choice| choice)
    });
    let is_cut = held.last().is_some_and(|section| section.name == CUT);
    let has_failed = !replay.reached_body || replay.verdict.failure().is_some();
    for (at, Section { name, choices }) in held.iter().enumerate() {
        let place = matching.stored.iter().position(|&section| section == Some(at));
        let result = match place.map(|place| (place, drawn.get(place))) {
            None if choices.iter().all(|choice| matches!(choice, Choice::Annotation(_))) => Ok(()),
            None if name == BODY => Err(Misfit::Choice),
            None => Err(Misfit::Field(name.clone())),
            Some((_, None)) => {
                comparison.ended_early = true;
                if has_failed { Ok(()) } else { Err(Misfit::Choice) }
            }
            Some((place, Some(drawn))) => {
                let was_under_way = place == property.arguments.len() || !replay.reached_body;
                let whole = Compared {
                    held: 0..choices.len(),
                    drawn: 0..drawn.len(),
                    may_go_on: name == BODY || (is_cut && at + 2 == held.len()),
                    may_stop: has_failed && was_under_way,
                };
                comparison.section(at, (choices, drawn), &|entry| indices[place][entry], whole)
            }
        };
        if let Err(misfit) = result {
            comparison.misfit = Some(misfit);
            return comparison;
        }
    }
    // The earlier formats promised to match arguments by position.
    if matching.is_guess && buffer.has_annotations() {
        let names =
            held.iter().map(|section| &*section.name).filter(|name| ![BODY, CUT].contains(name));
        comparison.misfit = Some(Misfit::Guess(Vec::from_iter(names).join(" ")));
    }
    comparison
}

/// Whether `replay` took the choices of `buffer` as they are.
pub(crate) fn fits(property: &Property, buffer: &Buffer, replay: &Outcome) -> bool {
    compare(property, buffer, replay).misfit.is_none()
}

/// A section or a field: its entries in the buffer and in the replay.
struct Compared {
    held: Range<usize>,
    drawn: Range<usize>,
    /// Whether the replay may have more choices here than the buffer.
    may_go_on: bool,
    /// Whether it may have fewer.
    may_stop: bool,
}

impl Comparison {
    /// Compares the section `at`. `index_of` gives a drawn choice with no name in place of an index.
    fn section(
        &mut self,
        at: usize,
        (held, drawn): (&[Choice], &[Choice]),
        index_of: &dyn Fn(usize) -> Choice,
        whole: Compared,
    ) -> Result<(), Misfit> {
        let groups = LazyCell::new(|| {
            [held, drawn].map(|all| FieldGroups::new(&mut all.iter().copied().map(Token::Choice)))
        });
        let mut parts = vec![whole];
        while let Some(part) = parts.pop() {
            let (mut i, mut j) = (part.held.start, part.drawn.start);
            loop {
                use Choice::{Annotation, Bool, Int, Name};
                (i, j) = match (&held[i..part.held.end], &drawn[j..part.drawn.end]) {
                    ([Annotation(EndField), ..], _) => (i + 1, j),
                    (_, [Annotation(EndField), ..]) => (i, j + 1),
                    ([old, ..], [new, ..]) if is_label(old) || is_label(new) => {
                        // A label that the other side has nowhere was only added, renamed or removed.
                        let is_in = |label, all: &[Choice]| is_label(label) && all.contains(label);
                        if old != new && (is_in(old, drawn) || is_in(new, held)) {
                            return Err(Misfit::Moved);
                        }
                        (i + usize::from(is_label(old)), j + usize::from(is_label(new)))
                    }
                    (
                        [Annotation(Digest(Value(old))), ..],
                        [Annotation(Digest(Value(new))), ..],
                    ) => {
                        self.changed.extend((old != new).then_some(((at, i), *new)));
                        (i + 1, j + 1)
                    }
                    ([Annotation(Digest(_)), ..], _) => (i + 1, j),
                    (_, [Annotation(Digest(_)), ..]) => (i, j + 1),
                    ([Annotation(Fields(_)), ..], [Annotation(Fields(_)), ..]) => {
                        add_fields(&groups, (i, j), &mut parts)?
                    }
                    ([Annotation(_), ..], _) => (i + 1, j),
                    (_, [Annotation(_), ..]) => (i, j + 1),
                    ([old, ..], [new, ..]) if old == new => (i + 1, j + 1),
                    ([old @ Int(_), ..], [Name(_), ..]) if *old == index_of(j) => (i + 1, j + 1),
                    ([], []) => break,
                    ([], _) if part.may_go_on => break,
                    (_, []) if part.may_stop => {
                        self.ended_early = true;
                        break;
                    }
                    // A step whose rule is gone is left out, together with its flag.
                    ([Name(name), ..] | [Bool(true), Name(name), ..], _) => {
                        return Err(Misfit::Branch(name));
                    }
                    _ => return Err(Misfit::Choice),
                };
            }
        }
        Ok(())
    }
}

fn is_label(entry: &Choice) -> bool {
    matches!(entry, Choice::Annotation(Digest(Label(_))))
}

/// Adds a part for each field of the groups that start at `i` in the buffer and at `j` in the
/// replay. Returns the entries after the groups.
fn add_fields(
    [held, drawn]: &[FieldGroups; 2],
    (i, j): (usize, usize),
    parts: &mut Vec<Compared>,
) -> Result<(usize, usize), Misfit> {
    let (held, drawn) = (held.at(i), drawn.at(j));
    let matching = Matching::of_words(held.names, drawn.names);
    if matching.is_guess {
        return Err(Misfit::Guess(held.names.to_owned()));
    }
    for (old, (name, entries)) in held.names.split_whitespace().zip(&held.fields).enumerate() {
        let new = matching.stored.iter().position(|&stored| stored == Some(old));
        let new = new.ok_or_else(|| Misfit::Field(name.to_owned()))?;
        parts.extend(drawn.fields.get(new).map(|taken| Compared {
            held: entries.clone(),
            drawn: taken.clone(),
            may_go_on: held.is_cut && old + 1 == held.fields.len(),
            may_stop: drawn.is_cut && new + 1 == drawn.fields.len(),
        }));
    }
    Ok((held.end, drawn.end))
}
