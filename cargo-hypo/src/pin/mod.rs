//! `cargo hypo pin`: writes stored examples into the source.

mod site;
mod upgrade;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cargo_metadata::diagnostic::Diagnostic;

use crate::source::{Edit, Source};
use crate::suite::{self, Filter, Property, Status};
use crate::text::{counted, shortened, visible};
use crate::workspace::{Selection, Workspace};
use crate::{databases, files};
use site::Site;

const EXAMPLES: &str = "\
Examples:
  cargo hypo pin --dry-run                    See what would be written
  cargo hypo pin merge --comment 'issue 42'   Pin one test's failures, with a note beside each
  cargo hypo pin --upgrade                    Rewrite old buffer pins so that they survive a refactor";

/// Write each stored failure into the source, as #[example(..)]
///
/// An input with no Rust literal, or whose literal does not compile beside the test, is written as
/// #[example_buffer(..)]. A flaky failure also gets the `attempts` that it needs. Nothing is pinned
/// twice, and no other byte changes.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// A comment to put beside each attribute
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
    /// Pin nothing new, and rewrite each `#[example_buffer]` of an earlier release in the newest format
    #[arg(long, conflicts_with = "comment")]
    upgrade: bool,
    /// Show the attributes, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// An attribute to write.
struct Pin<'a> {
    property: &'a Property,
    attribute: String,
    /// What to write instead if `attribute` does not compile.
    by_buffer: String,
    /// The comment for a buffer.
    values: String,
    /// For a flaky failure, how often the pin must be tried.
    attempts: Option<u64>,
}

/// A file and what is to go into it.
struct Change<'a> {
    source: Source,
    pins: Vec<(Site, Pin<'a>)>,
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    let workspace = Workspace::load(selection)?;
    let properties = suite::matching(&workspace, &args.filter)?;
    if args.upgrade {
        return upgrade::run(&properties, args.dry_run);
    }
    let (mut changes, all_placed) = plan(unpinned(&workspace, &properties)?)?;
    let comment = visible(args.comment.as_deref().unwrap_or_default().replace("\r\n", "\n").trim());
    if !args.dry_run && !changes.is_empty() {
        write_and_check(&workspace, &mut changes, &comment)?;
    }

    let mut out = io::stdout().lock();
    for change in &changes {
        for (site, pin) in &change.pins {
            let (file, name) = (files::shown(&change.source.path), &pin.property.name);
            writeln!(out, "{file}:{} {name}", change.source.line(site.offset))?;
            for line in site.lines(&pin.attribute, &pin.values, &comment) {
                writeln!(out, "    {}", visible(&shortened(&line, 2000)))?;
            }
            if let Some(attempts) = pin.attempts {
                writeln!(out, "    #[settings(attempts = {attempts})]")?;
            }
        }
    }
    let count = changes.iter().map(|change| change.pins.len()).sum();
    match (count, args.dry_run) {
        (0, _) if all_placed => writeln!(out, "Nothing to pin")?,
        (_, true) => writeln!(out, "Would pin {}", counted(count, "example"))?,
        (_, false) => writeln!(out, "Pinned {}", counted(count, "example"))?,
    }
    Ok(if all_placed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The stored examples that are valid inputs and that no attribute has yet.
fn unpinned<'a>(workspace: &Workspace, properties: &'a [Property]) -> Result<Vec<Pin<'a>>> {
    let entries = databases::entries(workspace, properties)?;
    let stored: Vec<_> = (properties.iter())
        .flat_map(|p| {
            entries.iter().filter(|entry| entry.is_of(p)).map(move |entry| (p, &entry.row))
        })
        .collect();
    let name = |(property, _): &(&Property, _)| property.key.path.clone();
    let replays = suite::in_parallel("Replaying", &stored, name, |(p, row)| suite::replay(p, row))?;
    let mut pins = Vec::new();
    for ((property, _), replay) in stored.into_iter().zip(replays) {
        let refusal = match (&replay.status, &replay.drift) {
            (Status::Unusable(reason), _) => Some(reason.clone()),
            (Status::Passes, Some(reason)) => {
                Some(format!("it no longer fits the strategies: {reason}"))
            }
            _ => None,
        };
        if let Some(reason) = &refusal {
            eprintln!(
                "warning: an example of {} is not pinned: {}",
                property.key.path,
                visible(reason)
            );
        } else if !replay.is_pinned {
            // An example that crashed had no time to make its comment.
            let values = match &*replay.comment {
                "" => visible(&shortened(&replay.values.join(" "), 200)),
                _ => replay.comment,
            };
            pins.push(Pin {
                property,
                attribute: replay.pin,
                by_buffer: replay.buffer_pin,
                values,
                attempts: replay.attempts,
            });
        }
    }
    Ok(pins)
}

/// Finds the place of each pin, and tells whether all have one.
fn plan(pins: Vec<Pin<'_>>) -> Result<(Vec<Change<'_>>, bool)> {
    let mut by_file: BTreeMap<PathBuf, Vec<Pin>> = BTreeMap::new();
    for pin in pins {
        by_file.entry(files::real(&pin.property.file)).or_default().push(pin);
    }
    let (mut changes, mut all_placed) = (Vec::new(), true);
    for (file, pins) in by_file {
        let mut change = Change { source: Source::read(&file)?, pins: Vec::new() };
        for pin in pins {
            let Property { name, line, .. } = pin.property;
            let Some(site) = Site::find(&change.source, name, *line) else {
                let (file, attribute) = (files::shown(&file), visible(&pin.attribute));
                eprintln!(
                    "error: {file}:{line}: a macro writes {name}, so add this by hand:\n    {attribute}"
                );
                all_placed = false;
                continue;
            };
            // The cases of an rstest, and the targets that share a file, have one function.
            let is_planned = |(other, planned): &(Site, Pin)| {
                other.offset == site.offset && planned.attribute == pin.attribute
            };
            if !change.pins.iter().any(is_planned)
                && !site.has(&pin.attribute)
                && !site.has(&pin.by_buffer)
            {
                change.pins.push((site, pin));
            }
        }
        change.merge_attempts();
        changes.extend(Some(change).filter(|change| !change.pins.is_empty()));
    }
    Ok((changes, all_placed))
}

/// Writes the pins and builds the tests. A literal may name a type that is not in scope beside the
/// test, so one that does not compile is replaced by its buffer.
fn write_and_check(workspace: &Workspace, changes: &mut [Change], comment: &str) -> Result<()> {
    loop {
        let texts =
            changes.iter().map(|change| change.text(comment)).collect::<Result<Vec<_>>>()?;
        let mut written = Vec::new();
        let outcome = (changes.iter().zip(&texts))
            .try_for_each(|(change, text)| {
                change.source.save(text).map(|()| written.push((change, text)))
            })
            .and_then(|()| suite::compile(workspace, &|cargo| _ = cargo.arg("--quiet")));
        if let Ok(Ok(_)) = outcome {
            return Ok(());
        }
        for (Change { source, .. }, text) in written {
            Source::parse(&source.path, text.clone())?.save(&source.text)?;
        }
        let errors = outcome?.err().unwrap_or_default();
        let mut retry = false;
        for (change, text) in changes.iter_mut().zip(&texts) {
            retry |= change.fall_back(&blamed_lines(workspace, &errors, &change.source.path, text));
        }
        if !retry {
            errors.iter().flat_map(|error| &error.rendered).for_each(|text| eprint!("{text}"));
            bail!("the tests do not build with the new attributes, so the files are as they were");
        }
        eprintln!("note: a literal does not compile beside its test; pinning its buffer instead");
    }
}

/// The lines of `text`, which is in `file`, that the errors point to.
fn blamed_lines<'a>(
    workspace: &Workspace,
    errors: &[Diagnostic],
    file: &Path,
    text: &'a str,
) -> Vec<&'a str> {
    let spans = errors.iter().flat_map(|error| &error.spans);
    let spans = spans.flat_map(|span| {
        std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
    });
    (spans.filter(|span| files::real(&workspace.root().join(&span.file_name)) == file))
        .filter_map(|span| text.lines().nth(span.line_start.checked_sub(1)?))
        .collect()
}

impl Change<'_> {
    /// A test has one `attempts`, so its last pin gets the most that any of its pins needs.
    fn merge_attempts(&mut self) {
        for index in 0..self.pins.len() {
            let ([.., (site, pin)], later) = self.pins.split_at_mut(index + 1) else { continue };
            if let Some((_, next)) = later.iter_mut().find(|(other, _)| other.offset == site.offset)
            {
                next.attempts = next.attempts.max(pin.attempts.take());
            }
        }
    }

    fn text(&self, comment: &str) -> Result<String> {
        let mut edits: Vec<Edit> = Vec::new();
        for (site, pin) in &self.pins {
            edits.push(site.edit(&pin.attribute, &pin.values, comment));
            edits.extend(pin.attempts.map(|attempts| site.set_attempts(attempts)));
        }
        self.source.edited(edits)
    }

    /// Turns the pins on these lines into buffers, and tells whether there were any.
    fn fall_back(&mut self, lines: &[&str]) -> bool {
        let mut any = false;
        for (_, pin) in &mut self.pins {
            let call = pin.attribute.trim_start_matches("#[");
            if pin.attribute != pin.by_buffer && lines.iter().any(|line| line.contains(call)) {
                pin.attribute.clone_from(&pin.by_buffer);
                any = true;
            }
        }
        any
    }
}
