//! Keeps two copies of the map in one mapped file, and a header that says which is current.

use std::fs::File;
use std::io::{Error, Result};
use std::os::fd::AsRawFd;
use std::path::Path;

use crate::{Map, decode, encode, sync_folder, update};

const HEADER: usize = 4096;
const COPY: usize = 1 << 20;
const LEN: usize = HEADER + 2 * COPY;

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    None,
    /// One sync covers the new copy and the header that points to it.
    SkipsBarrier,
    SkipsHeaderSync,
    /// It always syncs the range of the copy that is written first.
    SyncsWrongRange,
    SyncsAsynchronously,
    /// It refuses the empty file that a crash in its creation leaves.
    RefusesEmptyFile,
}

pub struct Store {
    bytes: &'static mut [u8],
    bug: Bug,
}

impl Store {
    pub fn open(folder: &Path, bug: Bug) -> Result<Self> {
        let path = folder.join("db");
        let is_new = !path.exists();
        let file = File::options().create(true).truncate(false).read(true).write(true).open(path)?;
        if file.metadata()?.len() == 0 && !is_new && bug == Bug::RefusesEmptyFile {
            return Err(crate::corrupt());
        }
        file.set_len(LEN as u64)?;
        file.sync_all()?;
        sync_folder(folder)?;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the file is this long, nothing else changes it, and `drop` ends the mapping.
        let bytes = unsafe {
            let start = libc::mmap(std::ptr::null_mut(), LEN, access, libc::MAP_SHARED, file.as_raw_fd(), 0);
            assert_ne!(start, libc::MAP_FAILED);
            std::slice::from_raw_parts_mut(start.cast(), LEN)
        };
        Ok(Self { bytes, bug })
    }

    /// Where copy 1 or 2 starts. The header holds 0 while the store is new.
    fn start(copy: u8) -> usize {
        HEADER + COPY * usize::from(copy - 1)
    }

    fn sync(&mut self, start: usize, len: usize) -> Result<()> {
        let flags = if self.bug == Bug::SyncsAsynchronously { libc::MS_ASYNC } else { libc::MS_SYNC };
        // SAFETY: the range lies inside the mapping.
        match unsafe { libc::msync(self.bytes[start..].as_mut_ptr().cast(), len, flags) } {
            0 => Ok(()),
            _ => Err(Error::last_os_error()),
        }
    }

    pub fn set(&mut self, key: u8, value: Option<Vec<u8>>) -> Result<()> {
        let mut map = self.contents()?;
        update(&mut map, key, value);
        let (copy, encoded) = (1 + self.bytes[0] % 2, encode(&map));
        self.bytes[Self::start(copy)..][..encoded.len()].copy_from_slice(&encoded);
        match self.bug {
            Bug::SkipsBarrier => {}
            Bug::SyncsWrongRange => self.sync(Self::start(1), COPY)?,
            _ => self.sync(Self::start(copy), COPY)?,
        }
        self.bytes[0] = copy;
        match self.bug {
            Bug::SkipsHeaderSync => Ok(()),
            Bug::SkipsBarrier => self.sync(0, LEN),
            _ => self.sync(0, HEADER),
        }
    }

    pub fn contents(&self) -> Result<Map> {
        match self.bytes[0] {
            0 => Ok(Map::new()),
            copy => decode(&self.bytes[Self::start(copy)..]),
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `open` made, and it is not used again.
        unsafe { libc::munmap(self.bytes.as_mut_ptr().cast(), LEN) };
    }
}
