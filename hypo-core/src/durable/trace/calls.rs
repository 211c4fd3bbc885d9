//! Answers each intercepted call. One that concerns the folder is made here, so that its result is
//! known and the log has the calls of all threads in their true order.
//!
//! A sync is only logged. The real disk has no part in the test, and waiting for it would be slow.

use std::fs::{self, Metadata};
use std::ops::Range;
use std::os::fd::RawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{DiskError, MOST_BYTES, Tracer, Untraced, key};
use crate::durable::disk::{DiskEdit, InodeId, NameEdit, OperationKind, PAGE_SIZE, Synced};
use crate::os::intercept::{CallError, FileCall, Intercepted, Offset, files};

type Followed = Result<(), Untraced>;

impl Tracer {
    pub(super) fn follow(&mut self, call: &mut Intercepted, request: &FileCall) -> Followed {
        match request {
            FileCall::Open(path) => self.open(call, path),
            FileCall::Name(path) => self.change_names(call, &[path]),
            FileCall::Rename(from, to) => self.change_names(call, &[from, to]),
            FileCall::SyncAll => self.sync(call, None, &[Synced::Everything]),
            FileCall::SyncMapped(addresses) => self.sync_mapped(call, addresses),
            FileCall::Asynchronous(_) => Ok(()),
            FileCall::Write { file: path, .. }
            | FileCall::Allocate { file: path, .. }
            | FileCall::Map { file: path, .. }
            | FileCall::OpenUnnamed(path)
            | FileCall::Resize(path)
            | FileCall::Edit(path)
            | FileCall::SetMode(path)
            | FileCall::SetAttribute(path)
            | FileCall::Sync(path) => {
                let Ok(metadata) = fs::metadata(path) else { return Ok(()) };
                match self.known.get(&key(&metadata)) {
                    Some(&inode) => self.follow_inode(call, request, inode),
                    None => self.follow_outside(request, &metadata),
                }
            }
        }
    }

    /// A file may be written outside the folder and then moved in. And a sync anywhere on the same
    /// file system commits its journal.
    fn follow_outside(&mut self, request: &FileCall, metadata: &Metadata) -> Followed {
        match request {
            _ if metadata.dev() != self.device => {}
            FileCall::Write { .. } => _ = self.dirty_outside.insert(key(metadata)),
            FileCall::Sync(_) => {
                self.dirty_outside.remove(&key(metadata));
                self.log.sync(&Synced::NoData);
                self.log.finish(OperationKind::Sync, None);
            }
            _ => {}
        }
        Ok(())
    }

    fn follow_inode(
        &mut self,
        call: &mut Intercepted,
        request: &FileCall,
        inode: InodeId,
    ) -> Followed {
        if let FileCall::Sync(_) = request {
            return self.sync(call, Some(inode), &[Synced::File(inode, 0..u64::MAX)]);
        }
        if !call.is_own_process() {
            return Err(Untraced::Subprocess);
        }
        self.log_mapped_writes(false)?;
        let kind = match *request {
            FileCall::Write { .. } => return self.write(call, inode),
            FileCall::SetAttribute(_) => return Err(Untraced::Attribute),
            FileCall::Map { is_writable, .. } => {
                match self.mapped.iter_mut().find(|(file, _)| *file == inode) {
                    Some((_, was_writable)) => *was_writable |= is_writable,
                    None => self.mapped.push((inode, is_writable)),
                }
                return Ok(());
            }
            // A hole reads as reserved space does, and costs nothing.
            FileCall::Allocate { len, .. } => {
                let old = self.handles[&inode].metadata()?.len();
                call.truncate_instead(len.max(old));
                if call.perform().is_some() {
                    self.log.resize(inode, len.max(old));
                }
                OperationKind::Resize
            }
            FileCall::OpenUnnamed(_) => {
                let Some(descriptor) = call.perform() else { return Ok(()) };
                return self.adopt(&files::path_of(descriptor as RawFd)).map(drop);
            }
            _ if call.perform().is_none() => return Ok(()),
            FileCall::SetMode(_) => {
                let mode = self.handles[&inode].metadata()?.mode() & 0o7777;
                self.log.edit(DiskEdit::Mode { inode, mode });
                OperationKind::SetMode
            }
            FileCall::Edit(_) => {
                self.log_differences(inode)?;
                OperationKind::Overwrite
            }
            _ => {
                self.log.resize(inode, self.handles[&inode].metadata()?.len());
                OperationKind::Resize
            }
        };
        if !self.log.new_edits().is_empty() {
            self.log.finish(kind, Some(inode));
        }
        Ok(())
    }

    /// Counts a call that could be made to fail. Gives its number, and its error if it must fail.
    fn next_fallible(&mut self) -> (usize, Option<DiskError>) {
        let nth = self.fallible;
        self.fallible += 1;
        (nth, self.error.take_if(|error| error.step == self.log.step && error.nth == nth))
    }

    fn fail(
        &mut self,
        call: &mut Intercepted,
        error: CallError,
        inode: Option<InodeId>,
    ) -> Followed {
        call.fail(error);
        self.log.finish(OperationKind::Failure, inode);
        Ok(())
    }

    fn write(&mut self, call: &mut Intercepted, file: InodeId) -> Followed {
        let Some(len) = self.log.current.file(file).map(|data| data.len) else { return Ok(()) };
        let Some(Offset { start, is_synced }) = call.offset(len) else { return Ok(()) };
        if self.written > MOST_BYTES {
            call.fail(CallError::DiskFull);
            return Err(Untraced::TooLarge);
        }
        let (nth, error) = self.next_fallible();
        if error.is_some_and(|error| !error.is_short)
            || self.full.take_if(|full| *full == file).is_some()
        {
            return self.fail(call, CallError::DiskFull, Some(file));
        }
        let in_first_page = PAGE_SIZE - start % PAGE_SIZE;
        let can_be_short =
            call.shorten(if error.is_some() { in_first_page } else { MOST_BYTES + 1 });
        let Some(count @ 1..) = call.perform() else { return Ok(()) };
        let bytes = start..start + count;
        self.log_pages(file, &bytes, true)?;
        let kind = match error {
            Some(_) => OperationKind::Failure,
            None if bytes.end > len => OperationKind::Append,
            None => OperationKind::Overwrite,
        };
        self.full = error.map(|_| file).or(self.full);
        let operation = self.log.finish(kind, Some(file));
        operation.fallible = Some(nth);
        operation.can_be_short =
            can_be_short && count > in_first_page && kind == OperationKind::Append;
        if is_synced {
            self.log.sync(&Synced::File(file, bytes));
            self.log.finish(OperationKind::Sync, Some(file));
        }
        Ok(())
    }

    fn sync(
        &mut self,
        call: &mut Intercepted,
        inode: Option<InodeId>,
        synced: &[Synced],
    ) -> Followed {
        self.log_mapped_writes(true)?;
        // `sync` has no way to report an error, and a subprocess is not the store.
        let (nth, error) =
            match inode.filter(|_| call.is_own_process()).map(|_| self.next_fallible()) {
                Some((nth, error)) => (Some(nth), error),
                None => (None, None),
            };
        if error.is_some() {
            return self.fail(call, CallError::InputOutput, inode);
        }
        call.skip();
        synced.iter().for_each(|synced| self.log.sync(synced));
        self.log.finish(OperationKind::Sync, inode).fallible = nth;
        Ok(())
    }

    fn sync_mapped(&mut self, call: &mut Intercepted, addresses: &Range<u64>) -> Followed {
        let (mut first, mut synced) = (None, Vec::new());
        for (number, bytes) in files::mapped_at(addresses)? {
            // Only the inode number counts: on an overlay, a mapping names the device below it.
            if let Some((_, &file)) = self.known.iter().find(|(key, _)| key.1 == number) {
                first = first.or(Some(file));
                synced.push(Synced::File(file, bytes));
            }
        }
        // An address in the middle of a page is an error, which the real call gives.
        if first.is_none() || !addresses.start.is_multiple_of(PAGE_SIZE) {
            return Ok(());
        }
        self.sync(call, first, &synced)
    }

    fn open(&mut self, call: &mut Intercepted, path: &Path) -> Followed {
        match fs::metadata(path).map(|metadata| self.known.get(&key(&metadata))) {
            Ok(Some(&file)) => self.follow_inode(call, &FileCall::Resize(path.to_owned()), file),
            Ok(None) => Ok(()),
            // The new file is made where the link points.
            Err(_) if path.is_symlink() => match call.perform() {
                Some(descriptor) => {
                    self.log_names(&[&fs::read_link(files::path_of(descriptor as RawFd))?], None)
                }
                None => Ok(()),
            },
            Err(_) => self.change_names(call, &[path]),
        }
    }

    fn folder_of(&self, path: &Path) -> Option<InodeId> {
        self.known.get(&key(&fs::metadata(path.parent()?).ok()?)).copied()
    }

    /// Follows a call that changes what one name stands for, or two in a rename.
    fn change_names(&mut self, call: &mut Intercepted, paths: &[&Path]) -> Followed {
        if paths.iter().all(|path| self.folder_of(path).is_none()) {
            return Ok(());
        }
        self.log_mapped_writes(false)?;
        let fallible = (paths.len() == 2).then(|| self.next_fallible());
        if let Some((_, Some(_))) = fallible {
            return self.fail(call, CallError::DiskFull, None);
        }
        // The call may change where a path leads, as a rename of "a/../a" does.
        let resolve =
            |path: &&Path| Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        let resolved: Vec<_> = paths.iter().filter_map(resolve).collect();
        if call.perform().is_none() {
            return Ok(());
        }
        self.log_names(
            &resolved.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
            fallible.map(|(nth, _)| nth),
        )
    }

    /// Logs what `paths` now stand for. `rename` is a rename's number among the fallible calls.
    fn log_names(&mut self, paths: &[&Path], rename: Option<usize>) -> Followed {
        let mut edits = Vec::new();
        for path in paths {
            if let (Some(folder), Some(name)) = (self.folder_of(path), path.file_name()) {
                edits.push(NameEdit {
                    folder,
                    name: name.to_owned(),
                    inode: self.inode_named(path)?,
                });
            }
        }
        let kind = match edits.last() {
            None => return Ok(()),
            Some(_) if rename.is_some() => OperationKind::Rename,
            Some(NameEdit { inode: Some(_), .. }) => OperationKind::Create,
            Some(_) => OperationKind::Remove,
        };
        self.log.edit(DiskEdit::Names(edits));
        self.log.finish(kind, None).fallible = rename;
        Ok(())
    }
}
