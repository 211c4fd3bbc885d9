//! Reads real files into the log. An edit is always read back from its file, so it does not matter
//! which call made it.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use super::{MOST_BYTES, Tracer, Untraced, key};
use crate::durable::disk::{
    DiskEdit, DiskImage, FileData, Inode, InodeId, NameEdit, OperationKind, PAGE_SIZE, Page,
    Synced, is_same_page,
};
use crate::os::intercept::files;

/// How many pages are read at once.
const CHUNK: u64 = 64;

/// What the folder `root` holds now.
pub(crate) fn read_image(root: &Path) -> Result<DiskImage, Untraced> {
    let handles = HashMap::from([(DiskImage::ROOT, File::open(root)?)]);
    let mut tracer = Tracer::new(DiskImage::empty(), handles)?;
    tracer.adopt_children(DiskImage::ROOT, root)?;
    Ok(tracer.log.current)
}

impl Tracer {
    /// The inode that has the name `path`. One that is new, or was moved in, is added to the log.
    /// Sockets, pipes and devices hold no data, so they count as absent.
    pub(super) fn inode_named(&mut self, path: &Path) -> Result<Option<InodeId>, Untraced> {
        let metadata = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        Ok(match self.known.get(&key(&metadata)) {
            Some(&id) => Some(id),
            None if metadata.is_symlink() => {
                Some(self.log.add_inode(Inode::Symlink(fs::read_link(path)?), 0o777))
            }
            None if metadata.is_file() || metadata.is_dir() => Some(self.adopt(path)?),
            None => None,
        })
    }

    /// Adds the file or folder at `path`, with all that it holds.
    pub(super) fn adopt(&mut self, path: &Path) -> Result<InodeId, Untraced> {
        let handle = File::open(path)?;
        let metadata = handle.metadata()?;
        let inode = if metadata.is_dir() {
            Inode::Folder(BTreeMap::new())
        } else {
            Inode::File(FileData::default())
        };
        let id = self.log.add_inode(inode, metadata.mode() & 0o7777);
        self.known.insert(key(&metadata), id);
        self.handles.insert(id, handle);
        if metadata.is_dir() {
            self.adopt_children(id, path)?;
        } else if metadata.len() > 0 {
            self.log_differences(id)?;
            if !self.dirty_outside.contains(&key(&metadata)) {
                self.log.sync(&Synced::File(id, 0..u64::MAX));
            }
        }
        Ok(id)
    }

    fn adopt_children(&mut self, folder: InodeId, path: &Path) -> Result<(), Untraced> {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let inode = self.inode_named(&entry.path())?;
            self.log.edit(DiskEdit::Names(vec![NameEdit {
                folder,
                name: entry.file_name(),
                inode,
            }]));
        }
        Ok(())
    }

    /// Logs what has changed in mapped files. Stores to memory cannot be intercepted, so this runs
    /// before each call that can. A mapping that began read-only is compared only if `is_thorough`.
    pub(super) fn log_mapped_writes(&mut self, is_thorough: bool) -> Result<(), Untraced> {
        let mut changed = None;
        for (file, is_writable) in self.mapped.clone() {
            let before = self.log.edits.len();
            if is_writable || is_thorough {
                self.log_differences(file)?;
            }
            changed = changed.or((self.log.edits.len() > before).then_some(file));
        }
        if changed.is_some() {
            self.log.finish(OperationKind::MappedWrite, changed);
        }
        Ok(())
    }

    /// Logs each way in which `file` differs from the log. Its holes are not read.
    pub(super) fn log_differences(&mut self, file: InodeId) -> Result<(), Untraced> {
        let Some(logged) = self.log.current.file(file) else { return Ok(()) };
        let handle = &self.handles[&file];
        let (len, ranges) = (handle.metadata()?.len(), files::data_ranges(handle)?);
        let is_hole = |index: u64| {
            let next = ranges.get(ranges.partition_point(|range| range.end <= index * PAGE_SIZE));
            index * PAGE_SIZE < len
                && next.is_none_or(|range| range.start >= (index + 1) * PAGE_SIZE)
        };
        let punched: Vec<_> =
            logged.pages().map(|(index, _)| index).filter(|&index| is_hole(index)).collect();
        if len < logged.len {
            self.log.resize(file, len);
        }
        for index in punched {
            self.log_page(file, index, &[], None)?;
        }
        for range in ranges {
            self.log_pages(file, &range, false)?;
        }
        self.log.resize(file, len);
        Ok(())
    }

    /// Logs the pages that hold `range` of `file`. If `is_written`, one call wrote all of that range.
    pub(super) fn log_pages(
        &mut self,
        file: InodeId,
        range: &Range<u64>,
        is_written: bool,
    ) -> Result<(), Untraced> {
        let (first, end) = (range.start / PAGE_SIZE, range.end.div_ceil(PAGE_SIZE));
        let mut chunk = vec![0; (CHUNK.min(end - first) * PAGE_SIZE) as usize];
        for start in (first..end).step_by(CHUNK as usize) {
            let len = self.handles[&file].read_at(&mut chunk, start * PAGE_SIZE)?;
            for (index, page) in (start..end).zip(chunk[..len].chunks(PAGE_SIZE as usize)) {
                self.log_page(file, index, page, is_written.then_some(range))?;
            }
        }
        Ok(())
    }

    fn log_page(
        &mut self,
        file: InodeId,
        index: u64,
        page: &[u8],
        write: Option<&Range<u64>>,
    ) -> Result<(), Untraced> {
        let Some(logged) = self.log.current.file(file) else { return Ok(()) };
        let (start, end) = (index * PAGE_SIZE, index * PAGE_SIZE + page.len() as u64);
        let written = write.map_or(start..end, |write| write.start.max(start)..write.end.min(end));
        let is_append = write.is_some() && written.end > logged.len;
        if !is_append && is_same_page(page, logged.page(index)) {
            return Ok(());
        }
        self.written += page.len() as u64;
        if self.written > MOST_BYTES {
            return Err(Untraced::TooLarge);
        }
        let len = written.end;
        self.log.edit(DiskEdit::Page { file, index, page: Page::new(page), written });
        // A long append reaches the disk page by page, and the length can follow each.
        if is_append {
            self.log.resize(file, len);
        }
        Ok(())
    }
}
