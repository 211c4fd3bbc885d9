//! `cargo hypo pin --upgrade`: rewrites old buffers in the newest format, which knows rules,
//! variants, parameters and fields by name, and notices drift.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use hypo_core::cli::buffer::Buffer;
use proc_macro2::TokenTree;

use super::site;
use crate::files;
use crate::source::{Edit, Source};
use crate::suite::{self, Property, Status};
use crate::text::{counted, shortened, visible};

/// A pin's new text, and its values for a comment.
struct Upgrade {
    text: String,
    values: String,
}

/// For each pin of a file, by its test's line and its old text: its test, and what it becomes.
type Pins<'a> = BTreeMap<(usize, &'a str), (&'a Property, Result<Upgrade, String>)>;

pub fn run(properties: &[Property], dry_run: bool) -> Result<ExitCode> {
    let pinned: Vec<_> = properties.iter().filter(|property| property.pinned > 0).collect();
    let texts =
        suite::in_parallel("Listing", &pinned, |p| p.key.path.clone(), |p| p.buffer_pins())?;
    let pins: Vec<_> = (pinned.into_iter().zip(&texts))
        .flat_map(|(property, texts)| texts.iter().map(move |text| (property, text.as_str())))
        .collect();
    let name = |(property, _): &(&Property, _)| property.key.path.clone();
    let upgrades = suite::in_parallel("Replaying", &pins, name, |(p, text)| upgrade(p, text))?;
    let mut by_file: BTreeMap<PathBuf, Pins> = BTreeMap::new();
    for ((property, old), mut upgrade) in pins.into_iter().zip(upgrades) {
        let (pins, key) =
            (by_file.entry(files::real(&property.file)).or_default(), (property.line, old));
        // The cases of an rstest, the types of a generic test and several targets share attributes.
        match (pins.remove(&key), &upgrade) {
            (Some((_, Ok(other))), Ok(own)) if other.text != own.text => {
                upgrade = Err("the tests that share it give it different names".to_owned());
            }
            (Some((_, Err(reason))), _) => upgrade = Err(reason),
            _ => {}
        }
        pins.insert(key, (property, upgrade));
    }

    let (mut out, mut count, mut all_done) = (io::stdout().lock(), 0, true);
    for (file, pins) in by_file {
        let (source, shown, mut edits) = (Source::read(&file)?, files::shown(&file), Vec::new());
        for ((line, old), (property, upgrade)) in pins {
            let (name, places) = (&property.name, literals(&source, property, old));
            let reason = match upgrade {
                Ok(Upgrade { text, .. }) if Buffer::from_text(&text) == Buffer::from_text(old) => {
                    continue;
                }
                Ok(Upgrade { text, values }) if !places.is_empty() => {
                    for (literal, attribute) in places {
                        let line = source.line(literal.start);
                        writeln!(out, "{shown}:{line} {name}\n    {values}")?;
                        edits.push(Edit::replace(literal, format!("\"{text}\"")));
                        edits.push(comment(&source, attribute, &values));
                        count += 1;
                    }
                    continue;
                }
                Ok(Upgrade { text, .. }) => {
                    format!("its text is not in its attribute, so replace it by hand with {text}")
                }
                Err(reason) => reason,
            };
            let (old, reason) = (visible(&shortened(old, 40)), visible(&reason));
            eprintln!("error: {shown}:{line}: the pin {old} of {name} is not upgraded: {reason}");
            all_done = false;
        }
        if !dry_run && !edits.is_empty() {
            source.save(&source.edited(edits)?)?;
        }
    }
    match (count, dry_run) {
        (0, _) if all_done => writeln!(out, "Nothing to upgrade")?,
        (_, true) => writeln!(out, "Would upgrade {}", counted(count, "pin"))?,
        (_, false) => writeln!(out, "Upgraded {}", counted(count, "pin"))?,
    }
    Ok(if all_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Replays a pin, since only the test knows the names. The inner error says why it must stay.
fn upgrade(property: &Property, text: &str) -> Result<Result<Upgrade, String>> {
    let buffer = match Buffer::from_text(text) {
        Ok(buffer) => buffer,
        Err(error) => return Ok(Err(error.to_string())),
    };
    let replay = property.replay(buffer)?;
    if let Some(reason) = replay.drift {
        return Ok(Err(format!("it no longer fits the strategies of its test: {reason}")));
    }
    Ok(match (replay.upgraded, replay.status) {
        (Some(text), _) => Ok(Upgrade { text, values: replay.comment }),
        (None, Status::Fails(how) | Status::Unusable(how)) => {
            Err(format!("before its end, it {how}"))
        }
        (None, Status::Passes) => Err("its test did not tell its names".to_owned()),
    })
}

/// Each string literal with this `text` in a pin of `property`, and its whole attribute.
fn literals(source: &Source, property: &Property, text: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let literal = |attribute: &syn::Attribute| {
        let mut tokens = attribute.meta.require_list().ok()?.tokens.clone().into_iter();
        let found = tokens.find(|token| match token {
            TokenTree::Literal(literal) => {
                matches!(syn::Lit::new(literal.clone()), syn::Lit::Str(s) if s.value() == text)
            }
            _ => false,
        })?;
        Some((source.range(&found), source.range(attribute)))
    };
    let pins = site::buffer_pins(source, &property.name, property.line);
    pins.into_iter().filter_map(literal).collect()
}

/// Puts `values` beside an attribute, or above its line if more follows it.
fn comment(source: &Source, Range { start, end }: Range<usize>, values: &str) -> Edit {
    let line_start = source.line_start(start);
    let line_above = source.text[..line_start].lines().next_back().unwrap_or_default();
    let line = source.text[line_start..].lines().next().unwrap_or_default();
    if [line_above, line].iter().any(|line| line.contains(values)) {
        Edit::insert(end, "")
    } else if source.text[end..].lines().next().unwrap_or_default().trim().is_empty() {
        Edit::insert(end, format!(" // {values}"))
    } else {
        Edit::insert(source.line_start(start), format!("{}// {values}\n", source.indent(start)))
    }
}
