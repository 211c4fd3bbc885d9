//! What a disk holds: folders, symbolic links, and files that are made of pages.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::DiskEdit;
use crate::util::rng::chain;

pub(crate) const PAGE_SIZE: u64 = 4096;

/// An index into the inodes of a [`DiskImage`].
pub(crate) type InodeId = usize;

/// A tree of files. A clone shares their bytes.
#[derive(Clone, Debug)]
pub(crate) struct DiskImage {
    /// Each with its permissions. The first is the root, and others may have no name.
    pub(crate) inodes: Vec<(Inode, u32)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Inode {
    File(FileData),
    Folder(BTreeMap<OsString, InodeId>),
    Symlink(PathBuf),
}

/// A sparse file. Whatever its pages do not cover is zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileData {
    pub(crate) len: u64,
    pages: BTreeMap<u64, Page>,
}

/// One version of a page.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    bytes: Arc<[u8]>,
    /// How many of the bytes are left after truncation.
    len: usize,
    /// No other version in this process has the same number.
    version: u64,
}

impl Page {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        static VERSIONS: AtomicU64 = AtomicU64::new(0);
        let bytes = if is_same_page(bytes, &[]) { &[] } else { bytes };
        Self { bytes: bytes.into(), len: bytes.len(), version: VERSIONS.fetch_add(1, Relaxed) }
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// Points a name at an inode, or removes the name.
#[derive(Clone, Debug)]
pub(crate) struct NameEdit {
    pub(crate) folder: InodeId,
    pub(crate) name: OsString,
    pub(crate) inode: Option<InodeId>,
}

/// Whether two pages are equal, once the shorter is padded with zeros.
pub(crate) fn is_same_page(a: &[u8], b: &[u8]) -> bool {
    static ZEROS: [u8; PAGE_SIZE as usize] = [0; PAGE_SIZE as usize];
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    long.starts_with(short) && ZEROS.starts_with(&long[short.len()..])
}

impl FileData {
    pub(crate) fn page(&self, index: u64) -> &[u8] {
        self.pages.get(&index).map_or(&[], Page::bytes)
    }

    /// The pages that have been written, by index and in order.
    pub(crate) fn pages(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.pages.iter().map(|(&index, page)| (index, page.bytes()))
    }

    fn truncate(&mut self, len: u64) {
        self.len = len;
        self.pages.split_off(&len.div_ceil(PAGE_SIZE));
        if let Some(page) = self.pages.get_mut(&(len / PAGE_SIZE)) {
            page.len = page.len.min((len % PAGE_SIZE) as usize);
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        let covers =
            |a: &Self, b: &Self| a.pages().all(|(index, page)| is_same_page(page, b.page(index)));
        self.len == other.len && covers(self, other) && covers(other, self)
    }
}

impl DiskImage {
    pub(crate) const ROOT: InodeId = 0;

    pub(crate) fn empty() -> Self {
        Self { inodes: vec![(Inode::Folder(BTreeMap::new()), 0o700)] }
    }

    pub(crate) fn file(&self, id: InodeId) -> Option<&FileData> {
        if let Inode::File(file) = &self.inodes[id].0 { Some(file) } else { None }
    }

    pub(crate) fn lookup(&self, folder: InodeId, name: &OsString) -> Option<InodeId> {
        if let Inode::Folder(names) = &self.inodes[folder].0 {
            names.get(name).copied()
        } else {
            None
        }
    }

    pub(super) fn apply(&mut self, edit: &DiskEdit) {
        let file = edit.file().map(|file| &mut self.inodes[file].0);
        match (edit, file) {
            (DiskEdit::Page { index, page, .. }, Some(Inode::File(file))) => {
                file.pages.insert(*index, page.clone());
            }
            (DiskEdit::Grow { len, .. }, Some(Inode::File(file))) => file.len = *len,
            (DiskEdit::Truncate { len, .. }, Some(Inode::File(file))) => file.truncate(*len),
            (DiskEdit::Mode { inode, mode }, _) => self.inodes[*inode].1 = *mode,
            (DiskEdit::Names(edits), _) => {
                for NameEdit { folder, name, inode } in edits {
                    let Inode::Folder(names) = &mut self.inodes[*folder].0 else { continue };
                    match inode {
                        Some(inode) => names.insert(name.clone(), *inode),
                        None => names.remove(name),
                    };
                }
            }
            _ => unreachable!("only a file has pages and a length"),
        }
    }

    /// Drops the data that reached the disk while the length that covers it did not.
    pub(super) fn cut_files_to_length(&mut self) {
        for (inode, _) in &mut self.inodes {
            if let Inode::File(file) = inode {
                file.truncate(file.len);
            }
        }
    }

    /// Every name from the root down, with each folder before what it holds.
    pub(crate) fn paths(&self) -> Vec<(PathBuf, InodeId)> {
        let mut paths = Vec::new();
        self.add_paths(Path::new(""), Self::ROOT, &mut paths);
        paths
    }

    fn add_paths(&self, path: &Path, id: InodeId, paths: &mut Vec<(PathBuf, InodeId)>) {
        let Inode::Folder(names) = &self.inodes[id].0 else { return };
        for (name, &child) in names {
            let path = path.join(name);
            paths.push((path.clone(), child));
            self.add_paths(&path, child, paths);
        }
    }

    /// A hash that differs for different images. It reads the versions of pages, not their bytes.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (path, id) in self.paths() {
            (path.as_os_str(), id, self.inodes[id].1).hash(&mut hasher);
            if let Inode::Symlink(target) = &self.inodes[id].0 {
                target.hash(&mut hasher);
            }
            let Some(file) = self.file(id) else { continue };
            let mut pages = file.len;
            for page in file.pages.values().filter(|page| page.len > 0) {
                pages = chain(chain(pages, page.version), page.len as u64);
            }
            pages.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The first path at which the two images differ, other than in permissions.
    pub(crate) fn difference(&self, other: &Self) -> Option<PathBuf> {
        let ours: BTreeMap<_, _> = self.paths().into_iter().collect();
        let theirs: BTreeMap<_, _> = other.paths().into_iter().collect();
        let differs = |path: &&PathBuf| {
            let (Some(&a), Some(&b)) = (ours.get(*path), theirs.get(*path)) else { return true };
            match (&self.inodes[a].0, &other.inodes[b].0) {
                (Inode::File(a), Inode::File(b)) => !a.is_same(b),
                (Inode::Symlink(a), Inode::Symlink(b)) => a != b,
                (Inode::Folder(_), Inode::Folder(_)) => false,
                _ => true,
            }
        };
        ours.keys().chain(theirs.keys()).find(differs).cloned()
    }
}
