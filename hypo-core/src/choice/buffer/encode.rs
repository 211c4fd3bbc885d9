//! Choices to bytes.

use super::{ANNOTATED, Buffer, PLAIN, WITH_NAMES, tag};
use crate::choice::{Annotation, Choice, DigestOf};
use crate::util::sorting;

/// How far back to look for a repeat. A long shrunk input is mostly one small element, repeated.
const LONGEST_PERIOD: usize = 24;
const SHORTEST_COPY: usize = 12;

pub(super) fn buffer(buffer: &Buffer) -> Vec<u8> {
    let choices = buffer.sections.iter().flat_map(|section| &section.choices);
    let name = |choice: &Choice| match *choice {
        Choice::Name(name) | Choice::Annotation(Annotation::Fields(name)) => Some(name),
        _ => None,
    };
    let mut names: Vec<&str> = choices.filter_map(name).collect();
    sorting::sort(&mut names);
    names.dedup();
    // The earliest format that can hold it.
    let format = match (buffer.has_annotations(), names.is_empty()) {
        (true, _) => ANNOTATED,
        (false, false) => WITH_NAMES,
        (false, true) => PLAIN,
    };
    let mut out = vec![format];
    if format != PLAIN {
        number(&mut out, names.len() as u128);
        names.iter().for_each(|name| text(&mut out, name));
    }
    number(&mut out, buffer.sections.len() as u128);
    for section in &buffer.sections {
        text(&mut out, &section.name);
        number(&mut out, section.choices.len() as u128);
        entries(&mut out, &section.choices, &names);
    }
    out
}

fn text(out: &mut Vec<u8>, text: &str) {
    number(out, text.len() as u128);
    out.extend_from_slice(text.as_bytes());
}

fn entries(out: &mut Vec<u8>, choices: &[Choice], names: &[&str]) {
    let mut at = 0;
    while at < choices.len() {
        let (distance, length) = longest_repeat(choices, at);
        if length >= SHORTEST_COPY {
            out.push(tag::COPY);
            number(out, distance as u128);
            number(out, length as u128);
            at += length;
        } else if let [Choice::Bool(true), next, ..] = choices[at..] {
            choice(out, next, tag::AFTER_TRUE, names);
            at += 2;
        } else {
            choice(out, choices[at], 0, names);
            at += 1;
        }
    }
}

/// The distance back and the length of the longest run from `at` that repeats what came before.
fn longest_repeat(choices: &[Choice], at: usize) -> (usize, usize) {
    let mut best = (0, 0);
    for distance in 1..=LONGEST_PERIOD.min(at) {
        let mut end = at;
        while end < choices.len() && choices[end] == choices[end - distance] {
            end += 1;
        }
        if end - at > best.1 {
            best = (distance, end - at);
        }
        // A run this long has no other period that reaches further.
        if best.1 > 2 * LONGEST_PERIOD {
            break;
        }
    }
    best
}

fn choice(out: &mut Vec<u8>, choice: Choice, flag: u8, names: &[&str]) {
    let after_small = match out[0] {
        PLAIN => tag::ASCII,
        WITH_NAMES => tag::NAME,
        _ => tag::LABEL_DIGEST,
    };
    let small = 0..i128::from(after_small - tag::SMALL_INT);
    let index = |name| Some(names.partition_point(|&other| other < name) as u128);
    let (tag, operand) = match choice {
        Choice::Bool(false) => (tag::FALSE, None),
        Choice::Bool(true) => (tag::TRUE, None),
        Choice::Int(value) if small.contains(&value) => (tag::SMALL_INT + value as u8, None),
        Choice::Int(value @ 0..) => (tag::INT, Some(value as u128)),
        Choice::Int(value) => (tag::NEGATIVE_INT, Some(!value as u128)),
        // Simple floats end in zero bytes, which cost nothing at the high end of a number.
        Choice::Float(bits) => (tag::FLOAT, Some(u128::from(bits.swap_bytes()))),
        Choice::Char(c @ ' '..='\x7f') => (c as u8, None),
        Choice::Char(c) => (tag::CHAR, Some(u128::from(c))),
        Choice::Name(name) => (tag::NAME, index(name)),
        Choice::Annotation(Annotation::Fields(names)) => (tag::FIELDS, index(names)),
        Choice::Annotation(Annotation::EndField) => (tag::END_FIELD, None),
        Choice::Annotation(Annotation::Digest(digest)) => match digest {
            DigestOf::Value(hash) => (tag::VALUE_DIGEST, Some(hash.into())),
            DigestOf::Label(hash) => (tag::LABEL_DIGEST, Some(hash.into())),
        },
    };
    out.push(tag | flag);
    if let Some(operand) = operand {
        number(out, operand);
    }
}

/// Unsigned LEB128.
fn number(out: &mut Vec<u8>, mut value: u128) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
