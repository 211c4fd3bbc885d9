//! Says where power was lost, what was not yet on disk, and which sync would have saved it.

use std::path::Path;

use super::disk::{
    Crash, DiskEdit, DiskImage, FileLog, FileOperation, Inode, InodeId, NameEdit, OperationKind,
};
use super::folders::STORE;
use super::program::StoreProgram;
use super::scenario::{LogOrigin, RuleEnd, Scenario};
use super::trace::DiskError;
use crate::draw::printing::debug_text;
use crate::exec::{Cause, Verdict};

/// A list of lost edits, or of expected contents, names at most this many.
const MOST_LISTED: usize = 3;

const HALF_DONE: &str = "the store must be able to open a change that is half done";

/// The whole text for a `scenario` that failed with `symptom`.
pub(super) fn finding(
    program: &StoreProgram<'_, '_>,
    scenario: &Scenario,
    symptom: &str,
) -> String {
    let lines = [
        story(program, scenario),
        format!("Expected {}, but {symptom}", expected(program, scenario)),
    ];
    lines.into_iter().chain(remedy(scenario)).chain(kept(program)).collect::<Vec<_>>().join("\n")
}

/// The text that goes before the words for a crash or a hang in opening what `scenario` left.
pub(super) fn before_death(program: &StoreProgram<'_, '_>, scenario: &Scenario) -> String {
    let last = format!("Expected {}, but reopening the store ", expected(program, scenario));
    [story(program, scenario)]
        .into_iter()
        .chain(remedy(scenario))
        .chain(kept(program))
        .chain([last])
        .collect::<Vec<_>>()
        .join("\n")
}

/// What went wrong in `method` while the store was opened.
pub(super) fn symptom(method: &str, verdict: &Verdict) -> String {
    match verdict.failure() {
        Some(failure) if matches!(failure.cause, Cause::Error(_)) => {
            format!("{method} gave Err({})", failure.message)
        }
        _ => format!("{method} {verdict}"),
    }
}

/// The start of a sentence on `error`.
pub(super) fn disk_error(program: &StoreProgram<'_, '_>, error: DiskError) -> String {
    let mut operations = program.log.operations.iter();
    let at = operations.position(|one| (one.step, one.fallible) == (error.step, Some(error.nth)));
    let call = at.map_or("a call".to_owned(), |at| operation(&program.log, at));
    let is_sync = at.is_some_and(|at| program.log.operations[at].kind == OperationKind::Sync);
    let how = match (error.is_short, is_sync) {
        (true, _) => "stopped at the end of a page because the disk was full",
        (false, true) => "failed with an I/O error",
        (false, false) => "failed because the disk was full",
    };
    format!("In this call, {call} {how}")
}

/// A path from the root of an image, as the store would name it.
pub(super) fn in_folder(path: &Path) -> std::path::PathBuf {
    match path.strip_prefix(STORE) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.to_owned(),
        Err(_) => Path::new("..").join(path),
    }
}

fn kept(program: &StoreProgram<'_, '_>) -> Option<String> {
    program.kept.as_ref().map(|root| {
        format!("The files as the crash left them are in {}", root.join(STORE).display())
    })
}

fn story(program: &StoreProgram<'_, '_>, scenario: &Scenario) -> String {
    let (Scenario { log, crash, origin, .. }, last) = (scenario, scenario.operation());
    let event = if program.spec.loses_power { "Power was lost" } else { "The process was killed" };
    // The end of a run is no operation to speak of.
    let real = log.operations[..=crash.after]
        .iter()
        .rposition(|one| !matches!(one.kind, OperationKind::Return | OperationKind::End));
    let after = real
        .filter(|&at| log.operations[at].step == last.step)
        .map_or(String::new(), |at| format!(", after {}", operation(log, at)));
    let when = match origin {
        LogOrigin::Recovery(_) if last.has_returned => {
            format!("again, after {} returned", program.spec.init)
        }
        LogOrigin::Recovery(_) => format!("again while {} ran{after}", program.spec.init),
        _ if last.has_returned
            && real.is_some_and(|at| {
                log.operations[at].has_returned && log.operations[at].step == last.step
            }) =>
        {
            format!("once this had returned{after}")
        }
        _ if last.has_returned => "after this returned".to_owned(),
        LogOrigin::DiskError(..) if last.kind == OperationKind::End => "after that".to_owned(),
        _ if last.step > program.observed.rules.len() => {
            format!("while the store was being closed{after}")
        }
        _ => format!("during this call{after}"),
    };
    let mut lines = match origin {
        LogOrigin::Program => Vec::new(),
        LogOrigin::Recovery(first) => vec![story(program, first)],
        LogOrigin::DiskError(error, end) => {
            let start = disk_error(program, *error);
            vec![match end {
                RuleEnd::Returned => format!("{start}, yet the call returned as usual."),
                RuleEnd::GaveError => format!("{start}, and the call gave an `Err`."),
                RuleEnd::Panicked => format!("{start}, and the call panicked."),
                RuleEnd::Aborted => return format!("{start}, and the process ended."),
            }]
        }
    };
    lines.push(format!("{event} {when}."));
    let mut losses = losses(log, crash);
    if losses.len() > MOST_LISTED {
        let more = losses.split_off(MOST_LISTED).len();
        losses.push(format!("the changes to {more} more."));
    }
    if losses.is_empty() && program.spec.loses_power {
        lines.push("All that had been written was on disk.".to_owned());
    }
    lines.extend(losses.iter().map(|loss| format!("Not yet on disk: {loss}")));
    lines.join("\n")
}

fn expected(program: &StoreProgram<'_, '_>, scenario: &Scenario) -> String {
    let mut allowed: Vec<_> = program.observed.contents[scenario.allowed.clone()].iter().collect();
    allowed.dedup_by(|a, b| a.is_same(&***b));
    let mut texts: Vec<_> =
        allowed.iter().take(MOST_LISTED).map(|contents| debug_text(contents)).collect();
    if allowed.len() > MOST_LISTED {
        texts.push("the contents after a later step".to_owned());
    }
    texts.join(" or ")
}

/// The name of `inode` in `image`, in quotes.
fn name(image: &DiskImage, inode: InodeId) -> Option<String> {
    let path = image.paths().into_iter().find(|(_, id)| *id == inode).map(|(path, _)| path);
    let path = path.or_else(|| (inode == DiskImage::ROOT).then(Default::default))?;
    Some(match &image.inodes[inode].0 {
        Inode::Folder(_) if path == Path::new(STORE) => "the folder".to_owned(),
        Inode::Folder(_) => format!("the folder {:?}", in_folder(&path)),
        _ => format!("{:?}", in_folder(&path)),
    })
}

/// The name that `inode` had after the first `edits` of `log`.
fn name_at(log: &FileLog, edits: usize, inode: InodeId) -> String {
    name(&log.replay(edits, &[]), inode).unwrap_or_else(|| "a file with no name".to_owned())
}

/// The edit at `at`, which goes through the journal, as a noun.
fn journal_entry(log: &FileLog, at: usize) -> String {
    let image = log.replay(at, &[]);
    let paths = image.paths();
    let path = |edit: &NameEdit| {
        let folder =
            paths.iter().find(|(_, id)| *id == edit.folder).map_or(Path::new(""), |(path, _)| path);
        in_folder(&folder.join(&edit.name))
    };
    match &log.edits[at] {
        DiskEdit::Names(edits) => match &edits[..] {
            [from, to] => format!("the rename of {:?} to {:?}", path(from), path(to)),
            [edit, ..] if edit.inode.is_none() => format!("the removal of {:?}", path(edit)),
            [edit, ..] if image.lookup(edit.folder, &edit.name).is_some() => {
                format!("the replacement of {:?}", path(edit))
            }
            [edit, ..] => format!("the creation of {:?}", path(edit)),
            [] => "a change of names".to_owned(),
        },
        DiskEdit::Mode { inode, .. } => {
            format!("the change of the permissions of {}", name_at(log, at, *inode))
        }
        _ => unreachable!("the data of files is not journalled"),
    }
}

fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".to_owned() } else { format!("{count} bytes") }
}

/// Where in its file `edit` begins, unless that is the start.
fn offset(edit: &DiskEdit) -> String {
    match edit {
        DiskEdit::Page { written, .. } if written.start > 0 => {
            format!(" at offset {}", written.start)
        }
        _ => String::new(),
    }
}

/// The operation at `at`, as a noun.
fn operation(log: &FileLog, at: usize) -> String {
    let operation = &log.operations[at];
    let file = operation.inode.map(|inode| name_at(log, operation.edits.end, inode));
    let edits = &log.edits[operation.edits.clone()];
    let written = edits.iter().map(|edit| {
        if let DiskEdit::Page { written, .. } = edit { written.end - written.start } else { 0 }
    });
    match (operation.kind, file, edits.last()) {
        (OperationKind::Failure, ..) => "the call that failed".to_owned(),
        (_, _, Some(last)) if last.file().is_none() => journal_entry(log, operation.edits.end - 1),
        (OperationKind::Sync, Some(file), _) => format!("the sync of {file}"),
        (OperationKind::MappedWrite, Some(file), _) => format!("a write to the mapping of {file}"),
        (OperationKind::Resize, Some(file), Some(DiskEdit::Truncate { len, .. })) => {
            format!("the truncation of {file} to {}", bytes(*len))
        }
        (OperationKind::Resize, Some(file), _) => format!("the growth of {file}"),
        (OperationKind::Overwrite, Some(file), Some(_)) => {
            format!("the write of {} to {file}{}", bytes(written.sum()), offset(&edits[0]))
        }
        (_, Some(file), Some(_)) => format!("the write of {} to {file}", bytes(written.sum())),
        (_, Some(file), None) => format!("a write to {file}"),
        (_, None, _) => "a sync".to_owned(),
    }
}

/// One or two sentences for each file that lost data, and for the journal if it lost entries. A
/// file that the crash leaves with no name does not matter.
fn losses(log: &FileLog, crash: &Crash) -> Vec<String> {
    let (image, mut seen) = (log.image(crash), Vec::new());
    let each = crash.lost.iter().filter_map(|&first| {
        let file = log.edits[first].file();
        if seen.contains(&file) {
            return None;
        }
        seen.push(file);
        match file {
            Some(file) => Some(lost_data(log, crash, first, &image, (file, name(&image, file)?))),
            None => {
                let later = crash
                    .lost
                    .iter()
                    .filter(|&&at| at > first && log.edits[at].file().is_none())
                    .count();
                let rest = if later > 0 { ", and the changes of names after it" } else { "" };
                Some(format!(
                    "{}{rest}. Its folder {}.",
                    journal_entry(log, first),
                    synced_later(log, first)
                ))
            }
        }
    });
    each.collect()
}

fn synced_later(log: &FileLog, edit: usize) -> &'static str {
    if log.safe_after[edit].is_some() { "was not synced until later" } else { "was never synced" }
}

/// What `file`, which `image` calls `now`, has lost from the edit at `first` on.
fn lost_data(
    log: &FileLog,
    crash: &Crash,
    first: usize,
    image: &DiskImage,
    (file, now): (InodeId, String),
) -> String {
    let then = name_at(log, first, file);
    let names = if then == now { now } else { format!("{then}, now {now}") };
    let len = image.file(file).map_or(0, |data| data.len);
    let (mut missing, mut stale) = (0, 0);
    for at in log.at_risk(crash.after) {
        match &log.edits[at] {
            DiskEdit::Page { file: own, written, .. }
                if *own == file && crash.lost.contains(&at) =>
            {
                missing += written.end - written.start;
                stale += written.end.min(len).saturating_sub(written.start);
            }
            DiskEdit::Page { file: own, written, .. } if *own == file => {
                missing += written.end.saturating_sub(written.start.max(len))
            }
            DiskEdit::Truncate { file: own, .. } if *own == file && !crash.lost.contains(&at) => {
                (missing, stale) = (0, 0)
            }
            _ => {}
        }
    }
    let what = match log.edits[first] {
        DiskEdit::Truncate { .. } if missing > 0 => {
            format!("the truncation of {names}, and the {} written after it", bytes(missing))
        }
        DiskEdit::Truncate { .. } => format!("the truncation of {names}"),
        _ if missing == 0 => format!("the growth of {names}"),
        _ if stale > 0 => format!(
            "the {} written to {names}{}, so that zeros or older bytes are there",
            bytes(missing),
            offset(&log.edits[first])
        ),
        _ => format!("the {} written to {names}", bytes(missing)),
    };
    let was_synced = log.operations[..crash.after]
        .iter()
        .any(|one| one.kind == OperationKind::Sync && one.inode == Some(file));
    let since = if was_synced && log.safe_after[first].is_none() {
        "was not synced again"
    } else {
        synced_later(log, first)
    };
    format!("{what}. It {since}.")
}

/// Which sync would have made the crash harmless, or that none would.
fn remedy(Scenario { log, crash, origin, .. }: &Scenario) -> Option<String> {
    if let LogOrigin::DiskError(_, RuleEnd::Returned) = origin {
        return Some("The call must report the error, or try again.".to_owned());
    }
    let (last, image) = (&log.operations[crash.after], log.image(crash));
    let matters =
        |at: &&usize| log.edits[**at].file().is_none_or(|file| name(&image, file).is_some());
    let Some(&first) = crash.lost.iter().find(matters) else {
        let why = if last.has_returned && !matches!(origin, LogOrigin::Recovery(_)) {
            "the change was not written before the call returned, or is not read back"
        } else {
            HALF_DONE
        };
        return Some(format!("No sync would have saved it: {why}."));
    };
    let what = match &log.edits[first] {
        DiskEdit::Names(edits) => edits.last()?.folder,
        DiskEdit::Mode { inode, .. } => *inode,
        edit => edit.file()?,
    };
    let own = log.operations.iter().position(|one| one.edits.contains(&first))?;
    // The sync must come before the first later change that did reach the disk.
    let mut later = (own + 1..=crash.after).map(|at| (at, log.operations[at].edits.clone()));
    // A store may keep an index in mapped memory, as SQLite does, which says nothing of order.
    let is_index = |at: usize| {
        let FileOperation { kind, inode, .. } = log.operations[at];
        last.has_returned && kind == OperationKind::MappedWrite && inode != Some(what)
    };
    let overtook = later.find(|(at, edits)| {
        !edits.is_empty() && !is_index(*at) && edits.clone().all(|at| !crash.lost.contains(&at))
    });
    let before = match overtook {
        Some((at, _)) => operation(log, at),
        None if last.has_returned => "returning".to_owned(),
        None => {
            let why = "power can fail before any sync";
            return Some(format!("No sync would have saved it: {why}, so {HALF_DONE}."));
        }
    };
    Some(format!(
        "A sync of {} before {before} would have saved it.",
        name_at(log, first + 1, what)
    ))
}
