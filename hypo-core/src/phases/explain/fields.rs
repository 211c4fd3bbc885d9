//! Finds the fields of derived types whose values make no difference to a failure.
//!
//! A field has no span of its own, so it cannot simply be emptied and redrawn as an argument can.
//! Instead, a preview draws at random from the start of the field on. The field's new tokens are
//! then spliced into the failing example, which is run. Comparing the two `Debug` texts tells where
//! in the argument the field is shown.

use std::ops::Range;
use std::str::SplitWhitespace;

use super::debug_text::{Part, difference};
use super::{EVIDENCE, Free, TIME, TRIES};
use crate::choice::Annotation;
use crate::exec::{Body, Input, Keep, Outcome, RunOptions, Verdict};
use crate::phases::search::Search;
use crate::sample::Plan;
use crate::util::clock::Instant;

/// The most fields that one report marks.
const MOST_MARKED: usize = 10;

/// An argument with a longer `Debug` text is not shown whole, so its fields are not tried.
const LONGEST_TEXT: usize = 1000;

/// Only this many of an example's fields are tried.
const MOST_TRIED: usize = 100;

const SHOW: RunOptions = RunOptions { keep: Keep::Text, ..RunOptions::TRIAL };
const PREVIEW: RunOptions = RunOptions { body: Body::Skip, ..SHOW };

/// Fills in the `fields` of each of the `arguments` that is not free as a whole.
pub(super) fn explain(search: &mut Search<'_>, index: usize, arguments: &mut [Free]) {
    if arguments.iter().all(|argument| argument.is_whole) {
        return;
    }
    let original =
        search.executor.run(Input::replay(&search.findings[index].record.tokens), PREVIEW);
    let (sections, started) = (original.record.sections(), Instant::now());
    let mut marked: Vec<Range<usize>> = Vec::new();
    for field in
        fields_of(&original).iter().take(MOST_TRIED).filter(|field| field.start < field.end)
    {
        let argument = sections.iter().position(|section| section.contains(&field.start));
        let Some((at, free)) = argument.and_then(|at| Some((at, arguments.get_mut(at)?))) else {
            continue;
        };
        let is_covered = free.is_whole || marked.iter().any(|outer| outer.contains(&field.start));
        if is_covered || marked.len() == MOST_MARKED || started.elapsed() > TIME {
            continue;
        }
        if let Some(line) = describe_if_free(search, index, &original, at, field) {
            marked.push(field.start..field.end);
            free.fields.push(line);
        }
    }
}

/// The field's path and value, as in `.address.zip: 0`, if every other value fails the same way.
fn describe_if_free(
    search: &mut Search<'_>,
    index: usize,
    original: &Outcome,
    argument: usize,
    field: &FieldTokens,
) -> Option<String> {
    let text = debug_of(original, argument).filter(|text| text.len() <= LONGEST_TEXT)?;
    let (tokens, started) = (&original.record.tokens, Instant::now());
    let (mut failures, mut path) = (0, None::<Vec<Part<'_>>>);
    for number in (1..=TRIES).take_while(|_| started.elapsed() < TIME / 4) {
        let random = Input::random(Plan { seed: search.seed, index: number });
        let donor =
            search.executor.run(Input { tokens: &tokens[..field.start], ..random }, PREVIEW);
        let is_same = |other: &FieldTokens| (other.start, other.name) == (field.start, field.name);
        let redrawn = fields_of(&donor).into_iter().find(is_same);
        let Some(new) = redrawn.and_then(|new| donor.record.tokens.get(new.start..new.end)) else {
            continue;
        };
        let edited = [&tokens[..field.start], new, &tokens[field.end..]].concat();
        let outcome = search.executor.run(Input::replay(&edited), SHOW);
        match &outcome.verdict {
            Verdict::Rejected(..) | Verdict::TooLarge(_) | Verdict::Invalid(_) => continue,
            verdict if verdict.fails_like(&search.findings[index].failure) => failures += 1,
            _ => return None,
        }
        let other = debug_of(&outcome, argument)?;
        if other != text {
            let changed = difference(text, other);
            let known = path.get_or_insert_with(|| changed.clone());
            known.truncate(known.iter().zip(&changed).take_while(|(a, b)| a == b).count());
        }
    }
    // If more than the field changed, or `Debug` is written by hand, the path does not reach it.
    let path = path.filter(|_| failures >= EVIDENCE)?;
    let end = path.iter().rposition(|part| part.accessor.strip_prefix('.') == Some(field.name))?;
    let accessors: String = path[..=end].iter().map(|part| part.accessor.as_str()).collect();
    Some(format!("{accessors}: {}", path[end].text))
}

/// A field of a derived type, and where its tokens are in the record.
struct FieldTokens {
    /// Its name, or its position in a tuple.
    name: &'static str,
    start: usize,
    end: usize,
}

/// The fields of an example that was shown, in the order in which they began.
fn fields_of(outcome: &Outcome) -> Vec<FieldTokens> {
    // For each field that has not ended: its index, and the names of the fields that follow it.
    let (mut fields, mut open) =
        (Vec::<FieldTokens>::new(), Vec::<(usize, SplitWhitespace<'_>)>::new());
    for &(at, annotation) in &outcome.shown.annotations {
        let mut names = match (annotation, open.pop_if(|_| annotation == Annotation::EndField)) {
            (Annotation::Fields(names), _) => names.split_whitespace(),
            (_, Some((index, later))) => {
                fields[index].end = at;
                later
            }
            _ => continue,
        };
        if let Some(name) = names.next() {
            open.push((fields.len(), names));
            fields.push(FieldTokens { name, start: at, end: at });
        }
    }
    fields
}

fn debug_of(outcome: &Outcome, argument: usize) -> Option<&str> {
    outcome.shown.arguments.get(argument)?.debug.as_deref()
}
