//! What one run did to its files, and from when each edit was safe on disk.

use std::collections::HashSet;
use std::ops::Range;

use super::{Crash, DiskImage, Inode, InodeId, NameEdit, PAGE_SIZE, Page};

/// The unit that either reaches the disk or does not.
#[derive(Debug)]
pub(crate) enum DiskEdit {
    /// A new version of a whole page. `written` is the part of the file that this write gave it.
    Page {
        file: InodeId,
        index: u64,
        page: Page,
        written: Range<u64>,
    },
    Grow {
        file: InodeId,
        len: u64,
    },
    Truncate {
        file: InodeId,
        len: u64,
    },
    /// All names that one call changes. A rename has the old name first.
    Names(Vec<NameEdit>),
    Mode {
        inode: InodeId,
        mode: u32,
    },
}

impl DiskEdit {
    /// The file whose data it changes. Without one, the edit goes through the journal.
    pub(crate) fn file(&self) -> Option<InodeId> {
        match self {
            Self::Page { file, .. } | Self::Grow { file, .. } | Self::Truncate { file, .. } => {
                Some(*file)
            }
            Self::Names(_) | Self::Mode { .. } => None,
        }
    }
}

/// The data that a sync makes safe. Every sync also commits the journal.
pub(crate) enum Synced {
    NoData,
    /// The length of a file, and the pages that hold these bytes.
    File(InodeId, Range<u64>),
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OperationKind {
    Append,
    Overwrite,
    /// Changes to mapped memory, seen at the next system call.
    MappedWrite,
    Resize,
    Create,
    Remove,
    Rename,
    SetMode,
    Sync,
    /// A call that hypo made fail.
    Failure,
    /// The step returned.
    Return,
    /// The run ended. Nothing after this is a point to crash at.
    End,
}

/// A file operation or the end of a step. Power can be lost after each.
#[derive(Clone, Debug)]
pub(crate) struct FileOperation {
    pub(crate) kind: OperationKind,
    /// What it wrote, resized or synced.
    pub(crate) inode: Option<InodeId>,
    /// Its place among the edits of the log.
    pub(crate) edits: Range<usize>,
    /// Step 0 opens the store, and the last closes it.
    pub(crate) step: usize,
    pub(crate) has_returned: bool,
    /// How many edits were not yet safe after it.
    pub(crate) at_risk: usize,
    /// If hypo can make it fail: how many such calls its step had made before.
    pub(crate) fallible: Option<usize>,
    /// Whether it is a write that a full disk could stop halfway.
    pub(crate) can_be_short: bool,
}

pub(crate) struct FileLog {
    /// The disk at the start, and an empty inode with no name for each that was made since.
    start: DiskImage,
    /// What the running program sees.
    pub(crate) current: DiskImage,
    pub(crate) edits: Vec<DiskEdit>,
    pub(crate) operations: Vec<FileOperation>,
    /// For each edit, the operation that made it safe.
    pub(crate) safe_after: Vec<Option<usize>>,
    at_risk: Vec<usize>,
    pub(crate) step: usize,
    pub(crate) has_returned: bool,
}

impl FileLog {
    pub(crate) fn new(start: DiskImage) -> Self {
        let (edits, operations, safe_after, at_risk) = Default::default();
        Self {
            current: start.clone(),
            start,
            edits,
            operations,
            safe_after,
            at_risk,
            step: 0,
            has_returned: false,
        }
    }

    pub(crate) fn add_inode(&mut self, inode: Inode, mode: u32) -> InodeId {
        self.start.inodes.push((inode.clone(), mode));
        self.current.inodes.push((inode, mode));
        self.current.inodes.len() - 1
    }

    /// Adds an edit to the operation that is under way.
    pub(crate) fn edit(&mut self, edit: DiskEdit) {
        self.current.apply(&edit);
        self.at_risk.push(self.edits.len());
        self.safe_after.push(None);
        self.edits.push(edit);
    }

    pub(crate) fn resize(&mut self, file: InodeId, len: u64) {
        match self.current.file(file).map(|data| data.len) {
            Some(old) if old < len => self.edit(DiskEdit::Grow { file, len }),
            Some(old) if old > len => self.edit(DiskEdit::Truncate { file, len }),
            _ => {}
        }
    }

    /// Makes edits safe, as part of the operation that is under way.
    pub(crate) fn sync(&mut self, synced: &Synced) {
        self.at_risk.retain(|&at| {
            let edit = &self.edits[at];
            let is_safe = match (synced, edit) {
                (Synced::Everything, _) | (_, DiskEdit::Names(_) | DiskEdit::Mode { .. }) => true,
                (Synced::File(synced, bytes), DiskEdit::Page { file, index, .. }) => {
                    file == synced
                        && (bytes.start / PAGE_SIZE..bytes.end.div_ceil(PAGE_SIZE)).contains(index)
                }
                (Synced::File(synced, _), _) => edit.file() == Some(*synced),
                (Synced::NoData, _) => false,
            };
            self.safe_after[at] = is_safe.then_some(self.operations.len());
            !is_safe
        });
    }

    /// The edits of the operation that is under way.
    pub(crate) fn new_edits(&self) -> Range<usize> {
        self.operations.last().map_or(0, |last| last.edits.end)..self.edits.len()
    }

    /// Ends the operation that is under way.
    pub(crate) fn finish(
        &mut self,
        kind: OperationKind,
        inode: Option<InodeId>,
    ) -> &mut FileOperation {
        self.has_returned |= kind == OperationKind::Return;
        let (edits, at_risk, Self { step, has_returned, .. }) =
            (self.new_edits(), self.at_risk.len(), &*self);
        let (step, has_returned, index) = (*step, *has_returned, self.operations.len());
        self.operations.push(FileOperation {
            kind,
            inode,
            edits,
            step,
            has_returned,
            at_risk,
            fallible: None,
            can_be_short: false,
        });
        &mut self.operations[index]
    }

    /// The edits that a crash after the operation at `after` can lose, in order.
    pub(crate) fn at_risk(&self, after: usize) -> Vec<usize> {
        let made = 0..self.operations[after].edits.end;
        made.filter(|&at| self.safe_after[at].is_none_or(|sync| sync > after)).collect()
    }

    /// The edits of `at_risk` that are `picked`, and those that cannot reach the disk without them:
    /// later entries of the journal, later versions of a page or a length, and all that follows a
    /// truncation in its file.
    pub(crate) fn with_dependents(
        &self,
        at_risk: &[usize],
        picked: &mut dyn FnMut(usize) -> bool,
    ) -> Vec<usize> {
        #[derive(PartialEq, Eq, Hash)]
        enum Sequence {
            Journal,
            Length(InodeId),
            Page(InodeId, u64),
        }
        let (mut broken, mut untruncated, mut lost) = (HashSet::new(), Vec::new(), Vec::new());
        for &at in at_risk {
            let edit = &self.edits[at];
            let sequence = match *edit {
                DiskEdit::Page { file, index, .. } => Sequence::Page(file, index),
                DiskEdit::Grow { file, .. } | DiskEdit::Truncate { file, .. } => {
                    Sequence::Length(file)
                }
                DiskEdit::Names(_) | DiskEdit::Mode { .. } => Sequence::Journal,
            };
            if picked(at) || broken.contains(&sequence) || untruncated.contains(&edit.file()) {
                broken.insert(sequence);
                lost.push(at);
                if matches!(edit, DiskEdit::Truncate { .. }) {
                    untruncated.push(edit.file());
                }
            }
        }
        lost
    }

    /// What the disk holds after `crash`.
    pub(crate) fn image(&self, crash: &Crash) -> DiskImage {
        self.replay(self.operations[crash.after].edits.end, &crash.lost)
    }

    /// The disk after the first `count` edits, without the `lost` ones, which are in order.
    pub(crate) fn replay(&self, count: usize, mut lost: &[usize]) -> DiskImage {
        let mut image = self.start.clone();
        for (at, edit) in self.edits[..count].iter().enumerate() {
            match lost {
                [next, rest @ ..] if *next == at => lost = rest,
                _ => image.apply(edit),
            }
        }
        image.cut_files_to_length();
        image
    }
}
